"""Related English words, from a table that an embedding model made ahead of time.

Parsing the whole table would cost more than a search does, so it is kept as text and scanned for each word.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

TABLE = Path(__file__).with_name("related_words.txt")


@lru_cache(maxsize=256)
def neighbours(root: str) -> dict[str, float]:
    """The stems related to this one, each with its similarity, from 0 to 1."""
    table = _table()
    found = {}
    for match in re.finditer(rf"{root}(?![a-z])(?<![a-z]{root})", table):
        line = table[table.rfind("\n", 0, match.start()) + 1 : table.index("\n", match.end())]
        first, *rest = line.split()
        similarity = 0.0
        for token in rest:
            if token.isdigit():
                similarity = int(token) / 10
            elif first == root:
                found[token] = similarity
            elif token == root:
                found[first] = similarity
    return found


@cache
def _table() -> str:
    text = TABLE.read_text(encoding="ascii")
    return text[text.index("\n", text.rindex("#")) :]
