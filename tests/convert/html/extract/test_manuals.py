"""A manual's page is kept whole, though its short lines and links look like boilerplate."""

import pytest

import outfetch

NAMES = [f"sluice_{number}" for number in range(40)]
ENTRIES = "".join(
    f'<dl class=method><dt id={name}><code><a href="lock.html#{name}">Lock.{name}</a>(level)</code></dt>'
    f'<dd><p>Opens it.</p><p>See also <a href="weir.html#{name}">Weir.{name}</a></p></dd></dl>'
    for name in NAMES
)
OPENING = (
    f"<h1>Lock</h1><p>{'A lock lifts a boat from one reach of a canal to the next, and lowers it again. ' * 12}</p>"
)
MENU = "<div class=navbar>" + "".join(f'<a href="page{n}.html">MENU {n}</a> ' for n in range(12)) + "</div>"


def read(html, url="https://example.com/v2/lock.html"):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", url)


@pytest.mark.parametrize(
    "head",
    [
        '<meta name=generator content="Docutils 0.19">',
        '<meta name=generator content="rustdoc">',
        "<link rel=stylesheet href=https://example.com/_static/basic.css>",
        "<link rel=stylesheet href=../scribble.css>",
        "<link rel=stylesheet href=../manual.css><script src=https://example.org/search.js></script>",
        "",
    ],
)
def test_every_entry_stays_under_its_own_name(head):
    document = read(f"{head}<title>Lock</title>{MENU}<div>{OPENING}{ENTRIES}</div><div class=footer>FOOTER</div>")
    entries = document.content.split("Lock.sluice_")[1:]
    assert len(entries) == len(NAMES)
    assert all("Opens it." in entry and f"[Weir.{name}]" in entry for name, entry in zip(NAMES, entries, strict=True))
    assert "MENU" not in document.content and "FOOTER" not in document.content
    assert document.notes == ()


def test_a_bare_page_that_links_to_its_own_sections_is_a_manual():
    contents = "".join(f'<li><a href="#{name}">{name}</a>' for name in NAMES)
    content = read(f"<ul>{contents}</ul>{OPENING}<h2>Category</h2><p>Canals<h2>Keywords</h2><p>lock, weir").content
    assert content.startswith("- sluice_0") and content.endswith("lock, weir")


def test_documentation_of_an_unknown_make_is_known_by_its_address():
    head = "<script src=https://example.org/a.js></script><link rel=stylesheet href=/site.css><title>Lock</title>"
    body = f"<div>{OPENING}{ENTRIES}</div>".replace('href="', 'href="/docs/')
    assert read(head + body, "https://example.com/docs/lock").content.count("[Weir.") == len(NAMES)


def test_a_docbook_sidebar_is_part_of_the_text():
    sidebar = '<div class=sidebar><p><b>TIP</b></p><p><a href="https://example.org/">The keepers\' handbook</a></div>'
    page = f"<meta name=generator content='DocBook XSL'>{MENU}<div class=section>{OPENING}{sidebar}</div>"
    assert "keepers' handbook" in read(page).content


@pytest.mark.parametrize("head", ["<meta name=generator content='publican v4.3.2'>", ""])
def test_so_is_one_in_a_book_that_docbooks_own_sheets_did_not_make(head):
    head += "<script src=https://example.org/a.js></script><link rel=stylesheet href=/site.css><title>Lock</title>"
    link = '<a href="https://example.org/keepers/">https://example.org/keepers/</a>'
    text = OPENING.partition("</h1>")[2] * 3
    tip = f"<div class=sidebar><p><b>TIP</b></p><p>Ask the keeper.<p>{link}</div>"
    body = f"{MENU}<div class=section>{OPENING}{text}{tip}{text}</div>"
    assert "example.org/keepers" in read(head + body, "https://example.com/handbook/lock").content
