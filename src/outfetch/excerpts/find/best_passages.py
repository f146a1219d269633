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
from outfetch.excerpts.find.table_rows import with_rows_chosen
from outfetch.excerpts.paging import Budget
from outfetch.text import shorten

DEFAULT_CHARS = 40_000
# Under this strength a match is called weak. A sentence has words that even the right page lacks.
WEAK = 0.55
WEAK_SENTENCE = 0.45
# A reply need not be full to be useful. Past this much, a passage must score a good share of what the best one does.
GENEROUS_CHARS = 4000
GOOD = 0.45
# A brief reply to keywords asks more of each passage as it grows: this share of the best score at 1,000 characters.
BRIEF = 0.3
BRIEF_FREE_CHARS = 600
# A heading that repeats the query lifts one score far over those of other good answers. Strength past this is ignored.
PEAK = 1.7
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
    weak: bool = False
    """Whether even the best passage has little of the query, or none has a number that it names."""
    table_cut: bool = False
    """Whether the best match is a table as a whole, of which only some rows are given."""


def best_first(document: Document, query: str, budget: Budget, start: int = 0, *, brief: bool = False) -> BestPassages:
    budget = replace(budget, chars=budget.chars or DEFAULT_CHARS)
    return choose(document, _rank(document, query, budget, start), budget, brief=brief)


def choose(
    document: Document, ranking: Ranking, budget: Budget, place: Place | None = None, *, brief: bool = False
) -> BestPassages:
    """The best passages that fit, best first. `place` is given for a document that joins many pages."""
    if not ranking.scores:
        return BestPassages("")
    ranking, is_table_cut = with_rows_chosen(document, ranking, budget)
    scores = ranking.scores
    selection = _Selection(document, ranking, budget, place)
    best = max(scores, key=lambda index: (scores[index], -index))
    weak = _is_weak(ranking)
    if not selection.add(best):
        return BestPassages(selection.clipped(best), more=True, weak=weak)
    selection.fill(lambda chars: scores[best] * _floor(chars, ranking, brief))
    groups = sorted(selection.groups(), key=lambda group: -max(scores.get(index, 0) for index in group))
    more = any(score >= STRONG * scores[best] and index not in selection.chosen for index, score in scores.items())
    return BestPassages(GAP.join(map(selection.render, groups)), more or ranking.more, weak, is_table_cut)


def in_page_order(document: Document, query: str, budget: Budget, start: int, end: int) -> str:
    """Every match from `start` to `end` that fits, however weak."""
    document = replace(document, content=document.content[:end])
    ranking = _rank(document, query, budget, start)
    if not ranking.scores:
        return ""
    selection = _Selection(document, with_rows_chosen(document, ranking, budget)[0], budget)
    selection.fill(lambda _: 0)
    return GAP.join(map(selection.render, selection.groups()))


def _rank(document: Document, query: str, budget: Budget, start: int) -> Ranking:
    document = replace(document, headings=with_definitions(document))
    return rank(document, query, start, max(SHORTLIST_CHARS, budget.reach(document.content)))


def _is_weak(ranking: Ranking) -> bool:
    lacks_number = any(each.term.is_number and not each.around for each in ranking.evidence)
    return lacks_number or ranking.strength < (WEAK_SENTENCE if ranking.is_sentence else WEAK)


def _floor(chars: int, ranking: Ranking, brief: bool) -> float:
    """The share of the best score that a passage needs, to join a reply of `chars` characters."""
    if brief and not ranking.is_sentence and chars > BRIEF_FREE_CHARS:
        sureness = min(ranking.strength, 1, math.sqrt(PEAK / ranking.strength))
        return min(max(BRIEF * math.sqrt(chars / 1000) * sureness, GOOD * (chars > GENEROUS_CHARS)), STRONG)
    if chars <= GENEROUS_CHARS:
        return 0
    return min(GOOD * math.sqrt(chars / GENEROUS_CHARS), STRONG) if brief else GOOD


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
        """Adds a passage if it fits, and with a row the head of its table."""
        head = self._passages[index].head
        if head is not None and head not in self.chosen:
            if self._used + self._cost(head) + self._cost(index) > 1:
                return False
            self.add(head)
        text, cost = self._text(index, index), self._cost(index)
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

    def fill(self, floor: Callable[[int], float]) -> None:
        """`floor` gives the least score, from the characters chosen so far."""
        scores = self._ranking.scores
        queue = [(-self._priority(index), index) for index in scores]
        heapq.heapify(queue)
        refusals = 0
        while queue and refusals < 30:
            before, index = heapq.heappop(queue)
            if index in self.chosen or scores[index] < floor(self._chars):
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

    def groups(self) -> list[list[int]]:
        """The passages that stay together, in page order: neighbours, and a table's head and rows."""
        groups: list[list[int]] = []
        for index in sorted(self.chosen):
            if self._continues(index - 1, index) or self._passages[index].head is not None:
                groups[-1].append(index)
            else:
                groups.append([index])
        return groups

    def render(self, group: list[int]) -> str:
        firsts = [index for index in group if not self._continues(index - 1, index)]
        lasts = [index for index in group if not self._continues(index + 1, index)]
        runs = zip(firsts, lasts, strict=True)
        return GAP.join(self._label(first) + self._text(first, last).rstrip() for first, last in runs)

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

    def _cost(self, index: int) -> float:
        cost = self._budget.share(self._text(index, index))
        if not self._continues(index - 1, index):
            cost += self._budget.share(GAP + self._label(index))
        if self._continues(index + 1, index):
            cost -= self._budget.share(GAP + self._label(index + 1))
        return cost

    def _repeats(self, index: int) -> bool:
        """Whether a passage would open an excerpt with what another has said."""
        if self._said is None or self._joins(index):
            return False
        wording = _wording(self._text(index, index))
        is_prose = self._passages[index].head is None
        return wording in self._said or (is_prose and self._variants[_DIGITS.sub("", wording)] >= MAX_VARIANTS)

    def _priority(self, index: int) -> float:
        """Favours short passages, and those that extend an excerpt, which need no label and read better."""
        passage = self._passages[index]
        weights = self._ranking.weights
        crowding = math.pow(weights.same_section, self._taken[passage.section] / 1000)
        # A whole table is what was asked for, however long.
        length = math.pow(150 if passage.table else max(passage.end - passage.start, 150), weights.length)
        return self._ranking.scores[index] * (1 + JOINED * self._joins(index)) * crowding / length

    def _joins(self, index: int) -> int:
        return self._continues(index - 1, index) + self._continues(index + 1, index)

    def _continues(self, neighbour: int, index: int) -> bool:
        if neighbour not in self.chosen:
            return False
        before, after = self._passages[min(neighbour, index)], self._passages[max(neighbour, index)]
        return before.section == after.section and before.end == after.start

    def _text(self, first: int, last: int) -> str:
        return self._content[self._passages[first].start : self._passages[last].end]

    def _label(self, index: int, start: int | None = None) -> str:
        passage = self._passages[index]
        if passage.head is not None and start is None:
            # The head of its table stands above it, with the page and the headings.
            return self._place(passage.start).rpartition("\n")[2] + "\n"
        titles = [shorten(heading.title, PATH_CHARS) for heading in passage.path if heading.title]
        titles = list(dict.fromkeys(titles))
        # The outer headings say the least about a passage.
        while len(" > ".join(titles)) > PATH_CHARS:
            del titles[0]
        return f"{self._place(passage.start if start is None else start)} {' > '.join(titles)}".rstrip() + "\n"
