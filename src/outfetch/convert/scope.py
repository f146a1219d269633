"""How much of a long document is to be read, where that may take longer than a call has."""

import math
import re
from typing import NamedTuple

from outfetch.errors import FetchError

OCR_MEMORY_BYTES = 1000 * 2**20


class Scope(NamedTuple):
    """By default: all of it, without OCR."""

    first_page: int = 1
    """Where to start. The pages before it are read last."""
    ends: float = math.inf
    """The call's deadline, on the monotonic clock."""
    ocr: bool = False
    """Whether this process has the memory for OCR."""


def named_page(fragment: str) -> int:
    """The N of `#page=N`, or else 1."""
    match = re.search(r"(?:^|&)page=(\d{1,9})(?:&|$)", fragment)
    return max(int(match[1]), 1) if match else 1


class NeedsOcr(FetchError):
    """Asks for the document to be read again, in a worker that has the memory for OCR."""
