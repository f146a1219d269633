"""The allow, block and only lists."""

import re
from collections.abc import Iterable
from ipaddress import IPv6Network, ip_network
from typing import NamedTuple

from outfetch.errors import FetchError
from outfetch.urls.ip import Address, Network
from outfetch.urls.url import parse_url, without_secrets

# A bare IPv6 address takes no port: "::1:80" is an address.
_WITH_PORT = re.compile(r"(\[.*\](?:/\d+)?|[^:]*|.*/\d+):(\d{1,5})", re.ASCII)


class HostPattern(NamedTuple):
    text: str
    port: int | None
    name: str = ""
    """With a leading dot, every name under it."""
    network: Network | None = None


class HostList(NamedTuple):
    """One of the host lists, which finds the entry that matches a name or an address."""

    entries: tuple[HostPattern, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def match_name(self, name: str, port: int) -> HostPattern | None:
        for entry in self.entries:
            named = name.endswith(entry.name) if entry.name.startswith(".") else name == entry.name
            if named and entry.port in (None, port):
                return entry
        return None

    def match_address(self, spellings: Iterable[Address], port: int) -> HostPattern | None:
        for address in spellings:
            for entry in self.entries:
                if entry.network is not None and address in entry.network and entry.port in (None, port):
                    return entry
        return None


def parse_entry(text: str) -> HostPattern:
    host, port = text, None
    if match := _WITH_PORT.fullmatch(text):
        host, port = match[1], int(match[2])
        if not 0 < port < 65536:
            raise _bad(text)
    try:
        return HostPattern(text, port, network=_network(re.sub(r"^\[(.*)\]", r"\1", host)))
    except ValueError:
        pass
    name = host.removeprefix("*.")
    if re.search(r"[\s/\\:@?#]", name):
        raise _bad(text)
    try:
        url = parse_url(f"http://{name}/")
    except FetchError:
        raise _bad(text) from None
    # "10.1" and "010.0.0.1" are addresses to a URL parser, but rarely the ones that their writer meant.
    if url.address is not None:
        raise _bad(text)
    return HostPattern(text, port, name=url.name if name == host else f".{url.name}")


def _network(text: str) -> Network:
    network = ip_network(text, strict=False)
    if isinstance(network, IPv6Network) and network.prefixlen >= 96 and network.network_address.ipv4_mapped:
        return ip_network((network.network_address.ipv4_mapped, network.prefixlen - 96))
    return network


def _bad(text: str) -> ValueError:
    return ValueError(
        f"{without_secrets(text)!r} is not a host; write a name, *.name, an address or a CIDR, with an optional "
        "port and no scheme or path, like wiki.example.com:8080 or 10.0.0.0/8"
    )
