"""Scores passages by BM25, where a word also counts, for less, from nearby passages and the headings above."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from outfetch.convert.document import Document
from outfetch.excerpts.find.passages import Passage, split
from outfetch.excerpts.find.prefilter import shortlist
from outfetch.excerpts.find.stemming import STOP_WORDS, fold, stem
from outfetch.excerpts.find.tables import tables_of
from outfetch.excerpts.find.terms import Term, is_sentence, parse
from outfetch.excerpts.find.weights import MANY_PAGES, ONE_PAGE, Weights

# Weights of a match elsewhere. One in the passage's own text counts 1.
IN_HEADING = 0.5
IN_LINK_TARGET = 0.1
# A weaker match is a prefix, a part of a word or a link's target.
WHOLE_WORD = 0.8
CARRIED_BACK = (0.25, 0.15, 0.09)
# How a match fades over the passages after it.
FADING = (1, 0.66, 0.44, 0.28, 0.2, 0.14)
# The passage after a colon or a question gets this share of the score of the one before.
COMPANION = 0.95
# Each related word costs a scan, so they are left out for a long query, which needs none, and for a huge page.
MAX_WORDS_WITH_RELATIVES = 12
MAX_CHARS_WITH_RELATIVES = 400_000

_LINK_TARGET = re.compile(r"\]\([^)\s]{1,2000}")
_LINK = re.compile(r"\[([^\[\]]{0,300}+)\]\([^)\s]*+")
_SHORT_LINES = re.compile(r"\n[^\n]++\n[^\n]")


class Evidence(NamedTuple):
    """Where one term of the query, or a synonym, was found."""

    term: Term
    rarity: float
    within: set[int]
    """The passages that hold it."""
    around: dict[int, float]
    """Its count in each passage, with a share of the neighbours' and the headings'."""


@dataclass(frozen=True, slots=True)
class Ranking:
    passages: list[Passage]
    scores: dict[int, float]
    """By index in `passages`. Empty if nothing matches."""
    focus: dict[int, int]
    """The offset of the most telling match in each passage that has one."""
    weights: Weights
    evidence: list[Evidence] = field(default_factory=list)
    """For each term that can make a match."""
    strength: float = 0
    """The best score, where about 1 is that of a passage with each word of the query once."""
    is_sentence: bool = False
    more: bool = False
    """Whether the first pass left out rows that match as well as any."""


class Pages(NamedTuple):
    """How a document was joined from many pages."""

    breaks: Sequence[int]
    """Where each page, or part of one, starts."""
    prior: Callable[[int], float]
    """Scales the score of the passage at an offset."""


def rank(document: Document, query: str, start: int, size: int, pages: Pages | None = None) -> Ranking:
    """Ranks what follows `start`. Of a very long page, only the most promising `size` characters are looked at."""
    weights = MANY_PAGES if pages else ONE_PAGE
    terms = parse(query)
    breaks = pages.breaks if pages else ()
    tables = tables_of(document, breaks)
    is_tabular = not pages and 2 * sum(table.end - table.body for table in tables) > len(document.content)
    chosen = shortlist(document.content, start, terms, size, by_line=is_tabular)
    passages = split(document, chosen.regions, tables, breaks)
    corpus = _Corpus(document.content, passages, len(document.content) - start, weights)
    scores: dict[int, float] = defaultdict(float)
    focus: dict[int, tuple[float, int]] = {}
    evidence: list[Evidence] = []
    widened = MAX_WORDS_WITH_RELATIVES if pages or len(document.content) <= MAX_CHARS_WITH_RELATIVES else 0
    for number, term in enumerate(terms):
        best: dict[int, float] = {}
        ceiling = math.inf
        within: set[int] = set()
        around: dict[int, float] = {}
        relatives = term.relatives(corpus.folded) if number < widened else []
        for variant in (term, *term.synonym_terms(), *relatives):
            counts, offsets = corpus.occurrences(variant)
            if not counts:
                continue
            rarity = corpus.rarity(counts, chosen.spread.get(variant, 0))
            # A rare synonym of a common word is worth no more than the word.
            worth = term.weight * (rarity if variant is term else variant.weight * min(rarity, ceiling))
            if variant is term:
                ceiling = rarity
                worth *= weights.compound if term.compound else 1
            elif variant.supporting:
                worth *= weights.relative
            in_context = corpus.in_context(counts)
            if not (term.supporting or variant.supporting):
                within.update(index for index in offsets if counts[index] >= WHOLE_WORD)
                around |= {index: count for index, count in in_context.items() if count > around.get(index, 0)}
            for index, count in in_context.items():
                score = worth * count / (count + weights.saturation)
                if score > best.get(index, 0):
                    best[index] = score
            for index, offset in offsets.items():
                focus[index] = max(focus.get(index, (0, 0)), (worth, offset))
        for index, score in best.items():
            scores[index] += score
        if not term.supporting:
            evidence.append(Evidence(term, min(ceiling, corpus.rarity({}, chosen.spread.get(term, 0))), within, around))
    if not any(each.around for each in evidence):
        return Ranking(passages, {}, {}, weights)
    for index, share in corpus.titled(_stem_letters(query)):
        scores[index] *= 1 + weights.titled * share**2
    strength = max(scores.values()) / (weights.full_score * _total_rarity(evidence))
    if pages:
        for index in scores:
            scores[index] *= _as_prose(corpus.texts[index], weights) * pages.prior(passages[index].start)
    offsets = {index: offset for index, (_, offset) in focus.items()}
    scores = _with_companions(scores, passages, corpus.texts)
    return Ranking(passages, scores, offsets, weights, evidence, strength, is_sentence(query), chosen.more)


class _Corpus:
    """The passages as one text, in which a term is found with one scan."""

    def __init__(self, content: str, passages: list[Passage], total_chars: int, weights: Weights) -> None:
        self._forward = tuple(weights.carried_forward * share for share in FADING)
        self.texts = [content[passage.start : passage.end] for passage in passages]
        self._passages = passages
        # A row says nothing of its neighbours, and takes its context from its table's head.
        self._sections = [passage.section if passage.head is None else -1 - n for n, passage in enumerate(passages)]
        self._rows: dict[int, list[int]] = defaultdict(list)
        # The headings follow the passages, since one may stand far above any passage that was shortlisted.
        self._under: dict[str, dict[int, float]] = defaultdict(dict)
        for index, passage in enumerate(passages):
            if passage.head is not None:
                self._rows[passage.head].append(index)
            for heading in reversed(passage.path):
                self._under[heading.title][index] = IN_HEADING if heading.level else weights.in_title
        self._titles = list(self._under)
        self._matched_letters: dict[str, set[int]] = defaultdict(set)
        parts = self.texts + [f"\n{title[:300]}" for title in self._titles]
        self._starts = [0, *accumulate(map(len, parts))]
        self._text = "".join(parts)
        self.folded = fold(self._text)
        self._link_edges = [edge for link in _LINK_TARGET.finditer(self._text) for edge in link.span()]
        self._population = len(passages) * total_chars / max(self._starts[len(passages)], 1)

    def occurrences(self, term: Term) -> tuple[dict[int, float], dict[int, int]]:
        """The term's count in each part that has it, and the offset of its first match in each passage."""
        counts: dict[int, float] = defaultdict(float)
        offsets: dict[int, int] = {}
        for match in term.pattern.finditer(self.folded):
            if strength := term.strength(match, self._text):
                position = match.start()
                index = bisect_right(self._starts, position) - 1
                counts[index] += strength * IN_LINK_TARGET if bisect_right(self._link_edges, position) % 2 else strength
                if index < len(self._passages):
                    offsets.setdefault(index, self._passages[index].start + position - self._starts[index])
                elif not term.supporting:
                    self._matched_letters[self._titles[index - len(self._passages)]].update(range(*match.span()))
        return counts, offsets

    def titled(self, query_letters: int) -> Iterator[tuple[int, float]]:
        """Each passage that opens a section, with a score from 0 to 1 of how fully its heading and the query match."""
        for index, passage in enumerate(self._passages):
            if passage.path and passage.path[-1].start == passage.start:
                title = passage.path[-1].title
                if matched := self._matched_letters.get(title):
                    yield index, min(len(matched) / max(_stem_letters(title), query_letters, 1), 1)

    def rarity(self, counts: dict[int, float], at_least: int) -> float:
        holders = max(sum(min(count, 1) for index, count in counts.items() if index < len(self._passages)), at_least, 1)
        return math.log(1 + (max(self._population - holders, 0) + 0.5) / (holders + 0.5))

    def in_context(self, counts: dict[int, float]) -> dict[int, float]:
        """Each passage's count, with a share of its neighbours' and its headings'.

        Prose names its subject once and then says "it", so a word carries further forward than back.
        """
        sections, total = self._sections, len(self._sections)
        carried: dict[int, float] = defaultdict(float)
        headed: dict[int, float] = {}
        for index, count in counts.items():
            once = min(count, 1)
            if index >= total:
                for other, share in self._under[self._titles[index - total]].items():
                    headed[other] = max(headed.get(other, 0), once * share)
                continue
            carried[index] += count
            for step, shares in ((1, self._forward), (-1, CARRIED_BACK)):
                other = index
                for share in shares:
                    other += step
                    if not 0 <= other < total or sections[other] != sections[index]:
                        break
                    carried[other] += once * share
        for head in self._rows.keys() & carried.keys():
            for row in self._rows[head]:
                carried[row] += min(carried[head], IN_HEADING)
        for index, count in headed.items():
            carried[index] += count
        return carried


def _total_rarity(evidence: list[Evidence]) -> float:
    """What the query's words are worth together. One that the page lacks is the rarest."""
    rarities: dict[str, float] = {}
    for term, rarity, *_ in evidence:
        for part in term.parts:
            # Of the pairs that a character stands in, the commoner is a word, and the other spans two.
            rarities[part] = min(rarities.get(part, math.inf), rarity / len(term.parts))
    return sum(rarities.values()) or min(each.rarity * each.term.weight for each in evidence)


def _as_prose(text: str, weights: Weights) -> float:
    """A factor for the score: 1 for prose, and less for links, whose pages say more, and for code."""
    linked, others = sum(map(len, _LINK.findall(text))), len(_LINK.sub("", text))
    is_listing = "```" in text or _SHORT_LINES.search(text) is not None
    return (1 - weights.links * linked / max(linked + others, 1)) * (1 - weights.listing * is_listing)


def _stem_letters(text: str) -> int:
    return sum(len(stem(word)) for word in re.findall(r"[^\W\d_]+", fold(text[:300])) if word not in STOP_WORDS)


def _with_companions(scores: dict[int, float], passages: list[Passage], texts: list[str]) -> dict[int, float]:
    """Raises the score of the text after a good passage's colon or question."""
    raised = dict(scores)
    for index in scores:
        text = texts[index]
        followed = index + 1 < len(passages) and passages[index + 1].section == passages[index].section
        if followed and text.rstrip().endswith((":", "：", "?", "？")):
            raised[index + 1] = max(raised.get(index + 1, 0), scores[index] * COMPANION)
    return raised
