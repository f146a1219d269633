"""Counts what became of a crawl's pages, and says so in notes. No note holds any text of the site."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

MAX_BYTES = 50_000_000


class Stop(Enum):
    """Why a crawl ended with pages left."""

    PAGES = "It stopped at max_pages. Raise that, or start from a URL nearer to the subject."
    BYTES = f"It stopped at the limit of {MAX_BYTES // 10**6} MB for one call. Start from a URL nearer to the subject."
    TIME = "It stopped at the deadline. Ask again to go on from the cached pages, or raise the timeout setting."
    PACE = "It stopped because the site asks for more time between requests (Crawl-delay or Retry-After) than is left."


@dataclass(slots=True)
class CrawlStats:
    """Counts the pages that a crawl read, failed to read or was forbidden, and words the notes about them."""

    read: int = 0
    cached: int = 0
    cut: int = 0
    """Pages that were read in part."""
    scripted: int = 0
    """Pages that show little without a browser, and were not rendered."""
    failures: Counter[str] = field(default_factory=Counter)
    """By status or error code."""
    forbidden: int = 0
    left: int = 0
    bytes: int = 0
    stop: Stop | None = None
    remarks: list[str] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return self.failures.total()

    def notes(self, folder: str) -> list[str]:
        cached = f" ({self.cached} from the cache)" if self.cached else ""
        causes = ", ".join(f"{cause}: {count}" for cause, count in self.failures.most_common(4))
        counts = (
            f"Pages under {folder}: {self.read} read{cached}, {self.failed} failed{f' ({causes})' if causes else ''}, "
            f"{self.forbidden} forbidden by robots.txt, {self.left} left."
        )
        notes = [f"{counts} {self.stop.value}" if self.stop and self.left else counts, *self.remarks]
        if self.cut:
            notes.append(f"{self.cut} of the pages could be read only in part.")
        if self.scripted:
            notes.append(f"{self.scripted} of the pages need JavaScript and were not rendered, so text may be missing.")
        return notes
