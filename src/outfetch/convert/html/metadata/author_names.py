"""Cleans the text of a credit down to the names in it."""

import re

from outfetch.convert.characters import one_line
from outfetch.convert.html.metadata.dates import is_calendar_word

_MAX_NAME_CHARS = 60
_MAX_NAME_WORDS = 5
_LEAD_IN = re.compile(
    r"(?:(?:(?:written|posted|published|words|story|articles?) )?by|authors?|von|par|por|text|автор)(?: ?: ?| )"
    r"|(?:作者|撰文|文)[:：/／|｜ ]+|\w{0,8}[记記]者[ :：]",
    re.IGNORECASE,
)
_AFTERWORD = re.compile(
    r" ?[|•｜]| [-–—·/] | (?:(?-i:on)|updated|published|posted|last)\b| \(?\S+@|[ ,]+(?:\w+ )?\d\d?[ ,./]", re.I
)
_CONJUNCTION = re.compile(
    r" (?:and|und|et|og|och|&) |[;、；，]|(?<=[\u4e00-\u9fff]{2}) (?=[\u4e00-\u9fff]{2,4}(?: |$))"
)
_NO_NAME = re.compile(
    r"https?:|www\.|[{}<>]|^\W*$|^[\d\W]+$|^\S+@\S+\."
    r"|^(?:admin(?:istrator)?|authors?|unknown|anonymous|no author|"
    r"null|none|undefined|user|by|"
    r"佚名|未知|不详|匿名|管理员|作者|[小责責][编編]|[编編][辑輯]|本站|原[创創]|[转轉][载載])$",
    re.IGNORECASE,
)
_INTERFACE_WORDS = re.compile(
    r"\b(?:articles|about|view|read|more|follow|folgen|share|posts?|profile|comments?|log ?in|sign|all|our"
    r"|author\w*|name|home|privacy|min)\b|[:：?!。]|\d{4}\.|关注|登录",
    re.IGNORECASE,
)


def clean_names(credits: list[str], *, strict: bool = False) -> list[str]:
    """The names in `credits`, each once. `strict` is for text that may be no credit at all, and must look like one."""
    names = []
    for credit in credits:
        credit = one_line(credit[: _MAX_NAME_CHARS * 10])
        if lead_in := _LEAD_IN.match(credit):
            credit = credit[lead_in.end() :]
        credit = _AFTERWORD.split(credit, 1)[0]
        # A Japanese name has a space after the surname, where a Chinese credit has one between people.
        is_japanese_name = credit.count(" ") == 1 and len(credit) <= 5 and not credit.isascii()
        for part in [credit] if is_japanese_name else _CONJUNCTION.split(credit):
            name = part.strip(' ,:@"')
            if _NO_NAME.search(name) or (strict and not _looks_like_name(name)):
                break
            names.append(name)
    return list(dict.fromkeys(names))


def is_lead_in(text: str) -> bool:
    """Whether `text` is only the words before a name, such as "Written by"."""
    return _LEAD_IN.fullmatch(f"{text[:30].rstrip(':： ')} ") is not None


def _looks_like_name(text: str) -> bool:
    words = text.split()
    if len(text) > _MAX_NAME_CHARS or len(words) > _MAX_NAME_WORDS + text.count(",") or _INTERFACE_WORDS.search(text):
        return False
    if len(text) < 2 or (is_calendar_word(words[0]) and len(words) == 1):
        return False
    return len(words) == 1 or not (words[0].islower() or words[-1].islower())
