"""Compares two addresses, to tell a later page of the same thread or list from another article or chapter."""

import re
from collections import Counter
from enum import Enum, auto
from urllib.parse import parse_qsl, unquote, urlsplit

_PAGE_WORDS = (
    r"page[ds]?|pg|pn|pagina|seite|strona|strana|sayfa|sida|sivu|oldal|halaman|trang"
    r"|(?:cur(?:rent)?|[a-z]{1,8}[-_])page|page[-_]?(?:no|num|nr|number|index|n_\d)"
)
_PAGE_KEY = re.compile(rf"{_PAGE_WORDS}|p")
_OFFSET_KEY = re.compile(r"(?:limit)?start(?:[-_]?(?:at|index|row))?|offset|ofs|skip")
_CURSOR_KEY = re.compile(r"after|before|next|until|updated-max|max[-_]?id|\w*cursor|continu\w+|page[-_]?(?:token|from)")
_PAGE_IN_PATH = re.compile(rf"(?<![a-z])(?:{_PAGE_WORDS})[-_/=]?(\d{{1,5}})(?=$|[/.,&;?])")
_NOT_THE_SUBJECT = re.compile(r"s|sid|\w*sess\w*|utm_\w+|\w*clid|srsltid|ref|count|n|limit|per[-_]?page|lang")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_FILLERS = frozenset(("index", "default", "html", "htm", "shtml", "php", "asp", "aspx", "jsp"))
_DIVISIONS = frozenset((
    "ch", "chap", "chapter", "part", "pt", "sec", "section", "lesson", "step", "episode", "ep", "node", "vol", "day",
    "unit", "module", "slide", "photo", "image",
))  # fmt: skip
_MAX_PAGE = 1000
_MAX_ROOT_PAGE = 20
_MIN_ID_DIGITS = 4


class Relation(Enum):
    """What a link's address is to the page's."""

    NEXT_NUMBER = auto()
    """The same, but for a named page number that is greater by one."""
    CONTINUES = auto()
    """Nearly the same, with a greater page number or offset, or another cursor."""
    SUFFIXED = auto()
    """The same with a small number added, or raised by one beside an id. A series of posts may look so too."""
    RAISED = auto()
    """The same with a small number raised by one, as in `list_2.html`. Numbered posts look so too."""
    RELATED = auto()
    """It shares the page's id or most of its words."""
    OTHER = auto()


class Address:
    """A URL as its site, the words that name its subject, and its place among that subject's pages."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url.lower())
        self.site = (parts.hostname or "").removeprefix("www.")
        self.page: int | None = None
        self.offset: int | None = None
        self.cursor = ""
        named = [unquote(parts.path)]
        for key, value in parse_qsl(parts.query.replace(";", "&"), keep_blank_values=True):
            is_number = value.isdecimal() and len(value) < 8
            # WordPress and phpBB name their posts by `p`, and WordPress does so at the site's root.
            if (
                is_number
                and _PAGE_KEY.fullmatch(key)
                and (key != "p" or int(value) < (_MAX_PAGE if parts.path.strip("/") else _MAX_ROOT_PAGE))
            ):
                self.page = int(value)
            elif is_number and _OFFSET_KEY.fullmatch(key):
                self.offset = int(value)
            elif value and (_CURSOR_KEY.fullmatch(key) or key == "offset") and value[0] != "/" and ":/" not in value:
                self.cursor = value
            elif not _NOT_THE_SUBJECT.fullmatch(key):
                named.append(f"{key}={value}" if value else key if "/" in key or "-" in key else "")
        subject = "&".join(named)
        if self.page is None and (found := _PAGE_IN_PATH.search(subject)):
            self.page, subject = int(found[1]), subject.replace(found[0], "")
        self.words = [word for word in _TOKEN.findall(subject) if word not in _FILLERS]

    def relation_to(self, current: "Address") -> Relation:
        if self.site != current.site:
            return Relation.OTHER
        own, others = Counter(self.words), Counter(current.words)
        gained, lost = list((own - others).elements()), list((others - own).elements())
        shares_id = any(_is_id(word) for word in own & others)
        lost_words = [word for word in lost if not word.isdecimal()]
        is_related = shares_id or (len(lost_words) * 3 <= len(current.words) and not any(map(_is_id, lost)))
        if not is_related:
            return Relation.OTHER
        if self._is_after(current):
            is_next = self.page == (1 if current.page is None else current.page) + 1
            if not gained and not lost:
                return Relation.NEXT_NUMBER if is_next and not self.cursor else Relation.CONTINUES
            # A small number may be the id of another board or thread.
            is_other = any(map(str.isdecimal, lost)) and any(map(str.isdecimal, gained))
            if shares_id or not (is_other or any(map(_is_id, gained))):
                return Relation.CONTINUES
            return Relation.RELATED
        if (self.page, self.offset) != (None, None) or not gained:
            return Relation.OTHER
        return self._by_unnamed_number(gained, lost, shares_id)

    def _is_after(self, current: "Address") -> bool:
        if self.page is not None and self.page != current.page:
            return self.page > (current.page or 0)
        if self.offset is not None and self.offset != current.offset:
            return self.offset > (current.offset or 0)
        return self.cursor not in ("", current.cursor)

    def _by_unnamed_number(self, gained: list[str], lost: list[str], shares_id: bool) -> Relation:
        numbers = [word for word in gained if word.isdecimal() and len(word) < _MIN_ID_DIGITS]
        if len(numbers) != 1 or len(gained) > 2 or any(len(word) > 2 for word in gained if word not in numbers):
            return Relation.RELATED
        at = len(self.words) - 1 - self.words[::-1].index(numbers[0])
        if at and self.words[at - 1] in _DIVISIONS:
            return Relation.OTHER
        if not lost and (int(numbers[0]) <= 2 or len(gained) == 2):
            return Relation.SUFFIXED if len(self.words) > len(gained) else Relation.RAISED
        if lost == [str(int(numbers[0]) - 1)]:
            return Relation.SUFFIXED if shares_id else Relation.RAISED
        return Relation.RELATED


def _is_id(word: str) -> bool:
    """A long number that is not a year."""
    return word.isdecimal() and len(word) >= _MIN_ID_DIGITS and not (len(word) == 4 and "1990" <= word <= "2099")
