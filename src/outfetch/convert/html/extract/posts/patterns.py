"""Search the names of boxes for words. A page repeats its names, so each answer is remembered."""

import re
from collections.abc import Callable
from functools import lru_cache


def name_test(pattern: str) -> Callable[[str], bool]:
    """A function that tells whether some classes and ids, in lower case, have the pattern."""
    search = re.compile(pattern).search

    @lru_cache(maxsize=512)
    def has_pattern(names: str) -> bool:
        return search(names.lower()) is not None

    return has_pattern
