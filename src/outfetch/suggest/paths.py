"""Splits a path into the parts that are compared, and says how alike two words are."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import unquote

from outfetch.excerpts.find.stemming import fold, stem

_MAX_WORDS = 12
_WORD = re.compile(r"[a-z]{1,40}|[0-9]{1,12}|[^\W\x00-\x7f]{1,40}")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|mdx?|rst|txt|pdf)$", re.IGNORECASE)
_FILE_EXTENSION = re.compile(r"(?<=.)\.[a-z]\w{0,7}$", re.IGNORECASE)
# These take their name from their folder.
_FOLDER_PAGES = ("index", "_index", "__init__", "mod")
_VERSION = re.compile(r"v?[0-9]{1,3}(?:\.(?:[0-9]+|x)){0,3}|latest|stable|current|dev|devel|next|main|master")
_LANGUAGE = re.compile(r"(?:en|zh|ja|ko|fr|de|es|pt|ru|it|tr|pl)(?:[-_][a-z]{2,4})?")


class Path(NamedTuple):
    folders: tuple[str, ...]
    name: str
    extension: str


def split_path(target: str, *, is_file: bool = False) -> Path:
    """A repository's file may have any extension, whereas a page may be named os.path."""
    *folders, last = [part for part in unquote(target.partition("?")[0]).split("/") if part] or [""]
    name = (_FILE_EXTENSION if is_file else _PAGE_EXTENSION).sub("", last)
    extension = last[len(name) :].lower()
    if folders and extension and name.lower() in _FOLDER_PAGES:
        name = folders.pop()
    return Path(tuple(folders), name, extension)


def words(text: str) -> list[str]:
    found = _WORD.findall(fold(_CAMEL_CASE.sub(" ", text)))[:_MAX_WORDS]
    return [word.lstrip("0") or "0" for word in found]


def is_version(folder: str) -> bool:
    return _VERSION.fullmatch(folder) is not None


def is_language(folder: str) -> bool:
    return _LANGUAGE.fullmatch(folder.lower()) is not None


def is_edition(folder: str) -> bool:
    """Whether a folder holds one version or one translation of a manual."""
    return is_version(folder) or is_language(folder)


def recency(folder: str) -> tuple[int, ...]:
    """Sorts versions so that the one to recommend is the greatest."""
    if folder in ("stable", "current", "latest"):
        return (2,)
    return (1, *map(int, re.findall("[0-9]{1,9}", folder))) if is_version(folder) else (0, folder == "en")


def likeness(one: str, other: str) -> float:
    """From 1 for the same word, through inflections, abbreviations and slips, to 0."""
    if one == other:
        return 1.0
    short, long = sorted((one, other), key=len)
    if short.isdigit() or len(short) < 2:
        return 0.0
    share = len(short) / len(long)
    if short[0] != long[0]:
        return 0.5 + 0.4 * share if short in long and (len(short) > 3 or not short.isascii()) else 0.0
    if long in (short + "s", short + "es") or stem(short) == stem(long):
        return 0.95
    if long.startswith(short):
        return 0.65 + 0.3 * share if len(short) > 2 else 0.45
    if share > 0.7 and len(short) > 3 and (ratio := SequenceMatcher(None, short, long).ratio()) >= 0.8:
        return ratio - 0.05
    letters = iter(long)
    return 0.3 + 0.5 * share if all(letter in letters for letter in short) else 0.0
