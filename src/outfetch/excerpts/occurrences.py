"""Where a query's words stand in a text, with no ranking."""

from itertools import islice
from typing import NamedTuple

from outfetch.excerpts.find.stemming import fold
from outfetch.excerpts.find.terms import Term, parse

# A word that is commoner than this tells no place from another.
_MAX_OCCURRENCES = 20_000


class Occurrence(NamedTuple):
    offset: int
    term: int
    """The index in `main_terms`."""
    strength: float
    """From 0 to 1, where 1 is the word as the query spells it."""


def main_terms(query: str) -> list[Term]:
    """The terms that can make a match by themselves."""
    return [term for term in parse(query) if not term.supporting]


def occurrences(text: str, query: str) -> list[Occurrence]:
    """Where the terms occur, in the order of the text."""
    folded = fold(text)
    return sorted(
        Occurrence(match.start(), number, strength)
        for number, term in enumerate(main_terms(query))
        for match in islice(term.pattern.finditer(folded), _MAX_OCCURRENCES)
        if (strength := term.strength(match, text))
    )
