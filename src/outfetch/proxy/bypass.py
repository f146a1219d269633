"""Parses and matches lists of hosts that skip the proxy, in every system's syntax."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from outfetch.urls.proxy import unquoted
from outfetch.urls.url import Url, join_url

SIMPLE_NAMES = "<local>"


class _Rule(NamedTuple):
    """One entry of a bypass list."""

    hosts: str | IPv4Network | IPv6Network
    """A name, perhaps with wildcards, or a range."""
    scheme: str | None
    port: int | None

    def covers(self, url: Url) -> bool:
        if self.scheme not in (None, url.scheme) or self.port not in (None, url.port):
            return False
        if not isinstance(self.hosts, str):
            return url.address is not None and url.address in self.hosts
        if self.hosts == SIMPLE_NAMES:
            return url.address is None and "." not in url.host
        return fnmatchcase(url.name, self.hosts)


class Bypass:
    """The hosts that skip the proxy. Ranges match only IP literals, since a look-up would show DNS the name."""

    def __init__(self, text: str = "", *, subdomains: bool = True, inverted: bool = False) -> None:
        """With `subdomains`, a plain name covers those under it. An `inverted` list names the hosts to proxy."""
        self.text = unquoted(text)
        self.inverted = inverted
        self._rules = [rule for entry in re.split(r"[\s,;，；、]+", self.text.lower()) if (rule := _parse_entry(entry))]
        # Companies' lists are long, so plain names are looked up and not scanned.
        self._names: dict[str, list[_Rule]] = {}
        self._patterns: list[_Rule] = []
        for rule in self._rules:
            self._index(rule, subdomains)

    def _index(self, rule: _Rule, subdomains: bool) -> None:
        hosts = rule.hosts
        if not isinstance(hosts, str) or hosts == SIMPLE_NAMES or "*" in hosts.removeprefix("*."):
            self._patterns.append(rule)
            return
        name = hosts.removeprefix("*").removeprefix(".")
        anywhere = _Rule("*", rule.scheme, rule.port)
        if not hosts.startswith("*"):
            self._names.setdefault(name, []).append(anywhere)
        if subdomains or hosts != name:
            self._names.setdefault("." + name, []).append(anywhere)

    def covers(self, url: Url) -> bool:
        return bool(self._rules and any(rule.covers(url) for rule in self._candidates(url))) != self.inverted

    def _candidates(self, url: Url) -> Iterator[_Rule]:
        name = url.name
        while name and url.address is None:
            yield from self._names.get(name, ())
            dot = name.find(".", 1)
            name = name[dot:] if dot > 0 else ""
        yield from self._patterns

    def portable_entries(self) -> list[str]:
        """The entries that a no_proxy variable can express, as it spells them."""
        entries = []
        for rule in () if self.inverted else self._rules:
            if isinstance(rule.hosts, str):
                hosts = rule.hosts[1:] if rule.hosts.startswith("*.") else rule.hosts
                if hosts != "*" and ("*" in hosts or hosts == SIMPLE_NAMES):
                    hosts = _wildcard_range(hosts)
            else:
                hosts = str(rule.hosts.network_address if rule.hosts.num_addresses == 1 else rule.hosts)
            if hosts and rule.port:
                hosts = f"[{hosts}]:{rule.port}" if ":" in hosts else f"{hosts}:{rule.port}"
            if hosts:
                entries.append(hosts)
        return entries


def _parse_entry(entry: str) -> _Rule | None:
    """Junk is skipped, as other programs skip it: the list is shared with them."""
    if entry == SIMPLE_NAMES:
        return _Rule(entry, None, None)
    scheme, _, hosts = entry.strip("\"'").rpartition("://")
    hosts, port = hosts.removesuffix("/"), None
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", hosts):
        hosts, port = with_port[1], int(with_port[2])
    parsed = _parse_range(hosts) or _parse_name(hosts)
    return _Rule(parsed, scheme or None, port) if parsed else None


def _parse_range(text: str) -> IPv4Network | IPv6Network | None:
    address, slash, length = text.replace("[", "").replace("]", "").partition("/")
    if slash and ":" not in address:
        address += ".0" * (3 - address.count("."))  # macOS writes 169.254/16.
    try:
        return ip_network(address + slash + length, strict=False)
    except ValueError:
        return None


def _parse_name(text: str) -> str | None:
    if not text.isascii() and text.isprintable():
        try:
            text = join_url("http://host/", f"//{text}/").removeprefix("http://").removesuffix("/")
        except ValueError:
            return None
    text = text.rstrip(".")
    return text if re.fullmatch(r"[a-z0-9_.*-]{1,255}", text) else None


def _wildcard_range(pattern: str) -> str:
    """Windows writes 192.168.0.0/16 as 192.168.*."""
    octets = re.fullmatch(r"([0-9]+(?:\.[0-9]+){0,2})(?:\.\*)+", pattern)
    network = octets and _parse_range(f"{octets[1]}/{8 * (octets[1].count('.') + 1)}")
    return str(network or "")
