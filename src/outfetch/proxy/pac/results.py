"""Makes the URL that FindProxyForURL is given, and parses what it returns."""

from contextlib import suppress

from outfetch.urls.proxy import Proxy, Scheme, parse_proxy
from outfetch.urls.url import Url

MAX_ROUTES = 16
_SCHEMES: dict[str, tuple[Scheme, ...]] = {
    "PROXY": ("http",),
    "HTTP": ("http",),
    "HTTPS": ("https",),
    # Some browsers mean version 4 by this word and some version 5, and scripts are written for either.
    "SOCKS": ("socks5", "socks4"),
    "SOCKS4": ("socks4",),
    "SOCKS5": ("socks5",),
}


def visible_url(url: Url) -> str:
    """As in browsers, a script learns no more of an https URL than a proxy would."""
    return f"{url.origin}/" if url.scheme == "https" else url.resource


def parse_result(text: str) -> tuple[Proxy | None, ...]:
    """The routes in order. As in browsers, an entry that cannot be used is skipped, and no text means direct."""
    if not text.strip():
        return (None,)
    routes: list[Proxy | None] = []
    for entry in text.split(";"):
        match entry.split():
            case [word] if word.upper() == "DIRECT":
                routes.append(None)
            case [word, address]:
                with suppress(ValueError):
                    routes += [parse_proxy(address, scheme) for scheme in _SCHEMES.get(word.upper(), ())]
    return tuple(dict.fromkeys(routes))[:MAX_ROUTES]
