"""A PDF's pages as Markdown, with headings, tables and columns.

liteparse gives each page's spans, its tables, and its other blocks in reading order. The text of those other blocks is
made here from the spans, since liteparse's own runs lines together and loses some.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, filterfalse, groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2
from liteparse import LiteParse, ParseError
from liteparse.types import LayoutBlock, ParsedPage

from outfetch.convert.document import Heading
from outfetch.convert.formats.pdf import tables
from outfetch.convert.formats.pdf.headings import mark_headings
from outfetch.convert.formats.pdf.lines import Line, Span, columns, is_bold, is_prose, lines_of, rows
from outfetch.convert.formats.pdf.paragraphs import Block, paragraphs
from outfetch.convert.formats.pdf.repairs import repaired
from outfetch.convert.formats.pdf.running_heads import RunningHeads
from outfetch.convert.formats.pdf.text import WIDE, is_wide, letters, ordinary

# Memory goes by the pages in hand, at about half a megabyte each.
_BATCH_PAGES = 100
_LINK = re.compile(r"\[((?:[^\[\]\\]|\\.){1,500}+)\]\((<https?://[^<>\s]+>|https?://[^()\s]+)\)")
_WORD = re.compile(f"[{WIDE}]{{1,4}}|[^\\W_]+")


@dataclass(slots=True)
class _Region:
    """A part of a page that is read in one go: a table if it has a grid, or else text."""

    spans: list[Span] = field(default_factory=list)
    grid: tables.Grid | None = None


class _Box(NamedTuple):
    """Where one of liteparse's blocks lies, and what it says."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    region: _Region


def read_pages(
    pdf: pypdfium2.PdfDocument, body: bytes, count: int, bookmarks: Mapping[int, Sequence[Heading]], *, whole: bool
) -> dict[int, str]:
    """The first `count` pages by index, without any that liteparse cannot read. `whole` keeps the running heads."""
    pages: dict[int, list[Block]] = {}
    links: dict[int, list[tuple[str, str]]] = {}
    heads = RunningHeads(count)
    sizes: Counter[float] = Counter()
    fonts: Counter[str] = Counter()
    for batch in _batches(body, count):
        spans = {index: repaired(_spans(page), pdf, index) for index, page in batch.items()}
        for index, page in batch.items():
            heads.add(index, spans[index], page.height)
        for index, page in batch.items():
            running = heads.pop(index)
            if _is_vertical(spans[index]):
                continue
            regions = _regions(page.blocks or (), spans[index], () if whole else running)
            pages[index] = list(_blocks(_with_missed_tables(regions, page.width)))
            links[index] = [link for block in page.blocks or () for link in _LINK.findall(block.text or "")]
            for span in spans[index]:
                sizes[round(span.size * 2) / 2] += len(span.text)
                fonts[span.font] += len(span.text)
    if sizes:
        mark_headings(pages, bookmarks, _body_size(sizes), bold_body=is_bold(fonts.most_common(1)[0][0]))
    return {index: _markdown(blocks, links[index]) for index, blocks in pages.items()}


def _batches(body: bytes, count: int) -> Iterator[dict[int, ParsedPage]]:
    """Pages by index. One that is set sideways is read again, turned upright."""
    # From the signature on: liteparse hands what looks like another format to LibreOffice.
    body = body[body.index(b"%PDF-") :]
    with suppress(ParseError):
        for batch in _parser(max_pages=count).parse_batches(body, _BATCH_PAGES):
            pages = batch.result.pages
            if turns := [(page.page_num, angle) for page in pages if (angle := _main_angle(page))]:
                numbers = ",".join(str(number) for number, _ in turns)
                pages += _parser(target_pages=numbers, page_orientation_corrections=turns).parse(body).pages
            yield {page.page_num - 1: page for page in pages if page.page_num <= count}


def _parser(**options: Any) -> LiteParse:
    return LiteParse(
        ocr_enabled=False,
        output_format="text",
        extract_blocks=True,
        image_mode="off",
        keep_headers_footers=True,
        preserve_very_small_text=True,
        continue_on_page_error=True,
        quiet=True,
        **options,
    )


def _main_angle(page: ParsedPage) -> int:
    """The right angle by which most of the page's text is turned."""
    angles: Counter[int] = Counter()
    for item in page.text_items:
        angles[round(item.rotation / 90) % 4 * 90] += len(item.text)
    return angles.most_common(1)[0][0] if angles else 0


def _spans(page: ParsedPage) -> list[Span]:
    return [
        Span(
            text,
            item.x,
            item.y,
            item.x + item.width,
            item.y + item.height,
            # Some files set their type at size 1, and scale it.
            item.font_size if item.font_size and item.font_size > 1 else max(item.height, 1),
            item.font_name or "",
            not 5 < item.rotation % 360 < 355,
        )
        for item in page.text_items
        if (text := ordinary(item.text).strip())
    ]


def _is_vertical(spans: Sequence[Span]) -> bool:
    """liteparse reads across Chinese or Japanese that runs downward. Its rows then touch, as no real lines do."""
    wide = [span for span in spans if is_wide(span.text[0])]
    if len(wide) * 2 < len(spans):
        return False
    drops = [(below[0].top - row[0].top) / row[0].size for row, below in pairwise(rows(wide))]
    return len(drops) > 7 and sum(0.97 < drop < 1.03 for drop in drops) > len(drops) * 0.6


def _body_size(sizes: Counter[float]) -> float:
    """The largest size that holds much of the text. Tables and listings may hold more, in smaller type."""
    most = max(sizes.values())
    return max(size for size, count in sizes.items() if count * 2 >= most)


def _regions(blocks: Iterable[LayoutBlock], spans: Sequence[Span], running: Sequence[Line]) -> list[_Region]:
    """The spans, block by block, without those of the `running` heads. One that no block holds follows the last."""
    regions = [home := _Region()]
    boxes: list[_Box] = []
    for block in blocks:
        if (box := block.bbox) and block.kind != "rule":
            regions.append(region := _Region(grid=_grid(block, running)))
            text = block.text or " ".join(block.lines or chain.from_iterable(region.grid or ()))
            boxes.append(_Box(box.x - 1, box.y - 1, box.x + box.width + 1, box.y + box.height + 1, text, region))
    boxes.sort(key=lambda box: (box.right - box.left) * (box.bottom - box.top))
    dropped = {span for line in running for span in line.spans}
    for span in filterfalse(dropped.__contains__, spans):
        home = _home(span, boxes) or home
        home.spans.append(span)
    for region in regions:
        if region.grid and not tables.is_table(region.grid, lines_of(region.spans)):
            region.grid = None
    return [region for region in regions if region.spans]


def _home(span: Span, boxes: Iterable[_Box]) -> _Region | None:
    """The first box around the span, or else just beside it. Boxes overlap, so one with its text is preferred."""
    x, y, reach = (span.left + span.right) / 2, (span.top + span.bottom) / 2, span.size * 2
    near = [box for box in boxes if box.top <= y <= box.bottom and box.left - reach <= x <= box.right + reach]
    if len(near) > 1:
        near.sort(key=lambda box: (not box.left <= x <= box.right, span.text not in box.text))
    return near[0].region if near else None


def _grid(block: LayoutBlock, running: Sequence[Line]) -> tables.Grid | None:
    if not block.rows and not block.header:
        return None
    unwanted = {"", *(line.text.replace(" ", "") for line in running)}
    grid = ([ordinary(cell.text).strip() for cell in row] for row in (block.header or [], *(block.rows or ())))
    return [row for row in grid if "".join(row).replace(" ", "") not in unwanted] or None


def _with_missed_tables(regions: list[_Region], page_width: float) -> list[_Region]:
    """A missed table's columns may each be a region, so it is looked for across them."""
    texts = [region for region in regions if not region.grid]
    # Beside a second column of prose, every line would look like a row.
    if any(region.spans[0].left > page_width * 0.45 and is_prose(lines_of(region.spans)) for region in texts):
        texts = [region for region in texts if not is_prose(lines_of(region.spans))]
    for grid, lines in tables.aligned_tables(lines_of(span for text in texts for span in text.spans if span.upright)):
        taken = {span for line in lines for span in line.spans}
        table, result = _Region(list(taken), grid), []
        for region in regions:
            if taken.isdisjoint(region.spans):
                result.append(region)
                continue
            rest = [span for span in region.spans if span not in taken]
            result.append(_Region([span for span in rest if span.top < lines[0].top]))
            if all(each is not table for each in result):
                result.append(table)
            result.append(_Region([span for span in rest if span.top >= lines[0].top]))
        regions = [region for region in result if region.spans]
    return regions


def _blocks(regions: Iterable[_Region]) -> Iterator[Block]:
    for is_table, group in groupby(regions, lambda region: bool(region.grid)):
        if not is_table:
            yield from paragraphs([line for region in group for line in _lines(region.spans)])
            continue
        for region in group:
            assert region.grid
            yield Block(tables.markdown(region.grid))
            yield from (Block(line.text) for line in lines_of(_left_out(region.spans, region.grid)))


def _lines(spans: Sequence[Span]) -> list[Line]:
    """In reading order. A paragraph that goes on in the next column is one region."""
    upright = [span for span in spans if span.upright]
    turned = [Line([span]) for span in spans if not span.upright]
    bands = columns(upright, upright[0].size * 0.7) if len(upright) > 1 else []
    if len(bands) > 1 and all(right - left > upright[0].size * 9 for left, right in bands):
        parts = [lines_of(span for span in upright if left <= span.left <= right) for left, right in bands]
        if any(map(is_prose, parts)):
            return [line for part in parts for line in part] + turned
    return lines_of(upright) + turned


def _left_out(spans: Iterable[Span], grid: tables.Grid) -> Iterator[Span]:
    """The spans that liteparse lost from a table. One that it only split among cells still has its words there."""
    text = " ".join([cell for row in grid for cell in row])
    suspects = [span for span in spans if span.text not in text]
    everything = letters(text) if suspects else ""
    for span in suspects:
        words = _WORD.findall(span.text)
        if sum(len(word) for word in words if word.lower() not in everything) * 3 > sum(map(len, words)):
            yield span


def _markdown(blocks: Iterable[Block], links: Iterable[tuple[str, str]]) -> str:
    texts = [f"{'#' * block.level} {block.text}" if block.level else block.text for block in blocks]
    for markup, target in dict.fromkeys(links):
        # A label is a whole span, so a hyphen at its end may have gone when its line was joined to the next.
        label = re.sub(r"\\(.)|\*", r"\1", markup).rstrip("-") or markup
        at = next((at for at, text in enumerate(texts) if label in text and not text.startswith(("#", "`"))), None)
        if at is not None and target.strip("<>/") not in texts[at]:
            texts[at] = texts[at].replace(label, f"[{label}]({target})", 1)
    return "\n\n".join(texts)
