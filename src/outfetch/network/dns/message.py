"""An address query and its reply, in DNS's wire format (RFC 1035, section 4).

dnspython does this too, but importing it would add a tenth to a cold fetch.
"""

import struct
from ipaddress import IPv4Address, IPv6Address

from outfetch.urls.ip import Address

A, AAAA = 1, 28

_HEADER = struct.Struct("!6H")
_RECORD = struct.Struct("!HHIH")
_REPLY, _TRUNCATED, _RECURSION_DESIRED = 0x8000, 0x0200, 0x0100
_NOERROR, _NXDOMAIN = 0, 3
_RCODES = {1: "FORMERR", 2: "SERVFAIL", 4: "NOTIMP", 5: "REFUSED"}
_LONGEST_TTL = 3600


class NoAnswer(Exception):
    """The server has not said what the records are. The text says why."""


def make_query(name: str, kind: int) -> bytes:
    labels = b"".join(bytes([len(label)]) + label for label in name.encode("ascii").split(b"."))
    return _HEADER.pack(0, _RECURSION_DESIRED, 1, 0, 0, 0) + labels + struct.pack("!BHH", 0, kind, 1)


def read_reply(query: bytes, reply: bytes) -> tuple[list[Address], int]:
    """Every address in the answer, whichever alias it belongs to, and the seconds for which they hold."""
    try:
        _, flags, questions, answers, _, _ = _HEADER.unpack_from(reply)
        if not flags & _REPLY:
            raise ValueError
        if (rcode := flags & 0xF) not in (_NOERROR, _NXDOMAIN):
            raise NoAnswer(_RCODES.get(rcode, f"DNS error {rcode}"))
        if flags & _TRUNCATED or questions != 1 or reply[_HEADER.size : len(query)].lower() != query[_HEADER.size :]:
            raise NoAnswer("its reply does not answer the question")
        addresses: list[Address] = []
        seconds, at = _LONGEST_TTL, len(query)
        for _ in range(answers):
            while 0 < reply[at] < 0xC0:
                at += 1 + reply[at]
            at += 2 if reply[at] else 1  # A name ends in a pointer or in the root.
            kind, _, ttl, length = _RECORD.unpack_from(reply, at)
            at += _RECORD.size + length
            if at > len(reply):
                raise ValueError
            if kind in (A, AAAA):
                addresses.append((IPv4Address if kind == A else IPv6Address)(reply[at - length : at]))
            seconds = min(seconds, ttl)
    except (struct.error, IndexError, ValueError):
        raise NoAnswer("its reply is not a DNS message") from None
    return addresses, seconds
