import random

import pytest

import outfetch
from outfetch.excerpts.fragments import locate, section

PAGES = {
    "a heading": "<h2>A</h2><p>before<h2 id=x>B</h2><p>wanted<h3>Part</h3><p>last<h2>C</h2><p>after",
    "a section": "<p>before<section id=x><h2>B</h2><p>wanted<p>last</section><p>after",
    "an anchor before its heading": "<p>before</p><a name=x></a><h2>B</h2><p>wanted<p>last<h2>C</h2><p>after",
    "a heading in a wrapper": "<p>before<div id=x><h2>B</h2></div><p>wanted<p>last<h2>C</h2><p>after",
    "GitHub's prefix": "<p>before<h2 id=user-content-x>B</h2><p>wanted<p>last<h2>C</h2><p>after",
    "a heading's words": "<p>before<h2>X</h2><p>wanted<p>last<h2>C</h2><p>after",
    "Sphinx": "<dl><dt>a()<dd>before<dt id=x>b()<dt>b(n)<dd><p>wanted<p>last<dt>c()<dd>after</dl>",
    "rustdoc": "<p>before<details open><summary><section id=x><h4>fn b()</h4></section></summary>"
    "<p>wanted<h2>Examples</h2><p>last</details><p>after",
    "Haddock": "<p>before<div class=top><p class=src><a id=x>b</a><div><p>wanted<h4>Examples</h4><p>last</div></div>"
    "<p>after",
    "erl_docgen": "<p>before<h4 id=x>b()</h4><h3>Types</h3><p>wanted<p>last<h4>c()</h4><p>after",
}


def read(html):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", "https://example.com/", format="full")


@pytest.mark.parametrize("name", PAGES)
def test_a_section_is_whole_and_alone(name):
    document = read(PAGES[name])
    text = document.content[slice(*section(document, "x"))]
    assert "wanted" in text
    assert text.endswith("last")
    assert "before" not in text


@pytest.mark.parametrize(("fragment", "start"), [("top", 0), ("/route", 0), ("!route", 0), ("missing", None)])
def test_a_fragment_that_names_no_section(fragment, start):
    document = read(PAGES["a heading"])
    assert (section(document, fragment), locate(document, fragment)) == (None, start)


@pytest.mark.parametrize("fragment", ["%E8%B4%B9%E7%94%A8", "费用", ":~:text=%E8%B4%B9%E7%94%A8"])
def test_spellings_of_a_fragment(fragment):
    document = read("<h2>时间</h2><p>九点<h2 id=费用>费用</h2><p>十元<h2>地点</h2>")
    assert document.content[slice(*section(document, fragment))] == "## 费用\n\n十元"


@pytest.mark.parametrize("seed", range(10))
def test_every_anchor_has_a_section_that_starts_at_it(seed):
    rng = random.Random(seed)
    tags = ["div", "section", "h2", "h3", "h4", "p class=a", "dl", "dt", "dd", "details", "summary", "li", "a"]
    parts = (rng.choice([f"<{tag} id=n{n}>", f"</{tag}>", "word "]) for n, tag in enumerate(rng.choices(tags, k=300)))
    document = read("".join(parts))
    assert document.anchors
    for name, offset in document.anchors.items():
        start, end = section(document, name)
        assert offset == start < end <= len(document.content)
