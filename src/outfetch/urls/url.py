"""Parses URLs by the URL Standard. Each is parsed once, so the host that is judged is the host that is dialled."""

import re
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple

from upa_url import URL

from outfetch.errors import Code, FetchError
from outfetch.urls.ip import Address

MAX_URL_CHARS = 2048
MAX_LOCATION_CHARS = 16384
DEFAULT_PORTS = {"http": 80, "https": 443}

# "example.com:8080/x" has no scheme, though the URL Standard would read "example.com" as one.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# A colon that no port follows starts a password, which a person may have typed with a slash in it.
_USERINFO = re.compile(
    r"^([^/?#@]*?[/\\]{2,}+|\s*https?:[/\\]?)?+(?:[^/?#\[:]*+:(?!\d*+(?:[/?#]|$)).*@|[^/?#]*@)",
    re.IGNORECASE | re.DOTALL,
)
# A Chinese keyboard types the full-width marks.
_QUERY = re.compile(r"(\s*+[\w+.-]++://)?+([^?#？＃]*+)(.)(.+)", re.DOTALL)
_HOST_THEN_PATH = re.compile(r"(?:[^:/]*|\[[^/]*\])(?::[0-9]*)?/")
_DNS_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
# What comes along when a URL is copied or saved: spaces of every kind, a BOM, and zero-width and direction marks.
_MARGIN = "".join(map(chr, [*range(0x21), *range(0x2000, 0x2010), *range(0x2028, 0x2030), *range(0x205F, 0x206A)]))
_MARGIN += "\x85\xa0\u1680\u3000\ufeff"
_ENCLOSING_PAIRS = frozenset(["<>", '""', "''", "``", "“”", "‘’", "＜＞", "《》", "「」"])
# A server can put words in a scheme, so an error about a redirect names only these.
_WELL_KNOWN_SCHEMES = frozenset(["about", "blob", "data", "file", "ftp", "gopher", "javascript", "mailto", "ws", "wss"])


class Url(NamedTuple):
    """An http or https URL in normal form. No field holds credentials."""

    scheme: str
    host: str
    """Lower-case ASCII; an IPv6 address has no brackets."""
    port: int
    target: str
    """Path and query."""
    fragment: str
    address: Address | None
    """The host, if it is an IP literal."""
    has_credentials: bool

    @property
    def name(self) -> str:
        """The host as lists, caches and certificates know it."""
        return self.host.rstrip(".")

    @property
    def authority(self) -> str:
        host = bracketed(self.host)
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def resource(self) -> str:
        """The URL without its fragment."""
        return self.origin + self.target

    def __str__(self) -> str:
        return f"{self.resource}#{self.fragment}" if self.fragment else self.resource

    def as_https(self) -> "Url":
        return self._replace(scheme="https", port=443 if self.port == 80 else self.port)


def is_localhost(name: str) -> bool:
    """Whether it is `localhost`, or a name under it."""
    return name.rstrip(".").rpartition(".")[2] == "localhost"


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def without_credentials(text: str) -> str:
    """Mask the user and password of anything that looks like a URL, parsable or not."""
    return _USERINFO.sub(r"\1***@", text)


def without_query(text: str) -> str:
    """Mask the query and fragment of anything that looks like a URL, parsable or not."""
    parts = _QUERY.match(text)
    if not parts:
        return text
    scheme, head, mark, tail = parts.groups("")
    # A password with a "?" in it, or a query with an "@": either side may be the secret.
    if "@" in tail and ("@" in head or not _HOST_THEN_PATH.match(head)):
        return f"{scheme}***"
    return f"{scheme}{head}{mark}***"


def without_secrets(text: str) -> str:
    """For quoting a text that may be a URL: its credentials, query and fragment are masked."""
    return without_credentials(without_query(text))


def parse_url(text: str, *, max_chars: int = MAX_URL_CHARS) -> Url:
    """Read a URL as a person or a model types it."""
    text = text.strip(_MARGIN)
    if len(text) > 1 and text[0] + text[-1] in _ENCLOSING_PAIRS:
        text = text[1:-1].strip(_MARGIN)
    if len(text) > max_chars:
        raise FetchError(Code.INVALID_URL, f"The URL {_too_long(text, max_chars)}. Use a shorter one.")
    try:
        if text.startswith(("/", "\\", ".")) and not text.startswith("//"):
            raise _Invalid("it is a path, with no host")
        if _SCHEME.match(text):
            return _web_url(_parse(text))
        url = _web_url(_parse("https://" + text.removeprefix("//")))
        # A dev server seldom has a certificate.
        is_here = url.address.is_loopback if url.address else is_localhost(url.name)
        plain = _web_url(_parse("http://" + text.removeprefix("//"))) if is_here else url
        return url if plain.port == 443 else plain
    except _Invalid as why:
        shown = without_secrets(text)[:200]
        message = f"{shown!r} is not a valid URL: {why}. Give one like https://example.com/page."
        raise FetchError(Code.INVALID_URL, message) from None


def parse_location(text: str, base: Url) -> Url:
    """Read a redirect's target, which may be relative. A server wrote it, so no error quotes it."""
    try:
        if len(text) > MAX_LOCATION_CHARS:
            raise _Invalid(f"it {_too_long(text, MAX_LOCATION_CHARS)}")
        return _web_url(_parse(text, base.resource))
    except _Invalid as why:
        message = f"{base.origin} redirects to something that is not a valid URL: {why}. Try another page."
        raise FetchError(Code.INVALID_URL, message) from None


def join_url(base: str, reference: str) -> str:
    """Resolve a link of any scheme as a browser does. Raises ValueError if the result is no URL."""
    return str(_parse(reference, base))


class _Invalid(ValueError):
    """Why a text is no http or https URL, as a clause that holds none of the text."""


def _too_long(text: str, limit: int) -> str:
    return f"has {len(text):,} characters, and the limit is {limit:,}"


def _parse(text: str, base: str | None = None) -> URL:
    try:
        parsed = URL.parse(text, base)
    except TypeError:  # A lone surrogate, which UTF-8 cannot hold.
        parsed = None
    if parsed is None:
        raise _Invalid("it cannot be parsed")
    return parsed


def _web_url(parsed: URL) -> Url:
    scheme = parsed.protocol.removesuffix(":")
    if scheme not in DEFAULT_PORTS:
        named = scheme if scheme in _WELL_KNOWN_SCHEMES else "unknown"
        raise _Invalid(f"its scheme is {named}, and only http and https are fetched")
    host = parsed.hostname.strip("[]")
    address = _literal(host)
    if address is None and not _is_dns_name(host):
        raise _Invalid("its host is not a valid domain name")
    # An empty query is still a query: "/a?" and "/a" can be different resources.
    query = parsed.search or ("?" if parsed.href.partition("#")[0].endswith("?") else "")
    return Url(
        scheme=scheme,
        host=host,
        port=int(parsed.port or DEFAULT_PORTS[scheme]),
        target=parsed.pathname + query,
        fragment=parsed.hash.removeprefix("#"),
        address=address,
        has_credentials=bool(parsed.username or parsed.password),
    )


@lru_cache(maxsize=512)
def _literal(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_dns_name(host: str) -> bool:
    # Stricter than the URL Standard, whose hosts may hold empty labels and punctuation that resolvers,
    # proxies and PAC scripts each read in their own way.
    return len(host.rstrip(".")) <= 253 and _DNS_NAME.fullmatch(host) is not None
