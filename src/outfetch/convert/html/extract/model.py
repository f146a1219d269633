"""The fitted model: word weights, and boosted trees that are run on all of a page's blocks at once."""

import json
from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from math import exp
from operator import itemgetter
from pathlib import Path
from sys import byteorder
from typing import Any

SHIPPED = Path(__file__).with_name("model.json")
UNIT = 64
"""Weights and leaves are whole numbers: this many make one unit of log-odds."""
TREE_DEPTH = 4
MAX_TREES = 256

Features = dict[str, Sequence[float]]
Scope = tuple[Features, list[int] | None]
"""Feature columns, and each block's row in them. With None, there is one row for each block."""


class Lexicon:
    """A linear model's weights, which give each block a first score."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.names: dict[str, int] = data["names"]
        self.text: dict[bytes, int] = {word.encode(): weight for word, weight in data["text"].items()}
        self.shapes: list[int] = data["shapes"]
        self.kinds: list[str] = data["kinds"]
        self.hints: dict[str, list[int]] = data["hints"]


class Model:
    """Scores how likely each block of a page is to be content, with boosted trees.

    Each tree asks the same four questions on every path, so its answers are the four bits of a leaf's number.

    That lets one big integer stand for a feature, with a byte for each block, and one addition put a question
    to the whole page: a byte's top bit comes on where the feature is over the threshold.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self.lexicon = Lexicon(data)
        thresholds: dict[str, set[float]] = {}
        for questions, _ in data["trees"]:
            for name, threshold in questions.items():
                thresholds.setdefault(name.rstrip("'"), set()).add(threshold)
        self._thresholds = {name: sorted(values) for name, values in thresholds.items()}
        self._most_thresholds = max(map(len, thresholds.values()))
        self._trees = [self._prepared(*tree) for tree in data["trees"]]

    def _prepared(self, questions: dict[str, float], leaves: list[int]) -> tuple[Any, ...]:
        tree: list[object] = []
        for name, threshold in questions.items():
            name = name.rstrip("'")  # A feature that a tree asks about again is written with a prime.
            tree += name, self._thresholds[name].index(threshold)
        return *tree, bytes([leaf + 128 for leaf in leaves]).ljust(256)

    def probabilities(self, scopes: list[Scope], count: int) -> list[float]:
        """How likely each of `count` blocks is to be content."""
        width = count + count % 2
        from_bytes = int.from_bytes
        ranks = {}
        for features, owners in scopes:
            spread = _spreader(owners)
            for name, values in features.items():
                if thresholds := self._thresholds.get(name):
                    ranks[name] = from_bytes(spread(bytes(map(bisect_left, repeat(thresholds), values))), "little")

        ones = from_bytes(b"\1" * width, "little")
        tops = ones << 7
        even = from_bytes(b"\xff\0" * (width // 2), "little")
        lift = [ones * (127 - rank) for rank in range(self._most_thresholds)]
        total = even_total = 0
        for a, over_a, b, over_b, c, over_c, d, over_d, leaves in self._trees:
            numbers = (
                (ranks[a] + lift[over_a] & tops) >> 7
                | (ranks[b] + lift[over_b] & tops) >> 6
                | (ranks[c] + lift[over_c] & tops) >> 5
                | (ranks[d] + lift[over_d] & tops) >> 4
            )
            values_of_leaves = from_bytes(numbers.to_bytes(width, "little").translate(leaves), "little")
            total += values_of_leaves
            even_total += values_of_leaves & even

        # Sums need two bytes each, so those of the even and the odd blocks were kept apart.
        sums = [0] * width
        sums[0::2], sums[1::2] = _pairs(even_total, width), _pairs(total - even_total >> 8, width)
        zero = 128 * len(self._trees)
        return [1 / (1 + exp((zero - each) / UNIT)) for each in sums[:count]]


def _spreader(owners: list[int] | None) -> Callable[[bytes], bytes]:
    """A function that expands a column from a byte for each row to a byte for each block."""
    if owners is None:
        return bytes
    if max(owners) > 255:
        pick = itemgetter(*owners, 0)  # The spare row makes it return a tuple even for one block.
        return lambda column: bytes(pick(column))[:-1]
    translate = bytes(owners).translate
    return lambda column: translate(column.ljust(256))


def _pairs(number: int, size: int) -> Sequence[int]:
    pairs = array("H", number.to_bytes(size, "little"))
    if byteorder == "big":
        pairs.byteswap()
    return pairs


@cache
def shipped() -> Model:
    return Model(json.loads(SHIPPED.read_bytes()))
