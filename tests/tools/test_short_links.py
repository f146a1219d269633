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
        (
            f"[`One`]({SITE}/1) [Two]({SITE}/2) [Get]({SITE}/1) [Get]({SITE}/2)",
            "[`One`](/1) [Two](/2) [Get][One] [Get][Two]",
        ),
        (f"[here]({SITE}/1) [here]({SITE}/2) [here]({SITE}/1)", "[here](/1) [here](/2) [here](/1)"),
        (f"[![i]({SITE}/i)]({SITE}/b) [c]({SITE}/c) [b]({SITE}/b)", "[![i](/i)](/b) [c](/c) [b](/b)"),
        (f"[1]({SITE}/1), [2]({SITE}/2), [1]({SITE}/1)[3]({SITE}/3)", "[1](/1), [2](/2), [1][][3](/3)"),
    ],
)
def test_a_target_is_given_once_and_without_the_pages_origin(markdown, expected):
    assert short(markdown) == expected


@pytest.mark.parametrize(
    "markdown",
    [
        f"[a]({SITE}.evil.example/x) [b]({SITE}:8443/x) [c](http://example.com/x) [d]({SITE}//evil.example/x)",
        f"`[a]({SITE}/x)` and ``[a]({SITE}/x)`` and [a\\]({SITE}/x) and <{SITE}/x>",
        f"`{'x' * 900} [a]({SITE}/x)`",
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
        reply = short(" ".join(f"[{chance.choice('abcdefghij')}]({target})" for target in targets))
        by_text, resolved = {}, []
        for text, given, named in re.findall(r"\[(\w)\](?:\((\S*)\)|\[(\w)\])?", reply):
            resolved.append(urljoin(HERE, given) if given else by_text[named] if named else None)
            if resolved[-1] is None:
                is_like_last = targets[len(resolved) - 2] == targets[len(resolved) - 1]
                resolved[-1] = resolved[-2] if is_like_last else by_text[text]
            by_text[text] = resolved[-1]
        assert resolved == [urljoin(HERE, each) for each in targets]
