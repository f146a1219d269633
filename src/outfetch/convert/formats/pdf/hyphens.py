"""Decides whether a hyphen at the end of a line belongs to its word, by how the document spells the word elsewhere."""

import re
from collections import Counter
from collections.abc import Sequence

BREAK = "\xad"
"""Stands for such a hyphen until then."""

_WORD = re.compile(f"[^\\W\\d_]++(?:[-{BREAK}][^\\W\\d_]++)*+")
_BROKEN = re.compile(f"\\b([^\\W\\d_]++){BREAK}(?=([^\\W\\d_]++))")


def mended(pages: Sequence[str]) -> list[str]:
    broken = {(start.lower(), rest) for page in pages if BREAK in page for start, rest in _BROKEN.findall(page)}
    wanted = {start + joint + rest for start, rest in broken for joint in ("", "-")}
    wanted.update(*broken)
    counts = Counter(word for page in pages if wanted for word in _WORD.findall(page.lower()) if word in wanted)
    votes = {(start, rest): counts[f"{start}-{rest}"] - counts[start + rest] for start, rest in broken}
    # Most word processors and browsers break a line only at a hyphen that is there anyway.
    breaks_words = sum(vote < 0 for vote in votes.values()) >= sum(vote > 0 for vote in votes.values())

    def joined(match: re.Match[str]) -> str:
        halves = match[1].lower(), match[2]
        are_words = all(len(half) > 4 and counts[half] for half in halves)
        keeps = votes[halves] > 0 if votes[halves] else are_words or not breaks_words
        return match[1] + "-" * keeps

    return [_BROKEN.sub(joined, page).replace(BREAK, "") if BREAK in page else page for page in pages]
