import random

import pytest

import outfetch
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.dom import parse
from outfetch.convert.html.extract.records import find_runs
from outfetch.convert.html.reader import read_html
from outfetch.convert.html.trace import Trace

PLACES = "harbour estuary lighthouse ferry boatyard causeway marina slipway lock weir quay buoy".split()  # noqa: SIM905
TITLES = [f"What the {place} keeper learnt in a long winter" for place in PLACES]
HEAD = "<link rel=stylesheet href=https://cdn.example.com/a.css><script src=https://cdn.example.com/a.js></script>"
MENU = "<div class=top><ul>" + "".join(f"<li><a href=/s/{n}>Section {n}</a>" for n in range(12)) + "</ul></div>"
RULES = "".join(
    f"<p>Rule {number}: be patient with beginners, and remember that everyone here has once run aground on a falling "
    "tide and waited for the water.</p>"
    for number in range(6)
)
SHAPES = {
    "cards": "<div class=card><h3><a href={href}>{title}</a></h3><p>Notes from the {place}.</p></div>",
    "items": "<li><a href={href}>{title}</a> <span>{number} March</span></li>",
    "terms": "<dt><a href={href}>{title}</a></dt><dd>By the {place} society</dd>",
    "wrapped": "<a class=card href={href}><div class=t>{title}</div><div>{number} points</div></a>",
    "stretched": "<div class=card><a href={href} class=cover></a><h3>{title}</h3><p>At the {place}.</p></div>",
    "loose": "<a href={href}>{title}</a><br>",
    "two rows": "<tr class=a><td><div>{number}.</div><td><a href={href}>{title}</a><tr><td><td>{number} points",
    "board": "<div class='thing n{number}'><div class=score>{number}1</div><p class=title><a href={href}>{title}</a>"
    "<p>by <a href=/u/{place}>{place}</a><ul><li><a href=#>share</a><li><a href=#>save</a></ul></div>",
}
WRAPPERS = {"items": "ul", "terms": "dl", "two rows": "table role=presentation"}


def read(html, url):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", url)


def entries(shape, count=12):
    rows = [
        SHAPES[shape].format(href=f"/story/{place}", title=title, place=place, number=number)
        for number, (place, title) in enumerate(zip(PLACES[:count], TITLES, strict=False), 1)
    ]
    wrapper = WRAPPERS.get(shape, "div")
    return f"<{wrapper}>{''.join(rows)}</{wrapper.split()[0]}>"


def missing(content, count=12):
    links = [f"[{title}](https://example.com/story/{place})" for place, title in zip(PLACES, TITLES, strict=True)]
    return [link for link in links[:count] if link not in content]


def runs(html):
    layout = Layout(parse(html).select_one("body"))
    return [
        ["".join(block.text for block in layout.blocks[record.start : record.end]) for record in run.records]
        for run in find_runs(layout)
    ]


@pytest.mark.parametrize(
    ("html", "records"),
    [
        ("<dl><dt>a<dd>b<dd>c<dt>d<dd>e<dt>f<dd>g</dl>", ["abc", "de", "fg"]),
        ("<p>i</p><h3>a</h3>b<h3>c</h3>d", ["ab", "cd"]),
        ("<div class=odd><h3>a</h3><p>b</div><div class=even><h3>c</h3><p>d</div>", ["ab", "cd"]),
        ("<div class=p1 id=x>a</div><div class=p2 id=y>b</div><div class=ad>c</div><div class=p3>d</div>", list("abd")),
        ("<table role=none><tr class=t><td>a<tr><td class=s>b<tr class=t><td>c<tr><td class=s>d", ["ab", "cd"]),
    ],
)
def test_records_are_found_by_their_markup(html, records):
    assert runs(html) == [records]


@pytest.mark.parametrize("seed", range(30))
def test_any_page_has_ordered_records_and_reads_without_error(seed):
    rng = random.Random(seed)
    pieces = ["<div>", "<div class=a>", "</div>", "<li>", "<dt>", "<dd>", "<h2>", "</h2>", "<p>", "<table><tr><td>"]
    pieces += ["<tr><td>", "</table>", "<pre>", "</pre>", "</a>", "a.txt", "$5", "sold out ", TITLES[0], RULES[:140]]
    parts = [rng.choice([*pieces, *[f"<a href=/x/{number}>"] * 4]) for number in range(400)]
    html = f"<title>{TITLES[0]}</title>{HEAD}{''.join(parts)}"
    for run in find_runs(Layout(parse(html).select_one("body"))):
        edges = [edge for record in run.records for edge in (record.start, record.end)]
        assert [run.parent.start, *edges, run.parent.end] == sorted([run.parent.start, *edges, run.parent.end])
    for path in ("", "x", "x?q=keeper", "products/x", "news/123456"):
        assert read(html, f"https://example.com/{path}").content


@pytest.mark.parametrize("path", ["", "b/boats", "search?q=winter"])
@pytest.mark.parametrize("rules_first", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_listing_keeps_every_entry_with_its_link_beside_any_prose(shape, rules_first, path):
    parts = [f"<div class=side><h3>About</h3>{RULES}</div>", f"<div class=content>{entries(shape)}</div>"]
    html = f"<title>Boats</title>{HEAD}{MENU}{''.join(parts if rules_first else parts[::-1])}"
    content = read(html, f"https://example.com/{path}").content
    assert missing(content) == []
    assert "Section 3" not in content
    assert "share" not in content


def test_a_value_that_most_entries_share_is_kept():
    html = entries("cards").replace("</div>", "<div>Remote</div><button>Apply</button></div>", 10)
    content = read(f"<title>Jobs</title>{HEAD}{MENU}<h1>Jobs</h1>{html}", "https://example.com/jobs").content
    assert (content.count("Remote"), content.count("Apply")) == (10, 0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("heading", ["", "<h2>Elsewhere on the coast</h2>"])
@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Ferry stays in port after the storm", "The ferry will not sail today, its owner said, since the swell " * 2),
        (
            "渡轮因风暴停航一天旅客可退票",
            "渡轮公司今天表示，由于海浪过高，全天航班取消，已购票的旅客可以在码头办理退票。",
        ),
    ],
    ids=["english", "chinese"],
)
def test_teasers_go_as_one_however_short_the_article(title, text, heading, shape):
    teasers = entries(shape).replace("Notes from the", "A long look at a season of ice, gales and repairs " * 3)
    story = f"<div><h1>{title}</h1><div>2031-03-04</div><p>{text}</p></div>"
    html = f"<title>{title}</title>{HEAD}{MENU}{story}<div>{heading}{teasers}</div>"
    document = read(html, "https://example.com/news/ferry")
    assert text.strip() in document.content
    assert [each for each in (*TITLES, "Elsewhere", "A long look") if each in document.content] == []
    assert document.notes == ()


def test_the_text_between_teasers_stays():
    cards = [SHAPES["cards"].format(href=f"/{n}", title=TITLES[n], place=PLACES[n]) for n in range(4)]
    text = "".join(f"{RULES.replace('Rule', f'Part {number}')}{card}" for number, card in enumerate(cards))
    title = "How to behave on a falling tide in the estuary"
    html = f"<title>{title}</title>{HEAD}<article><h1>{title}</h1>{text}</article>"
    content = read(html, "https://example.com/news/1234567").content
    assert content.count("be patient") == 24


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("path", ["find?q=long+Winter", "story"])
def test_one_or_two_results_are_kept(path, count):
    results = entries("board", count).replace("/story/harbour", "/story/7").replace("/story/estuary", "/story/8")
    html = f"<title>Boats</title>{HEAD}{MENU}<div class=side>{RULES}</div>{results}"
    content = read(html, f"https://example.com/{path}").content
    assert [f"[{TITLES[n]}](https://example.com/story/{n + 7})" in content for n in range(count)] == [True] * count


@pytest.mark.parametrize(
    "row",
    [
        "<div class=row><div><a href=/r/tree/{0}>{0}</a></div><div><a href=/c/{1}>Tidy part {1}</a></div></div>",
        "<div class=row><a href=/r/tree/{0}>{0}</a></div>",
        "<tr><td><a href=/r/tree/{0}>{0}</a><td><a href=/c/{1}>Tidy part {1} before the release</a>",
    ],
)
def test_a_repository_keeps_its_files_and_its_release(row):
    names = ["src", "docs", "tests", "Makefile", "setup.cfg"]
    files = "".join(row.format(name, number) for number, name in enumerate(names))
    files = f"<table>{files}</table>" if "<tr>" in row else f"<div>{files}</div>"
    side = "<div class=sidebar><h2>Releases</h2><div><a href=/r/releases/tag/v4.2>v4.2</a></div></div>"
    html = f"<title>Tidekit</title>{HEAD}{MENU}{files}<article><h1>Tidekit</h1>{RULES}</article>{side}"
    content = read(html, "https://example.com/r").content
    assert [name for name in names if f"[{name}](https://example.com/r/tree/{name})" not in content] == []
    assert "[v4.2]" in content


LONG = "tidekit-1.2.3-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl"


@pytest.mark.parametrize(
    ("index", "row"),
    [
        (
            f'<pre><a href="../">../</a>\r\n<a href="{LONG}">{LONG[:47]}..&gt;</a> 04-Mar-2031 10:20 1234\r\n</pre>',
            "04-Mar-2031 10:20 | 1234 |",
        ),
        (
            '<pre><img src=a.gif> <a href="?C=N;O=D">Name</a> <a href="?C=M;O=A">Last modified</a><hr>'
            f'<a href="/">Parent Directory</a>    -\n<a href="{LONG}">{LONG[:20]}..&gt;</a> 2031-03-04 10:20  1.2K  '
            "A wheel\n<hr></pre>",
            "2031-03-04 10:20 | 1.2K | A wheel |",
        ),
        (f'<table><tr><th>Name<th>Size<tr><td><a href="{LONG}">{LONG[:20]}..&gt;</a><td>1.2K</table>', "1.2K |"),
    ],
    ids=["nginx", "apache", "apache-table"],
)
def test_a_directory_index_has_whole_names_and_links(index, row):
    content = read(f"<title>Index of /pub</title><h1>Index of /pub</h1>{index}", "https://example.com/pub/").content
    assert f"| [{LONG}](https://example.com/pub/{LONG}) | {row}" in content


def test_code_with_links_stays_code():
    code = "<pre><a href=a.html>open</a>(path)\n<a href=b.html>close</a>(path)</pre>"
    assert "```\nopen(path)\nclose(path)\n```" in read(f"<title>Index of calls</title>{code}", None).content


def test_explain_names_the_list():
    trace = Trace()
    html = f"<title>Boats</title>{HEAD}{MENU}<div class=side>{RULES}</div>{entries('board')}"
    read_html(html, "https://example.com/b/boats", "markdown", trace=trace)
    assert trace.page_type == "listing"
    assert (True, "list") in {(each.kept, each.step) for each in trace.decisions()}


def test_a_column_of_names_for_narrow_screens_is_not_repeated():
    links = [f"<a href=/ana/tides/blob/{name}>{name}</a>" for name in ("tide.py", "gauge.py", "buoy.py", "README.md")]
    rows = "".join(f"<tr><td colspan=2>{link}<td>{link}<td>Start" for link in links)
    table = f"<table><tr><th colspan=2>Name<th>Name<th>Message{rows}</table>"
    content = read(f"<title>tides</title>{HEAD}{MENU}{table}{RULES}", "https://example.com/ana/tides").content
    assert (
        "| Name | Message |\n| --- | --- |\n| [tide.py](https://example.com/ana/tides/blob/tide.py) | Start |"
        in content
    )


def test_a_list_loses_its_closed_menus_but_not_those_in_its_rows():
    def menu(label, path):
        options = "".join(f"<li><a href=/{path}/{n}>{label} of the harbour, number {n}</a>" for n in range(4))
        return f"<div class='ui dropdown'><ul>{options}</ul></div>"

    table = f"<table role=presentation><tr><td>{entries('cards')}<td>{menu('Archive', 'zip')}</table>"
    content = read(
        f"<title>Boats</title>{HEAD}<h1>Boats</h1>{menu('Filter', 'f')}{table}", "https://example.com/"
    ).content
    assert missing(content) == []
    assert (content.count("Filter"), content.count("Archive")) == (0, 4)
