"""Makes a page's links absolute, and safe to put between Markdown's parentheses."""

import re

from outfetch.urls.url import join_url

# As long as the longest URL that can be fetched. A longer `<base href>` is ignored, and a longer link has no target.
MAX_TARGET_CHARS = 2048

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_USELESS_SCHEMES = ("data:", "javascript:", "vbscript:", "blob:", "about:")
_NEEDS_CARE = re.compile(r"[\x00-\x20<>()\\|]")
_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
_ENCODED = {ord(char): f"%{ord(char):02X}" for char in " <>|"} | dict.fromkeys(range(0x20))
# A single-page application keeps its other pages behind these.
_ROUTES = ("/", "!")


def markdown_target(url: str) -> str:
    """`url` with the characters that would end a Markdown link percent-encoded."""
    if _NEEDS_CARE.search(url):
        url = url.translate(_ENCODED).replace("\\", "%5C")
        if not _BALANCED.fullmatch(url):
            url = url.replace("(", "%28").replace(")", "%29")
    return url


def is_same_page(url: str, page_url: str) -> bool:
    """Whether `url` is the page or a place in it. `page_url` has no fragment."""
    page, _, fragment = url.partition("#")
    return page == page_url and not fragment.startswith(_ROUTES)


class Links:
    """Resolves the links of the page at `page_url`."""

    def __init__(self, page_url: str | None, base_href: str | None = None) -> None:
        self.too_long = False
        """Whether a link lost its target to `MAX_TARGET_CHARS`."""
        self._page = (page_url or "").partition("#")[0]
        self._base = self._page if len(self._page) <= MAX_TARGET_CHARS else ""
        self._origin = ""
        if base_href and (base := self.absolute(base_href)).startswith(("http://", "https://")):
            self._base = base
        if origin := _ORIGIN.match(self._base):
            self._origin = origin[0]

    def absolute(self, href: str) -> str:
        """The target of `href`, or "" if there is nothing to visit. With no base, a relative one stays relative."""
        href = href.strip()
        if href.startswith(("https://", "http://")):
            url = href
        elif self._origin and href[:1] == "/" and href[1:2] not in "/\\" and "/." not in href:
            url = self._origin + href
        elif href in ("", "#") or href[:40].translate(_ENCODED).lower().startswith(_USELESS_SCHEMES):
            return ""
        else:
            url = href if len(href) > MAX_TARGET_CHARS or _SCHEME.match(href) else self._join(href)
        if len(url) > MAX_TARGET_CHARS:
            self.too_long = True
            return ""
        return url

    def target(self, href: str) -> str:
        """`absolute`, ready to stand in Markdown."""
        return markdown_target(self.absolute(href))

    def other_page(self, href: str) -> str:
        """`target`, or "" for a link to a place in this same page."""
        if href[:1] == "#" and not href.startswith(_ROUTES, 1):
            return ""
        url = self.target(href)
        return "" if is_same_page(url, self._page) else url

    def _join(self, href: str) -> str:
        if not self._base:
            return href
        try:
            return join_url(self._base, href)
        except ValueError:
            return href
