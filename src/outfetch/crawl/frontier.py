"""The pages that a crawl knows of and has not read, the most promising first.

A page's priority comes from the words of the links to it and of its path, from how well the pages that link to it
matched, and from what kind of page its path suggests. With no query only the last remains.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_CANDIDATES = 50_000

# For each term of the query that a text has: the term's number, and the worth of its match.
Hits = tuple[tuple[int, float], ...]

# Weights in a page's priority. A link that has every word of the query counts 1.
OTHER_LINKS = 0.5
INHERITED = 0.6
CONTENTS = 0.35
SECTION = 0.06
SIDE_PAGE = -0.15
WANTED_RELEASE_NOTES = 0.15
DEPTH = -0.02

_CONTENTS = re.compile(
    r"/(?:(?:gen|book|keyword_?|(?:py-)?mod|concept-|the)index(?:-all)?|index-all|all|allclasses[\w-]*|contents|toc"
    r"|sitemap|ix01|doclist|\w*faq)(?:\.html?)?$",
    re.IGNORECASE,
)
_SIDE_PAGE = re.compile(
    r"\?|/(?:_sources|_modules|src|src-html|class-use|tags?|print|search|login|genindex-\w)\b"
    r"|\.(?:pdf|epub|txt|xml|json)$",
    re.IGNORECASE,
)
_RELEASE_NOTES = re.compile(r"/(?:releases?|release-?(?:log|notes)|relnotes|changelog|whatsnew)\b", re.IGNORECASE)
_ABOUT_RELEASES = re.compile(
    r"(?<![a-z])(?:cve-\d|ghsa-|release[ -]?notes?|change ?log|what['’]?s new|(?:which|what) (?:version|release)"
    r"|(?:new|added|fixed|removed|changed|changes|deprecated|introduced) in (?:[a-z]+ ?)?\d)"
    r"|发[行布](?:说明|注记)|(?:更新|变更)(?:日志|记录)|哪[个一]+版本",
    re.IGNORECASE,
)


class ScoredLink(NamedTuple):
    """What one page or sitemap says of another page."""

    key: str
    target: str
    text: str
    hits: frozenset[Hits]
    """Of each link to the page, and of its path."""


@dataclass(slots=True)
class Candidate:
    key: str
    target: str
    text: str
    order: int
    depth: int
    """The fewest links that lead to it from the first page."""
    hits: frozenset[Hits] = field(default_factory=frozenset)
    inherited: float = 0.0
    taken: bool = False


class Frontier:
    """A priority queue of the pages that are still to be read.

    Invariant: each candidate that is not taken has an entry in the heap, at least as high as its priority was when the
    terms were last weighed.
    """

    def __init__(self, *, release_notes: bool = False) -> None:
        """`release_notes` says that those are wanted. Otherwise they come last."""
        self._release_notes = release_notes
        self.candidates: dict[str, Candidate] = {}
        self.full = False
        """Whether pages were dropped, past `MAX_CANDIDATES`."""
        self._heap: list[tuple[float, int, str]] = []
        self._holders: Counter[int] = Counter()
        self._weights: dict[int, float] = {}
        self._weighed_at = 0

    def add(self, scored_links: Iterable[ScoredLink], depth: int, source: Hits = ()) -> None:
        """`source` is how the page that has these links matched the query."""
        scored_links = list(scored_links)
        # A page that links to a few others says more about each than a table of contents does.
        inherited = self._share(source) ** 2 / math.sqrt(1 + len(scored_links) / 10)
        changed = []
        for key, target, text, hits in scored_links:
            known = self.candidates.get(key)
            if known is None:
                if len(self.candidates) >= MAX_CANDIDATES:
                    self.full = True
                    continue
                known = self.candidates[key] = Candidate(key, target, text, len(self.candidates), depth + 1)
            known.text = known.text or text
            if not known.taken and (depth < known.depth or inherited > known.inherited or not hits <= known.hits):
                self._holders.update(_terms(hits) - _terms(known.hits))
                known.hits |= hits
                known.depth, known.inherited = min(depth, known.depth), max(inherited, known.inherited)
                changed.append(known)
        if len(self.candidates) > 1.3 * self._weighed_at or not self._holders.keys() <= self._weights.keys():
            self._weigh_terms()
            self._heap, changed = [], self.waiting()
        for candidate in changed:
            heapq.heappush(self._heap, (-self._promise(candidate), candidate.order, candidate.key))

    def pop(self) -> Candidate | None:
        while self._heap:
            candidate = self.candidates[heapq.heappop(self._heap)[2]]
            if not candidate.taken:
                candidate.taken = True
                return candidate
        return None

    def claim(self, key: str, target: str) -> bool:
        """Takes a page that was reached some other way, as by a redirect. False if it was taken before."""
        candidate = self.candidates.setdefault(key, Candidate(key, target, "", len(self.candidates), 0))
        taken, candidate.taken = candidate.taken, True
        return not taken

    def waiting(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates.values() if not candidate.taken]

    def _weigh_terms(self) -> None:
        """Weighs each term by its rarity: the fewer candidates match it, the more it counts."""
        self._weighed_at = count = len(self.candidates)
        rarity = {term: math.log(1 + count / (holders + 1)) for term, holders in self._holders.items()}
        total = sum(sorted(rarity.values())[-5:])
        self._weights = {term: value / total for term, value in rarity.items()}

    def _share(self, hits: Iterable[tuple[int, float]]) -> float:
        return sum(self._weights.get(term, 0) * worth for term, worth in hits)

    def _promise(self, candidate: Candidate) -> float:
        best_link = max(map(self._share, candidate.hits), default=0.0)
        all_links = self._share(dict(sorted(hit for hits in candidate.hits for hit in hits)).items())
        return (
            best_link
            + OTHER_LINKS * (all_links - best_link)
            + INHERITED * candidate.inherited
            + DEPTH * candidate.depth
            + _kind(candidate, self._release_notes)
        )


def is_contents_page(target: str) -> bool:
    """Whether a path suggests a table of contents or an index."""
    return _CONTENTS.search(target) is not None


def wants_release_notes(start: str, query: str | None) -> bool:
    """Whether a crawl starts at the path of release notes, or its query asks what they would tell."""
    return bool(_RELEASE_NOTES.search(start) or _ABOUT_RELEASES.search(query or ""))


def is_side_page(target: str, release_notes: bool) -> bool:
    """Whether a path suggests a page that seldom answers: a listing, or release notes unless those are wanted."""
    return bool(_SIDE_PAGE.search(target) or (not release_notes and _RELEASE_NOTES.search(target)))


def _terms(links: frozenset[Hits]) -> set[int]:
    return {term for hits in links for term, _ in hits}


def _kind(candidate: Candidate, release_notes: bool) -> float:
    """The priority that a page gets from its path. Indexes and sections' front pages link to many other pages."""
    if is_contents_page(candidate.key):
        return CONTENTS
    if release_notes and _RELEASE_NOTES.search(candidate.key):
        return WANTED_RELEASE_NOTES + SIDE_PAGE * is_side_page(candidate.key, release_notes)
    if is_side_page(candidate.key, release_notes):
        return SIDE_PAGE
    return SECTION if candidate.target.endswith("/index.html") else 0.0
