"""Builds the request for each hop of one fetch, with the cookies and the secret that it may carry."""

from typing import TYPE_CHECKING

from outfetch.client import secret_headers
from outfetch.http.decompress import ACCEPT_ENCODING
from outfetch.http.interfaces import Headers
from outfetch.http.pool import Request, Response
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.client.cookies import Cookies


class HeaderBuilder:
    def __init__(self, settings: Settings, named: Url) -> None:
        """`named` is the caller's URL, or our rewrite of it. Its origin is sent its secrets until a hop leaves it."""
        self.settings = settings
        self.named = named
        self.left_origin = False
        self._cookies: Cookies | None = None

    def go_to(self, url: Url) -> None:
        """Call before each hop."""
        self.left_origin |= url.origin != self.named.origin

    def build(self, url: Url, *, accept: str) -> Request:
        secret = [] if self.left_origin else secret_headers.secret_headers(self.settings, self.named, url)
        fields = {
            b"User-Agent": self.settings.user_agent.encode(),
            b"Accept": accept.encode(),
            b"Accept-Encoding": ACCEPT_ENCODING,
            **{name.title(): value for name, value in secret},
        }
        if self._cookies and (cookies := self._cookies.header_for(url)):
            # A cookie reaches further than an origin, and may hold an echo of the secret.
            cookies = cookies if secret else secret_headers.masked(self.settings, self.named, cookies)
            fields[b"Cookie"] = b"; ".join(filter(None, (fields.get(b"Cookie"), cookies)))
        return Request(list(fields.items()))

    def keep_cookies(self, url: Url, response: Response) -> None:
        if values := response.values(b"set-cookie"):
            from outfetch.client.cookies import Cookies

            self._cookies = self._cookies or Cookies()
            self._cookies.store(url, values)

    def cookies_set_by(self, url: Url) -> Headers:
        """The Set-Cookie headers that `url`'s host sent on earlier hops."""
        return self._cookies.set_by(url) if self._cookies else []
