"""What `doctor` says of each part of the network: the pool, DoH, the forwarder and the router."""

import contextlib
import json
from typing import NamedTuple

from outfetch.doctor.hosts import HostReport
from outfetch.errors import FetchError
from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import ReportUnavailable
from outfetch.guard.first_hop_rules import FirstHop
from outfetch.guard.local_network import LocalNetwork
from outfetch.network.guarded_client import GuardedClient
from outfetch.settings.schema import DEFAULT_FALLBACK_DOH_URLS, Settings
from outfetch.urls.ip import Network
from outfetch.urls.url import parse_url

# The fallback resolver is tried on this, so that it does not hear of a name that a fetch would keep from it.
_NEUTRAL_URL = "https://example.com"
_CONTROLLERS = [
    '    OpenClash        "http://ROUTER:9090", with the router\'s address',
    '    Clash Verge Rev  "http://127.0.0.1:9097", with External Controller on; or its verge-mihomo pipe or socket',
    "    Clash Party      the address that you give its External Controller, which is off at first",
    "    FlClash          the same; it has no socket or pipe",
]


class Finding(NamedTuple):
    """Lines for the report, and if they ask the user to change a setting, the verdict's sentence for that."""

    lines: list[str]
    to_set: str = ""


def pool(hosts: list[HostReport], network: LocalNetwork, settings: Settings) -> Finding:
    seen = [pool for host in hosts for answer in host.answers if (pool := network.pool_of(answer))]
    described = [f"{pool} ({_how_found(pool, network)})" for pool in dict.fromkeys(seen or network.discovered_pools)]
    if described:
        return Finding([f"Pool: {', '.join(described)}"])
    if all(host.proxy for host in hosts):
        return Finding(["Pool: not looked for, since the proxy resolves names"])
    how = f"probed under {settings.probe_domain}" if settings.probe_domain else "discovery is off"
    return Finding([f"Pool: none found ({how})"])


def _how_found(pool: Network, network: LocalNetwork) -> str:
    if pool in network.configured_pools:
        return "from fake_ip_ranges"
    return "built in" if pool in fake_ip_ranges.BUILT_IN else "discovered by probing"


async def doh(hosts: list[HostReport], client: GuardedClient, settings: Settings) -> Finding:
    asked = [host for host in hosts if host.primary]
    if working := [host.primary.source for host in asked if host.primary and not host.primary.failure]:
        return Finding([f"DoH: works ({working[0]})"])
    if not asked:
        return Finding(['DoH: off (verify = "off")' if settings.verify == "off" else "DoH: not needed, so not asked"])
    fallbacks = [answer for host in asked for answer in host.fallbacks]
    with contextlib.suppress(FetchError):
        fallbacks = fallbacks or await client.resolver.fallback(parse_url(_NEUTRAL_URL), asked[0].proxy)
    if working := [answer.source for answer in fallbacks if not answer.failure]:
        return Finding([f"DoH: doh_urls gives no answer, so {working[0]} is asked where an address is needed"])
    lines = ["DoH: does not work, so outfetch cannot learn the real address of a name."]
    others = [url for url in DEFAULT_FALLBACK_DOH_URLS if url not in settings.doh_urls + settings.fallback_doh_urls]
    if not others:
        return Finding(lines, "Let the DoH servers through your forwarder or proxy, or set doh_urls to one that works.")
    lines.append("  To use servers in mainland China, who would see the names you fetch, add to the settings file:")
    return Finding([*lines, f"    doh_urls = {json.dumps(others)}"], "Set doh_urls as above.")


async def forwarder(hosts: list[HostReport], client: GuardedClient) -> Finding:
    host = next((host for host in hosts if host.forwarded), None)
    if host is None:
        return Finding(["Controller: not needed, so not asked"] if client.reporter else [])
    who, addresses = "Proxy" if host.proxy else "Forwarder", sorted(host.answers, key=lambda each: each.version)
    if not client.checker.reads_tcp_table():
        unseen = "this system does not show outfetch its TCP connections"
    elif not client.checker.is_visible(host.url, host.proxy, addresses):
        unseen = "it is on another machine, or passes connections on to one"
    else:
        unseen = ""
    if client.reporter:
        try:
            await client.reporter.ready(host.proxy)
        except ReportUnavailable as error:
            lines = [f"Controller: forwarder_api does not work: {error}. Its usual values are:", *_CONTROLLERS]
            return Finding(lines, "Correct forwarder_api, as the Controller line says.")
        if client.reporter.tells_addresses:
            return Finding(["Controller: works, so your domain rules hold"])
    if not unseen:
        lines = [f"{who}: on this machine, where outfetch sees what it dials. Your domain rules hold for https."]
    else:
        lines = [f"{who}: {unseen}. So outfetch asks it for addresses, not names, and domain rules do not apply."]
    if client.reporter:
        return Finding([*lines, "Controller: answers, but names no address, as sing-box does. So it changes nothing"])
    if not unseen:
        hint = "Controller: not needed. For direct rules on plain http too, forwarder_api could name it:"
        return Finding([*lines, hint, *_CONTROLLERS[1:]])
    lines.append("  If it is mihomo (Clash), name its controller in forwarder_api, and they apply again:")
    lines += [*_CONTROLLERS, "  Put its secret in a variable, and name that in forwarder_secret_env."]
    return Finding(lines, "If a site needs your domain rules, set forwarder_api as above.")


async def router(hosts: list[HostReport], client: GuardedClient) -> Finding:
    network = client.local_network()
    public = [(each, host.url.port) for host in hosts for each in host.addresses if network.kind(each) is Kind.PUBLIC]
    if not public:
        return Finding([])
    if await client.first_hop.role(*public[0]) is FirstHop.INTERCEPTS or client.first_hop.reports_expiry:
        return Finding(["Router: answers probes, so its own public address is refused"])
    return Finding(
        [
            'Router: sends no "time exceeded", as in some containers and virtual machines. Its own public address '
            "cannot be told from a site's, except by block_hosts"
        ]
    )
