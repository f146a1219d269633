"""Which listed pages resemble a missing path."""

import random

import pytest

from outfetch.suggest.ranking import Listed, merge, rank
from outfetch.suggest.repository import repository_path
from outfetch.suggest.sources import survey
from outfetch.urls.url import parse_url

PAGES = [
    "/",
    "/guide/",
    "/guide/installation.html",
    "/guide/configuration.html",
    "/guide/tide-tables.html",
    "/guide/moorings/index.html",
    "/api/client.html",
    "/api/configuration.html",
    "/api/HarbourMaster.html",
    "/api/tides.compound_stmts.html",
    "/zh/%E5%AE%89%E8%A3%85%E6%8C%87%E5%8D%97.html",
]


def ranked(missing, targets=PAGES, **options):
    return [match.target for match in rank(missing, [Listed(target) for target in targets], **options)]


@pytest.mark.parametrize(
    ("missing", "meant"),
    [
        ("/guide/install.html", "/guide/installation.html"),
        ("/guide/instalation.html", "/guide/installation.html"),
        ("/guide/config", "/guide/configuration.html"),
        ("/api/config.md?x=1", "/api/configuration.html"),
        ("/guide/tidetable.html", "/guide/tide-tables.html"),
        ("/guide/mooring.html", "/guide/moorings/index.html"),
        ("/guide/clients/", "/api/client.html"),
        ("/api/harbour_master", "/api/HarbourMaster.html"),
        ("/api/compound-statements", "/api/tides.compound_stmts.html"),
        ("/zh/%E5%AE%89%E8%A3%85", PAGES[-1]),
    ],
)
def test_the_page_that_was_meant_is_first(missing, meant):
    assert ranked(missing)[0] == meant


@pytest.mark.parametrize("missing", ["/guide/zeppelin.html", "/", "/guide/---"])
def test_nothing_unlike_is_suggested(missing):
    assert ranked(missing) == []


def test_a_title_finds_a_renamed_page():
    links = [["/re.html", "Next", ""], ["/re.html", "", "Flags"], ["/re.html", "Regular expressions", ""]]
    [match] = rank("/regular-expressions.html", merge([*links, ["/os.html", "Systems", ""]], ""))
    assert match[:2] == ("/re.html", "Regular expressions")


def test_the_asked_version_comes_first_and_else_the_newest_without_crowding_out_other_pages():
    targets = [f"/docs/{version}/{name}" for version in range(1, 900) for name in ("tides", "tide-tables", "boats")]
    assert ranked("/docs/9/tide", targets)[0] == "/docs/9/tides"
    found = ranked("/docs/999/tide", targets)
    assert found[0] == "/docs/899/tides"
    assert "/docs/899/tide-tables" in found


@pytest.mark.parametrize(
    ("missing", "meant"),
    [
        ("/README.rst", "/README.md"),
        ("/tides/client.py", "/src/tides/client/__init__.py"),
        ("/a/moon.js", "/a/moon.ts"),
    ],
)
def test_files(missing, meant):
    files = ["/README.md", "/docs/README.md", "/src/tides/client/__init__.py", "/tests/test_client.py", "/a/moon.ts"]
    assert ranked(missing, files, are_files=True)[0] == meant


def test_any_paths_give_at_most_five_of_those_listed():
    chance = random.Random(24)
    pieces = [*"//..-_?%0", "tide", "Tides", "index.html", "v1.2", "en", "%E6%BD%AE", "%ff", "contents", "blob", "{x}"]

    def path():
        return "/" + "".join(chance.choices(pieces, k=chance.randrange(12)))

    for _ in range(300):
        missing, listed = parse_url("https://github.com" + path()), [path() for _ in range(20)]
        matches, hubs = survey(missing, ["\n".join(f"{each}\t{path()}\t{path()}" for each in listed)], "")
        targets = [match.target for match in matches]
        assert len(set(targets)) == len(targets) <= 5
        assert {*targets, *hubs} <= set(listed) - {missing.target}
        assert not set(targets) & set(hubs)
        file = repository_path(parse_url(f"https://github.com/a/b/blob/main{path()}"))
        assert file is None or file.endpoint(file.host.listing, file.path).resource.startswith(
            "https://api.github.com/"
        )
