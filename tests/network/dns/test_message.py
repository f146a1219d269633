"""Our DNS messages, against dnspython's."""

import contextlib
import random

import dns.flags
import dns.message
import dns.rrset
import pytest

from outfetch.network.dns.message import AAAA, A, NoAnswer, make_query, read_reply

QUERY = make_query("www.example.com", A)


def reply(query=QUERY, flags=0):
    message = dns.message.make_response(dns.message.from_wire(query))
    message.flags |= flags
    message.answer += [
        dns.rrset.from_text("www.example.com.", 30, "IN", "CNAME", "edge.example.net."),
        dns.rrset.from_text("edge.example.net.", 300, "IN", "A", "10.0.0.1"),
        dns.rrset.from_text("cdn.edge.example.net.", 300, "IN", "AAAA", "fd00::1"),
    ]
    message.authority.append(dns.rrset.from_text("ns.example.net.", 5, "IN", "A", "10.9.9.9"))
    return message.to_wire()


def test_a_query_is_the_same_as_dnspythons():
    assert make_query("www.example.com", AAAA) == dns.message.make_query("www.example.com", "AAAA", id=0).to_wire()


def test_aliases_are_followed_and_the_shortest_ttl_holds():
    addresses, seconds = read_reply(QUERY, reply())
    assert (list(map(str, addresses)), seconds) == (["10.0.0.1", "fd00::1"], 30)


@pytest.mark.parametrize(
    "wire",
    [b"", QUERY, reply(flags=dns.flags.TC), reply(flags=2), reply(make_query("www.example.org", A)), reply()[:-25]],
    ids=["empty", "echo", "truncated", "servfail", "other name", "cut"],
)
def test_what_is_no_answer(wire):
    with pytest.raises(NoAnswer):
        read_reply(QUERY, wire)


def test_a_damaged_reply_never_loses_an_address_that_dnspython_sees():
    generator, intact, compared = random.Random(6), reply(), 0
    for _ in range(3000):
        wire = bytearray(intact)
        for _ in range(generator.randint(1, 3)):
            wire[generator.randrange(len(wire))] = generator.choice([0, 1, 4, 28, 0xC0, generator.randrange(256)])
        with contextlib.suppress(NoAnswer, dns.exception.DNSException):
            ours = {address.packed for address in read_reply(QUERY, bytes(wire))[0]}
            answer = dns.message.from_wire(bytes(wire)).answer
            assert {item.to_wire() for rrset in answer if rrset.rdtype in (A, AAAA) for item in rrset} <= ours
            compared += 1
    assert compared > 300
