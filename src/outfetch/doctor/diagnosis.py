"""Puts the findings together, and reaches one verdict."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from outfetch.doctor import findings
from outfetch.doctor.findings import Finding
from outfetch.doctor.hosts import HostReport, examine
from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import Kind
from outfetch.guard.local_network import LocalNetwork
from outfetch.session import Session
from outfetch.settings.schema import Settings
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

_COULD_BE_A_POOL = (Kind.POOL, Kind.PRIVATE, Kind.SHARED, Kind.RESERVED)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """All that `doctor` prints about the network."""

    hosts: list[HostReport]
    network: list[str]
    verdict: str
    healthy: bool


async def diagnose(urls: Sequence[Url], settings: Settings) -> Diagnosis:
    async with Session(replace(settings, suggest=False)) as session:
        hosts = await asyncio.gather(*(examine(url, session) for url in urls))
        client, network = session.client, session.client.local_network()
        found = [
            findings.pool(hosts, network, settings),
            await findings.doh(hosts, client, settings),
            await findings.forwarder(hosts, client),
            await findings.router(hosts, client),
        ]
    lines = [line for finding in found for line in finding.lines]
    return Diagnosis(hosts, lines, _verdict(hosts, found, network, settings), all(host.fetched for host in hosts))


def _verdict(hosts: list[HostReport], found: list[Finding], network: LocalNetwork, settings: Settings) -> str:
    # One host's private address, beside others that resolve well, is that host's own and no sign of a forwarder.
    named = [host for host in hosts if host.answers and not host.url.address]
    stray = [[each for each in host.answers if network.kind(each) in _COULD_BE_A_POOL] for host in named]
    uncovered = [each for answers in stray for each in answers if all(stray) or network.kind(each) is Kind.POOL]
    failed = [host.url.authority for host in hosts if not host.fetched]
    if uncovered and failed:
        return "reserved answers, not covered. " + _pool_fix(uncovered, network, settings)
    fixes = [finding.to_set for finding in found if finding.to_set]
    if failed:
        fixes.insert(0, f"The fetch line of {', '.join(failed)} says what to do.")
    placeholders = any(network.kind(answer) is Kind.PLACEHOLDER for host in hosts for answer in host.answers)
    kind = "fake-IP, and covered" if placeholders or (network.discovered_pools and settings.fake_ip) else "no fake-IP"
    return f"{kind}. {' '.join(fixes) or 'Nothing to set.'}"


def _pool_fix(uncovered: list[Address], network: LocalNetwork, settings: Settings) -> str:
    blocks = [network.pool_of(address) or fake_ip_ranges.block_of(address) for address in uncovered]
    ranges = json.dumps([str(block) for block in dict.fromkeys([*settings.fake_ip_ranges, *blocks])])
    lines = [] if settings.fake_ip else ["fake_ip = true"]
    if settings.fake_ip or settings.fake_ip_ranges or not all(map(network.pool_of, uncovered)):
        lines.append(f"fake_ip_ranges = {ranges}")
    advice = "For an intranet site, use allow_hosts. If a forwarder gives these answers, add to the settings file:"
    return "\n    ".join([advice, *lines])
