"""Keeps a forwarder's sniffer from redirecting a connection that was opened to an address.

A sniffer reads the name in a connection's first bytes: the Host header, or the TLS hello. With `override-destination`
it then dials that name, by its own DNS, in place of the address that was judged.
"""

import contextlib
import logging
import ssl
from functools import cache, partial

from outfetch.http.dial import Destination, Dialler
from outfetch.http.errors import ConnectError
from outfetch.runtime.awake_timeout import awake_timeout
from outfetch.runtime.cache import Cache
from outfetch.runtime.tasks import Background, Lookups
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

log = logging.getLogger(__name__)

# Servers skip it (RFC 9112, section 2.2), and sniffers do not take what follows for HTTP.
EMPTY_LINE = b"\r\n"
# mihomo's sniffer gives up on a silent connection after a second, and the others sooner.
SILENCE_SECONDS = 1.3
PROBE_SECONDS = 3.0
_REWRITES_SECONDS, _LEAVES_SECONDS = 300.0, 60.0
_TLS_RECORD_TYPES = (b"\x15", b"\x16")


class SnifferProber:
    """Finds out, and remembers, which connections must stay silent until a sniffer has given up."""

    def __init__(self, dialler: Dialler, background: Background) -> None:
        self._dialler = dialler
        self._background = background
        self._rewrites: Lookups[bool] = Lookups(background)
        self._rejects_empty_line: Cache[bool] = Cache(_REWRITES_SECONDS)

    def network_changed(self) -> None:
        self._rewrites.forget()

    def needs_silence(self, url: Url, proxy: Proxy | None, address: Address) -> bool:
        """Whether connections to this address are already known to need that silence."""
        if url.scheme == "http":
            return bool(self._rejects_empty_line.get(url.origin))
        return bool(self._rewrites.kept((proxy, address, url.port)))

    def note_rejected_empty_line(self, url: Url) -> None:
        self._rejects_empty_line.put(url.origin, True)

    def start(self, url: Url, proxy: Proxy | None, address: Address) -> None:
        """Begin `rewrites`, so that it runs beside the real handshake."""
        if self._rewrites.kept((proxy, address, url.port)) is None:
            self._background.spawn(self.rewrites(url, proxy, address))

    async def rewrites(self, url: Url, proxy: Proxy | None, address: Address) -> bool:
        """Whether TLS connections to the address may go where their name leads.

        A hello for a name that does not exist is answered only if it stays on its way to the address. Each address is
        asked about apart, since routers let some ranges bypass their forwarder.
        """
        destination = Destination(url._replace(scheme="http"), proxy, (address,))  # So that it gets no TLS of its own.
        return await self._rewrites.get((proxy, address, url.port), partial(self._probe, destination))

    async def _probe(self, destination: Destination) -> tuple[bool, float]:
        async def say_hello() -> bytes:
            stream, _ = await self._dialler.dial(destination)
            with contextlib.closing(stream):
                stream.send(_hello_to_nobody())
                return await stream.read(1)

        try:
            answered = await awake_timeout(PROBE_SECONDS, say_hello) in _TLS_RECORD_TYPES
        except (OSError, ConnectError):
            answered = False
        log.debug("sniffer probe of %s: %s", destination.addresses[0], "answered" if answered else "no answer")
        return not answered, _LEAVES_SECONDS if answered else _REWRITES_SECONDS


@cache
def _hello_to_nobody() -> bytes:
    outgoing = ssl.MemoryBIO()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(
        ssl.MemoryBIO(), outgoing, server_hostname="outfetch.invalid"
    )
    with contextlib.suppress(ssl.SSLWantReadError):
        tls.do_handshake()
    return outgoing.read()
