"""Links in a tool's reply."""

import random
import re
from dataclasses import replace
from urllib.parse import urljoin

import pytest

from outfetch.tools.short_links import is_converted, targets_in_code, with_short_links
from tests.tools.test_replies import PAGE

SITE = "https://example.com"
HERE = f"{SITE}/docs/a?v=2"


def short(markdown):
    return with_short_links(markdown, f"{HERE}#top", targets_in_code(markdown))


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (f"[a]({SITE}/b_(c)) and [a]({SITE}/b_(c)).", "[a](/b_(c)) and [a]."),
        (f"[a]({HERE}#x) [b]({HERE}) [c]({SITE}/docs/a#x)", "[a](#x) [b](/docs/a?v=2) [c](/docs/a#x)"),
        (f"[![i]({SITE}/i.png)]({SITE}/b) [b]({SITE}/b)", "[![i](/i.png)](/b) [b]"),
        (f"9[1]({HERE}#n) 10[1]({HERE}#n)", "9[1](#n) 10[1]"),
        (f"[`f`]({SITE}/f) and [`g`]({SITE}/g)", "[`f`](/f) and [`g`](/g)"),
        (f"\\` [a]({SITE}/a) \\`", "\\` [a](/a) \\`"),
        (f"[f]({SITE}/f) [f]({SITE}/f)(x)", "[f](/f) [f](/f)(x)"),
        ("[a](https://other.example/x) [b](https://other.example/x)", "[a](https://other.example/x) [b]"),
    ],
)
def test_a_target_is_given_once_and_without_the_pages_origin(markdown, expected):
    assert short(markdown) == expected


@pytest.mark.parametrize(
    "markdown",
    [
        f"[a]({SITE}.evil.example/x) [b]({SITE}:8443/x) [c](http://example.com/x) [d]({SITE}//evil.example/x)",
        f"`[a]({SITE}/x)` and ``[a]({SITE}/x)`` and [a\\]({SITE}/x) and <{SITE}/x>",
        f"```md\n[a]({SITE}/x)\n[a]({SITE}/x)\n```",
        f"- ```\n  [a]({SITE}/x)\n  ```",
        f"> ```\n> [a]({SITE}/x)\n> ```",
    ],
)
def test_other_origins_code_and_plain_text_stay(markdown):
    assert short(markdown) == markdown


def test_a_part_that_starts_inside_a_code_block_stays():
    part = f"[a]({SITE}/x)\n```\n\n[b]({SITE}/y)"
    assert with_short_links(part, HERE, targets_in_code(f"```\n{part}")) == f"[a]({SITE}/x)\n```\n\n[b](/y)"


@pytest.mark.parametrize(
    ("content_type", "path", "format", "converted"),
    [
        ("text/html", "", "full", True),
        ("application/pdf", "a.pdf", "markdown", True),
        ("text/markdown", "issues/1", "markdown", True),
        ("text/plain", "llms.txt", "links", True),
        ("text/markdown", "README.MD?plain=1", "markdown", False),
        ("text/plain", "a.py", "markdown", False),
        ("application/json", "", "markdown", False),
        ("text/html", "", "raw", False),
    ],
)
def test_a_file_is_given_letter_for_letter(content_type, path, format, converted):
    assert is_converted(replace(PAGE, content_type=content_type, final_url=f"{SITE}/{path}"), format) == converted


def test_every_target_can_be_had_back():
    chance = random.Random(25)
    pieces = ["/", "/", "docs", "a", "?v=2", "#x", "(y)", ":", "@", ".evil.example"]
    for _ in range(300):
        targets = [f"{chance.choice([SITE + '/', HERE])}{''.join(chance.choices(pieces, k=2))}" for _ in range(12)]
        given = re.findall(r"\]\((\S*)\)", short(" ".join(f"[t]({target})" for target in targets)))
        assert [urljoin(HERE, each) for each in given] == [urljoin(HERE, each) for each in dict.fromkeys(targets)]
