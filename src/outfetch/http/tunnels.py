"""Asks a proxy for a tunnel, by HTTP CONNECT or SOCKS."""

import asyncio
import re
from base64 import b64encode
from collections.abc import Iterable
from ipaddress import IPv4Address

import h11

from outfetch.http.errors import ConnectError, ProxyError, ProxyUnreachable, TunnelForbidden
from outfetch.http.interfaces import Headers
from outfetch.http.stream import Stream
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import bracketed

_GREETING_SECONDS = 2.5  # Within DoH's time limit, so that the proxy is blamed and not the DoH server.
# RFC 1928, section 6.
_SOCKS5_REPLIES = {2: "not allowed", 3: "network unreachable", 4: "host unreachable", 5: "connection refused"}


async def open_tunnel(stream: Stream, proxy: Proxy, target: Address | str, port: int) -> None:
    negotiate = {"socks5": _socks5, "socks4": _socks4}.get(proxy.scheme, _connect)
    await negotiate(stream, proxy, target, port)


def authorization(proxy: Proxy) -> Headers:
    if not (proxy.username or proxy.password):
        return []
    return [(b"Proxy-Authorization", basic_credentials(f"{proxy.username}:{proxy.password}"))]


def basic_credentials(user_and_password: str) -> bytes:
    return b"Basic " + b64encode(user_and_password.encode(errors="replace"))


def authentication_error(proxy: Proxy, status: int, headers: Iterable[tuple[bytes, bytes]]) -> ProxyError:
    challenges = b",".join(value for name, value in headers if name.lower() == b"proxy-authenticate")
    bare = re.sub(r'"[^"]*"', "", challenges.decode("latin-1"))
    schemes = re.findall(r"(?:^|,)\s*([A-Za-z][\w-]{0,19})(?=\s|,|$)", bare)[:4]
    if schemes and "basic" not in map(str.lower, schemes):
        return ProxyError(
            f"The proxy {proxy} asks for {' or '.join(schemes)} authentication ({status}), which is not supported; "
            "only Basic is",
            "Run a local relay that signs in for you, such as px or cntlm, and set proxy to it.",
        )
    return _credentials_error(proxy, f" ({status})")


def _credentials_error(proxy: Proxy, status: str = "") -> ProxyError:
    what = "rejected the credentials" if proxy.username else "needs credentials"
    example = f"{proxy.scheme}://USER:PASSWORD@{bracketed(proxy.host)}:{proxy.port}"
    return ProxyError(f"The proxy {proxy} {what}{status}", f'Set proxy = "{example}".')


def _garbled(proxy: Proxy) -> ProxyError:
    return ProxyUnreachable(f"The proxy {proxy} gave no valid {proxy.scheme} reply", "Check its scheme and port.")


def _declined(
    proxy: Proxy, target: Address | str, port: int, why: str, kind: type[ConnectError] = ConnectError
) -> ConnectError:
    return kind(
        f"The proxy {proxy} did not connect to {bracketed(str(target))}:{port}: {why}",
        "The site may be down, or the proxy's rules may forbid it. Try again later, or use another source.",
    )


async def _connect(stream: Stream, proxy: Proxy, target: Address | str, port: int) -> None:
    authority = f"{bracketed(str(target))}:{port}".encode()
    http = h11.Connection(h11.CLIENT)
    request = h11.Request(method="CONNECT", target=authority, headers=[(b"Host", authority), *authorization(proxy)])
    await stream.write(http.send(request))
    try:
        while not isinstance(reply := http.next_event(), h11.Response):
            if reply is h11.NEED_DATA:
                http.receive_data(await stream.read())
    except h11.RemoteProtocolError:
        raise _garbled(proxy) from None
    if reply.status_code in (401, 407):  # tinyproxy says 401 to a wrong password.
        raise authentication_error(proxy, reply.status_code, reply.headers)
    if reply.status_code >= 300:
        kind = TunnelForbidden if reply.status_code in (403, 405) else ConnectError
        raise _declined(proxy, target, port, f"it answered {reply.status_code}", kind)
    if early := http.trailing_data[0]:
        stream.unread(early)


async def _socks5(stream: Stream, proxy: Proxy, target: Address | str, port: int) -> None:
    user, password = proxy.username.encode(), proxy.password.encode()
    await stream.write(b"\x05\x02\x00\x02" if user else b"\x05\x01\x00")
    try:
        # An HTTP proxy would wait for ever for the end of our "request".
        async with asyncio.timeout(_GREETING_SECONDS):
            version, method = await _read_exactly(stream, 2, proxy)
    except TimeoutError:
        raise _garbled(proxy) from None
    if version != 5:
        raise _garbled(proxy)
    if method == 2 and user and max(len(user), len(password)) < 256:  # RFC 1929
        await stream.write(b"\x01" + _counted(user) + _counted(password))
        method = (await _read_exactly(stream, 2, proxy))[1]
    if method != 0:
        raise _credentials_error(proxy)
    if isinstance(target, str):
        destination = b"\x03" + _counted(target.encode())
    else:
        destination = (b"\x01" if target.version == 4 else b"\x04") + target.packed
    await stream.write(b"\x05\x01\x00" + destination + port.to_bytes(2))
    _, reply, _, bound_type, first = await _read_exactly(stream, 5, proxy)
    if reply != 0:
        raise _declined(proxy, target, port, _SOCKS5_REPLIES.get(reply, f"SOCKS error {reply}"))
    await _read_exactly(stream, {1: 3, 4: 15}.get(bound_type, first) + 2, proxy)


async def _socks4(stream: Stream, proxy: Proxy, target: Address | str, port: int) -> None:
    # SOCKS4a: the address 0.0.0.1 says that a name follows.
    address, name = (target.packed, b"") if isinstance(target, IPv4Address) else (b"\0\0\0\1", f"{target}\0".encode())
    await stream.write(b"\x04\x01" + port.to_bytes(2) + address + proxy.username.encode() + b"\0" + name)
    version, reply, *_ = await _read_exactly(stream, 8, proxy)
    if version != 0:
        raise _garbled(proxy)
    if reply != 90:
        raise _declined(proxy, target, port, f"SOCKS error {reply}")


def _counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data


async def _read_exactly(stream: Stream, count: int, proxy: Proxy) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := await stream.read(count - len(data))):
            raise _garbled(proxy)
        data += more
    return data
