"""Case and accent folding, stop words, an English stemmer, and synonyms."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

_STOP_WORDS = """
    a about after again all also am an and any anyone anything are as at be because been being besides between both but
    by can could did do does doing done each either else ever for from get gets getting got had has have having he
    her here him his how i if in into is it its itself just let lets many may me might much must my myself no nor not of
    on onto or other our out over own please really shall she should so some someone something still such tell than
    that the their them then there these they this those through to too up us very via was way we were what whats when
    where whether which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_INFLECTION = re.compile(r"(?<=...)(?:ie[sd]|ings?|(?<!e)ed|es|(?<![su])s)$")
_DERIVATION = re.compile(
    r"(?:(?<=...)(?:e|(?<![aeiou])y)"
    r"|(?<=....)(?:i?er|i?est|[ei]?ly|ment|ness|ful|able?)"
    r"|(?<=.....)(?:(?:i[sz])?ation|i[sz]e?|at(?:e|or)?|ion|or|ive?|ity?|al(?:ly)?|[ae]n(?:t|c[ey]?)))$"
)
# Words that are as often written as two: "filename", "time zone".
_COMPOUND = re.compile(r"([a-z]{3,10})(name|word|zone|system|space|path|point|line|type|time|set|stamp|file|case)s?")
# Latin letters with accents, and full-width letters and digits.
_VARIANTS = re.compile("[\xc0-\u024f\u1e00-\u1eff\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+")


def fold(text: str) -> str:
    """Lower case, without accents or full-width forms, and with every character at its old offset."""
    if not text.isascii():
        text = _VARIANTS.sub(lambda run: "".join(map(_plain, run[0])), text)
    return text.lower()


def fold_latin1(text: str) -> str:
    """As `fold`, several times faster, but whatever is outside Latin-1 becomes a question mark."""
    return text.encode("latin-1", "replace").translate(_latin1_table()).decode("latin-1")


@cache
def _plain(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    return parts[0] if parts[0].isascii() and all(map(unicodedata.combining, parts[1:])) else character


@cache
def _latin1_table() -> bytes:
    return fold(bytes(range(256)).decode("latin-1")).encode("latin-1")


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """A prefix of an English word that its other forms share."""
    root = _DERIVATION.sub("", _INFLECTION.sub("", word))
    doubled = root != word and len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsfz"
    return root[:-1] if doubled else root


def synonyms(word: str) -> list[str]:
    root = stem(word)
    others = {stem(other): other for other in _thesaurus().get(root, ())}
    apart = [f"{compound[1]} {compound[2]}"] if (compound := _COMPOUND.fullmatch(word)) else []
    return [other for other_root, other in others.items() if other_root != root] + apart


@cache
def _thesaurus() -> dict[str, list[str]]:
    related: dict[str, list[str]] = defaultdict(list)
    for line in Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines():
        asked, _, answering = line.partition("#")[0].partition(":")
        group = asked.split() + answering.split()
        for word in asked.split():
            related[stem(word)] += group
    return related
