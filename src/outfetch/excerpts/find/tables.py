"""Finds a document's tables, in Markdown or as CSV or TSV, so that a row can be given under its header."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median_low
from typing import NamedTuple

from outfetch.convert.document import Document

_MAX_CAPTION_CHARS = 200
_SAMPLE_CHARS = 20_000
_SAMPLE_ROWS = 20
# Under a type that says nothing, text must show this many rows of one width to count as CSV.
_LEAST_SNIFFED_ROWS = 5
_DELIMITED_TYPES = ("csv", "separated-values", "tsv")
_VAGUE_TYPES = ("text/plain", "octet-stream", "ms-excel")

_RULE = re.compile(r"\n[ >|:]*+-[-|: ]*+\n")
_ROWS = re.compile(r"(?:(?=[^\n|]*+\|)[^\n]++\n?)*+\n*+")
_LINE = re.compile(r"[^\n]++\n*+")
# A heading, then a paragraph of one line, either of which may be missing, up to the end of the text.
_LEAD = re.compile(rf"(?m)^(?:#{{1,6}} [^\n]++\n++)?(?:(?<![^\n]\n)[^\n|`][^\n]{{0,{_MAX_CAPTION_CHARS}}}+\n++)?\Z")
# A quote that opens a field may hold line breaks.
_RECORD = re.compile(r'(?:[^"\n]++|(?<![^,;\t\n])"(?:[^"]{1,5000}+|""){0,200}+"|")++\n*+')


class Table(NamedTuple):
    start: int
    """Of its head: the header, and the heading and caption that stand right before it."""
    header: int
    body: int
    end: int
    row_starts: Sequence[int] = ()
    """Empty if each line is a row."""

    def rows(self, content: str, low: int, high: int) -> Iterator[tuple[int, int]]:
        """The spans of the rows that lie in `low` to `high`, wholly or in part."""
        if self.row_starts:
            first, pattern = self.row_starts[max(bisect_right(self.row_starts, low) - 1, 0)], _RECORD
        else:
            first, pattern = max(content.rfind("\n", self.body, low) + 1, self.body), _LINE
        for row in pattern.finditer(content, first, self.end):
            if row.start() >= high:
                return
            yield row.span()


def tables_of(document: Document, breaks: Sequence[int]) -> list[Table]:
    """In the order of the content. No caption is looked for across one of `breaks`."""
    content = document.content
    if _is_delimited(document):
        starts = [record.start() for record in _RECORD.finditer(content)]
        starts = starts[_header_line(content, starts) :]
        return [Table(starts[0], starts[0], starts[1], len(content), starts[1:])] if len(starts) > 1 else []
    tables: list[Table] = []
    end = 0
    while rule := _RULE.search(content, end):
        header = max(content.rfind("\n", end, rule.start()) + 1, end)
        rows = _ROWS.match(content, rule.end())
        if not (rows and rows[0].strip() and "|" in rule[0] and "|" in content[header : rule.start()]):
            end = rule.end() - 1
            continue
        earliest = max(end, header - 3 * _MAX_CAPTION_CHARS, *breaks[: bisect_right(breaks, header)][-1:])
        lead = _LEAD.search(content, earliest, header)
        end = rows.end()
        tables.append(Table(lead.start() if lead else header, header, rule.end(), end))
    return tables


def _header_line(content: str, starts: list[int]) -> int:
    """A title or comments may stand above the header. They have fewer fields than the rows."""
    records = [content[start:end] for start, end in pairwise([*starts, len(content)][: _SAMPLE_ROWS + 1])]
    delimiter = max(",\t;", key=lambda each: sum(each in record for record in records))
    widths = [re.sub(r'"[^"]*+"', "", record).count(delimiter) for record in records]
    return next((number for number, width in enumerate(widths) if width >= median_low(widths)), 0)


def _is_delimited(document: Document) -> bool:
    if document.content_type.endswith(_DELIMITED_TYPES):
        return True
    if not document.content_type.endswith(_VAGUE_TYPES) or document.headings:
        return False
    sample = document.content[:_SAMPLE_CHARS]
    lines = sample.split("\n")[: -1 if len(sample) == _SAMPLE_CHARS else None]
    for delimiter in ",\t;":
        try:
            rows = list(islice(filter(None, csv.reader(lines, delimiter=delimiter)), _SAMPLE_ROWS))
        except csv.Error:
            return False
        if len(rows) >= _LEAST_SNIFFED_ROWS and len({len(row) for row in rows}) == 1 and _is_header(rows[0]):
            return True
    return False


def _is_header(cells: list[str]) -> bool:
    """Tells the names of columns from a first line of data, a log or code."""
    return len(cells) > 1 and bool(cells[-1]) and not re.search(r"[{}=]|\d:\d\d|^[\d.-]+,", ",".join(cells))
