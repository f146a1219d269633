"""A folder of saved pages: what a file holds, and when a new copy of a page may replace it."""

import json
import re
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from outfetch.browser.errors import MAY_LACK_CONTENT, NOT_RENDERED
from outfetch.cli.terminal import inert
from outfetch.client.fetched_page import Fetched
from outfetch.convert.html.blocked_pages import CHALLENGE, LOGIN_WALL, MAX_SHELL_CHARS
from outfetch.crawl.filenames import file_path, former_file_path
from outfetch.errors import Code, FetchError
from outfetch.runtime.files import replacing

# Where HTTP cannot show that a body was cut, a page that has shrunk below this share is taken to be.
_LEAST_SHARE_IF_IN_DOUBT = 0.9
_FRONT_MATTER = re.compile(r"---\nurl: (.*)\n(?:.*\n)*?---\n")
_PLAIN_IN_YAML = re.compile(r"[!-~]*[!-9;-~]")
# Some servers give their error pages the status 200.
_ERROR_PAGE = re.compile(
    r"\W*(?:(?:http )?(?:error )?[45]\d\d\W*)?(?:(?:page |file )?not found|forbidden|access denied|bad gateway"
    r"|too many requests|(?:internal )?server error|service (?:temporarily )?unavailable|gateway time-?out"
    r"|页面不存在|页面未找到|服务器错误|(?:http |error )*[45]\d\d(?: error)?)(?:[^\w\n]*$| [-|·\u2013\u2014] )",
    re.IGNORECASE | re.MULTILINE,
)


class Flaw(Enum):
    """Why a copy is not the whole page. The values go in the front matter."""

    CHALLENGE = "a bot challenge came in the page's place"
    ERROR = "an error page came in the page's place"
    LOGIN = "the page asks for a login"
    ENDED_EARLY = "the response ended early"
    CUT = "the page was cut at a limit"
    NOT_RENDERED = "the page's JavaScript was not run"
    EMPTY = "the page has no text"
    GAPS = "the rendered page may lack content"


class Outcome(NamedTuple):
    path: Path
    flaw: Flaw | None
    written: bool
    """False if an earlier, better copy was kept."""


class _Copy(NamedTuple):
    is_whole: bool
    chars: int


def save_page(fetched: Fetched, site_folder: str, folder: Path) -> Outcome:
    """Write the page in `folder`, which stands for the site's, unless that would lose text. Raises OSError."""
    url, flaw = fetched.url, _flaw_of(fetched)
    content = inert(fetched.document.content).rstrip()
    path = _place(url.resource, url.target, site_folder, folder)
    earlier = _copy_at(path, url.resource) if flaw or fetched.response.may_be_incomplete else None
    if earlier and not flaw and len(content) < earlier.chars * _LEAST_SHARE_IF_IN_DOUBT:
        flaw = Flaw.ENDED_EARLY
    if flaw and earlier and not _may_replace(earlier, flaw, len(content.strip())):
        return Outcome(path, flaw, written=False)
    lines = [
        f"url: {url.resource if _PLAIN_IN_YAML.fullmatch(url.resource) else _quoted(url.resource)}",
        f"title: {_quoted(inert(fetched.document.title))}",
        *([f"incomplete: {_quoted(flaw.value)}"] if flaw else []),
    ]
    with replacing(path) as file:
        file.write("\n".join(["---", *lines, "---", "", content, ""]).encode(errors="replace"))
    return Outcome(path, flaw, written=True)


def _flaw_of(fetched: Fetched) -> Flaw | None:
    response, document = fetched.response, fetched.document
    notes, text = (*fetched.notes, *document.notes), document.content.strip()
    is_bare = len(text) < 2 * MAX_SHELL_CHARS
    signs = {
        Flaw.CHALLENGE: CHALLENGE in notes,
        Flaw.ERROR: is_bare and (document.title == "Error" or any(map(_ERROR_PAGE.match, (document.title, text)))),
        Flaw.LOGIN: LOGIN_WALL in notes,
        Flaw.ENDED_EARLY: response.incomplete or response.status == 206,
        Flaw.CUT: response.cut or document.cut,
        Flaw.NOT_RENDERED: document.needs_script or any(note.startswith(NOT_RENDERED) for note in notes),
        Flaw.EMPTY: not text,
        Flaw.GAPS: any(note.startswith(MAY_LACK_CONTENT) for note in notes),
    }
    return next((flaw for flaw, shows in signs.items() if shows), None)


def _may_replace(earlier: _Copy, flaw: Flaw, chars: int) -> bool:
    if flaw is Flaw.GAPS:  # A chart on a canvas is such a gap, and the page is as whole as it will ever be.
        return chars >= earlier.chars
    return not earlier.is_whole and (flaw is Flaw.CUT or chars >= earlier.chars)


def _place(url: str, target: str, site_folder: str, folder: Path) -> Path:
    """The page's file, in a folder that exists. A copy under the name that an earlier release gave it moves there."""
    plain, marked = (folder / file_path(target, site_folder, marked=each) for each in (False, True))
    # The file system says which names are the same.
    is_plain = _copy_at(plain, url) or not (plain.exists() or _copy_at(marked, url))
    path = plain if is_plain else marked
    if not _is_inside(path, folder):
        raise FetchError(Code.PROVIDER_ERROR, f"A link in {folder} leads out of it. Give -o an empty folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for former in (folder / former_file_path(target, site_folder, marked=each) for each in (False, True)):
        if not path.exists() and _is_inside(former, folder) and _copy_at(former, url):
            former.replace(path)
            with suppress(OSError):
                for parent in former.relative_to(folder).parents[:-1]:
                    (folder / parent).rmdir()
    return path


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _copy_at(path: Path, url: str) -> _Copy | None:
    """None unless the file is a saved copy of the page at `url`. An editor or Git may have changed its line ends."""
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    if not (front := _FRONT_MATTER.match(text)) or front[1] not in (url, _quoted(url)):
        return None
    chars = len(text[front.end() :].strip())
    return _Copy(chars > 0 and "\nincomplete: " not in front[0], chars)


def _quoted(text: str) -> str:
    """As a YAML string. That takes JSON's escapes, and needs more of them."""
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False)
    )
