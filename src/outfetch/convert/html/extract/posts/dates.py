"""Find when each post was written, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outfetch.convert.html.blocks import Block, Box
from outfetch.convert.html.dom import Element, Node
from outfetch.convert.html.metadata.dates import parse_date

MAX_LINE_CHARS = 160

_MAY_BE_DATE = re.compile(
    r"\d(?:\d\d\d|[-/.:]\d| ?[年月년]|[hdwy]$|mo$| yrs?$|(?<=[^\W\d] \d)|(?<=\. \d))"
    r"|ago|前|전|назад|temu| fa\b|geleden|önce|sedan|siden|atrás|trước|lalu|刚刚|剛剛|たった今|esterday"
)
_MONTH = r"[^\W\d]{3,10}\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?"
DATE = re.compile(
    r"(?<!\d)(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d? ?[日일]?|\d\d?[-/.]\d\d?[-/.](?:20|19)\d\d|\d\d?/\d\d?/\d\d"
    rf"|\d\d? ?月 ?\d\d? ?日|\d{{4}} ?年 ?\d\d? ?月|\d\d?[-.]\d\d?(?:[-.]\d\d)?,? {_CLOCK}"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -](?:de )?{_MONTH},?[ -](?:de )?(?:(?:20|19)\d\d|\d\d,{{0,2}} (?:- )?(?=\d\d?:))"
    r"|(?:\d+ [a-z]{3,7},? )?\d+ ?[^\W\d]{1,8}\.? "
    r"(?:ago|назад|temu|fa|geleden|önce|sedan|siden|atrás|trước|yang lalu)\b"
    r"|\d+ ?(?:秒|分钟?|分鐘|小[时時]|時間|天|日|周|週間?|[个個ヶか]月|年) ?前|\d+ ?(?:분|시간|일|개월|년) 전)"
    r"|\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\.? \d\d?(?:st|nd|rd|th)?\b"
    r"(?:,? (?:\d{4}|'\d\d))?"
    r"|(?:^|(?<=·\s)|(?<=·\s\s))\d\d?(?:[hdwy]|mo| yrs?)$|\ban? \w{3,6} ago\b"
    rf"|\b{_MONTH} \d\d?, (?:20|19)\d\d|\b(?:vor|il y a|hace|há) \d+ \w+"
    r"|(?:\b[a-z]{2,6}day|heute|gestern|hier|aujourd.hui|hoy|ayer|сегодня|вчера|[今昨前][天日])"
    rf"\W{{0,2}}(?:\w\w? )?{_CLOCK}|半小[时時]前|^(?:刚刚|剛剛|たった今|yesterday)$",
    re.IGNORECASE,
)
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_NUMERIC = re.compile(r"(\d\d?)[-/](\d\d?)[-/]((?:20|19)\d\d)")
_ACCOUNT_LABEL = re.compile(
    r"join|regist|since|founded|last (?:seen|visit|activ)|seit|beitritt|angemeldet|inscri|iscri|ingreso"
    r"|dołącz|rejestr|регистр|[注註][册冊]|加入|登[录錄録]|가입",
    re.IGNORECASE,
)
EDIT_LABEL = re.compile(
    r"(?:^|\W)(?:edited|last edit|updated|modified|bearbeitet|geändert|modifi[éc]|editad[oa]|измен[её]н|отредакт)"
    r"|编辑|編[輯集]",
    re.IGNORECASE,
)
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


def dates_in(blocks: list[Block], box: Box) -> dict[int, Dated]:
    """The date of posting that each short block in a box gives. That of an account or of an edit does not count."""
    timed = _timed_elements(box.element)
    found = {}
    for index in range(box.start, box.end):
        block = blocks[index]
        text = block.text
        if len(text) > (MAX_LINE_CHARS if block.link_chars else _MAX_UNLINKED_CHARS):
            continue
        for dated in (*_spelled(text), *_marked(block, timed)) if timed else _spelled(text):
            label = text[max(dated.start - _LABEL_CHARS, 0) : dated.start]
            if not label and index and len(blocks[index - 1].text) <= _LABEL_CHARS and not blocks[index - 1].link_chars:
                label = blocks[index - 1].text
            if not label or not (_ACCOUNT_LABEL.search(label) or EDIT_LABEL.search(label)):
                found[index] = dated
                break
    return found


def _spelled(text: str) -> tuple[Dated, ...]:
    """The dates that a text spells. The first search is quick, and rules out most texts."""
    if not _MAY_BE_DATE.search(text):
        return ()
    return tuple([Dated(found[0].strip(" ,-"), found.start()) for found in DATE.finditer(text)])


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
