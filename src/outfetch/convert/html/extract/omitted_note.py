"""Say how much text the main content leaves out, when it is more than navigation and small print."""

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.selection import Choice

# Sizes are in UTF-8 bytes. Shorter lines are labels and buttons.
_MIN_SENTENCE_SIZE = 30
_SUBSTANTIAL_SIZE = 400
# Less than that still matters beside a content that is itself short.
_MIN_SIZE = 200
_MIN_SHARE_OF_CONTENT = 0.25
# Dropped links get a note once they are this many times the content's size. The bar is lower on a page of short
# lines, such as an index or a front page, where the links are what a reader came for.
_LINKS_BESIDE_ARTICLE = 3
_LINKS_BESIDE_LINES = 0.4
_MIN_PARAGRAPH_CHARS = 80
_MIN_LINKS_SIZE = 1000
_CONTROLS = "a,button,label"
_MANUAL_FRAME = "[class*=footer],[id*=footer],[class*=sidebar],[class*=toc]"


def left_out_note(chars: int) -> str:
    return (
        f'About {chars:,} characters beside the main content, such as comments, were left out; format="full" has them.'
    )


def omission_notes(layout: Layout, choice: Choice, surroundings: Element | None, *, is_manual: bool) -> list[str]:
    """`surroundings` is what stood around `<main>` and never became blocks."""
    kept: set[str] = set()
    prose: set[str] = set()
    links: set[str] = set()
    for index, (block, is_kept) in enumerate(zip(layout.blocks, choice.keep, strict=True)):
        if is_kept:
            kept.add(block.text)
        elif index not in choice.explained:
            (prose if block.link_chars * 2 <= len(block.text) else links).add(block.text)
    if surroundings is not None:
        # A manual repeats its licence and its table of contents on every page.
        surroundings.remove(f"{_CONTROLS},{_MANUAL_FRAME}" if is_manual else _CONTROLS)
        prose.update(surroundings.stripped_strings)

    content_size = len("".join(kept).encode())
    missing = _sentences(prose - kept)
    size = len(missing.encode())
    if size >= min(_SUBSTANTIAL_SIZE, max(_MIN_SIZE, content_size * _MIN_SHARE_OF_CONTENT)):
        return _note(missing)
    # On a shop's page or a front page, short lines and the titles of links are content too.
    is_article = sum([len(text) for text in kept if len(text) >= _MIN_PARAGRAPH_CHARS]) * 2 > sum(map(len, kept))
    holes = "" if is_article else "".join(_spanned(layout, choice) & (prose - kept))
    if len(holes.encode()) >= _SUBSTANTIAL_SIZE:
        return _note(holes)
    missing += _sentences(links - kept)
    share = _LINKS_BESIDE_ARTICLE if is_article else _LINKS_BESIDE_LINES
    return _note(missing) if len(missing.encode()) >= max(_MIN_LINKS_SIZE, content_size * share) else []


def _note(missing: str) -> list[str]:
    return [left_out_note(round(len(missing), 2 - len(str(len(missing)))))]


def _spanned(layout: Layout, choice: Choice) -> set[str]:
    """The texts from the first kept block to the last."""
    keep = choice.keep
    span = slice(keep.index(True), len(keep) - keep[::-1].index(True)) if True in keep else slice(0)
    return {block.text for block in layout.blocks[span]}


def _sentences(texts: set[str]) -> str:
    return "".join([text for text in texts if len(text) * 3 >= _MIN_SENTENCE_SIZE <= len(text.encode())])
