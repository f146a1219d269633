"""Word, OpenDocument text, RTF and EPUB."""

import pytest

from outfetch.convert.formats.office import output
from outfetch.convert.formats.office.rtf.reader import INCOMPLETE
from tests.convert.formats.office import binaries
from tests.convert.formats.office.reading import read, table, text
from tests.convert.formats.offices import docx, epub, open_part, opendocument, paragraph, part, row, run, xlsx

RAISED = '<w:vertAlign w:val="superscript"/>'
STYLES = part(
    "w:styles",
    f'<w:style w:styleId="Up"><w:rPr>{RAISED}</w:rPr></w:style>'
    '<w:style w:styleId="Power"><w:basedOn w:val="Up"/></w:style>'
    '<w:style w:styleId="1"><w:name w:val="heading 2"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
)


def field(instruction, result="", form=""):
    def mark(kind, content=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'

    shown = mark("separate") + run(result) if result else ""
    begin = mark("begin", f"<w:ffData>{form}</w:ffData>")
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{shown}{mark('end')}"


def math(tag, **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{each}</m:t></m:r></m:{name}>" for name, each in parts.items())
    return f"<m:{tag}>{inner}</m:{tag}>"


RUNS = {
    "10^4 l": run("10") + run("4", RAISED) + run(" l"),
    "10^-12": run("10") + run("-1", '<w:rStyle w:val="Power"/>') + run("2", RAISED),
    "m^3": run("m") + run("3", '<w:position w:val="6"/>'),
    "H_2O": run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"),
    "2-6 locks": "<w:r><w:t>2</w:t><w:noBreakHyphen/><w:t>6 lo</w:t><w:softHyphen/><w:t>cks</w:t></w:r>",
    "−☑": '<w:r><w:sym w:font="Symbol" w:char="F02D"/><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>',
    "5 μΩ": run("5 ") + run("m\uf057", '<w:rFonts w:ascii="Symbol"/>'),
    "~~four~~ six": run("four", "<w:dstrike/>") + run(" six", '<w:strike w:val="0"/>'),
    "**10***M*": run("10", "<w:b/>") + run("M", "<w:i/>"),
    "Seen.": run("Seen") + run(" unseen", "<w:vanish/>") + run("."),
    "涨潮": run("涨") + f"<w:r><w:ruby><w:rt>{run('cháo')}</w:rt><w:rubyBase>{run('潮')}</w:rubyBase></w:ruby></w:r>",
    "\\# 2\\*3": run("# 2*3"),
    "[plan](https://example.com/a#b)": field(r'HYPERLINK "https://example.com/a" \l "b"', "plan"),
    "[map](https://example.com/m)": f'<w:hyperlink r:id="hyperlink">{run("map")}</w:hyperlink>',
    "±": field(r'SYMBOL 177 \f "Symbol"'),
    "[x]": field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
    "[ ]": field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
    "B": field(
        "FORMDROPDOWN",
        form='<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>',
    ),
    "$\\frac{1}{2}x^2$": f"<m:oMath>{math('f', num=1, den=2)}{math('sSup', e='x', sup=2)}</m:oMath>",
}


@pytest.mark.parametrize("shown", RUNS)
def test_runs_say_what_they_show(shown):
    document = read(docx(paragraph(RUNS[shown]), styles=STYLES, hyperlink="https://example.com/m"))
    assert (document.content, document.notes) == (shown, ())


def test_struck_text_is_marked_in_plain_text_too():
    assert text(docx(paragraph(RUNS["~~four~~ six"])), "text") == "[struck out: four] six"


def test_an_unknown_symbol_and_a_picture_have_notes():
    picture = '<w:drawing><w:docPr descr="The weir"/><a:blip/></w:drawing>'
    document = read(docx(paragraph(f'<w:r><w:sym w:font="Odd" w:char="F041"/>{picture}</w:r>')))
    assert document.content == "[symbol] [Picture: The weir]"
    assert document.notes[0] == output.UNKNOWN_SYMBOLS
    assert document.notes[1].startswith("Not in the text: 1 picture.")


def numbered(levels, *items):
    """Each item is a list's id, a level and a text. List 2 goes on from list 1, and list 3 starts again at 5."""
    defined = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, (style, label) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    uses = "".join(f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{restart * (n == 3)}</w:num>' for n in (1, 2, 3))
    body = "".join(
        paragraph(
            words,
            f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr>'
            if name
            else '<w:pStyle w:val="1"/>',
        )
        for name, level, words in items
    )
    numbering = part("w:numbering", f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>{uses}')
    return text(docx(body, numbering=numbering, styles=STYLES))


def test_lists_keep_their_own_labels():
    levels = ("chineseCountingThousand", "第%1条"), ("chineseCounting", "（%2）")
    items = (0, 0, "甲"), (1, 1, "乙"), (1, 1, "丙"), (2, 0, "丁"), (1, 1, "戊"), (3, 0, "己"), (3, 0, "庚")
    assert numbered(levels, *items).split("\n\n") == [
        "## 第一条 甲",
        "（一） 乙",
        "（二） 丙",
        "第二条 丁",
        "（一） 戊",
        "第五条 己",
        "第六条 庚",
    ]


def test_lists_nest():
    levels = ("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "o")
    assert numbered(levels, (1, 0, "A"), (1, 1, "B"), (1, 2, "C"), (1, 0, "D")) == "1. A\n   - 1(a) B\n     - C\n2. D"


def test_merged_cells_are_repeated():
    def cell(words, look=""):
        return f"<w:tc><w:tcPr>{look}</w:tcPr>{paragraph(words)}</w:tc>"

    rows = (
        cell("Reach") + cell("Depth", '<w:gridSpan w:val="2"/>'),
        cell("North", '<w:vMerge w:val="restart"/>') + cell("4") + cell("5"),
        cell("", "<w:vMerge/>") + cell("") + cell("a|b"),
    )
    body = docx(f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in rows)}</w:tbl>")
    assert text(body) == table("Reach;Depth;Depth", "North;4;5", "North;;a\\|b")


def test_deletions_and_margins_are_in_full_and_a_note_says_so():
    body = docx(
        paragraph(run("Pay ") + "<w:del><w:r><w:delText>4</w:delText></w:r></w:del>" + f"<w:ins>{run('6')}</w:ins>")
        + '<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>',
        header=part("w:hdr", paragraph("Notice 17")),
        footer=part("w:ftr", paragraph(run("Page ") + field("PAGE", "2"))),
    )
    main, full = read(body), read(body, "full")
    assert (main.content, main.notes, main.partial) == (
        "Pay 6",
        (output.DELETIONS_LEFT_OUT, output.MARGINS_LEFT_OUT),
        True,
    )
    assert (full.content, full.notes) == ("Pay ~~4~~6\n\n> Header: Notice 17", ())


def test_footnotes_comments_and_text_boxes_follow_their_text():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    runs = f'<w:commentRangeStart w:id="1"/>{run("Ten")}<w:commentRangeEnd w:id="1"/>'
    runs += '<w:r><w:footnoteReference w:id="7"/></w:r>'
    body = docx(
        paragraph(f"{runs}<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"),
        footnotes=part("w:footnotes", f'<w:footnote w:id="7">{paragraph("Net.")}</w:footnote>'),
        comments=part("w:comments", f'<w:comment w:id="1" w:author="Clerk">{paragraph("Too dear?")}</w:comment>'),
    )
    assert text(body) == "Ten[^1]\n\nBoxed\n\n[^1]: Net.\n\n> Comment by Clerk on “Ten”: Too dear?"


def test_files_inside_a_document_are_read():
    pasted = paragraph('<w:r><w:object><w:OLEObject ProgID="Excel.Sheet.12" r:id="package"/></w:object></w:r>')
    body = docx(f'<w:altChunk r:id="aFChunk"/>{pasted}', aFChunk="<p>Tolls</p>", package=xlsx({"Fees": row(1, 6)}))
    assert text(body) == f"Tolls\n\nAn embedded file, of which the page may show only a part:\n\nFees\n\n{table('6')}"


def test_word_97_keeps_signs_and_labels():
    listed, in_table, ends_row = b"\x0b\x46\1\0", b"\x16\x24\1", b"\x16\x24\1\x17\x24\1"
    runs = (
        ("😀10", b""),
        ("4", b"\x48\x2a\1"),
        (" 2\x1e6 ", b""),
        ("(", b"\x09\x6a\0\0\x6d\xf0"),
        ("old", b"\x37\x08\1"),
        ("unseen", b"\x3c\x08\1"),
        ('\2 \x13HYPERLINK "https://example.com/"\x14plan\x15\r', listed),
        ("b\r", listed),
        *(("c\x07", in_table), ("d\x07", in_table), ("\x07", ends_row)),
    )
    body = binaries.doc(*runs, levels=[(39, "第\0条")], fonts=["Symbol"], footnote="Net.")
    assert text(body).split("\n\n") == [
        "第一条 😀10^4 2-6 μ~~old~~[^1] [plan](https://example.com/)",
        "第二条 b",
        table("c;d"),
        "[^1]: Net.",
    ]


def test_opendocument_keeps_signs_and_labels():
    def style(name, look):
        return f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'

    def items(attributes):
        item = "<text:list-item><text:p>船</text:p></text:list-item>"
        return f'<text:list text:style-name="L" {attributes}>{item}</text:list>'

    styles = (
        style("Up", 'style:text-position="33% 58%"')
        + style("Out", 'style:text-line-through-style="solid"')
        + '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-prefix="第" '
        'style:num-suffix="条" style:num-format="一, 二, 三, ..."/></text:list-style>'
    )
    body = (
        '<office:forms><form:checkbox form:id="c" form:label="Water" form:current-state="checked"/></office:forms>'
        '<text:p>10<text:span text:style-name="Up">4</text:span><text:s/>'
        '<text:span text:style-name="Out">old</text:span>'
        '<draw:frame text:anchor-type="as-char"><draw:object xlink:href="./F"/></draw:frame>'
        '<draw:control draw:control="c"/>'
        "</text:p>" + items("") + items('text:continue-numbering="true"') + items("")
    )
    master = "<style:master-page><style:footer><text:p>Line 204</text:p></style:footer></style:master-page>"
    parts = {"styles.xml": open_part(master), "F/content.xml": "<math><msqrt><mi>x</mi></msqrt></math>"}
    assert text(opendocument("text", body, styles, parts), "full").split("\n\n") == [
        "10^4 ~~old~~ $\\sqrt{x}$",
        "[x] Water",
        *("第一条 船", "第二条 船", "第一条 船"),
        "> Footer: Line 204",
    ]


RTF = {
    r"caf\'e9 {\b east}\~lock": "café **east** lock",
    r"\f1 \'b4\'ac\'d6\'bb\f0  \'e9": "船只 é",
    r"\ansicpg1251 \'f8\'eb": "шл",
    r"\u33337?\uc2\u-10179??\u-8704\'3f\'3f!": "船😀!",
    r"10{\super 4} m\sub 2\nosupersub  2\_6 lo\-ck {\f2 m}g {\strike old}{\v unseen}": "10^4 m_2 2-6 lock μg ~~old~~",
    r"\s1 Fees\par\pard{\listtext (a)\tab}\ls1 Ten\par": "# Fees\n\n(a) Ten",
    r'{\field{\*\fldinst HYPERLINK "https://example.com/"}{\fldrslt plan}}': "[plan](https://example.com/)",
    r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield\fftype1\ffres1}}{\fldrslt}} Water": "[x] Water",
    r"a{\footnote b}{\*\unknown c}{\pict\bin2 }}}{\header d}": "a[^1]\n\n[^1]: b\n\n> Header: d",
    r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict x}}": "$\\frac{1}{2}$",
    r"\trowd\clvmgf\cellx900\cellx2000\intbl a\cell b\cell\row"
    r"\trowd\clvmrg\cellx920\cellx2000\cell c\cell\row\pard d": (table("a;b", "a;c") + "\n\nd"),
}


@pytest.mark.parametrize("source", RTF)
def test_rtf(source):
    head = r"{\rtf1\ansi{\fonttbl{\f0 Times;}{\f1\fcharset134 SimSun;}{\f2\fcharset2 Symbol;}}"
    head += r"{\stylesheet{\s1 heading 1;}}"
    document = read(f"{head}{source}}}".encode(), "full")
    assert (document.content, document.content_type) == (RTF[source], "application/rtf")
    assert INCOMPLETE not in document.notes


def test_rtf_that_ends_early_says_so():
    document = read(rb"{\rtf1{\info{\title Guide}}Ten a ni")
    assert (document.content, document.title, document.notes) == ("Ten a ni", "Guide", (INCOMPLETE,))


def test_a_book_keeps_what_its_style_sheet_says():
    first = '<p><span class="a">10</span><span class="up">4</span> <span class="a">k</span><span class="a">W</span></p>'
    second = '<p><a href="c%200.xhtml#x">Back</a> or <a href="https://example.com/">on</a><span class="no">!</span></p>'
    styles = ".a { color: red } span.up { vertical-align: super } .no { display: none }"
    assert (
        text(epub(first, second, parts={"a.css": styles})) == "# Guide\n\n10^4 kW\n\nBack or [on](https://example.com/)"
    )
