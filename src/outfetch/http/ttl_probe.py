"""A TCP connection attempt that cannot get past a given number of routers. It needs no privilege, and sends no data."""

import contextlib
import errno
import socket
import sys
from collections.abc import Sequence

from outfetch.guard.first_hop_rules import Reply
from outfetch.http.adapters import Uplink
from outfetch.urls.ip import Address

# Options that Python does not name, each as (IPv4's, IPv6's) or with its level.
_LINUX_RECVERR = ((socket.IPPROTO_IP, 11), (socket.IPPROTO_IPV6, 25))
_LINUX_TIME_EXCEEDED = (b"\x02\x0b", b"\x03\x03")  # An error's origin and type: ICMP's 11, and ICMPv6's 3.
_MACOS_BOUND_IF = ((socket.IPPROTO_IP, 25), (socket.IPPROTO_IPV6, 125))
_WINDOWS_FAIL_CONNECT_ON_ICMP_ERROR = (socket.IPPROTO_TCP, 18)
_TTL = ((socket.IPPROTO_IP, socket.IP_TTL), (socket.IPPROTO_IPV6, socket.IPV6_UNICAST_HOPS))


class TtlProbe:
    """One non-blocking probe, started at once. It leaves by each of `uplinks`, or else by the usual route."""

    def __init__(self, address: Address, port: int, ttl: int, uplinks: Sequence[Uplink] | None) -> None:
        self.ports: set[int] = set()
        """Those of its own sockets."""
        self._target = (str(address), port)
        self._ipv6 = address.version == 6
        self._replies: dict[socket.socket, Reply] = {}
        for uplink in [None] if uplinks is None else uplinks:
            if uplink is None or uplink.address.version == address.version:
                self._start(ttl, uplink)

    def reply(self) -> Reply:
        """What has come back so far. Of several uplinks' replies, the one that most suggests the router."""
        for sock, reply in self._replies.items():
            if reply is Reply.SILENCE:
                self._replies[sock] = self._read(sock)
        return next((reply for reply in Reply if reply in self._replies.values()), Reply.UNREACHABLE)

    def close(self) -> None:
        while self._replies:
            self._replies.popitem()[0].close()

    def _start(self, ttl: int, uplink: Uplink | None) -> None:
        """Raises OSError only if there is no socket to be had, which must fail the fetch and not skip the check."""
        try:
            sock = socket.socket(socket.AF_INET6 if self._ipv6 else socket.AF_INET)
        except OSError as error:
            if error.errno == errno.EAFNOSUPPORT:
                return
            raise
        self._replies[sock] = Reply.UNREACHABLE
        with contextlib.suppress(OSError):
            sock.setblocking(False)
            sock.setsockopt(*_TTL[self._ipv6], ttl)
            self._report_icmp(sock)
            if uplink:
                self._bind(sock, uplink)
            self._replies[sock] = self._reply_for(sock, sock.connect_ex(self._target))
            self.ports.add(sock.getsockname()[1])

    def _report_icmp(self, sock: socket.socket) -> None:
        """macOS fails the connection with EHOSTUNREACH unasked."""
        if sys.platform == "linux":
            sock.setsockopt(*_LINUX_RECVERR[self._ipv6], 1)
        elif sys.platform == "win32":
            with contextlib.suppress(OSError):  # It came with Windows 10, version 2004.
                sock.setsockopt(*_WINDOWS_FAIL_CONNECT_ON_ICMP_ERROR, 1)

    def _bind(self, sock: socket.socket, uplink: Uplink) -> None:
        if sys.platform == "linux":
            with contextlib.suppress(PermissionError):  # Before Linux 5.7 the address has to do.
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, uplink.name.encode())
        elif sys.platform == "darwin":
            sock.setsockopt(*_MACOS_BOUND_IF[self._ipv6], uplink.number)
        sock.bind((str(uplink.address), 0))

    def _read(self, sock: socket.socket) -> Reply:
        return self._reply_for(
            sock, sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) or sock.connect_ex(self._target)
        )

    def _reply_for(self, sock: socket.socket, code: int) -> Reply:
        # On Windows, Python gives these names Winsock's numbers, and 10022 is its older word for "under way".
        if code in (0, errno.EISCONN, errno.ECONNRESET):
            return Reply.ACCEPTED
        if code in (errno.EINPROGRESS, errno.EALREADY, errno.EWOULDBLOCK, 10022):
            return Reply.SILENCE
        if code == errno.ECONNREFUSED:
            return Reply.REFUSED
        return Reply.TIME_EXCEEDED if code == errno.EHOSTUNREACH and _was_time_exceeded(sock) else Reply.UNREACHABLE


def _was_time_exceeded(sock: socket.socket) -> bool:
    """Only Linux tells which ICMP message it was, and there a NAT in user space may have sent another."""
    if sys.platform != "linux":
        return True
    try:
        _, errors, _, _ = sock.recvmsg(0, 256, socket.MSG_ERRQUEUE)
    except OSError:
        return False
    return any(data[4:6] in _LINUX_TIME_EXCEEDED for _, _, data in errors)
