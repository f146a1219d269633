"""The operating system's part: look-ups, connections, probes and tables. Tests stand a scripted one in for it."""

import asyncio
import socket
import time

from outfetch.errors import Code, FetchError
from outfetch.guard.tcp_rules import TcpTable
from outfetch.http.adapters import Interfaces, parse_address, read_interfaces
from outfetch.http.socket_owners import SocketOwners
from outfetch.http.stream import Stream
from outfetch.http.tcp_table import read_tcp_table
from outfetch.http.ttl_probe import TtlProbe
from outfetch.runtime import open_files
from outfetch.runtime.threads import in_thread
from outfetch.urls.ip import Address

_NO_SUCH_NAME = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME), 11004}  # 11004: WSANO_DATA
_INTERFACES_SECONDS = 1.0


class Backend:
    """Everything that outfetch asks of the system's network."""

    def __init__(self) -> None:
        self._interfaces = Interfaces()
        self._interfaces_until = 0.0
        self._sources: dict[Address, Address | None] = {}
        self.socket_owners = SocketOwners()

    async def resolve(self, name: str) -> tuple[Address, ...]:
        """The system's answers; none if there is no such name."""
        try:
            found = await in_thread(lambda: socket.getaddrinfo(name, None, type=socket.SOCK_STREAM))
        except (OSError, UnicodeError) as error:
            open_files.check()  # A resolver that cannot open a socket may say that there is no such name.
            if isinstance(error, socket.gaierror) and error.errno in _NO_SUCH_NAME:
                return ()
            raise FetchError(
                Code.PROVIDER_ERROR,
                f"The system's DNS could not look up {name}: {getattr(error, 'strerror', error)}. "
                "Check the network connection; `outfetch doctor` explains it.",
            ) from None
        return tuple(dict.fromkeys(parse_address(str(entry[4][0])) for entry in found))

    async def connect(self, address: Address, port: int) -> Stream:
        return (await asyncio.get_running_loop().create_connection(Stream, str(address), port))[1]

    def probe(self, address: Address, port: int, ttl: int) -> TtlProbe:
        """Start a connection that cannot get past `ttl` routers, and that bypasses any TUN."""
        return TtlProbe(address, port, ttl, self._interfaces.uplinks if self._interfaces.tuns else None)

    def enters_tun(self, address: Address) -> bool:
        """Whether a connection to the address would end at a forwarder's TUN on this machine."""
        if not self._interfaces.tuns:
            return False
        if address not in self._sources:
            self._sources[address] = _source_for(address)
        return self._sources[address] in self._interfaces.tuns

    def tcp_table(self) -> TcpTable | None:
        """Every program's open TCP connections, or None if the system does not tell."""
        return read_tcp_table()

    def interfaces(self) -> Interfaces:
        try:
            # Listing the links is cheap enough for every request, and shows at once that a TUN came or went.
            links = tuple(socket.if_nameindex())
            if links != self._interfaces.links or time.monotonic() > self._interfaces_until:
                self._interfaces = read_interfaces(links)
                self._sources.clear()
                self._interfaces_until = time.monotonic() + _INTERFACES_SECONDS
        except OSError as error:
            raise FetchError(
                Code.PROVIDER_ERROR,
                f"Cannot list this machine's addresses, which the guard needs: {error.strerror}. "
                "If outfetch runs in a sandbox, let it read the network interfaces.",
            ) from None
        return self._interfaces


def _source_for(address: Address) -> Address | None:
    """The own address from which the system would connect to this one."""
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as sock:
            sock.connect((str(address), 9))  # This picks the route, and sends nothing.
            return parse_address(sock.getsockname()[0])
    except OSError:
        return None
