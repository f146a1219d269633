import pytest

from outfetch.convert.run import read
from outfetch.excerpts.excerpt import Query, excerpt_of
from outfetch.excerpts.find.many_pages import Source, best_of_pages
from outfetch.excerpts.paging import Budget

FILLER = "<p>The harbour office keeps a ledger of the boats that pass, and the clerk reads it every evening.</p>" * 9
PAGE = f"""<title>Boats</title><main><h1>Boats</h1>
<dl><dt id="Boat"><code>class Boat(name)</code></dt><dd>{FILLER}
  <dl><dt id="Boat.moor"><code>moor(rope, knots=2)</code></dt><dt id="Boat.tie"><code>tie(rope)</code></dt>
  <dd>{FILLER}<p>It raises an error in a gale.</p>{FILLER}</dd></dl>
  {FILLER}<p>A hull is painted yearly.</p>{FILLER}</dd></dl>
<h3>Note</h3>{FILLER}<p>Seagulls pay nothing.</p>{FILLER}</main>"""


def on_one_page(document, words):
    return excerpt_of(document, Query(find=words, max_chars=300)).content


def on_a_site(document, words):
    return best_of_pages([Source("url", document)], words, Budget(chars=300)).text.removeprefix("url\n")


@pytest.mark.parametrize("find", [on_one_page, on_a_site])
@pytest.mark.parametrize(
    ("words", "path"), [("gale", "Boats > class Boat > moor"), ("hull", "Boats > class Boat"), ("seagulls", "Boats")]
)
def test_a_passage_is_labelled_with_the_definitions_that_hold_it_and_no_others(find, words, path):
    found = find(read(PAGE.encode(), "text/html", "https://example.org/"), words)
    assert found.partition("\n")[0].partition("] ")[2] == path
    assert words in found.lower()
