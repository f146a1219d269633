"""Requests to the endpoints that the user configured: DoH, PAC, controller and model.

They are not judged, and may be private.
"""

from urllib.parse import unquote, urlsplit

from outfetch.guard.local_names import is_loopback
from outfetch.http.backend import Backend
from outfetch.http.dial import Destination, Dialler
from outfetch.http.pool import Pool, Request, Response
from outfetch.http.stream import Stream
from outfetch.http.tunnels import basic_credentials
from outfetch.network.small_download import download
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url, parse_url


class UnguardedClient:
    """Sends requests with no guard. Never give it a URL that a caller or a page supplied."""

    def __init__(self, backend: Backend, dialler: Dialler, pool: Pool, user_agent: str) -> None:
        self.headers = [(b"User-Agent", user_agent.encode())]
        self._backend = backend
        self._dialler = dialler
        self._pool = pool

    async def send(self, url: Url, proxy: Proxy | None, request: Request, *, fresh: bool = False) -> Response:
        return await self._pool.send(await self._destination(url, proxy), request, fresh=fresh)

    async def connect(self, url: Url, proxy: Proxy | None) -> Stream:
        """A bare connection to the URL's host and port, on which nothing has been sent."""
        destination = await self._destination(url._replace(scheme="http"), proxy)  # So that it gets no TLS.
        return (await self._dialler.dial(destination._replace(tunnel=True)))[0]

    async def _destination(self, url: Url, proxy: Proxy | None) -> Destination:
        addresses: tuple[Address, ...] = ()
        if proxy is None or is_loopback(url):
            proxy, addresses = None, (url.address,) if url.address else await self._backend.resolve(url.host)
        return Destination(url, proxy, addresses)

    async def download(self, text: str, max_bytes: int) -> bytes:
        """Downloads a PAC script. The script decides the proxies, so this uses none."""
        first = parse_url(text)
        user = unquote(urlsplit(text).netloc.rpartition("@")[0]) if first.has_credentials else ""

        async def send(url: Url) -> Response:
            sign_in = [(b"Authorization", basic_credentials(user))] if user and url.origin == first.origin else []
            return await self.send(url, None, Request(self.headers + sign_in))

        return await download(send, first, max_bytes)
