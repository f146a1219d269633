"""Fills a reply with the best passages, each labelled with its offset and headings."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from outfetch.convert.document import Document
from outfetch.excerpts.find.definitions import with_definitions
from outfetch.excerpts.find.ranking import Ranking, rank
from outfetch.excerpts.paging import Budget
from outfetch.text import shorten

DEFAULT_CHARS = 40_000
# Past this much, a passage must score a good share of the best one's score: a reply need not be full to be useful.
GENEROUS_CHARS = 4000
WEAK = 0.45
STRONG = 0.8
SHORTLIST_CHARS = 40_000
# Among many pages, how many excerpts may differ only in their numbers, as a banner with a date does.
MAX_VARIANTS = 3
# The bonus that a passage gets for each adjacent passage that is chosen.
JOINED = 0.12
PATH_CHARS = 70
GAP = "\n\n"
_NOT_WORDING = re.compile(r"\A#.*\n|\]\([^)\s]*+\)?|[\W_]")
_DIGITS = re.compile(r"\d+")

# Gives the start of an excerpt's label, from its offset.
Place = Callable[[int], str]


@dataclass(frozen=True, slots=True)
class BestPassages:
    text: str
    """Empty if nothing matches."""
    more: bool = False
    """Whether strong matches were left out for want of space."""


def best_first(document: Document, query: str, budget: Budget, start: int = 0) -> BestPassages:
    budget = replace(budget, chars=budget.chars or DEFAULT_CHARS)
    return choose(document, _rank(document, query, budget, start), budget)


def choose(document: Document, ranking: Ranking, budget: Budget, place: Place | None = None) -> BestPassages:
    """The best passages that fit, best first. `place` is given for a document that joins many pages."""
    scores = ranking.scores
    if not scores:
        return BestPassages("")
    selection = _Selection(document, ranking, budget, place)
    best = max(scores, key=lambda index: (scores[index], -index))
    if not selection.add(best):
        return BestPassages(selection.clipped(best), more=True)
    selection.fill(WEAK * scores[best])
    runs = sorted(selection.runs(), key=lambda run: -max(scores[index] for index in run))
    more = any(score >= STRONG * scores[best] and index not in selection.chosen for index, score in scores.items())
    return BestPassages(GAP.join(map(selection.render, runs)), more)


def in_page_order(document: Document, query: str, budget: Budget, start: int = 0) -> str:
    """Every match that fits, however weak."""
    selection = _Selection(document, _rank(document, query, budget, start), budget)
    selection.fill(0)
    return GAP.join(map(selection.render, selection.runs()))


def _rank(document: Document, query: str, budget: Budget, start: int) -> Ranking:
    document = replace(document, headings=with_definitions(document))
    return rank(document, query, start, max(SHORTLIST_CHARS, budget.reach(document.content)))


def _wording(text: str) -> str:
    return _NOT_WORDING.sub("", text)


class _Selection:
    """The passages chosen so far. Neighbours run together under one label."""

    def __init__(self, document: Document, ranking: Ranking, budget: Budget, place: Place | None = None) -> None:
        self._content = document.content
        self._ranking = ranking
        self._passages = ranking.passages
        self._budget = budget
        self._place = place or "[offset {}]".format
        self._said: set[str] | None = set() if place else None
        self._variants: Counter[str] = Counter()
        self._taken: Counter[int] = Counter()  # The characters chosen, by section.
        self._used = 0.0
        self._chars = 0
        self.chosen: set[int] = set()

    def add(self, index: int) -> bool:
        text = self._text(index, index)
        cost = self._budget.share(text)
        if not self._continues(index - 1, index):
            cost += self._budget.share(GAP + self._label(index))
        if self._continues(index + 1, index):
            cost -= self._budget.share(GAP + self._label(index + 1))
        if self._used + cost > 1:
            return False
        self._used += cost
        self._chars += len(text)
        self.chosen.add(index)
        self._taken[self._passages[index].section] += len(text)
        if self._said is not None:
            self._said.add(wording := _wording(text))
            self._variants[_DIGITS.sub("", wording)] += 1
        return True

    def fill(self, floor: float) -> None:
        scores = self._ranking.scores
        queue = [(-self._priority(index), index) for index in scores]
        heapq.heapify(queue)
        refusals = 0
        while queue and refusals < 30:
            before, index = heapq.heappop(queue)
            if index in self.chosen or (self._chars > GENEROUS_CHARS and scores[index] < floor):
                continue
            if self._repeats(index):
                continue
            # Its section may have grown since it was queued.
            if (now := -self._priority(index)) > before:
                heapq.heappush(queue, (now, index))
                continue
            if not self.add(index):
                refusals += 1
                continue
            for neighbour in (index - 1, index + 1):
                if neighbour in scores:
                    heapq.heappush(queue, (-self._priority(neighbour), neighbour))

    def runs(self) -> list[list[int]]:
        runs: list[list[int]] = []
        for index in sorted(self.chosen):
            if self._continues(index - 1, index):
                runs[-1].append(index)
            else:
                runs.append([index])
        return runs

    def render(self, run: list[int]) -> str:
        return self._label(run[0]) + self._text(run[0], run[-1]).rstrip()

    def clipped(self, index: int) -> str:
        """As much of one passage as fits, from just before its match. The label gives way to the text."""
        passage, budget = self._passages[index], self._budget
        focus = self._ranking.focus.get(index, passage.start)
        lead = (budget.reach(self._content, passage.start) - passage.start) // 6
        start = passage.start
        if focus - start > lead:
            start = self._content.find(" ", focus - lead, focus) + 1 or focus
        labels = (self._label(index, start), f"{self._place(start)}\n", "")
        text = next(label for label in labels if budget.share(label) <= 0.5) + self._content[start : passage.end]
        return text[: max(budget.reach(text), 1)].rstrip() or text[0]

    def _repeats(self, index: int) -> bool:
        """Whether a passage would open an excerpt with what another has said."""
        if self._said is None or self._joins(index):
            return False
        wording = _wording(self._text(index, index))
        return wording in self._said or self._variants[_DIGITS.sub("", wording)] >= MAX_VARIANTS

    def _priority(self, index: int) -> float:
        """Favours short passages, and those that extend an excerpt, which need no label and read better."""
        passage = self._passages[index]
        weights = self._ranking.weights
        crowding = math.pow(weights.same_section, self._taken[passage.section] / 1000)
        length = math.pow(max(passage.end - passage.start, 150), weights.length)
        return self._ranking.scores[index] * (1 + JOINED * self._joins(index)) * crowding / length

    def _joins(self, index: int) -> int:
        return self._continues(index - 1, index) + self._continues(index + 1, index)

    def _continues(self, neighbour: int, index: int) -> bool:
        return neighbour in self.chosen and self._passages[neighbour].section == self._passages[index].section

    def _text(self, first: int, last: int) -> str:
        return self._content[self._passages[first].start : self._passages[last].end]

    def _label(self, index: int, start: int | None = None) -> str:
        passage = self._passages[index]
        titles = [shorten(heading.title, PATH_CHARS) for heading in passage.path if heading.title]
        titles = list(dict.fromkeys(titles))
        # The outer headings say the least about a passage.
        while len(" > ".join(titles)) > PATH_CHARS:
            del titles[0]
        return f"{self._place(passage.start if start is None else start)} {' > '.join(titles)}".rstrip() + "\n"
