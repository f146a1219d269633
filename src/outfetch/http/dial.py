"""Opens a connection to a destination that has been judged: TCP, then a proxy's tunnel, then TLS."""

import asyncio
import contextlib
import logging
import ssl
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from ipaddress import ip_address
from itertools import zip_longest
from typing import NamedTuple

from outfetch.errors import FetchError
from outfetch.http import tls
from outfetch.http.backend import Backend
from outfetch.http.errors import ConnectError, ProxyUnreachable, cause
from outfetch.http.stream import Stream
from outfetch.http.tunnels import open_tunnel
from outfetch.runtime import open_files
from outfetch.runtime.cache import Cache
from outfetch.runtime.tasks import race
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

log = logging.getLogger(__name__)

_DIRECT_STAGGER = 0.25  # RFC 8305, section 5
_TUNNEL_STAGGER = 2.0
_MOST_ADDRESSES = 8
_PROXY_SECONDS = 10.0
_HTTP1_ONLY = ("http/1.1",)
_TLS_OPTIONS_SECONDS = 3600


class Checks:
    """The guard's part in a connection. Each step may raise to forbid it. These do nothing, for a trusted endpoint."""

    async def before_dial(self) -> None:
        """A new connection is about to be opened."""

    async def connected(self, stream: Stream, peer: Address | None) -> None:
        """It is open, and nothing has been sent to the host."""

    async def secured(self, stream: Stream, peer: Address | None) -> None:
        """Its TLS handshake is done, and no request has been sent."""

    async def reused(self, stream: Stream) -> None:
        """A kept connection is about to carry this request."""

    async def download(self, url: Url, max_bytes: int) -> bytes:
        """Get a URL that the host's certificate names. Empty if that may not be done."""
        return b""


class Destination(NamedTuple):
    """Where to connect. Without a proxy, to `addresses`; a proxy is asked for them, or for the name if none."""

    url: Url
    proxy: Proxy | None
    addresses: tuple[Address, ...]
    group: Hashable = None
    """A connection is reused only within its group."""
    checks: Checks = Checks()
    tunnel: bool = False
    """Whether to ask an HTTP proxy for a tunnel even for plain http by name."""

    @property
    def forwarded(self) -> bool:
        """Plain http by name is handed to an HTTP proxy whole, since many will not CONNECT to port 80."""
        speaks_http = self.proxy is not None and self.proxy.scheme in ("http", "https")
        return speaks_http and self.url.scheme == "http" and not self.addresses and not self.tunnel


class Dialler:
    """Opens new connections: picks an address, tunnels through the proxy, and does the TLS handshake."""

    def __init__(self, backend: Backend, ca_file: str | None) -> None:
        self._backend = backend
        self._contexts = tls.Contexts(ca_file)
        self._tls_options: Cache[tls.TlsOptions] = Cache(_TLS_OPTIONS_SECONDS)
        """What worked for each host that the usual offer does not suit."""

    async def dial(self, destination: Destination) -> tuple[Stream, Address | None]:
        """Returns the connection, with TLS if the URL has it, and the address that it leads to if we chose one."""
        url = destination.url
        if url.scheme == "http":
            return await self._open(destination, None)
        options = self._tls_options.get(url.authority) or tls.TlsOptions()
        try:
            try:
                return await self._open(destination, await self._contexts.get(options))
            except OSError as error:
                return await self._retry_handshake(destination, options, error)
        except OSError as error:
            raise tls.handshake_error(url.authority, url.name, error) from None

    async def load_roots(self) -> None:
        await self._contexts.get(tls.TlsOptions())

    def avoid_http2(self, url: Url) -> None:
        options = self._tls_options.get(url.authority) or tls.TlsOptions()
        self._tls_options.put(url.authority, options._replace(protocols=_HTTP1_ONLY))

    async def _retry_handshake(
        self, destination: Destination, options: tls.TlsOptions, error: OSError
    ) -> tuple[Stream, Address | None]:
        """Shake hands again for as long as the failure is one that a browser gets past. Verification stays on."""
        from outfetch.http.intermediates import missing_intermediates

        async def read_leaf() -> bytes:
            stream, _ = await self._open(destination, tls.unverified_context(options))
            with contextlib.closing(stream):
                session = stream.get_extra_info("ssl_object")
                return (session and session.getpeercert(binary_form=True)) or b""

        host = destination.url.authority
        async with contextlib.aclosing(missing_intermediates(read_leaf, destination.checks.download)) as candidates:
            while True:
                if tls.is_weak_dh(error) and options.dhe:
                    options = options._replace(dhe=False)
                elif tls.lacks_issuer(error) and (intermediates := await anext(candidates, None)):
                    options = options._replace(intermediates=intermediates)
                else:
                    raise error
                log.debug(
                    "%s: TLS again, with DHE %s and %d intermediates", host, options.dhe, len(options.intermediates)
                )
                try:
                    opened = await self._open(destination, await self._contexts.get(options))
                except OSError as failure:
                    error = failure
                else:
                    self._tls_options.put(host, options)
                    return opened

    async def _open(self, destination: Destination, context: ssl.SSLContext | None) -> tuple[Stream, Address | None]:
        """Raises OSError if the handshake fails, and a NetworkError for anything before it."""
        url, proxy, peer = destination.url, destination.proxy, None
        await destination.checks.before_dial()
        if proxy is None:
            try:
                stream, peer = await self._connect(destination.addresses, url.port)
            except OSError as error:
                advice = "Check the URL and the network connection."
                raise ConnectError(f"Cannot connect to {url.authority}: {cause(error)}", advice) from None
        elif destination.forwarded:
            stream = await self.reach(proxy)
        elif destination.addresses:
            stream, peer = await self._tunnel_to_any(proxy, destination.addresses, url.port)
        else:
            stream = await self._tunnel(proxy, url.address or url.host, url.port)
        with _closed_on_failure(stream):
            await destination.checks.connected(stream, peer)
            if context:
                await stream.start_tls(context, url.name)
                await destination.checks.secured(stream, peer)
        return stream, peer

    async def reach(self, proxy: Proxy, seconds: float = _PROXY_SECONDS) -> Stream:
        """A connection to the proxy itself."""
        try:
            async with asyncio.timeout(seconds):
                stream, _ = await self._connect(await self._addresses_of(proxy.host), proxy.port)
        except (OSError, FetchError) as error:
            if open_files.ran_out(error):  # No reason to try a PAC's next route.
                raise open_files.shortage() from None
            why = cause(error) if isinstance(error, OSError) else "its name cannot be looked up"
            raise ProxyUnreachable(
                f"Cannot connect to the proxy {proxy}: {why}",
                'Start it, or set proxy = "none" to go direct; `outfetch proxy status` shows where it is set.',
            ) from None
        if proxy.scheme == "https":
            try:
                with _closed_on_failure(stream):
                    await stream.start_tls(await self._contexts.get(tls.TlsOptions(_HTTP1_ONLY)), proxy.host)
            except OSError as error:
                fault = tls.handshake_error(f"the proxy {proxy}", proxy.host, error)
                raise ProxyUnreachable(fault.reason, fault.advice) from None
        return stream

    async def _addresses_of(self, host: str) -> Sequence[Address]:
        try:
            return [ip_address(host)]
        except ValueError:
            return await self._backend.resolve(host)

    async def _connect(self, addresses: Sequence[Address], port: int) -> tuple[Stream, Address]:
        async def attempt(address: Address) -> tuple[Stream, Address]:
            return await self._backend.connect(address, port), address

        if not addresses:
            raise OSError("its name does not resolve")
        attempts = [partial(attempt, address) for address in _interleaved(addresses)]
        return await race(attempts, _DIRECT_STAGGER, OSError, lambda late: late[0].close())

    async def _tunnel_to_any(self, proxy: Proxy, addresses: Sequence[Address], port: int) -> tuple[Stream, Address]:
        async def attempt(address: Address) -> tuple[Stream, Address]:
            return await self._tunnel(proxy, address, port), address

        attempts = [partial(attempt, address) for address in _interleaved(addresses)]
        return await race(attempts, _TUNNEL_STAGGER, ConnectError, lambda late: late[0].close())

    async def _tunnel(self, proxy: Proxy, target: Address | str, port: int) -> Stream:
        stream = await self.reach(proxy)
        try:
            with _closed_on_failure(stream):
                await open_tunnel(stream, proxy, target, port)
        except OSError:
            raise ProxyUnreachable(f"The proxy {proxy} dropped the connection", "Check its scheme and port.") from None
        return stream


@contextlib.contextmanager
def _closed_on_failure(stream: Stream) -> Iterator[None]:
    try:
        yield
    except BaseException:
        stream.close()
        raise


def _interleaved(addresses: Sequence[Address]) -> list[Address]:
    """Alternate the families, so that a broken one costs a single stagger (RFC 8305, section 4)."""
    first = [address for address in addresses if address.version == addresses[0].version]
    other = [address for address in addresses if address.version != addresses[0].version]
    return [address for pair in zip_longest(first, other) for address in pair if address][:_MOST_ADDRESSES]
