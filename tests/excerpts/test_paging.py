import random
from dataclasses import replace

import pytest

from outfetch import UsageError
from outfetch.convert.document import Document, Heading
from outfetch.excerpts.excerpt import Query, excerpt_of

PIECES = [
    *("word ", "x", "Stop. ", "\n", "\n\n", "\r\n", "\r\n\r\n", "   ", "# Title\n\n", "```\n", "~~~\n", "| a | b |\n"),
    *("潮汐。", "，", "e\u0301", "👩\u200d🚀", "😀", "\ud800", "\x00", "y" * 90),
]


def windows(text, **limits):
    parts, start = [], 0
    while start is not None:
        excerpt = excerpt_of(Document(text), Query(start=start, **limits))
        assert (excerpt.total_chars, excerpt.truncated) == (len(text), excerpt.next_start is not None)
        assert excerpt.next_start is None or excerpt.next_start == start + len(excerpt.content) > start
        parts.append(excerpt.content)
        start = excerpt.next_start
    return parts


@pytest.mark.parametrize("seed", range(200))
def test_windows_join_exactly_and_keep_every_limit(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices(rng.sample(PIECES, rng.randint(1, len(PIECES))), k=rng.randrange(200)))
    chars, utf8, utf16 = (rng.choice([None, rng.randint(least, 12), rng.randint(13, 500)]) for least in (1, 4, 2))
    parts = windows(text, max_chars=chars, max_utf8_bytes=utf8, max_utf16_units=utf16)
    assert "".join(parts) == text
    for part in parts:
        assert chars is None or len(part) <= chars
        assert utf8 is None or len(part.encode("utf-8", "surrogatepass")) <= utf8
        assert utf16 is None or len(part.encode("utf-16-le", "surrogatepass")) <= 2 * utf16


@pytest.mark.parametrize("unit", ["x", "word ", "A short sentence. ", "潮", "Twenty characters.\n\n"])
def test_2500_characters_by_1000_are_three_parts(unit):
    assert len(windows((unit * 2500)[:2500], max_chars=1000)) == 3


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("a" * 60 + "\n\n", "b" * 10 + "\n" + "c. " * 30),
        ("a" * 60 + "\r\n\r\n", "b" * 10 + "\r\n" + "c" * 90),
        ("a" * 60 + "\n\n", "## Next\n\n" + "b" * 90),
        ("a" * 60 + "\n\n", "```\none\n\ntwo\n\n" + "c" * 50 + "\n```"),
        ("````\n```\n" + "a" * 50 + "\n````\n\n", "b\n" * 50),
        ("| row |\n" * 12, "| row |\n" * 3),
        ("a" * 90 + ". ", "bb cc dd ee ff"),
        ("潮" * 92 + "。”", "汐" * 20),
        ("a" * 95 + " ", "unbroken"),
        ("a" * 99, "e\u0301aaa"),
        ("a" * 98, "👩\u200d🚀a"),
    ],
)
def test_the_cut_falls_at_the_best_boundary(first, rest):
    assert windows(first + rest, max_chars=100)[0] == first


def test_a_limit_smaller_than_a_character_still_advances():
    assert windows("😀潮", max_utf8_bytes=1) == ["😀", "潮"]


@pytest.mark.parametrize("start", [5, 6, 10**30])
@pytest.mark.parametrize("find", [None, "hello"])
def test_past_the_end_nothing_remains(start, find):
    excerpt = excerpt_of(Document("hello"), Query(start=start, find=find))
    assert (excerpt.content, excerpt.next_start, excerpt.truncated) == ("", None, False)
    assert "Nothing remains" in excerpt.notes[0]


def test_an_enormous_size_is_no_limit():
    assert excerpt_of(Document("hello"), Query(max_chars=10**400)).content == "hello"
    assert "hello" in excerpt_of(Document("hello"), Query(max_chars=10**400, find="hello")).content


@pytest.mark.parametrize(
    "bad",
    [
        *({"start": value} for value in (-1, "3", 1.5, True, None)),
        *({"max_chars": value} for value in (0, -5, "many", False)),
        *({"format": value} for value in ("html", None, ["raw"])),
        {"max_utf8_bytes": 0},
        {"find": 3},
        {"find": "x" * 2001},
        {"prompt": b"why"},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(UsageError, match=f"^{next(iter(bad))} "):
        Query(**bad)


def test_arguments_are_read_as_people_type_them():
    assert Query(format=" Text ", find=" \u3000\n", prompt="") == Query(format="text")


def book(levels, title="Part {}"):
    headings = [Heading(level, title.format(index), index * 1000) for index, level in enumerate(levels)]
    return Document(("x" * 998 + "\n\n") * len(levels), headings=tuple(headings))


def test_only_a_first_window_that_is_cut_has_the_remaining_headings():
    document = book([1, 2, 3, 2, 2])
    assert excerpt_of(document, Query(max_chars=2000)).outline == list(document.headings[2:])
    assert excerpt_of(document, Query(max_chars=2000, start=2000)).outline == []
    assert excerpt_of(document, Query()).outline == []


@pytest.mark.parametrize("title", ["Page {}", "第{}章" + "潮" * 500])
@pytest.mark.parametrize(("size", "budget"), [(500, 700), (40_000, 3000)])
def test_the_outline_of_900_pages_is_small_and_spans_them(title, size, budget):
    excerpt = excerpt_of(book([1] * 900, title), Query(max_chars=size))
    assert sum(len(heading.title.encode()) + 16 for heading in excerpt.outline) <= budget
    assert (excerpt.outline[0].start, excerpt.outline[-1].start) == (max(size, 1000), 899_000)
    assert f"shows {len(excerpt.outline)} of" in excerpt.notes[0]


def test_a_crowded_outline_keeps_every_chapter():
    excerpt = excerpt_of(book(([1] + [2] * 40) * 10), Query(max_chars=500))
    assert [heading.start for heading in excerpt.outline if heading.level == 1] == list(range(41_000, 410_000, 41_000))


TEXT = "Intro.\n\n## Set-up & use\n\nRun [the tool](https://example.com/t) **twice** daily.\n\n## 安装\n\n步骤。"
SETUP, RUN, CHINESE = TEXT.index("## Set"), TEXT.index("Run"), TEXT.index("## 安装")
GUIDE = Document(
    TEXT,
    headings=(Heading(2, "Set-up & use", SETUP), Heading(2, "安装", CHINESE)),
    anchors={"s1": SETUP, "user-content-run": RUN, "步骤": CHINESE, "page=2": RUN, "footer": len(TEXT)},
)


@pytest.mark.parametrize(
    ("fragment", "start"),
    [
        ("s1", SETUP),
        ("S1", SETUP),
        ("set-up--use", SETUP),
        ("run", RUN),
        ("%E6%AD%A5%E9%AA%A4", CHINESE),
        ("%E5%AE%89%E8%A3%85", CHINESE),
        ("page=2", RUN),
        ("page=2&zoom=100", RUN),
        (":~:text=the%20tool%20twice", RUN),
        (":~:text=run-,twice,daily", RUN),
        ("s1:~:text=absent", SETUP),
    ],
)
def test_a_fragment_gives_its_section_alone(fragment, start):
    excerpt = excerpt_of(GUIDE, Query(), fragment)
    # A PDF's page runs to the next page, and this one is the last.
    end = None if start == CHINESE or fragment.startswith("page") else CHINESE - 2
    assert (excerpt.content, excerpt.next_start, excerpt.truncated) == (TEXT[start:end], end, False)
    assert f"characters {start} to" in excerpt.notes[0]


@pytest.mark.parametrize(("fragment", "noted"), [("gone", 1), ("%ff%", 1), ("footer", 1), ("top", 0), ("/route", 0)])
def test_any_other_fragment_starts_at_the_top(fragment, noted):
    excerpt = excerpt_of(GUIDE, Query(), fragment)
    assert (excerpt.content, len(excerpt.notes)) == (TEXT, noted)


@pytest.mark.parametrize("max_chars", [None, 1, 30, CHINESE - SETUP - 2, CHINESE - SETUP])
def test_next_start_reads_on_from_a_section_to_the_end(max_chars):
    parts, start = [], 0
    while start is not None:
        excerpt = excerpt_of(GUIDE, Query(start=start, max_chars=max_chars), "s1")
        parts.append(excerpt.content)
        start = excerpt.next_start
    assert "".join(parts) == TEXT[SETUP:]


def test_a_section_that_is_cut_has_the_outline_of_what_follows():
    excerpt = excerpt_of(GUIDE, Query(max_chars=30), "s1")
    assert (excerpt.truncated, excerpt.outline) == (True, [GUIDE.headings[1]])


def test_nothing_follows_the_last_section_of_a_file_that_ends_in_a_newline():
    excerpt = excerpt_of(replace(GUIDE, content=TEXT + "\n"), Query(), "安装")
    assert (excerpt.content, excerpt.next_start, "follows" in excerpt.notes[0]) == (TEXT[CHINESE:] + "\n", None, False)


def test_a_redirects_fragment_only_says_where_to_start():
    assert excerpt_of(GUIDE, Query(), "s1", redirected=True).content == TEXT[SETUP:]
