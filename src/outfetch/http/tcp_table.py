"""Reads the system's table of TCP connections, with no privilege.

It is read twice for each new connection behind a forwarder, so each system is asked in its quickest way. psutil takes
14 ms on Linux, and needs root on macOS.
"""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from ipaddress import ip_address

from outfetch.guard.tcp_rules import TcpConnection, TcpTable

_MAPPED = bytes(10) + b"\xff\xff"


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
                length, kind, family, ports, local, remote, uid = _netlink_message(data, start)
                if kind == error:
                    raise OSError("the kernel does not list its sockets")
                if kind == done:
                    return
                if family == socket.AF_INET:
                    local, remote = local[:4], remote[:4]
                yield _connection(local, int.from_bytes(ports[:2]), remote, int.from_bytes(ports[2:]), uid)
                start += (length + 3) & ~3


def _netlink_message(data: bytes, start: int) -> tuple[int, int, int, bytes, bytes, bytes, int]:
    return struct.unpack("=IH10xB3x4s16s16s24xI", data[start : start + 84].ljust(84, b"\0"))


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
