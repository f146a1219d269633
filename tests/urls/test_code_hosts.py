import pytest

from outfetch.urls.code_hosts import line_range, raw_form
from outfetch.urls.url import parse_url

GIST = "6cad326836d38bd3a7ae"
COMMIT = "0123456789abcdef" * 2 + "01234567"


@pytest.mark.parametrize(
    ("page", "raw"),
    [
        ("github.com/o/r/blob/main/src/a.py", "raw.githubusercontent.com/o/r/main/src/a.py"),
        ("http://WWW.GitHub.com./o/r/blob/v1/a.md?plain=1#L3", "raw.githubusercontent.com/o/r/v1/a.md#L3"),
        ("github.com/o/blob/blob/fix/x/blob/说明.md", "raw.githubusercontent.com/o/blob/fix/x/blob/说明.md"),
        ("gitlab.com/g/sub/r/-/blob/main/a.c?ref_type=heads", "gitlab.com/g/sub/r/-/raw/main/a.c"),
        ("gitlab.com/g/r/-/blob/main/x/-/blob/y/a.c", "gitlab.com/g/r/-/raw/main/x/-/blob/y/a.c"),
        ("gitee.com/o/r/blob/master/a.go#L1-9", "gitee.com/o/r/raw/master/a.go#L1-9"),
        (
            "git.example.com/o/r/src/branch/main/src/a.py#L13-L19",
            "git.example.com/o/r/raw/branch/main/src/a.py#L13-L19",
        ),
        ("http://example.com:3000/git/o/r/src/tag/v1/a?display=source", "http://example.com:3000/git/o/r/raw/tag/v1/a"),
        (f"gist.github.com/u/{GIST}", f"gist.githubusercontent.com/u/{GIST}/raw"),
        (f"gist.github.com/u/{GIST}#L2", f"gist.githubusercontent.com/u/{GIST}/raw#L2"),
        (f"gist.github.com/u/{GIST}/{COMMIT}", f"gist.githubusercontent.com/u/{GIST}/raw/{COMMIT}"),
        (f"gist.github.com/u/{GIST}#file-a-b-py-L2", f"gist.githubusercontent.com/u/{GIST}/raw/a-b.py#file-a-b-py-L2"),
    ],
)
def test_the_page_of_a_file_has_a_raw_form(page, raw):
    assert raw_form(parse_url(page)) == parse_url(raw)


@pytest.mark.parametrize(
    "page",
    [
        "github.com/o/r",
        "github.com/o/r/tree/main/src",
        "github.com/o/r/blob/main",
        "github.com/o/r/blob/main/src/",
        "github.com/o/r/issues/1?x=/blob/main/a",
        "github.com:8443/o/r/blob/main/a",
        "https://me:secret@github.com/o/r/blob/main/a",
        "github.com.example.com/o/r/blob/main/a",
        "gitlab.com/g/r/-/tree/main/a",
        "git.example.com/o/r/src/branch/main",
        "git.example.com/o/r/src/main/a.py",
        "gist.github.com/u",
        "gist.github.com/u/starred",
        f"gist.github.com/u/{GIST}/revisions",
        f"gist.github.com/u/{GIST}#gistcomment-12",
    ],
)
def test_other_pages_have_none(page):
    assert raw_form(parse_url(page)) is None


@pytest.mark.parametrize(
    ("fragment", "lines"),
    [
        ("L7", (7, 7)),
        ("L10-L20", (10, 20)),
        ("L10-20", (10, 20)),
        ("L10C3-L20C8", (10, 20)),
        ("L20-L10", (10, 20)),
        ("file-a-py-L2-L4", (2, 4)),
        ("L0", None),
        ("L" + "9" * 5000, None),
        ("License", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_line_ranges(fragment, lines):
    assert line_range(fragment) == lines
