import random

import pytest

import outfetch
from outfetch.convert.document import FORMATS

URL = "https://example.com/x/y"


def read(html, format="markdown"):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", URL, format=format)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ul><li>a<ul><li>b<ol><li>c</ol></ul><li>d</ul>", "- a\n  - b\n    1. c\n- d"),
        ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ("<ol start=9><li>a<li><p>b<p>c<li value=20>d</ol>", "9. a\n10. b\n\n    c\n20. d"),
        ("<ol><li>Run<pre>a\n\n  b</pre></ol>", "1. Run\n\n   ```\n   a\n\n     b\n   ```"),
        ("<ul><li><input type=checkbox disabled checked> done</ul>", "- [x] done"),
        ("<blockquote><p>a<blockquote>b</blockquote></blockquote>c", "> a\n>\n> > b\n\nc"),
        ("<p>a<br>b<br><br>c</p><hr><p>d", "a\nb\n\nc\n\n---\n\nd"),
        ("<p>a<b> b </b>c <i>d</i><i>e</i> <b><strong>f</strong></b> <del>g</del>", "a **b** c *de* **f** ~~g~~"),
        ("<p>snake_case, 2 * 3, a[1], C:\\temp", "snake_case, 2 * 3, a[1], C:\\temp"),
        ("<p>*a* _b_ `c` &lt;d&gt; [e](f)", "\\*a\\* \\_b_ \\`c\\` \\<d> [e\\](f)"),
        ("<p># not a heading", "\\# not a heading"),
        ("<p><code>a_*b</code> <code>`</code>", "`a_*b` `` ` ``"),
        ("<p>10<sup>6</sup> H<sub>2</sub>O 1<sup>st</sup>", "10^6 H_2O 1st"),
        ("<p><span>Price</span><span>$5</span> <span>wo</span><span>rd</span>", "Price $5 word"),
        ("<h2>Fees<a href='#fees' class=headerlink>¶</a></h2>", "## Fees"),
        ("<h2><a href='#fees'><b>Fees</b></a></h2>", "## Fees"),
        ("<p><a href='../a b(c'>x</a>", "[x](https://example.com/a%20b%28c)"),
        ("<p><a href='//cdn.example.com/d'>x</a>", "[x](https://cdn.example.com/d)"),
        ("<p><a href=' JavaScript:go()'>x</a> <a href='data:text/html,a'>y</a> <a href='#'>z</a>", "x y z"),
        (
            "<a href=/p><div>New</div><h3>Rope</h3><p>Strong</p></a>",
            "New\n\n### [Rope](https://example.com/p)\n\nStrong",
        ),
        ("<p>a</p><img alt='A quay' src=q.png><p>b", "a\n\n![A quay](https://example.com/x/q.png)\n\nb"),
        ("<img alt=Quay src='data:image/png;base64,AAAA'>", "![Quay]()"),
        ("<img alt=Quay src='data:,' data-src=/q.png>", "![Quay](https://example.com/q.png)"),
        ("<p>a<img src=t.gif width=1 height=1><img alt='' src=b.png>", "a"),
        ("<div class=highlight-python><div class=highlight><pre>a</pre></div></div>", "```python\na\n```"),
        ("<pre><div>a</div><div></div><div>  b</div><button>Copy</button></pre>", "```\na\n\n  b\n```"),
        (
            "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span></pre>",
            "```\na\n\nb\n```",
        ),
        ("<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>b</pre>", "```\na\nb\n```"),
        ("<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
        ("<table><caption>Fees</caption><tr><td>a<td>b<tr><td>c</table>", "Fees\n\n| a | b |\n| --- | --- |\n| c |  |"),
        ("<table><tr><td><h1>Title</h1><td><p>Text</table>", "# Title\n\nText"),
        (r"<p>\(a_1 * b\) and $x_{i}^*$", r"\(a_1 * b\) and $x_{i}^*$"),
        ("<p><script type='math/tex; mode=display'>a_1</script>", "$$a_1$$"),
        ("<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{1}{x^2}$"),
        (
            "<p>So <span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation"
            " encoding=application/x-tex>x_1</annotation></semantics></math></span>"
            "<span class=katex-html>x1</span></span>",
            "So $x_1$",
        ),
        ("<frameset><frame src=a.html name=Index></frameset>", "[Index](https://example.com/x/a.html)"),
    ],
)
def test_markdown(html, markdown):
    assert read(html).content == markdown


def test_text_has_no_markup():
    page = "<h1>A *b*</h1><p><a href=/x><b>c</b></a> <code>d</code><pre> e</pre><table><tr><th>f<th>g</table>"
    assert read(page, "text").content == "A *b*\n\nc d\n\n e\n\nf\tg"


def test_raw_is_the_decoded_body():
    assert outfetch.read("<p>镕".encode("gbk"), "text/html; charset=gbk", format="raw").content == "<p>镕"


@pytest.mark.parametrize("format", ["markdown", "full", "text"])
def test_headings_and_anchors_point_into_the_content(format):
    page = """<h1>Guide</h1><p>Intro</p><section id=fees><span id=old></span><h2>The <code>fee</code> list</h2>
        <dl><dt id=berth>Berth<dd>Ten</dl><a name=end></a><p>Last <span id=word>word</span>"""
    document = read(page, format)
    assert [(heading.level, heading.title) for heading in document.headings] == [(1, "Guide"), (2, "The fee list")]
    starts = {name: document.content[start:].lstrip("# ")[:4] for name, start in document.anchors.items()}
    assert starts == {"fees": "The ", "old": "The ", "berth": "Bert", "end": "Last", "word": "Last"}
    assert document.headings[1].start == document.anchors["fees"]


@pytest.mark.parametrize(
    "opening", ["<div>", "<b>", "<span>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<pre><i>", "<math>", "<sup>"]
)
def test_deep_nesting(opening):
    content = read(f"{opening * 5000}deep").content
    assert "deep" in content
    assert len(content) < 5000


def test_huge_spans_stay_small():
    row = "<tr><td colspan=999999999 rowspan=65534>a<td>b"
    content = read(f"<table><tr><th>h{row * 500}</table>").content
    assert content.count("b") == 500
    assert len(content) < 100_000


@pytest.mark.parametrize("seed", range(20))
def test_tag_soup_never_fails(seed):
    rng = random.Random(seed)
    names = "a b p div li ol ul pre code table tr td th h1 h2 nav main math mfrac template img br hr sup dt button"
    tags = names.split()
    attributes = ["", " href=#", " href=//[", " hidden", " id=S:0", " id=B:0", " colspan=²", " start=-", " width=²"]
    for _ in range(15):
        parts = [
            rng.choice(
                [
                    f"<{tag}{rng.choice(attributes)} class=c{rng.randrange(50)}>",
                    f"</{tag}>",
                    "word ",
                    "*_`[",
                    "字",
                    "\n",
                ]
            )
            for tag in rng.choices(tags, k=rng.randrange(400))
        ]
        body = "".join(parts).encode()
        for format in sorted(set(FORMATS) - {"image"}):
            document = outfetch.read(body[: rng.randrange(len(body) + 1)], "text/html", URL, format=format)
            starts = [heading.start for heading in document.headings]
            assert starts == sorted(starts)
            assert all(0 <= start < len(document.content) for start in [*starts, *document.anchors.values()])
            assert "\0" not in document.content
