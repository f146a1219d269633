"""What a page says by its styles, roles and attributes, and not by its text."""

import pytest


@pytest.mark.parametrize(
    "old",
    [
        "<span style='TEXT-DECORATION: underline line-through'>£80</span>",
        "<span class='text-sm line-through'>£80</span>",
        "<span class=a-text-strike-through>£80</span>",
        "<span class=productPrice_oldPrice__5>£80</span>",
        "<span class=price--compare-at>£80</span>",
        "<style>.w{color:gray;text-decoration:line-through}</style><span class=w>£80</span>",
        "<del><span class=old-price>£80</span></del>",
    ],
)
@pytest.mark.parametrize("format", ["markdown", "text"])
def test_a_struck_price(written, old, format):
    assert written(f"<p>{old}<span>£70</span></p>", format) == "~~£80~~ £70"


def test_struck_blocks(written):
    assert written("<del><p>Open on Sundays.</p><p>Free.</p></del>") == "~~Open on Sundays.~~\n\n~~Free.~~"


@pytest.mark.parametrize("name", ["hover:line-through", "no-strikethrough", "bold-price", "lightning-strike", "price"])
def test_what_is_not_struck(written, name):
    assert written(f"<p><span class='{name}'>£80</span></p>") == "£80"


@pytest.mark.parametrize(
    ("html", "price"),
    [
        (
            "<i class=sr-only>$19.99</i><span aria-hidden=true><span>$</span><span>19</span><span>99</span></span>",
            "$19.99",
        ),
        ("<span aria-hidden=true><span>19</span><span>99</span> €</span><span class=sr>Now 19,99 €</span>", "19,99 €"),
        ("<span>$</span><span>19</span><span class=cents>99</span>", "$19.99"),
        ("$1,299<sup>99</sup>", "$1,299.99"),
        ("1.299<sup>00</sup> €", "1.299,00 €"),
        ("$19.<sup>99</sup>", "$19.99"),
        ("$19.99<sup>12</sup>", "$19.99^12"),
        ("$10<sup>6</sup>", "$10^6"),
    ],
)
def test_a_price_in_pieces(written, html, price):
    assert written(f"<p><span>{html}</span></p>") == price


def test_a_power_is_no_price(written):
    assert written("<p>It costs $5 to try 2<sup>32</sup> keys.</p>") == "It costs $5 to try 2^32 keys."


@pytest.mark.parametrize(
    ("opening", "markers"),
    [
        ("<ol type=a>", "a b"),
        ("<ol type=A start=26>", "Z AA"),
        ("<ol type=i start=4>", "iv v"),
        ("<ol type=I reversed>", "II I"),
        ("<ol style='list-style-type: lower-alpha'>", "a b"),
        ("<ol class='upperroman simple'>", "I II"),
        ("<style>ol.terms{list-style:upper-latin}</style><ol class=terms>", "A B"),
        ("<ol type=a style='list-style:decimal'>", "1 2"),
        ("<ol type=a start=0>", "0 a"),
    ],
)
def test_a_lettered_list(written, opening, markers):
    assert written(f"{opening}<li>Barges<li>Yachts</ol>") == "{}. Barges\n{}. Yachts".format(*markers.split())


@pytest.mark.parametrize("role", ["table", "grid", "treegrid"])
@pytest.mark.parametrize("wrapper", ["{}", "<div><div role=presentation><div role=rowgroup>{}</div></div></div>"])
def test_a_grid_keeps_its_empty_cell(written, role, wrapper):
    head = "<div role=row><b role=columnheader>Lock</b><b role=columnheader aria-colspan=2>Size</b></div>"
    row = "<div role=row><div role=rowheader>East</div><div role=gridcell></div><div role=gridcell>12</div></div>"
    page = f"<div role={role}><div>Locks</div>{head}{wrapper.format(row)}</div>"
    assert written(page) == "Locks\n\n| Lock | Size | Size |\n| --- | --- | --- |\n| East |  | 12 |"


def test_a_grid_with_text_outside_its_cells_loses_none(written):
    row = "<div role=row>Closed <div role=gridcell>East</div><div role=gridcell>12</div></div>"
    assert written(f"<div role=grid>{row * 2}</div>", "full").count("Closed") == 2


@pytest.mark.parametrize(
    "opening",
    [
        "<div style='white-space: pre-wrap'>",
        "<div style='white-space:pre-line'>",
        "<div class='text-sm whitespace-pre-wrap'>",
        "<style>.post{white-space:break-spaces}</style><div class=post>",
    ],
)
def test_kept_line_breaks(written, opening):
    assert written(f"{opening}Berth 4\n12 <b>Quay</b> Street\n\nRing twice</div>") == (
        "Berth 4\n12 **Quay** Street\n\nRing twice"
    )


@pytest.mark.parametrize(
    "html",
    [
        "<div style='display: flex'><span>Gate 4</span><span>12 metres</span></div>",
        "<div style='display:inline-grid'>Gate 4<span>12 metres</span></div>",
        "<div class='flex gap-2'><span>Gate 4</span>12 metres</div>",
        "<div class=d-flex><span>Gate 4</span><i hidden>x</i><span>12 metres</span></div>",
        "<style>.row{display:flex}</style><div class=row><span>Gate 4</span><span>12 metres</span></div>",
        "<div>Gate 4<span style='margin-left:8px'>12 metres</span></div>",
        "<div><span style='display:block'>Gate 4</span>12 metres</div>",
        "<div>Gate 4<span class=ml-2>12 metres</span></div>",
        "<div><span class=name>Gate 4</span><span class=size>12 metres</span></div>",
    ],
)
def test_boxes_stand_apart(written, html):
    assert written(html) == "Gate 4 12 metres"


def test_a_brand_stands_apart_from_its_products_name(written):
    assert written("<p><span class=brand>QUAY</span><span class=name>Deck shoes</span>") == "QUAY Deck shoes"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span style='color:red'>20</span><span style='color:blue'>24</span>", "2024"),
        ("<span class=a>HTML</span><span class=b>Parser</span>", "HTMLParser"),
        ("<span class=initial>M</span><span class=rest>Phil degrees</span>", "MPhil degrees"),
        ("<span class=a>HTML</span><span class=a>Parser class</span>", "HTMLParser class"),
        ("un<span style='margin-left:0'>lock</span>ed", "unlocked"),
        ("<span class=flex><span>$</span><span>19</span><span>.99</span></span>", "$19.99"),
        ("<span class=flex><span>H</span><span>i</span></span>", "Hi"),
        ("<span class=flex>m<sup>2</sup></span>", "m^2"),
    ],
)
def test_pieces_of_a_word_stay_together(written, html, text):
    assert written(f"<p>{html}</p>") == text


@pytest.mark.parametrize(
    ("icon", "mark"),
    [
        ("<svg><path d='M2 11l2-2 5 5L20 3l2 2L9 18z'/></svg>", "✓"),
        ("<svg><polyline points='3,13 9,19 21,6'/></svg>", "✓"),
        ("<svg><circle r=11 /><path d='m8 12 3 3 5-6'/></svg>", "✓"),
        ("<svg><path d='M2 2h20v20H2z'/><path d='M7 12l3.5 4L17 8'/></svg>", "✓"),
        ("<svg><path d='M5 5l14 14M19 5 5 19'/></svg>", "✗"),
        ("<svg><line x1=4 y1=4 x2=20 y2=20 /><line x1=20 y1=4 x2=4 y2=20 /></svg>", "✗"),
        ("<svg><path d='M6 4l6 6 6-6 2 2-6 6 6 6-2 2-6-6-6 6-2-2 6-6-6-6z'/></svg>", "✗"),
        ("<img src=/i/tick.png alt=''>", "✓"),
        ("<img src=/i/red-cross.svg>", "✗"),
        ("<div class=checkmark></div>", "✓"),
        ("<svg><path d='M4 8l8 8 8-8'/></svg>", ""),
        ("<svg><path d='M12 4v16M4 12h16'/></svg>", ""),
        ("<svg><path d='M4 4h16v16H4z'/></svg>", ""),
        ("<svg><path d='L1e9 . a-+ z M'/></svg>", ""),
    ],
)
def test_an_icon_with_no_name(written, icon, mark):
    assert written(f"<table><tr><th>Part<th>Sound<tr><td>Hull<td>{icon}</table>").endswith(f"| Hull | {mark} |")


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("<textarea readonly>[lock]\n  depth = 4</textarea>", "```\n[lock]\n  depth = 4\n```"),
        ("<p><input disabled value='pip install tides'></p>", "`pip install tides`"),
        ("<textarea>Your message</textarea>", ""),
        ("<textarea readonly hidden>secret</textarea><input readonly type=hidden value=secret>", ""),
        ("<div class=share-box><input readonly value=https://example.com/x></div>", ""),
        ("<div><textarea readonly>a = 1</textarea><pre>a = 1</pre></div>", "```\na = 1\n```"),
    ],
)
def test_a_read_only_field(written, field, text):
    assert written(field, "full") == text


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<menclose notation=top><mi>z</mi></menclose>", r"\overline{z}"),
        ("<menclose notation='box updiagonalstrike'><mi>z</mi></menclose>", r"\cancel{\boxed{z}}"),
        ("<mo>(</mo><mfrac linethickness=0px><mi>n</mi><mi>k</mi></mfrac><mo>)</mo>", r"\binom{n}{k}"),
        ("<mfenced><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac></mfenced>", r"\binom{n}{k}"),
        ("<mfrac linethickness=0><mi>a</mi><mi>b</mi></mfrac>", r"{a \atop b}"),
        ("<mfrac linethickness=0.5px><mi>a</mi><mi>b</mi></mfrac>", r"\frac{a}{b}"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}C"),
        ("<mmultiscripts><mi>R</mi><mi>i</mi><none/><none/><mi>j</mi></mmultiscripts>", "R_i{}^j"),
        ("<mover><mrow><mi>A</mi><mi>B</mi></mrow><mo>¯</mo></mover>", r"\overline{AB}"),
        ("<munder><mi>x</mi><mo>_</mo></munder>", r"\underline{x}"),
        ("<mover><mi>x</mi><mo>¨</mo></mover>", r"\ddot{x}"),
        ("<mfenced open={ close=} separators=;><mi>a</mi><mi>b</mi><mi>c</mi></mfenced>", r"\{a;b;c\}"),
    ],
)
def test_the_marks_of_mathml(written, mathml, tex):
    assert written(f"<p>Take <math>{mathml}</math>.</p>") == f"Take ${tex}$."


CODE = "<pre><code>if a:\n    b()</code></pre>"
BOXES = {
    "a table of lines": "<table><tr><td class=line-num>1<td class=src>if a:<tr><td class=line-num>2<td>    b()</table>",
    "numbers in an attribute": "<table><tr><td data-line-number=1><td>if a:<tr><td data-line-number=2>"
    "<td>    b()</table>",
    "bare numbers": "<table class=source-code><tr><td>1<td>if a:<tr><td>2<td>    b()</table>",
    "a cell of numbers": "<table><tr><td class=gutter><div>1</div><div>2</div><td><div><code>if a:</code></div>"
    "<div><code>&nbsp;&nbsp;&nbsp;&nbsp;</code><code>b()</code></div></table>",
    "CodeMirror 5": "<div class=CodeMirror><div class=CodeMirror-measure><pre>xxxxxxxxxx</pre></div>"
    "<div class=CodeMirror-code>"
    "<div><div class=CodeMirror-gutter-wrapper><div class=CodeMirror-linenumber>1</div></div>"
    "<pre class=CodeMirror-line>if a:</pre></div>"
    "<div><div class=CodeMirror-gutter-wrapper><div class=CodeMirror-linenumber>2</div></div>"
    "<pre class=CodeMirror-line>    b()</pre></div></div></div>",
    "CodeMirror 6": "<div class=cm-editor><div class=cm-gutters><div class=cm-gutterElement>1</div>"
    "<div class=cm-gutterElement>2</div>"
    "</div><div class=cm-content><div class=cm-line>if a:</div><div class=cm-line>    b()</div></div></div>",
    "CodeMirror in a listing": "<pre><div><div><div>Python</div><button>Run</button></div><div class=cm-editor>"
    "<div class=cm-content><span>if a:</span><br><span>    b()</span></div></div></div></pre>",
    "Monaco": "<div class=monaco-editor><div class=margin><div class=margin-view-overlays><div>"
    "<div class=line-numbers>2</div></div>"
    "<div><div class=line-numbers>1</div></div></div></div><div><div class=view-lines>"
    "<div class=view-line style=top:19px>"
    "&nbsp;&nbsp;&nbsp;&nbsp;b()</div><div class=view-line style=top:0px>if&nbsp;a:</div></div></div></div>",
    "a label in a bar": f"<div><div class=bar><span>python</span><button>Copy</button></div>{CODE}</div>",
    "a label in the listing": "<pre><span class=label>Python</span><code>if a:\n    b()</code></pre>",
    "a label in the code": "<pre><code><div class=code-lang>Python</div>if a:\n    b()</code></pre>",
    "a label and no code element": "<pre><div class=header><span>python</span><span>Copy code</span></div>"
    "<div>if a:\n    b()</div></pre>",
    "a label that is no known language": f"<div><div class=code-language>Starlark</div>{CODE}</div>",
    "a label in a paragraph": f"<div class=code-block><p class=lang>Python</p>{CODE}</div>",
    "a label in a box of lines": "<div class=code-block><div class=code-header>Python</div>"
    "<div class=code-line>if a:</div>"
    "<div class=code-line>    b()</div></div>",
}


@pytest.mark.parametrize("name", BOXES)
def test_a_code_box_keeps_its_lines_and_nothing_else(written, name):
    opening, *lines = written(BOXES[name], "full").split("\n")
    assert opening in ("```", "```python", "```starlark")
    assert lines == ["if a:", "    b()", "```"]


def test_a_ranking_is_no_listing(written):
    assert written("<table><tr><td>1<td>East lock<tr><td>2<td>West lock</table>").startswith("| 1 | East lock |")
