"""Each system's TCP table: this one's on real sockets, and macOS's on bytes laid out by XNU's structures."""

import ctypes
import os
import socket
from ipaddress import ip_address

import pytest

from outfetch.http import tcp_table
from outfetch.http.tcp_table import parse_pcblist, read_tcp_table
from testnet.http import listener


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("read", [read_tcp_table, lambda: set(tcp_table._ask_psutil())], ids=["native", "psutil"])
def test_both_ends_of_a_connection_are_listed_and_no_listener(host, read):
    with listener(host) as server, socket.create_connection(server.getsockname()[:2]) as client, server.accept()[0]:
        address, port, source = ip_address(host).packed, server.getsockname()[1], client.getsockname()[1]
        rows = {row for row in read() if port in (row.local_port, row.remote_port)}
    assert {row[:4] for row in rows} == {(address, source, address, port), (address, port, address, source)}
    assert len({row.owner for row in rows}) == 1


def structure(fields):
    """A record as XNU declares it, packed to four bytes. `fields` is "name:bytes ...", after the length and kind."""
    types = {1: ctypes.c_uint8, 2: ctypes.c_uint16, 4: ctypes.c_uint32, 8: ctypes.c_uint64}
    sizes = [field.split(":") for field in f"length:4 kind:4 {fields}".split()]
    listed = [(name, types.get(int(size), ctypes.c_uint32 * (int(size) // 4))) for name, size in sizes]
    return type("Record", (ctypes.LittleEndianStructure,), {"_pack_": 4, "_layout_": "ms", "_fields_": listed})


XINPCB = structure("inpp:8 fport:2 lport:2 ppcb:8 gencnt:8 flags:4 flow:4 vflag:1 ttl:1 p:1 faddr:16 laddr:16 rest:24")
XSOCKET = structure(
    "so:8 type:2 options:4 linger:2 state:2 pcb:8 protocol:4 family:4 qlen:2 incqlen:2 qlimit:2 timeo:2 error:2 "
    "pgid:4 oobmark:4 uid:4 last_pid:4 e_pid:4 rest:28"
)
XSOCKBUF = structure("rest:24")
XTCPCB = structure("segq:8 dupacks:4 timer:16 state:4 rest:164")
HEADER = (24).to_bytes(4, "little") + bytes(20)


def record(kind, number, **values):
    data = bytes(kind(length=ctypes.sizeof(kind), kind=number, **values))
    return data + bytes(-len(data) % 8)


def pcb(local, local_port, remote, remote_port, pid, state=4):
    def packed(text):
        return (ctypes.c_uint32 * 4).from_buffer_copy(ip_address(text).packed.rjust(16, b"\0"))

    ports = {"lport": socket.htons(local_port), "fport": socket.htons(remote_port)}
    addresses = record(XINPCB, 0x10, vflag=2 if ":" in local else 1, laddr=packed(local), faddr=packed(remote), **ports)
    buffers = record(XSOCKBUF, 0x02) + record(XSOCKBUF, 0x04)
    return addresses + record(XSOCKET, 0x01, uid=501, last_pid=pid) + buffers + record(XTCPCB, 0x20, state=state)


def test_macos():
    sockets = [
        pcb("0.0.0.0", 7890, "0.0.0.0", 0, 70, state=1),
        pcb("192.168.1.5", 50001, "93.184.216.34", 443, 70),
        pcb("2a02:1::5", 50002, "2606:2800::34", 443, 71, state=5),
        pcb("192.168.1.5", 50003, "192.168.1.9", 443, 0, state=10),
    ]
    rows = parse_pcblist(HEADER + b"".join(sockets) + HEADER)
    assert {(str(ip_address(row.local)), row[1], str(ip_address(row.remote)), *row[3:5]) for row in rows} == {
        ("192.168.1.5", 50001, "93.184.216.34", 443, 70),
        ("2a02:1::5", 50002, "2606:2800::34", 443, 71),
    }


def test_a_macos_sandbox_that_shows_only_our_own_sockets_tells_nothing():
    assert parse_pcblist(HEADER + pcb("198.18.0.1", 50001, "198.18.0.9", 443, os.getpid()) + HEADER) is None
