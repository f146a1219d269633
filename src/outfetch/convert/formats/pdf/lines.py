"""Words on a page, and the lines that they form."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter

from outfetch.convert.formats.pdf.fonts import Font
from outfetch.convert.formats.pdf.markup import PLAIN, Run, script
from outfetch.convert.formats.pdf.text import WIDE, is_wide

_PROSE_WORD = re.compile(f"[^\\W\\d_{WIDE}]{{2,}}|[{WIDE}]{{2,3}}")
_WIDE_PROSE = re.compile(f"(?:[^#$/;\"'{WIDE}]*+[{WIDE}]){{5}}")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# A wider gap than this, in ems, parts two cells or columns. Justified text seldom stretches so far.
CELL_GAP = 0.9
_LEFT = attrgetter("left")


class Word:
    """Characters of one type, drawn without a gap."""

    __slots__ = (
        *("baseline", "before", "bottom", "font", "left", "length", "marks"),
        *("order", "right", "size", "text", "top", "upright"),
    )

    def __init__(
        self, text: str, left: float, right: float, baseline: float, size: float, font: Font, order: int
    ) -> None:
        self.text, self.left, self.right, self.baseline, self.font = text, left, right, baseline, font
        self.order, self.length = order, len(text)
        """Its first character's index in the order of drawing, and how many it has there."""
        self.before = " "
        """The character that was drawn before it."""
        self.upright, self.marks = True, PLAIN
        self.resize(size)

    def resize(self, size: float) -> None:
        self.size, self.top, self.bottom = size, self.baseline - size * 0.8, self.baseline + size * 0.2

    def part(self, start: int, end: int, left: float, right: float) -> "Word":
        part = copy(self)
        part.text, part.left, part.right = self.text[start:end], left, right
        part.order, part.length = self.order + start, end - start
        part.before = self.text[start - 1] if start else self.before
        return part


class Line:
    """Words side by side."""

    def __init__(self, words: Iterable[Word]) -> None:
        self.words = words = sorted(words, key=_LEFT)
        main = _main_word(words)
        self.top, self.baseline, self.bottom, self.size = main.top, main.baseline, main.bottom, main.size
        self.left, self.right, self.order = words[0].left, max([word.right for word in words]), words[0].order

    @property
    def scripted(self) -> list[Word]:
        """The words, with superscripts and subscripts written on the line."""
        baselines = [word.baseline for word in self.words]
        is_level = max(baselines) - min(baselines) < self.size * 0.07
        return self.words if is_level else list(_with_scripts(self.words, self))

    @cached_property
    def runs(self) -> list[Run]:
        words = self.scripted
        texts = [words[0].text, *[space(before, word) + word.text for before, word in pairwise(words)]]
        if not (text := "".join(texts)).isascii() and _RIGHT_TO_LEFT.search(text):
            return [Run(_in_logical_order(text), PLAIN)]
        if all(word.marks is PLAIN for word in words):
            return [Run(text, PLAIN)]
        return [Run(text, word.marks) for text, word in zip(texts, words, strict=True)]

    @cached_property
    def text(self) -> str:
        return "".join([run.text for run in self.runs])

    @cached_property
    def is_bold(self) -> bool:
        light = sum([len(word.text) for word in self.words if not word.font.is_bold])
        is_item = not self.words[0].font.is_bold and re.match(r"\d+\. ", self.text)
        return light * 5 <= len(self.text) and not is_item

    @cached_property
    def is_code(self) -> bool:
        """Whether it is monospaced, but for a comment at its end, a variable or Chinese in a string."""
        if not self.words[0].font.is_monospaced or (not self.text.isascii() and _WIDE_PROSE.match(self.text)):
            return False
        for word in self.words:
            if not word.font.is_monospaced and word.text.isascii():
                return False
            if word.text.startswith(("#", "//", "/*")) and len(word.text) < 4:
                break
        return True

    @cached_property
    def word_count(self) -> int:
        return len(_PROSE_WORD.findall(self.text))

    def cells(self, ems: float = CELL_GAP) -> list["Line"]:
        """The line, split at its gaps of more than `ems`."""
        groups, gap = [[self.words[0]]], self.size * ems
        for before, word in pairwise(self.words):
            if word.left - before.right > gap:
                groups.append([])
            groups[-1].append(word)
        return list(map(Line, groups)) if len(groups) > 1 else [self]


def _main_word(words: Sequence[Word]) -> Word:
    """One in the line's usual type, and on its baseline."""
    widths: dict[float, float] = {}
    for word in words:
        widths[word.size] = widths.get(word.size, 0) + word.right - word.left
    size = max(widths, key=widths.__getitem__)
    main = max([word for word in words if word.size == size], key=lambda word: word.right - word.left)
    # Subscripts may be wider than what they belong to. A much larger letter is a drop cap.
    bases = (word for word in words if size * 1.1 < word.size < size * 1.8 and abs(word.baseline - main.baseline) > 0.7)
    return next(bases, main) if len(widths) > 1 else main


def phrases(words: Iterable[Word]) -> list[Line]:
    """The words that were drawn one after another along a line, with no wide gap."""
    groups: list[list[Word]] = []
    last = None
    for word in words:
        size = max(word.size, last.size) if last else 0
        if (
            last
            and abs(word.baseline - last.baseline) < size * 0.6
            and -size < word.left - last.right < size * CELL_GAP
        ):
            groups[-1].append(word)
        else:
            groups.append([word])
        last = word
    return list(map(Line, groups))


def rows(pieces: Iterable[Line]) -> list[list[Line]]:
    """From the top down. A piece joins the row whose widest piece it overlaps by much of its height."""
    found: list[list[Line]] = []
    main = None
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        if main and main.bottom - piece.top > 0.55 * min(piece.size, main.size) and not _collides(piece, main):
            found[-1].append(piece)
            if piece.right - piece.left > main.right - main.left:
                main = piece
        else:
            found.append([main := piece])
    return found


def _collides(piece: Line, other: Line) -> bool:
    """Whether one is printed over the other, so that their words would be shuffled together."""
    if min(piece.right, other.right) - max(piece.left, other.left) < piece.size * 3:
        return False
    return any(word.left < (piece.words[0].left + piece.words[0].right) / 2 < word.right for word in other.words)


def lines_of(pieces: Iterable[Line]) -> list[Line]:
    return [row[0] if len(row) == 1 else Line(word for piece in row for word in piece.words) for row in rows(pieces)]


def is_prose(lines: Sequence[Line]) -> bool:
    """Whether most of the lines are long, and run on from the line before."""
    running = sum(before.word_count >= (4 if line.text[0].islower() else 7) for before, line in pairwise(lines))
    return running * 2 >= len(lines) > 1


def space(before: Word, word: Word) -> str:
    """What stands between two neighbours. Their gap decides, and in doubt what the file has between them."""
    ems = (word.left - before.right) / max(before.size, word.size)
    if before.text[-1] > "\u3000" and is_wide(before.text[-1]) and is_wide(word.text[0]):
        return " " if ems > CELL_GAP else ""
    if word.order == before.order + before.length + 1 and word.before == " " and word.size == before.size:
        return " "
    if word.order != before.order + before.length:
        # Where two overlap, one lies above the other, as in a fraction.
        return " " if ems > (0.02 if word.before == " " else 0.12) or ems < -0.5 else ""
    return " " if ems > (0.4 if word.font.is_monospaced else 0.18) else ""


def _with_scripts(words: Sequence[Word], line: Line) -> Iterator[Word]:
    """Each superscript and subscript becomes one word, with its sign."""
    signs, base = [], None
    for index, word in enumerate(words):
        is_attached = base is not None and word.left - words[index - 1].right < base.size * 0.4
        sign = _script_sign(word, base, is_attached=True) if base and is_attached else ""
        right = words[index + 1] if index + 1 < len(words) else None
        if not is_attached and right and right.left - word.right < line.size < right.size * 1.1:
            sign = _script_sign(word, line, is_attached=False)  # A footnote's number, or an isotope's.
        signs.append(sign)
        base = base if sign and is_attached else None if sign else word
    # Where a superscript stands over a subscript, their words alternate.
    groups = [list(group) for _, group in groupby(zip(signs, words, strict=True), lambda pair: bool(pair[0]))]
    for index, group in enumerate(groups):
        if not group[0][0]:
            yield from (word for _, word in group)
            continue
        last = max((word for _, word in group), key=attrgetter("right"))
        after = groups[index + 1][0][1] if index + 1 < len(groups) else None
        following = after.text if after and not space(last, after) else ""
        whole = copy(group[0][1])
        whole.text, whole.right, whole.length = "", last.right, last.order + last.length - whole.order
        for sign in "_^":
            if own := [word for its, word in group if its == sign]:
                text = own[0].text + "".join([space(*pair) + pair[1].text for pair in pairwise(own)])
                whole.text += script(sign, text, following)
        yield whole


def _script_sign(word: Word, base: Word | Line, *, is_attached: bool) -> str:
    rise, scale = (base.baseline - word.baseline) / base.size, word.size / base.size
    if 0.4 < scale < 0.9:
        return "^" if rise > 0.17 else "_" if rise < -0.07 and is_attached else ""
    # Some programs raise digits without making them smaller.
    if is_attached and 0.9 <= scale < 1.05 and word.text.lstrip("-−").isdecimal():
        return "^" if rise > 0.2 else "_" if rise < -0.15 else ""
    return ""


def _in_logical_order(text: str) -> str:
    """PDFium has put the letters of each Hebrew or Arabic word in order, but the words still go from left to right."""
    tokens = text.split(" ")
    backward = [bool(_RIGHT_TO_LEFT.search(token)) for token in tokens]
    groups = [
        [token for _, token in group][:: -1 if is_backward else 1]
        for is_backward, group in groupby(zip(backward, tokens, strict=True), lambda pair: pair[0])
    ]
    ordered = groups[::-1] if sum(backward) * 2 >= len(tokens) else groups
    return unicodedata.normalize("NFC", " ".join([token for group in ordered for token in group]))
