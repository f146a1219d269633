"""Reads the system's table of TCP connections, with no privilege.

It is read twice for each new connection behind a forwarder, so each system is asked in its quickest way. psutil takes
14 ms on Linux, and needs root on macOS.
"""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import ip_address

from outfetch.guard.tcp_rules import TcpConnection, TcpTable

_MAPPED = bytes(10) + b"\xff\xff"
_NETLINK_HEADER = struct.Struct("=IH")
# After the header, an inet_diag_msg: its family, its ports and addresses, its user and its inode.
_NETLINK_SOCKET = struct.Struct("=16xB3x36s24xII")


def read_tcp_table() -> TcpTable | None:
    """The connections that are established or closing, or None if the system does not tell."""
    try:
        if sys.platform == "linux":
            return frozenset(_ask_netlink())
        if sys.platform == "darwin":
            return parse_pcblist(_sysctl(b"net.inet.tcp.pcblist_n"))
        return frozenset(_ask_psutil())
    except (OSError, struct.error):
        return None


def _ask_netlink() -> Iterator[TcpConnection]:
    """sock_diag(7). Its first kind of request lists both families in one pass."""
    if sys.platform != "linux":
        return
    sock_diag, get_sockets, request_dump, error, done = 4, 18, 0x301, 2, 3
    # ESTABLISHED, FIN_WAIT1, FIN_WAIT2, CLOSE_WAIT, LAST_ACK and CLOSING.
    states = sum(1 << state for state in (1, 4, 5, 8, 9, 11))
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, sock_diag) as sock:
        sock.send(struct.pack("=IHH8x52xI4x", 76, get_sockets, request_dump, states))
        while True:
            data, start = sock.recv(65536), 0
            while start < len(data):
                length, kind = _NETLINK_HEADER.unpack_from(data, start)
                if kind == error:
                    raise OSError("the kernel does not list its sockets")
                if kind == done:
                    return
                yield _netlink_row(*_NETLINK_SOCKET.unpack_from(data, start))
                start += (length + 3) & ~3


@lru_cache(maxsize=4096)  # Most rows are the same as at the last reading.
def _netlink_row(family: int, ends: bytes, uid: int, inode: int) -> TcpConnection:
    local_port, remote_port, local, remote = struct.unpack("!HH16s16s", ends)
    size = 4 if family == socket.AF_INET else 16
    return _connection(local[:size], local_port, remote[:size], remote_port, uid)._replace(inode=inode)


def _sysctl(name: bytes) -> bytes:
    import ctypes

    ask, size = ctypes.CDLL(None, use_errno=True).sysctlbyname, ctypes.c_size_t()
    if ask(name, None, ctypes.byref(size), None, ctypes.c_size_t()) == 0:
        size.value *= 2  # The table may grow between the two calls.
        buffer = ctypes.create_string_buffer(size.value)
        if ask(name, buffer, ctypes.byref(size), None, ctypes.c_size_t()) == 0:
            return buffer.raw[: size.value]
    raise OSError(ctypes.get_errno(), "sysctl failed")


def parse_pcblist(data: bytes) -> TcpTable | None:
    """What macOS's netstat reads: for each socket a run of records, each of which starts with its length and kind.

    The offsets are those of XNU's `xinpcb_n`, `xsocket_n` and `xtcpcb_n`.
    """
    socket_kind, addresses_kind, tcp_kind, established, time_wait, header_bytes = 0x01, 0x10, 0x20, 4, 10, 24
    found, start, ends, pid = set(), header_bytes, (b"", 0, b"", 0), 0
    while start + 8 <= len(data):
        length, kind = struct.unpack_from("=II", data, start)
        if length <= header_bytes:  # The header comes again at the end.
            break
        if kind == addresses_kind:
            remote_port, local_port, version, remote, local = struct.unpack_from("!16xHH24xB3x16s16s", data, start)
            skipped = 12 if version & 1 else 0
            ends = (local[skipped:], local_port, remote[skipped:], remote_port)
        elif kind == socket_kind:
            (pid,) = struct.unpack_from("=68xi", data, start)
        elif kind == tcp_kind and established <= struct.unpack_from("=36xi", data, start)[0] < time_wait:
            found.add(_connection(*ends, pid))
        start += (length + 7) & ~7
    # A sandbox shows a process only its own sockets. That would pass for a forwarder that has dialled nothing.
    return None if {each.owner for each in found} == {os.getpid()} else frozenset(found)


def _ask_psutil() -> Iterator[TcpConnection]:
    import psutil

    unfinished = (psutil.CONN_SYN_SENT, psutil.CONN_SYN_RECV, psutil.CONN_TIME_WAIT)
    try:
        listed = psutil.net_connections("tcp")
    except (psutil.Error, RuntimeError) as error:
        raise OSError(str(error)) from None
    for each in listed:
        if each.laddr and each.raddr and each.status not in unfinished:
            local, remote = (ip_address(end.ip).packed for end in (each.laddr, each.raddr))
            yield _connection(local, each.laddr.port, remote, each.raddr.port, each.pid or 0)


def _connection(local: bytes, local_port: int, remote: bytes, remote_port: int, owner: int) -> TcpConnection:
    return TcpConnection(local.removeprefix(_MAPPED), local_port, remote.removeprefix(_MAPPED), remote_port, owner)
