"""A page's text as blocks in reading order: paragraphs, listings and tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from outfetch.convert.formats.pdf.columns import Piece, flows
from outfetch.convert.formats.pdf.drawings import Drawings
from outfetch.convert.formats.pdf.line_numbers import without_line_numbers
from outfetch.convert.formats.pdf.lines import Line, lines_of
from outfetch.convert.formats.pdf.page import Page
from outfetch.convert.formats.pdf.paragraphs import Block, paragraphs
from outfetch.convert.formats.pdf.tables.aligned import with_aligned_tables
from outfetch.convert.formats.pdf.tables.grid import Table
from outfetch.convert.formats.pdf.tables.ruled import ruled_tables


def blocks(page: Page, running: Mapping[Line, bool], *, whole: bool) -> list[Block]:
    """`running` are its running heads and feet, each with whether it is spare. `whole` keeps all, and line numbers."""
    margins = {word for line in running for word in line.words}
    phrases = [phrase for phrase in page.phrases if phrase.words[0] not in margins]
    tables, taken = ruled_tables(phrases, page.turned, page.drawings)
    phrases = without_line_numbers([phrase for phrase in phrases if phrase not in taken], keep=whole)
    pieces = [
        piece for flow in flows([*phrases, *tables], page.drawings.across) for piece in _read(flow, page.drawings)
    ]
    found = [Block(page.plain)] if page.plain else []
    for is_text, group in groupby(pieces, lambda piece: isinstance(piece, Line)):
        own = list(group)
        found += paragraphs([each for each in own if isinstance(each, Line)]) if is_text else ()
        found += [Block(each.markdown) for each in own if isinstance(each, Table)]
    found += [Block.apart(line) for line in page.turned if line not in taken]
    kept = [line for line, is_spare in running.items() if whole or not is_spare]
    heads = [Block.apart(line) for line in kept if line.top < page.height / 2]
    feet = [Block.apart(line) for line in kept if line.top >= page.height / 2]
    return [*heads, *found, *feet, *map(Block, page.remarks)]


def _read(flow: Sequence[Piece], drawings: Drawings) -> Iterator[Piece]:
    """One column, from the top down."""
    ordered = sorted(flow, key=lambda piece: piece.top)
    for _, group in groupby(ordered, type):
        own = list(group)
        yield from with_aligned_tables(lines_of(each for each in own if isinstance(each, Line)), drawings)
        yield from (each for each in own if isinstance(each, Table))
