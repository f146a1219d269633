"""What one search for suggestions may still spend, and what it has found."""

from dataclasses import dataclass, field, replace

from outfetch.results import Page
from outfetch.urls.url import Url

MAX_REQUESTS = 8


class OutOfRequests(Exception):
    """The search has made all the requests that it may."""


@dataclass(slots=True)
class Findings:
    """The best so far, which is the answer if time runs out."""

    titles: dict[str, str] = field(default_factory=dict)
    """By URL, best first. A title is empty if the site's lists give none."""
    advice: str = ""
    """What to do if there are no suggestions. It holds no text of the site."""
    requests_left: int = MAX_REQUESTS

    async def count_request(self, _: Url) -> None:
        """Await it before each request, a redirect or a retry too."""
        if not self.requests_left:
            raise OutOfRequests
        self.requests_left -= 1

    def added_to(self, page: Page) -> Page:
        if not self.titles:
            return replace(page, notes=[*page.notes, self.advice]) if self.advice else page
        titled = {url: title for url, title in self.titles.items() if title}
        return replace(page, suggestions=list(self.titles), suggestion_titles=titled)
