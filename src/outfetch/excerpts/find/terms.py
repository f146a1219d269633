"""Turns a query into the terms to look for.

Splitting a page into words costs more than converting it did, so there is no index. Each term is a pattern that starts
with a literal, which `re` finds in one quick scan.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from outfetch.excerpts.find.related_words import neighbours
from outfetch.excerpts.find.stemming import STOP_WORDS, fold, stem, synonyms

MAX_TERMS = 120
_LONGEST = 100

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HANGUL = "\uac00-\ud7a3"
_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = re.compile(f"[{_HAN}{_HANGUL}{_HIRAGANA}{_KATAKANA}{_SOUTHEAST_ASIAN}]+")
_SCRIPT_RUN = re.compile(f"([{_HAN}]+)|([{_HANGUL}]+)|([{_HIRAGANA}]+)|.(?:[{_KATAKANA}{_SOUTHEAST_ASIAN}]*)")
_QUESTION_WORDS = re.compile(
    "[为為]?什[么麼]|怎[么麼][样樣办辦]?|怎[样樣]|如何|哪[些个個里裡儿]?|是否|是不是|有[没沒]有|多少|应该|可以|请问|[吗嗎呢]"
    "|何?で(?:すか?|しょうか)|(?:あり|でき|し)?ま(?:すか?|せんか?)|について|ください|教えて|とは|どのよう[にな]|どうやって|どこ|なぜ"
)
_PARTICLES = frozenset("的了是在和与或有我你要把被何")
_VERB_PARTICLES = frozenset(("out", "up", "back", "down", "off", "over"))

# `\w` leaves out the vowel signs of Indic scripts.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])+")
_CONTRACTION = re.compile(r"\b[A-Za-z]+n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_PUNCTUATION = re.compile(r"\\+|[\W_]")
_LETTERS = re.compile(r"[a-z]{0,40}")
_ONE_CASE = re.compile(r"[A-Z]{0,40}(?![a-z])|[A-Z]?[a-z]{0,40}")

# Weights of inexact matches. The word itself counts 1.
OTHER_FORM = 0.85
PREFIX = 0.45
INSIDE_A_WORD = 0.3
# Weights of other kinds of term. A word counts 1.
PAIR = 0.5
FRAGMENT = 0.3
SYNONYM = 0.8
RELATIVE = 0.9
_CLOSEST = 0.7  # Two words are seldom more alike than this.


@dataclass(frozen=True, slots=True)
class Term:
    """One thing to look for, such as a word, an identifier or a phrase, with its pattern and weight."""

    pattern: re.Pattern[str]
    """For folded text."""
    weight: float = 1.0
    word: str = ""
    """An English word, of which the pattern finds the stem."""
    synonyms: tuple[str, ...] = ()
    supporting: bool = False
    """Too vague to make a match by itself."""
    compound: bool = False
    """Made of words that are terms too."""
    parts: tuple[str, ...] = ()
    """What of the query a match accounts for: a word, or some characters of a script that has no spaces."""

    @property
    def is_number(self) -> bool:
        """A year, an error's code or a part of an id, for which a page has no other word."""
        return any(len(part) >= 3 and part.isdigit() for part in self.parts)

    def synonym_terms(self) -> list["Term"]:
        return [replace(_word(other), weight=SYNONYM) for other in self.synonyms]

    def relatives(self, folded: str) -> list["Term"]:
        """The words of a text that are near this one in meaning. They help to rank, but are no match by themselves."""
        return [
            Term(re.compile(root), RELATIVE * min(similarity / _CLOSEST, 1), word=root, supporting=True)
            for root, similarity in (neighbours(stem(self.word)) if self.word else {}).items()
            if root in folded
        ]

    def is_in(self, text: str) -> bool:
        return any(self.strength(match, text) >= OTHER_FORM for match in self.pattern.finditer(fold(text)))

    def strength(self, match: re.Match[str], text: str) -> float:
        """How well a match of the pattern stands for the term, from 0 to 1. `text` is the same text, unfolded."""
        start, end = match.span()
        folded = match.string
        # A capital starts a word inside an identifier.
        inside = _joined(folded[start - 1 : start], folded[start]) and not (
            text[start].isupper() and (text[start - 1].islower() or text[start + 1 : start + 2].islower())
        )
        if inside:
            return INSIDE_A_WORD if self.word and end - start >= 5 else 0.0
        if not self.word:
            return 1.0
        whole = folded[start : _end(_LETTERS, folded, end)]
        part = folded[start : _end(_ONE_CASE, text, start)] if text[start : start + len(whole)].isascii() else whole
        if self.word in (whole, part):
            return 1.0
        if match[0] in (stem(whole), stem(part)):
            return OTHER_FORM
        return PREFIX if end - start >= 4 else 0.0


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _joined(before: str, first: str) -> bool:
    """Whether two characters belong to one word or one number, in a script that has spaces."""
    both = before + first
    return len(both) == 2 and (both.isalpha() or both.isdigit()) and max(both) < "\u0e00"


def parse(query: str) -> list[Term]:
    """The query's words, identifiers and runs of unspaced script, and then the pairs and phrase that they make."""
    query = unicodedata.normalize("NFKC", query).strip()
    spaced = _CONTRACTION.sub("", _UNSPACED.sub(" ", query))
    words = [fold(word[:_LONGEST]) for word in _WORD.findall(_CAMEL_CASE.sub(" ", spaced))]
    # In capitals, US, WHO and WHERE are names.
    capitals = {word.lower() for word in re.findall(r"\b[A-Z]{2,}\b", spaced) if len(words) < 4 or not spaced.isupper()}
    ignored = STOP_WORDS - capitals
    terms = [replace(_word(word), parts=(word,)) for word in dict.fromkeys(words) if word not in ignored][:MAX_TERMS]
    for token in _identifiers(spaced)[:MAX_TERMS]:
        terms += [replace(term, compound=True) for term in (_exact(token), *_respelled(token))]
    terms += _unspaced(_QUESTION_WORDS.sub(" ", " ".join(_UNSPACED.findall(query)))[:MAX_TERMS])
    whole = " ".join(query.split()).strip("\"'“”「」?!.。 ") or query
    if all(term.supporting for term in terms):
        return [_exact(whole)] if whole else []
    terms += [_pair(*pair) for pair in pairwise(words[:MAX_TERMS]) if ignored.isdisjoint(pair)]
    terms += [
        _phrasal_verb(verb, particle)
        for verb, particle in pairwise(words[:MAX_TERMS])
        if particle in _VERB_PARTICLES and verb not in ignored
    ]
    # A common stem must not bury a rare word: "keeper" among many a "keeps".
    derived = [term.word.removesuffix("s") for term in terms if len(term.word) - len(stem(term.word)) > 1]
    terms += [Term(re.compile(word), FRAGMENT, supporting=True) for word in derived]
    if len(terms) > 1 or len(words) > 1:
        terms.append(_exact(whole, supporting=True))
    unique: dict[re.Pattern[str], Term] = {}
    for term in terms:
        unique.setdefault(term.pattern, term)
    return list(unique.values())[:MAX_TERMS]


def is_sentence(query: str) -> bool:
    """Whether a query is a question or a phrase in the asker's own words, and not a list of keywords."""
    return bool(_QUESTION_WORDS.search(query)) or not STOP_WORDS.isdisjoint(query.lower().split())


def _word(word: str) -> Term:
    related = tuple(synonyms(word))
    if word.isascii() and word.isalpha():
        # One or two letters stand inside too many words to check each.
        boundary = f"(?<![a-z]{word})" if len(word) < 3 else ""
        return Term(re.compile(stem(word) + boundary), word=word, synonyms=related)
    if not word.isascii():
        # Most other languages inflect the last letter or two.
        return Term(re.compile(re.escape(word[: max(4, len(word) - 2)])), synonyms=related)
    return Term(re.compile(re.escape(word) + (r"(?!\d)" if word[-1].isdigit() else "")), synonyms=related)


def _pair(first: str, second: str) -> Term:
    """Two words side by side, in prose or in any style of identifier."""
    pattern = re.compile(rf"{stem(first)}[a-z]{{0,7}}[\W_]{{0,3}}{stem(second)}")
    return Term(pattern, PAIR, supporting=True, compound=True)


def _phrasal_verb(verb: str, particle: str) -> Term:
    """A verb and its particle, apart or as one word: "times out" finds "timed out" and "timeout"."""
    return Term(re.compile(rf"{stem(verb)}[a-z]{{0,4}}?[ _-]?{particle}s?(?![a-z])"), supporting=True)


def _identifiers(query: str) -> list[str]:
    """The tokens whose exact spelling matters: max_retries, --no-verify, os.path, getUser, C++, 3.14."""
    tokens = (token.rstrip("?!.:") for token in re.split(r"[\s\"'`“”‘’「」『』《》()\[\]{},;。、]+", query))
    return [
        token for token in tokens if _WORD.search(token) and (not _WORD.fullmatch(token) or _CAMEL_CASE.search(token))
    ]


def _respelled(identifier: str) -> list[Term]:
    """The same name in another style: many-to-many for ManyToMany, is_set for isSet."""
    parts = _WORD.findall(fold(_CAMEL_CASE.sub(" ", identifier[:_LONGEST])))
    if len(parts) < 2 or not all(map(str.isalpha, parts)):
        return []
    return [Term(re.compile(r"\\?[-_. ]?".join(parts)))]


def _exact(text: str, *, supporting: bool = False) -> Term:
    spelling = " ".join(fold(text[:_LONGEST]).split())
    opening = r"-(?<![\w-]-)" if spelling[0] == "-" else re.escape(spelling[0])
    pattern = opening + _PUNCTUATION.sub(_as_in_markdown, spelling[1:])
    ends_word = text[-1].isascii() and text[-1].isalnum() and len(text) <= _LONGEST
    return Term(re.compile(pattern + (r"(?![a-z0-9]|\\?_[a-z0-9])" if ends_word else "")), supporting=supporting)


def _as_in_markdown(match: re.Match[str]) -> str:
    """Markdown may have escaped the punctuation, or put emphasis round a word. No part of the pattern backtracks."""
    mark = match[0]
    if mark == " ":
        return r"\s{1,6}+" if match.string[match.end()] in "*`" else r"[\s*`]{1,6}+"
    return rf"\\{{{len(mark)},{2 * len(mark)}}}+" if mark[0] == "\\" else r"\\?+" + re.escape(mark)


def _unspaced(text: str) -> Iterator[Term]:
    """Terms for a script that has no spaces: short overlapping runs of characters stand for its words."""
    for run in (run for part in text.split() for run in _SCRIPT_RUN.finditer(part)):
        han, hangul, hiragana = run.groups()
        if han:
            yield from _han(han)
        elif hiragana:
            # Mostly grammar, unless it is long.
            yield from (Term(re.compile(piece), FRAGMENT) for piece in _pieces(hiragana, 3) if len(piece) == 3)
        else:
            word = run[0].rstrip("ー") or run[0]
            pieces = _pieces(word, 2 if hangul else 3)
            parts = tuple(word) if hangul else tuple(pieces)
            yield Term(re.compile(word), synonyms=tuple(synonyms(word) or synonyms(run[0])), parts=parts)
            yield from (
                Term(re.compile(piece), 1 / len(pieces), parts=tuple(piece) if hangul else (piece,)) for piece in pieces
            )


def _han(run: str) -> Iterator[Term]:
    for piece in _pieces(run, 2):
        # A particle is usually a word to itself, but 在线 and 目的 are words too.
        doubtful = not _PARTICLES.isdisjoint(piece) and len(run) != 2
        weight, parts = (FRAGMENT, ()) if doubtful else (1, tuple(piece))
        yield Term(re.compile(piece), weight, synonyms=tuple(synonyms(piece)), supporting=doubtful, parts=parts)
    for character in run:
        if character not in _PARTICLES:
            # Between particles, one character is a whole word.
            alone = set(run) - _PARTICLES == {character}
            yield Term(re.compile(character), FRAGMENT, supporting=not alone, parts=(character,) * alone)


def _pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(max(len(text) - size, 0) + 1)]
