"""Ranks listed pages by their likeness to a missing path. A site sets the cost, so it runs in a worker."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from outfetch.crawl.scope import page_key
from outfetch.excerpts.find.stemming import STOP_WORDS, fold, synonyms
from outfetch.suggest.paths import Path, is_edition, likeness, recency, split_path, words

MAX_SUGGESTIONS = 5
MAX_TARGET_CHARS = 240
# Of a longer list, only those that share the most with the missing path are scored.
_MAX_SCORED = 2000
_MAX_LABELS = 40

# What a word of the missing name is worth where it is found, beside 1 in a page's own name.
_IN_FOLDER = 0.7
_IN_TITLE = 0.85
_IN_SECTION = 0.55
_SYNONYM = 0.6
# The parts of a score. The first three are the likeness of the names, which is 1 at most.
_RECALL = 0.55
_PRECISION = 0.25
_SPELLING = 0.2
_FOLDERS = 0.2
_EXTENSION = 0.03
_OTHER_EDITION = -0.25
_LEAST_LIKENESS = 0.3
# A page that scores less than this share of the best is noise beside it.
_LEAST_SHARE = 0.5

_NO_TITLE = frozenset(["next", "prev", "previous", "up", "home", "here", "more", "read more", "上一页", "下一页"])


@dataclass(slots=True)
class Listed:
    """A page, and what the links to it say."""

    target: str
    titles: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)


class Match(NamedTuple):
    target: str
    title: str
    score: float
    """A little over 1 for the same name in the same folder."""


def merge(links: Iterable[list[str]], missing: str) -> list[Listed]:
    """One entry for each page. A link is a target, a title, and a section's title or a description."""
    by_target: dict[str, Listed] = {}
    pages: dict[str, Listed] = {}
    for target, title, section in links:
        if target == missing or len(target) > MAX_TARGET_CHARS:
            continue
        page = by_target.get(target)
        if page is None:
            page = by_target[target] = pages.setdefault(page_key(target), Listed(target))
        if any(map(str.isalpha, title)) and title.lower() not in _NO_TITLE and len(page.titles) < _MAX_LABELS:
            page.titles.append(title)
        if section and len(page.sections) < _MAX_LABELS:
            page.sections.append(section)
    return list(pages.values())


def rank(missing: str, pages: list[Listed], *, are_files: bool = False) -> list[Match]:
    """The pages that resemble the target `missing`, best first."""
    wanted = split_path(missing, is_file=are_files)
    if not words(wanted.name):
        return []
    pages = _shortlist(wanted, pages)
    paths = [split_path(page.target, is_file=are_files) for page in pages]
    scorer = _Scorer(wanted, paths)
    scored = [(score, path, page) for page, path in zip(pages, paths, strict=True) if (score := scorer(path, page))]
    scored.sort(
        key=lambda each: (each[0], [recency(name) for name in each[1].folders if is_edition(name)]), reverse=True
    )
    editions: Counter[tuple[str, ...]] = Counter()
    matches = []
    for score, path, page in scored:
        key = (*(folder for folder in path.folders if not is_edition(folder)), path.name, path.extension)
        matches.append(Match(page.target, next(iter(page.titles), ""), score + _OTHER_EDITION * editions[key]))
        editions[key] += 1
    best = heapq.nlargest(MAX_SUGGESTIONS, matches, key=lambda match: match.score)
    return [match for match in best if match.score >= _LEAST_SHARE * best[0].score]


def _shortlist(wanted: Path, pages: list[Listed]) -> list[Listed]:
    if len(pages) <= _MAX_SCORED:
        return pages
    name = words(wanted.name)
    pieces = [*(word[:3] for word in name), *(word[:5] for word in name), *name]
    folders = [f"/{fold(folder)}/" for folder in wanted.folders[-12:]]

    def shared(page: Listed) -> float:
        path = fold(unquote(page.target))
        end = " ".join([*path.rstrip("/").rsplit("/", 2)[-2:], *map(fold, page.titles[:1])])
        return sum(map(end.__contains__, pieces)) + sum(map(path.__contains__, folders)) / 2 - len(path) / 1000

    return heapq.nlargest(_MAX_SCORED, pages, key=shared)


class _Scorer:
    """Scores pages against one missing path. A word counts for more the fewer of the pages have it in their names."""

    def __init__(self, wanted: Path, paths: list[Path]) -> None:
        self._wanted = wanted
        name = words(wanted.name)
        self._name = [word for word in name if word not in STOP_WORDS] or name
        self._folders = words(" ".join(folder for folder in wanted.folders[-6:] if not is_edition(folder)))
        self._letters = "".join(name)
        self._trigrams = _trigrams(self._letters)
        self._initials = "".join(word[0] for word in name)
        self._synonyms = {word: synonyms(word) for word in self._name}
        self._holders = Counter(word for path in paths for word in set(words(path.name)))
        self._count = len(paths)
        self._known: dict[tuple[str, str], float] = {}

    def __call__(self, path: Path, page: Listed) -> float:
        """0 for a page whose name is too unlike."""
        name = words(path.name)
        letters, folders = "".join(name), words(" ".join(path.folders[-6:]))
        if not name:
            return 0.0
        recall, precision = self._recall(name, folders, page), self._precision(name)
        trigrams = _trigrams(letters)
        spelling = 2 * len(trigrams & self._trigrams) / (len(trigrams) + len(self._trigrams))
        # The same letters may be split into other words, or cut down to initials.
        whole = 0.7 if len(letters) > 1 and letters == self._initials else 0.0
        if len(name) != len(self._name):
            whole = max(whole, likeness(letters, self._letters) * (1 if spelling > 0.75 else 0.8))
        alike = _RECALL * max(recall, whole) + _PRECISION * max(precision, whole) + _SPELLING * spelling
        if alike < _LEAST_LIKENESS:
            return 0.0
        same_extension = path.extension == self._wanted.extension
        return alike + _FOLDERS * self._nearness(path, folders + name) + _EXTENSION * same_extension

    def _recall(self, name: list[str], folders: list[str], page: Listed) -> float:
        """How much of the missing name the page has."""
        places = [(1.0, name), (_IN_FOLDER, folders)]
        places += [(_IN_TITLE, words(title)) for title in set(page.titles)]
        found = [max(worth * self._best(word, place) for worth, place in places) for word in self._name]
        best = self._mean(self._name, found)
        # A long page has every word in some section, so each section counts alone.
        for section in set(page.sections):
            if any(word[:4] in section.lower() for word in self._name):
                place = words(section)
                more = (_IN_SECTION * self._best(word, place) for word in self._name)
                best = max(best, self._mean(self._name, list(map(max, found, more))))
        return best

    def _precision(self, name: list[str]) -> float:
        """How much of the page's name the missing path has."""
        found = [
            max(
                *(self._likeness(wanted, word) for wanted in self._name),
                *(_IN_FOLDER * self._likeness(wanted, word) for wanted in self._folders),
                0.9 * (len(word) > 3 and word in self._letters),
            )
            for word in name
        ]
        return self._mean(name, found)

    def _nearness(self, path: Path, path_words: list[str]) -> float:
        """How alike the folders are: in their words, and exactly."""
        ours, theirs = set(self._wanted.folders), set(path.folders)
        exact = len(ours & theirs) / len(ours | theirs) if ours | theirs else 1.0
        found = [self._best(word, path_words) for word in self._folders]
        return (exact + sum(found) / len(found)) / 2 if found else exact

    def _best(self, wanted: str, place: list[str]) -> float:
        return max((self._likeness(wanted, word) for word in place), default=0.0)

    def _likeness(self, wanted: str, word: str) -> float:
        known = self._known.get((wanted, word))
        if known is None:
            related = any(likeness(other, word) > 0.9 for other in self._synonyms.get(wanted, ()))
            known = self._known[wanted, word] = max(likeness(wanted, word), _SYNONYM * related)
        return known

    def _mean(self, name: list[str], found: list[float]) -> float:
        weights = [math.log(2 + self._count / (2 + self._holders[word])) for word in name]
        return sum(weight * worth for weight, worth in zip(weights, found, strict=True)) / sum(weights)


def _trigrams(letters: str) -> set[str]:
    padded = f" {letters} "
    return {padded[start : start + 3] for start in range(len(letters))}
