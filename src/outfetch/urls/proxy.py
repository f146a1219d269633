"""Parses a proxy's address, and masks the secrets in the address of a proxy or a PAC script."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, unquote

from outfetch.errors import FetchError
from outfetch.urls.url import bracketed, parse_url, without_query

Scheme = Literal["http", "https", "socks5", "socks4"]

MAX_PROXY_CHARS = 4096
_SCHEMES: dict[str, Scheme] = {
    "http": "http",
    "https": "https",
    "socks": "socks5",
    "socks5": "socks5",
    "socks5h": "socks5",
    "socks4": "socks4",
    "socks4a": "socks4",
}
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks4": 1080}
# The credentials run to the last "@", since people do not escape their passwords.
_PARTS = r"(?is)(?:([a-z][a-z0-9+.-]*)://)?(?:(.*)@)?([^/?#]*)(.*)"
_EXAMPLE = "write it like http://127.0.0.1:7890"


@dataclass(frozen=True, slots=True)
class Proxy:
    """A proxy's protocol, address and credentials."""

    scheme: Scheme
    host: str
    """An IPv6 address has no brackets."""
    port: int
    username: str = ""
    password: str = field(default="", repr=False)
    spelling: str = field(default="", repr=False, compare=False)
    """The scheme and credentials as the user wrote them: other programs tell socks5h from socks5."""

    def __str__(self) -> str:
        """Safe to show: it holds no credentials."""
        return f"{self.scheme}://{bracketed(self.host)}:{self.port}"

    @property
    def has_credentials(self) -> bool:
        return bool(self.username or self.password)

    @property
    def secret_url(self) -> str:
        """The whole address, password included, for another program to use."""
        return f"{self.spelling}{bracketed(self.host)}:{self.port}" if self.spelling else str(self)


def parse_proxy(text: str, default_scheme: Scheme = "http") -> Proxy:
    """Read a proxy's address as people write it. No error quotes the text, any part of which may be a password."""
    text = unquoted(text)
    if len(text) > MAX_PROXY_CHARS:
        raise ValueError(f"the proxy's address is over {MAX_PROXY_CHARS:,} characters long")
    parts = re.fullmatch(_PARTS, text)
    if not parts or not text.isprintable():
        raise ValueError(f"the proxy's address holds a control character; {_EXAMPLE}")
    written_scheme, userinfo, authority, path = parts.groups("")
    written_scheme = written_scheme.lower() or default_scheme
    if written_scheme not in _SCHEMES:
        raise ValueError(f"the proxy's scheme is not http, https, socks5 or socks4; {_EXAMPLE}")
    if path.partition("?")[0].lower().endswith((".pac", "/pac", "/wpad.dat")):
        raise ValueError("this is a PAC script's address, not a proxy's; give it as pac_url")
    # "http:/host" and "http//host" would otherwise name a proxy called "http".
    if authority.lower().rstrip(":") in _SCHEMES and path.strip("/"):
        raise ValueError(f"the proxy's scheme must be followed by ://; {_EXAMPLE}")
    scheme = _SCHEMES[written_scheme]
    host, port = _host_and_port(authority)
    username, _, password = userinfo.partition(":")
    # Few programs know the bare "socks", or read a delimiter inside a password.
    spelling = f"{scheme if written_scheme == 'socks' else written_scheme}://"
    if username or password:
        spelling += quote(userinfo, safe="%!$&'()*+,;=:") + "@"
    return Proxy(scheme, host, port or _DEFAULT_PORTS[scheme], unquote(username), unquote(password), spelling)


def unquoted(text: str) -> str:
    """Drop the quotes round a value, such as cmd's `set name="value"` leaves."""
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def masked(url: str) -> str:
    """Hide a URL's query, fragment and password, or a user name that stands alone and so may be a token."""
    url = without_query(url)
    scheme, separator, rest = url.partition("://") if re.match(r"[\w+.-]+://", url) else ("", "", url)
    userinfo, at, address = rest.rpartition("@")
    # After a whole host and port, an "@" belongs to the path.
    if not at or re.match(r"(?:[^:@/]*|\[[^@/]*\])(?::[0-9]*)?/", userinfo):
        return url
    username, _, password = userinfo.partition(":")
    return f"{scheme}{separator}{username + ':' if password else ''}***@{address}"


def _host_and_port(authority: str) -> tuple[str, int | None]:
    # A Chinese keyboard types a full-width colon.
    parts = re.fullmatch(r"(\[[^\]]*\]|[^:\\\[\]]+)(?::(.*))?", authority.replace("：", ":"))
    if not parts:
        raise ValueError(f"the proxy has no host, or an IPv6 address without brackets; {_EXAMPLE}")
    host, port = parts.groups("")
    if port and not (port.isdecimal() and 0 < int(port) < 65536):
        raise ValueError(f"the proxy's port is not a number from 1 to 65535; {_EXAMPLE}")
    # The URL Standard would read a lone port number as an IPv4 address.
    if host.isdecimal():
        raise ValueError(f"the proxy has a port but no host; {_EXAMPLE}")
    try:
        return parse_url(f"http://{host}/").host, int(port) if port else None
    except FetchError:
        raise ValueError(f"the proxy's host is not a valid name or address; {_EXAMPLE}") from None
