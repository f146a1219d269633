"""Puts on a page's words what is drawn or laid over them: links, strokes, accents, ticks and the values of fields."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from outfetch.convert.formats.pdf.annotations import TICKED, UNTICKED, Annotations, Comment
from outfetch.convert.formats.pdf.drawings import Drawings
from outfetch.convert.formats.pdf.fonts import Font
from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import Line, Word, lines_of, phrases
from outfetch.convert.formats.pdf.markup import link
from outfetch.convert.formats.pdf.text import ACCENTS
from outfetch.text import shorten

_MOST_CHECK_BOXES = 300
_BASELINE = attrgetter("baseline")


class _Words:
    """A page's words, found by their place."""

    def __init__(self, words: Sequence[Word], split: Callable[[Word, float], list[Word]]) -> None:
        self.all, self._split = sorted(words, key=_BASELINE), split

    def between(self, top: float, bottom: float) -> list[Word]:
        """Those whose baselines lie there."""
        return self.all[bisect_left(self.all, top, key=_BASELINE) : bisect_right(self.all, bottom, key=_BASELINE)]

    def under(self, box: Box) -> list[Word]:
        """Those that `box` covers. One that it covers in part is split first."""
        for edge in (box.left, box.right):
            for word in self.between(box.top, box.bottom + 20):
                if word.left + 1 < edge < word.right - 1 and box.top <= (word.top + word.bottom) / 2 <= box.bottom:
                    at = self.all.index(word, bisect_left(self.all, word.baseline, key=_BASELINE))
                    self.all[at : at + 1] = self._split(word, edge)
        return [word for word in self.between(box.top, box.bottom + 20) if box.holds(word)]

    def add(self, text: str, box: Box) -> None:
        """It takes the line, and the place in the order, of the nearest word beside it."""
        beside = [word for word in self.between(box.top, box.bottom + 4) if word.upright]
        near = min(beside, key=lambda word: max(word.left - box.right, box.left - word.right), default=None)
        size = near.size if near else max(min(box.height, 10), 1)
        baseline = near.baseline if near else box.top + size
        near = near or min(self.all, key=lambda word: abs(word.baseline - baseline), default=None)
        right = box.left + min(box.width, len(text) * size / 2)
        word = Word(text, box.left + size / 8, right - size / 8, baseline, size, Font(), near.order if near else 0)
        word.length = -1  # It was not drawn, so no word follows on from it.
        self.all.insert(bisect_left(self.all, baseline, key=_BASELINE), word)


def marked(
    words: Sequence[Word], split: Callable[[Word, float], list[Word]], drawings: Drawings, annotations: Annotations
) -> tuple[list[Word], list[str]]:
    """The words in their order, and the remarks that follow the page: its comments, and links that cover no text."""
    page = _Words(words, split)
    _place_accents(page)
    _add_underscores(page, drawings)
    remarks = []
    for box, target in annotations.links:
        covered = page.under(box)
        for word in covered:
            word.marks = word.marks._replace(link=target)
        if not covered:
            remarks.append(link("Link", target))
    for box in [*annotations.struck, *_strokes(page, drawings)]:
        for word in page.under(box):
            word.marks = word.marks._replace(is_struck=True)
    _join_fractions(page, drawings)
    remarks += [_remark(comment, page) for comment in annotations.comments]
    for box, text in annotations.values or list(_drawn_check_boxes(page, drawings)):
        # A form that was flattened may keep its fields, and show each value twice.
        if text not in _text([word for word in page.between(box.top, box.bottom + 4) if box.holds(word)]):
            page.add(text, box)
    return sorted(page.all, key=attrgetter("order", "left")), list(dict.fromkeys(remarks))


def _text(words: Sequence[Word]) -> str:
    return " ".join([line.text for line in lines_of(phrases(sorted(words, key=attrgetter("order"))))])


def _remark(comment: Comment, page: _Words) -> str:
    quoted = shorten(" ".join([_text(page.under(box)) for box in comment.about]).strip(), 120)
    author, about = f" by {comment.author}" if comment.author else "", f' on "{quoted}"' if quoted else ""
    return f"{comment.kind}{author}{about}: {comment.text}"


def _place_accents(page: _Words) -> None:
    """TeX draws an accent, or the slash of ≠, by itself, and then steps back to draw its letter."""
    placed = set()
    for accent in [word for word in page.all if word.text in ACCENTS and not word.font.is_monospaced]:
        right = max(accent.right, accent.left + accent.size / 2)
        under = page.under(Box(accent.left, accent.top, right, accent.bottom + accent.size / 4))
        if letter := next((word for word in under if len(word.text) == 1 and word.text not in ACCENTS), None):
            letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + ACCENTS[accent.text])
            placed.add(accent)
        elif accent.text == "˜":
            accent.text = "~"
    page.all = [word for word in page.all if word not in placed]


def _add_underscores(page: _Words, drawings: Drawings) -> None:
    """TeX draws one as a short rule, between two words on their baseline."""
    for rule in [rule for rule in drawings.across if rule.width < 8]:
        level = page.between(rule.top - 1.5, rule.top + 1)
        gaps = [(max(rule.left - word.right, word.left - rule.right), word) for word in level]
        gap, word = min(gaps, key=lambda pair: pair[0], default=(0, None))
        if word and -1.2 < gap < 1.5 and 0.25 < rule.width / word.size < 0.6:
            underscore = Word("_", rule.left - 1, rule.right + 0.5, word.baseline, word.size, word.font, word.order)
            underscore.before, underscore.length, underscore.marks = "", -1, word.marks
            if after := next((each for each in level if -1.2 < each.left - rule.right < 1.5), None):
                after.before = ""
            page.all.insert(page.all.index(word), underscore)


def _strokes(page: _Words, drawings: Drawings) -> Iterator[Box]:
    """The text that a rule goes through. A chart's rule goes on far beyond the label that it crosses."""
    for rule in drawings.across:
        crossed = [
            word
            for word in page.between(rule.top, rule.top + 20)
            if 0.15 < (word.baseline - rule.top) / word.size < 0.5
            and word.upright
            and min(word.right, rule.right) - max(word.left, rule.left) > word.size / 4
        ]
        if crossed and any(character.isalnum() for word in crossed for character in word.text):
            text = around(crossed)
            is_filled = sum(word.right - word.left for word in crossed) * 2 > rule.width
            if is_filled and max(text.left - rule.left, rule.right - text.right) < text.height:
                yield Box(rule.left, text.top, rule.right, text.bottom)


def _join_fractions(page: _Words, drawings: Drawings) -> None:
    """A fraction's bar is as wide as the wider of its parts, and level with the middle of the text beside it."""
    for bar in drawings.across:
        near = page.between(bar.top - 14, bar.top + 16) if bar.width < 250 else []
        inside = [word for word in near if bar.left - 1 < word.left and word.right < bar.right + 1]
        above = [word for word in inside if 0 < bar.top - word.baseline < word.size * 1.1]
        below = [word for word in inside if 0.5 * word.size < word.baseline - bar.top < word.size * 1.5]
        if not above or not below:
            continue
        parts = Line(above), Line(below)
        is_centred = all(abs(part.left + part.right - bar.left - bar.right) < 2 for part in parts)
        if not is_centred or bar.width - max(part.right - part.left for part in parts) > 3:
            continue
        if any(
            bar.left - 2 < x < bar.right + 2 and top - 2 < bar.top < bottom + 2 for x, top, _, bottom in drawings.down
        ):
            continue  # A rule of a table.
        beside = (word for word in near if 0 < max(word.left - bar.right, bar.left - word.right) + 0.5 < word.size)
        if level := next((word for word in beside if 0.15 < (word.baseline - bar.top) / word.size < 0.4), None):
            text = "/".join(part.text if part.text.replace(".", "").isalnum() else f"({part.text})" for part in parts)
            whole = Word(text, bar.left, bar.right, level.baseline, level.size, above[0].font, parts[0].order)
            whole.left += level.size / 5 * (level.right <= bar.left + 0.5)  # 1 1/2 is not 11/2.
            whole.order += level.order + level.length == whole.order
            page.all = sorted([*(word for word in page.all if word not in above + below), whole], key=_BASELINE)


def _drawn_check_boxes(page: _Words, drawings: Drawings) -> Iterator[tuple[Box, str]]:
    """Those of a printed form. Unless one is ticked, they may as well be bullets, or a chart's legend."""
    if len(drawings.squares) + len(drawings.shapes) > _MOST_CHECK_BOXES:
        return
    boxes: dict[Box, list[Word] | None] = {}
    for square in sorted(drawings.squares, key=lambda square: -square.width):
        near = page.between(square.top, square.bottom + 4)
        inside = [word for word in near if square.holds(word)]
        gaps = [max(word.left - square.right, square.left - word.right) for word in near if word not in inside]
        is_mark = [word.text for word in inside] in ([], *([sign] for sign in "xX×✓✔✗✘√"))
        if is_mark and gaps and -1 < min(gaps) < square.width * 2 and not any(box.holds(square) for box in boxes):
            marks = [shape for shape in drawings.shapes if square.holds(shape) and shape.width < square.width * 1.5]
            dots = [shade for shade in drawings.shades if square.holds(shade)]
            # A round box is itself a shape, and may be drawn twice: filled, and then outlined.
            is_crossed = square not in drawings.shapes and len(marks) > 0
            is_ticked = inside or is_crossed or any(0.25 < mark.width / square.width < 0.8 for mark in marks + dots)
            boxes[square] = inside if is_ticked else None
    ticked = [box for box, inside in boxes.items() if inside is not None]
    # Round ones that are all ticked are icons.
    if ticked and (len(ticked) < len(boxes) or any(box not in drawings.shapes for box in ticked)):
        for box, signs in boxes.items():
            page.all = [word for word in page.all if word not in signs] if signs else page.all
            yield box, UNTICKED if signs is None else TICKED
