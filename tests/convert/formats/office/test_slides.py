import pytest

from outfetch.convert.formats.office.ooxml.charts import NO_VALUES
from outfetch.convert.formats.office.reading_order import HIDDEN_SLIDE
from tests.convert.formats.office import binaries
from tests.convert.formats.office.reading import read, table, text
from tests.convert.formats.offices import open_part, opendocument, part, pptx, shape, slide


def blocks(body, format="markdown"):
    return text(body, format).split("\n\n")[1:]


# From back to front. Each name sorts where it should be read.
LAYOUTS = {
    "one column": {"c": (0, 400, 800, 60), "a": (0, 100, 800, 60), "b": (10, 150, 800, 60)},
    "a row that is not level": {"b": (400, 95, 300, 60), "a": (0, 100, 300, 60)},
    "labels and values": {
        "d": (400, 200, 300, 60),
        "a": (0, 100, 300, 60),
        "b": (400, 100, 300, 60),
        "c": (0, 200, 300, 60),
    },
    "headed columns": {
        "a": (0, 100, 300, 50),
        "c": (400, 100, 300, 50),
        "b": (0, 150, 300, 400),
        "d": (400, 150, 300, 400),
    },
    "columns as made": {
        "a": (0, 100, 300, 60),
        "b": (0, 200, 300, 60),
        "c": (400, 100, 300, 60),
        "d": (400, 200, 300, 60),
    },
    "beside a tall box": {"c": (400, 300, 300, 60), "b": (400, 100, 300, 60), "a": (0, 120, 300, 400)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shapes_come_in_reading_order(layout):
    shapes = "".join(shape(name, box=box) for name, box in LAYOUTS[layout].items())
    body = pptx(slide(shapes + shape("Title", 'type="title"', (0, 900, 800, 50))))
    assert blocks(body) == ["## Title", *sorted(LAYOUTS[layout])]


def test_placeholders_take_their_places_and_bullets_from_the_layout():
    bullets = '<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles>'
    layout = slide(shape("Type here", 'idx="1"', (0, 500, 800, 60)), slideMaster=part("p:sldMaster", bullets))
    shapes = shape("Last", 'idx="1"') + shape("First", box=(0, 100, 800, 60)) + shape("Line 204", 'type="ftr"')
    body = pptx(slide(shapes, slideLayout=layout))
    assert blocks(body) == ["First", "- Last"]
    assert blocks(body, "full") == ["First", "- Last", "> Footer: Line 204"]


def test_marks_numbers_notes_and_comments():
    runs = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>4</a:t></a:r>'
    runs += '<a:r><a:rPr strike="sngStrike"/><a:t> old</a:t></a:r>'
    item = f'<a:p><a:pPr><a:buAutoNum type="romanLcParenBoth" startAt="3"/></a:pPr>{runs}</a:p>'
    notes = slide(shape("Say this", 'type="body"') + shape("7", 'type="sldNum"'))
    comments = part("p:cmLst", '<p:cm authorId="0"><p:text>Too dear?</p:text></p:cm>')
    authors = part("p:cmAuthorLst", '<p:cmAuthor id="0" name="Ann"/>')
    assert blocks(
        pptx(slide(shape(item * 2), 'show="0"', notesSlide=notes, comments=comments), commentAuthors=authors)
    ) == [
        HIDDEN_SLIDE,
        *("(iii) 10^4 ~~old~~", "(iv) 10^4 ~~old~~"),
        "> Speaker notes: Say this",
        "> Comment by Ann: Too dear?",
    ]


def points(*values):
    return "".join(f'<c:pt idx="{n}"><c:v>{value}</c:v></c:pt>' for n, value in enumerate(values) if value is not None)


def data(tag, *values, code=None):
    kind, stated = ("num", f"<c:formatCode>{code}</c:formatCode>") if code else ("str", "")
    return f"<c:{tag}><c:{kind}Ref><c:{kind}Cache>{stated}{points(*values)}</c:{kind}Cache></c:{kind}Ref></c:{tag}>"


def framed(content, **related):
    return pptx(
        slide(
            f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>",
            **related,
        )
    )


def chart(*series):
    plot = f"<c:plotArea><c:lineChart>{''.join(f'<c:ser>{each}</c:ser>' for each in series)}</c:lineChart></c:plotArea>"
    return framed('<c:chart r:id="chart"/>', chart=part("c:chartSpace", f"<c:chart>{plot}</c:chart>"))


def test_a_value_stays_with_its_category_across_a_gap():
    years = data("cat", 47849, 48214, 48580, code="yyyy")
    actual = data("tx", "Actual") + years + data("val", 0.11, code="0%")
    forecast = data("tx", "Forecast") + years + data("val", None, None, 0.37, code="0%")
    assert blocks(chart(actual, forecast)) == ["Chart", table(";Actual;Forecast", "2031;11%;", "2032;;", "2033;;37%")]


def test_series_with_their_own_axes_have_their_own_tables():
    levels = f"<c:lvl>{points('Q1', 'Q2')}</c:lvl><c:lvl>{points(2031)}</c:lvl>"
    grouped = f"<c:cat><c:multiLvlStrRef><c:multiLvlStrCache>{levels}</c:multiLvlStrCache></c:multiLvlStrRef></c:cat>"
    body = chart(grouped + data("val", 1, 2), data("xVal", 1.5) + data("yVal", 27) + data("bubbleSize", 9))
    assert blocks(body)[1:] == [
        table(";Series 1", "2031 / Q1;1", "2031 / Q2;2"),
        table(";Series 2;Series 2 (size)", "1.5;27;9"),
    ]


def test_a_chart_without_values_says_so():
    assert read(chart(data("val"))).notes == (NO_VALUES,)


def test_a_diagram_is_its_outline():
    nodes = "".join(f'<pt modelId="{name}"><t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></t></pt>' for name in "cba")
    links = '<cxn srcId="0" destId="c" srcOrd="1"/><cxn srcId="0" destId="a" srcOrd="0"/><cxn srcId="a" destId="b"/>'
    model = part("dataModel", f'<ptLst>{nodes}<pt modelId="0" type="doc"/></ptLst><cxnLst>{links}</cxnLst>')
    assert blocks(framed('<relIds r:dm="diagramData"/>', diagramData=model)) == ["- a\n  - b\n- c"]


def test_opendocument_slides():
    def frame(top, content):
        return f'<draw:frame svg:x="1cm" svg:y="{top}" svg:width="9cm" svg:height="1cm">{content}</draw:frame>'

    rows = "".join(
        f'<table:table-row><table:table-cell office:value="{day}"/>'
        f'<table:table-cell office:value="{value}"/></table:table-row>'
        for day, value in ((47849, "NaN"), (47880, 37))
    )
    drawn = '<chart:chart><chart:axis chart:dimension="x" chart:axis-type="date"/>'
    drawn += f"<table:table>{rows}</table:table></chart:chart>"
    shapes = frame("2in", '<draw:object xlink:href="./C"/>') + frame(
        "3cm", "<draw:text-box><text:p>First</text:p></draw:text-box>"
    )
    style = '<style:style style:name="Off" style:family="drawing-page">'
    style += '<style:a presentation:visibility="hidden"/></style:style>'
    parts = {"C/content.xml": open_part(f"<office:body><office:chart>{drawn}</office:chart></office:body>")}
    body = opendocument("presentation", f'<draw:page draw:style-name="Off">{shapes}</draw:page>', style, parts)
    assert blocks(body) == [HIDDEN_SLIDE, "First", "Chart", table("2031-01-01;", "2031-02-01;37")]


def test_powerpoint_97():
    paragraphs = binaries.numbers("I", 4) + bytes(6)
    raised = paragraphs + binaries.numbers("I", 2, 0, 2, 0x80000) + binaries.numbers("h", 30)
    shapes = (
        binaries.text_box("a\rb", 400, kind=1),
        binaries.text_box("104", 200, styles=raised),
        binaries.text_box("Tolls", 0, kind=0),
    )
    body = binaries.ppt((shapes, False), ([binaries.text_box("Old", 0)], True))
    assert blocks(body) == ["## Tolls", "10^4", "- a\n- b", "[Slide 2]", HIDDEN_SLIDE, "Old"]
