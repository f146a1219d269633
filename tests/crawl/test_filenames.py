import random
import re
from pathlib import PureWindowsPath
from urllib.parse import quote

import pytest

from outfetch.crawl.filenames import file_path


@pytest.mark.parametrize(
    ("target", "path"),
    [
        ("/docs", "index.md"),
        ("/docs/", "index.md"),
        ("/docs/a/", "a/index.md"),
        ("/docs/a/b.html", "a/b.md"),
        ("/docs/v1.2", "v1.2.md"),
        ("/docs/list?page=2", "list_page=2.md"),
        ("/docs/%E4%B8%AD.md", "中.md"),
        ("/docs/a.md/b", "a_md/b.md"),
        ("/docs/.git/x", "_git/x.md"),
        ("/docs/..%2f..%5cx", "_._.._x.md"),
        ("/docs/C:/NUL.txt", "C_/_NUL.txt.md"),
        ("/docs/CLAUDE.html", "CLAUDE_.md"),
        ("/docs/a/agents", "a/agents_.md"),
        ("/docs/%47emini.MD", "Gemini_.md"),
        ("/docs/CLAUDE.local.md", "CLAUDE.local_.md"),
        ("/docs/AGENT%C5%BF", "AGENT\u017f_.md"),
        ("/docs/CLAU%E2%80%8CDE", "CLAU_DE.md"),
        ("/docs/CLAUDE%EF%B8%8F", "CLAUDE_.md"),
        ("/docs/.claude/skills/a/SKILL.md", "_claude/skills/a/SKILL_.md"),
        ("/docs/%2Ecursor/rules/a.mdc", "_cursor/rules/a.mdc.md"),
        ("/docs/.github/copilot-instructions.md", "_github/copilot-instructions_.md"),
        ("/docs/TOOLS.html", "TOOLS_.md"),
        ("/docs/tools.html", "tools.md"),
        ("/docs/agents/user-agents", "agents/user-agents.md"),
    ],
)
def test_a_page_is_named_after_its_path(target, path):
    assert file_path(target, "/docs/") == path


@pytest.mark.parametrize("word", ["हिन्दी", "தமிழ்", "ที่นี่", "עִבְרִית", "می\u200cخواهم", "ශ්\u200dරී", "မြန်မာ"])
def test_a_name_keeps_its_marks(word):
    assert file_path(quote(f"/{word}/{word}.html"), "/") == f"{word}/{word}.md"


def test_every_path_stays_inside_and_suits_windows():
    rng = random.Random(1)
    pieces = ["/", "/", "..", ".", "%2e", "%2f", "%5c", "%00", "%20", ":", "*", "?", "|", "%22", "~1", "%ff", "%0a"]
    pieces += ["con", "COM1", "lpt%C2%B9", "CONIN$", ".html", "a", "%E4%B8%AD" * 90, "b" * 300]
    for _ in range(3000):
        path = file_path("/" + "".join(rng.choices(pieces, k=rng.randint(0, 12))), "/", marked=rng.random() < 0.5)
        assert PureWindowsPath(path).parts == tuple(path.split("/"))
        assert not PureWindowsPath(path).anchor
        assert len(path) < 160
        for part in path.split("/"):
            assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', part)
            assert part.partition(".")[0].strip().upper() not in ("CON", "COM1", "LPT¹", "CONIN$")
            assert len(part.encode()) <= 255
