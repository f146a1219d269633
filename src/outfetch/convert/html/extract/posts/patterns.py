"""Search the names of boxes, and short labels, for words. A page repeats them, so each answer is remembered.

`re` skips to the places where a match can start only if each alternative opens with a literal, and case matters. That
is several times as fast, so patterns here are written that way, and texts are put in lower case.
"""

import re
from collections.abc import Callable
from functools import lru_cache


def name_test(pattern: str) -> Callable[[str], bool]:
    """A function that tells whether some classes and ids, or a label, have the pattern when in lower case."""
    search = re.compile(pattern).search

    @lru_cache(maxsize=512)
    def has_pattern(names: str) -> bool:
        return search(names.lower()) is not None

    return has_pattern


def word_starts(pattern: str, not_after: str = r"\w") -> str:
    """A pattern for these alternatives at the start of a word. Each opens with a literal, and holds no `|`."""
    return "|".join([f"{each[0]}(?<!{not_after}.){each[1:]}" for each in pattern.split("|")])
