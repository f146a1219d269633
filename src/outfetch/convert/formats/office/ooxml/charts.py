"""Writes a chart as tables of the values that it has stored. A value stays beside its own category, gaps and all."""

from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.grid import Grid
from outfetch.convert.formats.office.number_formats import number_format
from outfetch.convert.formats.office.output import HOW_TO_SEE, Block, Output, Span
from outfetch.convert.formats.office.xmltree import child, integer, is_true, value

NO_VALUES = f"A chart does not store its values. To see it, {HOW_TO_SEE}."

_Points = dict[int, str]
_Column = tuple[str, _Points]


def chart(output: Output, space: Element, *, in_workbook: bool = False, is_stale: bool = False) -> list[Block]:
    """`space` is the root of a chart's part, of the old kind or of that which Office 2016 added.

    The values of a stale chart were stored by a program that cannot calculate or format them.
    """
    from_1904 = is_true(value(space, "date1904"))
    area = child(space, "chart/plotArea")
    axes = [(axis.tag, _title(axis)) for axis in area if axis.tag.endswith(("Ax", "axis"))]
    # The axis of the categories, or of x, comes first.
    across, *others = [title for _, title in sorted(axes, key=lambda axis: axis[0] == "valAx")] or [""]
    words = (_title(child(space, "chart")), *(f"({title})" for title in others if title))
    blocks = output.paragraph([Span(f"Chart: {' '.join(filter(None, words))}".removesuffix(": "))])
    # Series share a table if they share their categories.
    tables: dict[tuple[tuple[int, str], ...], list[_Column]] = {}
    for categories, column in () if is_stale else _series(space, from_1904):
        if column[1]:
            tables.setdefault(tuple(categories.items()), []).append(column)
    for shared, columns in tables.items():
        labels = dict(shared)
        grid = Grid(output)
        columns.insert(0, (across, labels))
        grid.put(0, {at: text for at, (name, _) in enumerate(columns) if (text := output.cell(name))})
        for index in sorted({index for _, points in columns for index in points}):
            cells = {at: output.cell(points.get(index, "")) for at, (_, points) in enumerate(columns)}
            grid.put(index + 1, {at: text for at, text in cells.items() if text})
        blocks += grid.blocks(find_titles=False)
    if not tables and in_workbook and (ranges := [each.text for each in space.iter("f") if each.text]):
        blocks += output.paragraph([Span(f"It draws the cells {', '.join(dict.fromkeys(ranges))}.")])
    elif not tables:
        output.note(NO_VALUES)
    return blocks


def _series(space: Element, from_1904: bool) -> Iterator[tuple[_Points, _Column]]:
    axis = child(space, "chart/plotArea/dateAx")
    is_bare = all(each.text in (None, "General") for each in space.iterfind(".//cat//formatCode"))
    dates = "yyyy-mm-dd" if axis.tag and is_bare else ""
    for plot in child(space, "chart/plotArea"):
        for number, series in enumerate(plot.findall("ser"), 1):
            name = _text(child(series, "tx")) or f"Series {number}"
            labels = next((each for parent in (series, plot) for each in parent.findall("dLbls/numFmt")), Element(""))
            shows_values = not is_true(value(series, "dLbls/showPercent") or value(plot, "dLbls/showPercent"))
            code = labels.get("formatCode", "") if shows_values and not is_true(labels.get("sourceLinked")) else ""
            categories = _points(child(series, "cat"), from_1904, dates) or _points(child(series, "xVal"), from_1904)
            for tag, suffix in (("val", ""), ("yVal", ""), ("bubbleSize", " (size)")):
                yield categories, (name + suffix, _points(child(series, tag), from_1904, code))
    data = {each.get("id"): each for each in space.iterfind("chartData/data")}
    for number, series in enumerate(space.iter("series"), 1):
        own = data.get(value(series, "dataId"), Element(""))
        name = _text(child(series, "tx")) or f"Series {number}"
        yield _points(child(own, "strDim"), from_1904), (name, _points(child(own, "numDim"), from_1904))


def _points(source: Element, from_1904: bool, code: str = "") -> _Points:
    """Of categories with several levels, each point names its groups too."""
    points: _Points = {}
    for level in source.findall(".//lvl") or source.findall("*/*[pt]") or source.findall("*[pt]"):
        is_number = level.tag.startswith("num") or source.tag == "numDim"
        usual = level.findtext("formatCode") or level.get("formatCode", "")
        own = {}
        for point in level.iter("pt"):
            text = point.findtext("v") or point.text or ""
            with suppress(ValueError):
                if is_number:
                    text = number_format(code or point.get("formatCode", usual), from_1904).number(float(text))
            own[max(integer(point.get("idx")), 0)] = text
        group = ""
        for index in sorted(points):
            group = own.get(index, group)
            points[index] = " / ".join(filter(None, (group, points[index])))
        points = points or own
    return points


def _title(parent: Element) -> str:
    return _text(child(parent, "title"))


def _text(element: Element) -> str:
    paragraphs = ["".join(each.text or "" for each in paragraph.iter("t")) for paragraph in element.iter("p")]
    return " ".join(filter(None, paragraphs)) or " ".join(each.text or "" for each in element.iter("v"))
