"""The results of a fetch and of a check."""

from dataclasses import dataclass, field

from outfetch.convert.document import Heading


@dataclass(frozen=True, slots=True)
class Page:
    """What a fetch gives, whatever the HTTP status. `title`, `author`, `published` and `site` are the page's words."""

    url: str
    final_url: str
    status: int
    content_type: str
    title: str
    content: str
    truncated: bool
    """Whether `content` stops short of the end: a window was cut, or the body was."""
    total_chars: int
    next_start: int | None
    outline: list[Heading]
    route: str
    """`direct`, `fake-ip` or `proxy`."""
    assurance: str
    """The weakest of the hops: `pinned`, `witnessed`, `verified`, `allowed`, `certificate` or `unverified`."""
    notes: list[str]
    author: str | None = None
    """Several are joined by `, `."""
    published: str | None = None
    """ISO 8601."""
    site: str | None = None
    language: str | None = None
    rendered: bool = False
    """Whether a browser ran the page's JavaScript."""
    age: float = field(default=0.0, compare=False)
    """Seconds since the page was fetched. It is above 0 only for a page from the cache."""
    image: bytes | None = field(default=None, repr=False)
    """With the format `image`: the picture, of `content_type`."""
    headers: dict[str, str] = field(default_factory=dict, compare=False)
    """The response's, by lower-case name, without cookies and with secrets masked."""
    next_page: str | None = None
    """The absolute URL at which this thread, list or API result goes on. The page chose it."""
    suggestions: list[str] = field(default_factory=list)
    """After a 404 or 410, up to five URLs that the site lists and that resemble this one, best first."""
    suggestion_titles: dict[str, str] = field(default_factory=dict)
    """By URL, for the suggestions that the site's links name. They are the site's words."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """How a URL that passed the guard would be fetched. A refusal is a FetchError."""

    url: str
    route: str
    assurance: str
    proxy: str | None
    addresses: list[str]
    """What would be dialled. Empty where a proxy is given the host."""
    reasons: list[str]
