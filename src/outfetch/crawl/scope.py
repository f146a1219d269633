"""Which URLs belong to a crawl, and which of them are spellings of one page."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from outfetch.urls.url import MAX_URL_CHARS, Url

# default.html is not among them: in Django's manual it is a page beside index.html.
_DEFAULT_PAGE = re.compile(r"/(?:index\.(?:x?html?|php|aspx?)|default\.(?:htm|aspx?))?$")
_TRACKING = re.compile(r"(?:utm_\w+|[a-z]*clid|_ga|_gl|spm|highlight|ref|phpsessid|jsessionid)(?:=|$)", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|webm|ogg|wav|mov|avi|css|m?js|map|woff2?|[ot]tf|eot|wasm"
    r"|zip|t?gz|bz2|xz|zst|tar|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl|bin|inv|asc|sig)$",
    re.IGNORECASE,
)
# Some servers decode these before they resolve dots, and would leave the folder.
_HIDDEN_PARENT = re.compile(r"(?:^|[/\\])\.\.(?:[/\\;]|$)")


class Scope(NamedTuple):
    """The pages under a folder of one origin."""

    origin: str
    folder: str
    """A path that ends with a slash."""

    def __str__(self) -> str:
        return self.origin + self.folder

    def holds(self, target: str) -> bool:
        """Whether a path and query on this origin is in the folder."""
        path = unquote(target.partition("?")[0])
        return (path + "/").startswith(unquote(self.folder)) and not _HIDDEN_PARENT.search(path)


def scope_of(named: Url, start: Url, linked: Iterable[str]) -> Scope:
    """The folder of `start`, the page that `named` led to. `linked` starts with each target that it links to."""
    path = start.target.partition("?")[0]
    named_folder = Scope(start.origin, named.target.partition("?")[0].removesuffix("/") + "/")
    if named.name == start.name and path.startswith(named_folder.folder):
        return named_folder  # As when /docs redirects to /docs/intro/.
    if any(target.startswith(path + "/") for target in linked):
        return Scope(start.origin, path + "/")  # As with /docs and /docs/intro.
    return Scope(start.origin, path[: path.rindex("/") + 1])


def page_target(url: str, origin: str) -> str | None:
    """The path and query of a URL in normal form, if it may be a page of `origin`.

    Sites often link to themselves by the other scheme. Such a page is asked for on `origin` all the same.
    """
    authority, _, rest = url.partition("#")[0].partition("://")[2].partition("/")
    if authority != origin.partition("://")[2] or len(origin) + len(rest) >= MAX_URL_CHARS:
        return None
    return None if _NOT_A_PAGE.search(rest.partition("?")[0]) else "/" + rest


def page_key(target: str) -> str:
    """The same for the spellings of one page: /a, /a/, /%61/index.html, /a.md and /a?utm_source=x."""
    path, _, query = target.partition("?")
    path = re.sub("//+", "/", unquote(path, errors="backslashreplace")).partition(";jsessionid=")[0]
    parameters = sorted(unquote(part) for part in query.split("&") if part and not _TRACKING.match(part))
    return "?".join((_DEFAULT_PAGE.sub("", path.removesuffix(".md")), *parameters))
