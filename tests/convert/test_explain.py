import json
import subprocess
import sys

import pytest

import outfetch
from outfetch.convert.explain import explain
from outfetch.convert.html import trace
from tests.convert.html.site_examples import EXAMPLES, MANUAL, STORY, paragraphs, thread

HTML = "text/html; charset=utf-8"
LINKS = "".join(f"<a href=/{number}>Port {number}</a> " for number in range(25))
ARTICLE = f"""<title>Tides of the estuary</title><nav><a href=/>Home</a></nav><div>{LINKS}</div>
<main>{STORY}<p hidden>Unseen words</p><div><button>Copy code</button><pre>high = 4</pre></div>
<p>The highest was in March<sup><a href="#n1">1</a></sup>, when the water stood over the quay for most of an hour.</p>
{paragraphs("river", 6)}<p>Read more</p>{paragraphs("sea", 6)}<div id=onetrust>{paragraphs("tracker", 3)}</div></main>
<footer><p id=n1>Log, 3</p></footer><script src=/a.js></script><script>var secret = 1</script>"""


def explained(html, url="https://example.com/x/y", format="markdown"):
    return explain(html.encode(), HTML, url, format)


def outcome(explanation, start):
    (block,) = [block for block in explanation.blocks if block.text.startswith(start)]
    return block.kept, block.step


def command(*arguments, page=ARTICLE):
    line = [sys.executable, "-m", "outfetch", "read", "-", *arguments]
    return subprocess.run(line, input=page, capture_output=True, encoding="utf-8", check=False)


def test_each_block_names_its_step_in_page_order():
    explanation = explained(ARTICLE)
    expected = {
        "Home": (False, "navigation"),
        "Port 0": (False, "outside-main"),
        "On day 1 the tide": (True, "model"),
        "Unseen words": (False, "hidden"),
        "Copy code": (False, "rewrite"),
        "Read more": (False, "cleanup"),
        "On day 1 the tracker": (False, "sidebar"),
    }
    assert explanation.page_type == "general"
    assert {start: outcome(explanation, start) for start in expected} == expected
    assert [start for block in explanation.blocks for start in expected if block.text.startswith(start)] == [*expected]
    assert set(explanation.steps) == {block.step for block in explanation.blocks}
    assert "secret" not in repr(explanation)


def test_a_forced_keep_names_its_step():
    page = f"""<article>{STORY}<p>The highest was in March<sup><a href="#n1">1</a></sup>, when the water stood over the
    quay for most of an hour.</p>{paragraphs("sea", 20)}</article><div class=sidebar>{LINKS}<p id=n1>Log, 3</p></div>"""
    assert outcome(explained(page), "[^1]:") == (True, "footnote")


ANSWER = json.dumps({"@type": "Article", "articleBody": "The tide rose through the morning. " * 20})


@pytest.mark.parametrize(
    ("html", "page_type", "start", "expected"),
    [
        (f"{MANUAL}<div class=navbar><a href=a>Up</a></div>{STORY}", "manual", "Up", (False, "manual-menu")),
        (f"<html data-rendered=app>{STORY}", "application", "Tides", (True, "whole-page")),
        ("<title>Forum</title>" + thread(), "thread", "On day 0 the tide at the pier of bo", (True, "model")),
        ("<nav><a href=/a>Ports</a></nav>", "menu", "Ports", (True, "whole-page")),
        ("<p>Verify you are human", "challenge", "Verify", (False, "challenge")),
        (f"<p>Soon</p><script type=application/ld+json>{ANSWER}</script>", "general", "The tide", (True, "json-ld")),
    ],
    ids=lambda value: value if value in trace.PAGE_TYPES else "",
)
def test_page_types(html, page_type, start, expected):
    explanation = explained(html)
    assert (explanation.page_type, outcome(explanation, start)) == (page_type, expected)


def test_the_explanation_agrees_with_the_content():
    for example in EXAMPLES.values():
        content = outfetch.read(example.html.encode(), HTML, example.url).content
        for block in explained(example.html, example.url).blocks:
            if block.text.startswith("On day"):
                assert (block.text in content) == block.kept


def test_plain_reading_makes_no_trace(monkeypatch):
    monkeypatch.setattr(trace.Trace, "__init__", None)
    assert "On day 1" in outfetch.read(ARTICLE.encode(), HTML).content


def test_the_command_prints_a_table_and_its_key():
    lines = [" ".join(line.split()) for line in command("--explain").stdout.splitlines()]
    assert lines[0].startswith("Page type: general. ")
    assert "dropped navigation Home" in lines
    assert f"navigation {trace.STEPS['navigation']}" in lines


def test_json_gains_one_field():
    record = json.loads(command("--explain", "--json").stdout)
    explanation = record.pop("explanation")
    assert record == json.loads(command("--json").stdout)
    assert explanation["page_type"] == "general"
    assert explanation["blocks"][0] == {"kept": False, "step": "navigation", "score": None, "text": "Home"}


def test_a_page_cannot_control_the_terminal():
    assert "red" in (shown := command("--explain", page="<p>\x1b[31mred\x9b").stdout)
    assert not {"\x1b", "\x9b"} & set(shown)


def test_an_empty_page():
    assert "Kept 0 of 0 blocks." in command("--explain", page="").stdout


@pytest.mark.parametrize("flags", [("--format", "raw"), ("--format", "links"), ("--content-type", "text/markdown")])
def test_what_has_no_blocks_is_refused(flags):
    done = command("--explain", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--explain" in done.stderr
