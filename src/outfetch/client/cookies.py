"""Cookies that last for one fetch, since some sites redirect until theirs comes back."""

from collections.abc import Iterable
from email.message import Message
from http.client import HTTPResponse
from http.cookiejar import CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import cast
from urllib.request import Request

from outfetch.urls.url import Url


class Cookies:
    def __init__(self) -> None:
        # By default the jar would give a host's own cookie to its subdomains, and one for co.uk to all of Britain.
        host_only = DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only))
        self._received: list[tuple[str, bytes]] = []

    def store(self, url: Url, set_cookie_values: Iterable[bytes]) -> None:
        headers = Message()
        for value in set_cookie_values:
            headers["Set-Cookie"] = value.decode("latin-1")
            self._received.append((url.host, value))
        response = cast(HTTPResponse, SimpleNamespace(info=lambda: headers))
        self._jar.extract_cookies(response, Request(url.resource))

    def header_for(self, url: Url) -> bytes:
        """The value of the Cookie header for a request to `url`; empty if there is none."""
        request = Request(url.resource)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "").encode("latin-1")

    def set_by(self, url: Url) -> list[tuple[bytes, bytes]]:
        """The Set-Cookie headers that `url`'s host has sent."""
        return [(b"Set-Cookie", value) for host, value in self._received if host == url.host]
