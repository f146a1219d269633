"""Find when each post was written, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outfetch.convert.html.blocks import Block, Box
from outfetch.convert.html.dom import Element, Node
from outfetch.convert.html.extract.posts.patterns import name_test, word_starts
from outfetch.convert.html.metadata.dates import parse_date

MAX_LINE_CHARS = 160

_AGO = "ago|назад|temu|fa|geleden|önce|sedan|siden|atrás|trước|yang lalu"
# This is quick, since `re` skips from digit to digit. It rules out most texts.
_MAY_BE_DATE = re.compile(
    r"\d(?:\d\d\d|[-/.:]\d| ?[年月년]|[hdwy]$|mo$| yrs?$|(?<=[^\W\d] \d)|(?<=\. \d)"
    rf"|\D{{1,5}}[前전]| ?[^\W\d]++\.? (?:{_AGO}))"
)
_JUST_NOW = ("刚刚", "剛剛", "たった今", "yesterday")
_MONTH = r"[^\W\d]{3,10}+\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?"
_FROM_DIGIT = (
    r"\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d? ?[日일]?|\d\d?[-/.]\d\d?[-/.](?:20|19)\d\d|\d\d?/\d\d?/\d\d"
    rf"|\d\d? ?月 ?\d\d? ?日|\d{{4}} ?年 ?\d\d? ?月|\d\d?[-.]\d\d?(?:[-.]\d\d)?,? {_CLOCK}"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -](?:de )?{_MONTH},?[ -](?:de )?(?:(?:20|19)\d\d|\d\d,{{0,2}} (?:- )?(?=\d\d?:))"
    rf"|(?:\d+ [a-z]{{3,7}},? )?\d+ ?[^\W\d]{{1,8}}\.? (?:{_AGO})\b"
    r"|\d+ ?(?:秒|分钟?|分鐘|小[时時]|時間|天|日|周|週間?|[个個ヶか]月|年) ?前|\d+ ?(?:분|시간|일|개월|년) 전"
    r"|(?:^|(?<=·\s)|(?<=·\s\s))\d\d?(?:[hdwy]|mo| yrs?)$"
)
_FROM_WORD = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\.? \d\d?(?:st|nd|rd|th)?\b(?:,? (?:\d{4}|'\d\d))?"
    rf"|{_MONTH} \d\d?, (?:20|19)\d\d|(?:vor|hace|há) \d+ \w+"
)
_DAY = r"[a-z]{2,6}day|heute|gestern|hier|aujourd.hui|hoy|ayer|сегодня|вчера"
_THEN_CLOCK = rf"\W{{0,2}}(?:\w\w? )?{_CLOCK}"
# The lookaheads spare most places in a text from trying each form.
_DATE = re.compile(
    rf"(?=\d)(?<!\d)(?:{_FROM_DIGIT})"
    rf"|\b(?=\w)(?:(?=\w++\.? \d)(?:{_FROM_WORD})|an? \w{{3,6}} ago\b|il y a \d+ \w+"
    rf"|(?=\D{{3,16}}+\d)(?:{_DAY}){_THEN_CLOCK}|^(?:{'|'.join(_JUST_NOW)})$)"
    rf"|[今昨前][天日]{_THEN_CLOCK}|半小[时時]前",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_MAX_CHARS_BEFORE_DIGIT = 16
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_NUMERIC = re.compile(r"(\d\d?)[-/](\d\d?)[-/]((?:20|19)\d\d)")
_ACCOUNT_LABEL = (
    r"join|regist|since|founded|last (?:seen|visit|activ)|seit|beitritt|angemeldet|inscri|iscri|ingreso"
    r"|dołącz|rejestr|регистр|注[册冊]|註[册冊]|加入|登[录錄録]|가입"
)
_EDIT_LABEL = (
    word_starts("edited|last edit|updated|modified|bearbeitet|geändert|modifi[éc]|editad[oa]|измен[её]н|отредакт")
    + "|编辑|編[輯集]|最[后後]由"
)
has_edit_label = name_test(_EDIT_LABEL)
_opens_with_edit_label = name_test(f"^(?:{_EDIT_LABEL})")
_labels_other_date = name_test(f"{_ACCOUNT_LABEL}|{_EDIT_LABEL}")
_TIMED = "[datetime],[data-time][title]"
_MAX_DATE_CHARS = 50
_DATED = "[datetime],[title],[ts]"
_MAX_NODES = 40
# A longer line with no link is a sentence.
_MAX_UNLINKED_CHARS = 85
_LABEL_CHARS = 22


class Dated(NamedTuple):
    """A date in a block."""

    words: str
    """As the page shows it."""
    start: int
    """Where it stands in the block's text."""


def find_date(text: str, start: int = 0) -> re.Match[str] | None:
    """The first date that a text spells from `start` on."""
    text = text.replace("\xa0", " ")
    if not _may_need_no_digit(text):
        if not (digit := _DIGIT.search(text, start)):
            return None
        start = max(start, digit.start() - _MAX_CHARS_BEFORE_DIGIT)
    return _DATE.search(text, start)


def _may_need_no_digit(text: str) -> bool:
    return " ago" in (text := text.lower()) or "半小" in text or text in _JUST_NOW


def dates_in(blocks: list[Block], box: Box) -> dict[int, Dated]:
    """The date of posting that each short block in a box gives."""
    dates = Dates(blocks, box)
    return dates.among(dates.candidates)


class Dates:
    """The blocks in a box that may give a date, which are quick to find, and the dates of those that are asked for."""

    def __init__(self, blocks: list[Block], box: Box) -> None:
        self._blocks = blocks
        self._timed = timed = _timed_elements(box.element)
        short = [
            (index, block.text.replace("\xa0", " "))
            for index, block in enumerate(blocks[box.start : box.end], box.start)
            if len(block.text) <= (MAX_LINE_CHARS if block.link_chars else _MAX_UNLINKED_CHARS)
        ]
        self._spelled = {index for index, text in short if _MAY_BE_DATE.search(text) or _may_need_no_digit(text)}
        marked = [index for index, _ in short if blocks[index].box.element in timed] if timed else []
        self.candidates = sorted(self._spelled.union(marked))

    def among(self, indexes: list[int]) -> dict[int, Dated]:
        return {index: dated for index in indexes if (dated := self.at(index))}

    def at(self, index: int) -> Dated | None:
        """The date of posting that a block gives. That of an account or of an edit does not count."""
        block, before = self._blocks[index], self._blocks[index - 1]
        for dated in self._all(index):
            label = block.text[max(dated.start - _LABEL_CHARS, 0) : dated.start]
            if not label and index and len(before.text) <= _LABEL_CHARS and not before.link_chars:
                label = before.text
            # An element that declares a time may have the label inside it.
            if not _opens_with_edit_label(dated.words) and not (label and _labels_other_date(label)):
                return dated
        return None

    def _all(self, index: int) -> Iterator[Dated]:
        block, end = self._blocks[index], 0
        while index in self._spelled and (found := find_date(block.text, end)):
            yield Dated(found[0].strip(" ,-"), found.start())
            end = found.end()
        yield from _marked(block, self._timed)


def _timed_elements(root: Element) -> dict[Node, Element]:
    """The first element that declares a time in each element that has one."""
    found: dict[Node, Element] = {}
    for element in root.select(_TIMED):
        each: Node | None = element
        while each is not None and each not in found:
            found[each] = element
            each = each.parent
    return found


def _marked(block: Block, timed: dict[Node, Element]) -> list[Dated]:
    """The dates that a block's markup declares."""
    if block.box.element not in timed:
        return []
    texts = [" ".join(timed[node].text.split()) for node in block.nodes[:_MAX_NODES] if node in timed]
    return [Dated(words, max(block.text.find(words), 0)) for words in texts if 0 < len(words) < _MAX_DATE_CHARS]


def tells_time(block: Block) -> bool:
    """The day on which the author joined stands in every post too, but has no time of day."""
    return any(_TIME.search(text) for text in (block.text, *_declared(block)))


def calendar_dates(found: list[tuple[Dated, Block]]) -> list[str]:
    """Each as YYYY-MM-DD, from its words or else its markup. One that neither settles stays as the page words it."""
    numeric = [match for dated, _ in found if (match := _NUMERIC.match(dated.words))]
    # One 25/03/2026 tells how to read the 04/03/2026 beside it.
    day_first, month_first = (any(int(match[part]) > 12 for match in numeric) for part in (1, 2))
    dates = []
    for dated, block in found:
        words = dated.words
        if day_first != month_first and (match := _NUMERIC.match(words)):
            words = "-".join(match.group(3, 2, 1) if day_first else match.group(3, 1, 2))
        declared = (parse_date(text) for text in _declared(block, dated.words))
        dates.append(parse_date(words) or next(filter(None, declared), None) or dated.words)
    return dates


def _declared(block: Block, words: str = "") -> Iterator[str]:
    """The attributes that may hold an exact date, of the elements that show `words`."""
    outer = [node for node in block.nodes[:_MAX_NODES] if type(node) is Element]
    for element in (*(each for node in outer for each in (node, *node.select(_DATED))), block.box.element):
        value = element.attr("datetime") or element.attr("ts") or element.attr("title")
        if value and (shown := "".join(element.text.split())):
            wanted = "".join(words.split())
            if wanted in shown or shown in wanted:
                yield value[:MAX_LINE_CHARS]
