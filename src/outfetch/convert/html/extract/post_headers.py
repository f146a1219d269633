"""Find who wrote a post of a thread, and when, in any language."""

import re
from collections import Counter
from collections.abc import Iterator

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Block
from outfetch.convert.html.dom import Element

MAX_LINE_CHARS = 140

_MAY_BE_DATE = re.compile(r"[\d前刚剛今]")
_ISO_DATE = re.compile(r"\d{4}-\d\d?-\d\d?")
_MONTH = r"[^\W\d]{3,10}\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?"
_DATE = re.compile(
    r"(?<!\d)(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.](?:20|19)\d\d|\d\d?/\d\d?/\d\d"
    rf"|\d\d? ?月 ?\d\d? ?日|\d\d?[-.]\d\d?(?:[-.]\d\d)?,? {_CLOCK}"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -](?:de )?{_MONTH},?[ -](?:de )?(?:(?:20|19)\d\d|\d\d,? (?:- )?(?=\d\d?:))"
    r"|\d+ ?[^\W\d]{1,8} (?:ago|назад|temu|fa|geleden|önce|sedan|siden|atrás|trước|yang lalu)\b"
    r"|\d+ ?(?:秒|分钟?|分鐘|小[时時]|時間|天|日|周|週間?|[个個ヶか]月|年)前|\d+ ?(?:분|시간|일|개월|년) 전)"
    r"|\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\.? \d\d?(?:st|nd|rd|th)?\b"
    r"(?:,? (?:\d{4}|'\d\d))?"
    r"|^\d\d?(?:[hdwy]|mo| yrs?)$"
    rf"|\b{_MONTH} \d\d?, (?:20|19)\d\d|\b(?:vor|il y a|hace|há) \d+ \w+"
    r"|(?:\b[a-z]{2,6}day|heute|gestern|hier|aujourd.hui|hoy|ayer|сегодня|вчера|[今昨前][天日])"
    rf"\W{{0,2}}(?:\w\w? )?{_CLOCK}|半小[时時]前|^(?:刚刚|剛剛|たった今)$",
    re.IGNORECASE,
)
_TIME_AFTER = re.compile(rf"\D{{0,7}}{_CLOCK}", re.IGNORECASE)
# Dates of an account or of an edit, not of the post.
_OTHER_DATE = re.compile(
    r"join|regist|since|founded|^edited|last (?:edit|seen|visit)|modified|seit|beitritt|angemeldet|inscri|iscri|ingreso"
    r"|dołącz|rejestr|регистр|[注註][册冊]|加入|登[录錄録]|编辑|編[輯集]|가입",
    re.IGNORECASE,
)
_PROFILE_URL = re.compile(
    r"(?:^|/)(?:users?|u|members?|membres?|profiles?|profil|people|usercard)[/.?-]|[?&;]u(?:id)?=\d|/[@~]"
    f"|{site_markup.PROFILE_URLS.pattern}",
    re.IGNORECASE,
)
_AUTHOR_NAME = re.compile(r"author|user[-_]?name|nick|creator|poster|(?<![a-z])(?:name|user)(?![\w-])|[-_]name\b", re.I)
_NO_NAME = re.compile(
    r"(?:posted|share|re:|reply|quote|report)\b|by$|发[表布]|發表|投稿|回[复覆]|只看|\d+ ?[楼樓]", re.IGNORECASE
)
_MAX_AUTHOR_CHARS = 40
_MAX_CANDIDATES = 40
# In a post with no more around its body than this, a bare line is likely the name.
_FEW_BLOCKS = 4


def date_in(blocks: list[Block], index: int) -> str | None:
    """The date of posting that a block gives, as the page words it."""
    text = blocks[index].text
    if len(text) > MAX_LINE_CHARS:
        return None
    for start, date in _dates(blocks[index]):
        label = text[max(start - 22, 0) : start]
        if not label and index and len(blocks[index - 1].text) < 16:
            label = blocks[index - 1].text
        if not _OTHER_DATE.search(label):
            return date
    return None


def _dates(block: Block) -> Iterator[tuple[int, str]]:
    """Each date in a block, with where it starts: those that its words spell, then those that its markup declares."""
    text = block.text
    if _MAY_BE_DATE.search(text):
        for found in _DATE.finditer(text):
            time = _TIME_AFTER.match(text, found.end())
            yield found.start(), text[found.start() : (time or found).end()].strip()
    for node in block.nodes[:_MAX_CANDIDATES]:
        if type(node) is Element and (marked := node if node.attr("datetime") else node.select_one("[datetime]")):
            date = " ".join(marked.text.split())
            yield max(text.find(date), 0), date


def tells_time(block: Block) -> bool:
    return bool(re.search(_CLOCK, block.text)) or any(each.attr("datetime") for each in _elements(block))


def links_to_profile(block: Block) -> bool:
    if not block.link_chars or len(block.text) > MAX_LINE_CHARS:
        return False
    return any(_is_profile_link(each) for each in (block.box.link or block.box.element, *_elements(block)))


def with_year(date: str, block: Block) -> str:
    """Add the calendar date that the markup holds to one such as "3 days ago"."""
    if not re.search(r"\d{4}", date):
        for element in _elements(block):
            if exact := _ISO_DATE.search(element.attr("datetime") or element.attr("title") or ""):
                return f"{date} ({exact[0]})"
    return date


def authors(posts: list[list[Block]], *, must_be_marked: bool) -> list[str | None]:
    """The author of each post, given the blocks around its body, likeliest first.

    With `must_be_marked`, only a link to a profile or an element that is named for an author counts.
    """
    candidates = [dict(_scored(blocks)) for blocks in posts]
    # "Reply" and "Show only this author" stand in every post.
    counts = Counter(name for each in candidates for name in each)
    everywhere = {name for name, count in counts.items() if count == len(posts)}
    found: list[str | None] = []
    for each in candidates:
        scores = {name: score - 1.5 * (name in everywhere) for name, score in each.items()}
        best = max(scores, key=scores.__getitem__, default=None)
        found.append(best if best is not None and (each[best] or (scores[best] >= 0 and not must_be_marked)) else None)
    return found


def _scored(blocks: list[Block]) -> Iterator[tuple[str, int]]:
    """Texts that may be a name, each once, with how many signs say so."""
    best: dict[str, int] = {}
    for block in blocks[:_MAX_CANDIDATES]:
        if len(block.text) > MAX_LINE_CHARS:
            continue
        box = block.box
        in_named_box = bool(_AUTHOR_NAME.search(f"{box.names} {box.parent.names if box.parent else ''}"))
        marked = [(element.text, _signs(element), _stands_out(element)) for element in _elements(block)]
        undated = _DATE.split(block.text, 1)[0].strip(" ·•|,-–—»:：")
        marked.append((undated, _signs(box.link) if box.link else 0, len(blocks) <= _FEW_BLOCKS))
        for text, signs, stands_out in marked:
            name = " ".join(text.split())
            if (signs or in_named_box or stands_out) and _may_be_name(name):
                best[name] = max(best.get(name, 0), signs + in_named_box)
    yield from best.items()


def _stands_out(element: Element) -> bool:
    return element.tag in ("a", "b", "strong") or "bold" in (element.attr("class") or "")[:200]


def _signs(element: Element) -> int:
    names = f"{(element.attr('class') or '')[:200]} {element.attr('itemprop')} {element.attr('rel')}"
    return 2 * _is_profile_link(element) + 2 * bool(_AUTHOR_NAME.search(names))


def _is_profile_link(element: Element) -> bool:
    return bool(_PROFILE_URL.search((element.attr("href") or "")[:200]))


def _may_be_name(text: str) -> bool:
    if not 1 < len(text) <= _MAX_AUTHOR_CHARS or text.count(" ") > 3 or text[0] in "#@":
        return False
    return any(map(str.isalpha, text)) and not _NO_NAME.match(text) and not _DATE.search(text)


def _elements(block: Block) -> list[Element]:
    outer = [node for node in block.nodes[:_MAX_CANDIDATES] if type(node) is Element]
    return [each for node in outer for each in (*node.select("*")[:_MAX_CANDIDATES], node)]
