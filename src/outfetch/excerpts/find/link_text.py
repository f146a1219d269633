"""Which terms of a query stand in each of many short texts, such as the text of links. It tells a crawl where to go."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice

from outfetch.excerpts.find.stemming import fold
from outfetch.excerpts.find.terms import Term, parse

# For each term that a text has: the term's number, and the worth of its match.
Hits = tuple[tuple[int, float], ...]

VARIANT = 0.7
_ENOUGH_MATCHES = 12


def label_hits(query: str, labels: Sequence[str]) -> list[Hits]:
    text = "\n\n\n\n".join(labels)
    folded = fold(text)
    starts = [0, *accumulate(len(label) + 4 for label in labels)]
    found: dict[int, dict[int, float]] = defaultdict(dict)
    for number, (term, variants) in enumerate(_terms(query)):
        for variant in (term, *variants, *term.relatives(folded)):
            weight = term.weight * (1 if variant is term else variant.weight * VARIANT)
            for match in variant.pattern.finditer(folded):
                if worth := weight * variant.strength(match, text):
                    hits = found[bisect_right(starts, match.start()) - 1]
                    hits[number] = max(hits.get(number, 0), worth)
    return [tuple(found[index].items()) if index in found else () for index in range(len(labels))]


def page_hits(query: str, content: str) -> Hits:
    """A term's worth grows with its count, as in BM25."""
    folded = fold(content)
    hits = []
    for number, (term, _) in enumerate(_terms(query)):
        matches = islice(term.pattern.finditer(folded), _ENOUGH_MATCHES)
        if count := sum(term.strength(match, content) for match in matches):
            hits.append((number, term.weight * count / (count + 1 + len(content) / 10_000)))
    return tuple(hits)


@lru_cache(maxsize=8)
def _terms(query: str) -> list[tuple[Term, list[Term]]]:
    return [(term, term.synonym_terms()) for term in parse(query)]
