"""The words that the model weighs: in an element's names, in a block's text, and in what a page calls itself."""

import re
from functools import cache, lru_cache
from pathlib import Path

COMMENT_NAMES = frozenset(("comment", "comments", "commentlist", "commentbody", "cmt", "pinglun", "kommentare"))

_HUMP = re.compile(r"[A-Z](?<=[a-z].)")
_LETTERS = bytes(byte | 32 if byte < 128 and chr(byte).isalpha() else 32 for byte in range(256))
_URL_WORD = re.compile(r"[a-z]{1,20}")
_SCHEMA_TYPE = re.compile(r'"@type": ?"(\w+)"')
_OPENING_CHARS = 48
# Letters go to lower case and digits to 0. A few signs stay, and the rest part words.
_FOLD = bytes(
    byte
    if chr(byte) in "$?%@" or byte > 127
    else 48
    if chr(byte).isdigit()
    else byte | 32
    if chr(byte).isalpha()
    else 32
    for byte in range(256)
)
_GLOSSARY = Path(__file__).with_name("glossary.txt")


@lru_cache(maxsize=4096)  # A page repeats its names, and the model and the rules both ask for them.
def name_words(names: str) -> frozenset[str]:
    """Of a box's `class`, `id` and `role`: "post-body mainNav" gives post, body, main and nav."""
    names = names[:200]
    if not names.islower():
        names = _HUMP.sub(_parted, names)
    return frozenset(names.encode().translate(_LETTERS).decode().split())


def _parted(hump: re.Match[str]) -> str:
    return f" {hump[0]}"


def text_words(text: str) -> list[bytes]:
    """A block's opening words, which tell enough."""
    opening = text[:_OPENING_CHARS]
    if not opening.isascii() and len(opening.encode()) > len(opening) * 1.5:
        phrases, english = _glossary()
        opening = phrases.sub(lambda match: english[match[0]], opening[: _OPENING_CHARS // 2].lower())
    return opening.encode().translate(_FOLD).split()


def page_words(url: str, social_type: str, json_ld: list[str]) -> set[str]:
    """Hints of the kind of page. The site's own name is no part of them."""
    host, _, path = url.lower().partition("//")[2].partition("/")
    words = {f"url:{word}" for word in (*host.split(".")[:-2], *_URL_WORD.findall(path.partition("?")[0], 0, 200))}
    words.add(f"og:{social_type.lower()}")
    if url:
        words.add(f"depth:{min(path.strip('/').count('/') + bool(path), 4)}")
    for script in json_ld:
        words.update([f"schema:{name}" for name in _SCHEMA_TYPE.findall(script, 0, 10_000)])
    return words


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, str]]:
    english = {}
    for line in _GLOSSARY.read_text(encoding="utf-8").splitlines():
        gloss, _, phrases = line.partition(": ")
        if not line.startswith("#"):
            english.update(dict.fromkeys(phrases.split(", "), f" {gloss} "))
    return re.compile("|".join(sorted(english, key=len, reverse=True))), english
