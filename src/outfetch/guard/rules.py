"""The guard's numbered rules, in the order of docs/security.md.

Each function clears a URL, raises a Refusal, or returns a ForwardedName, which doh_rules.py settles.
"""

from collections.abc import Callable, Sequence
from functools import partial
from ipaddress import ip_address

from outfetch.guard import messages
from outfetch.guard.addresses import NEVER_ALLOWED, Kind
from outfetch.guard.decisions import Assurance, Clearance, ForwardedName, Refusal, Route, Rule
from outfetch.guard.hostlists import HostList, HostPattern
from outfetch.guard.local_names import is_local_name
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.policy import Policy
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

_LOOPBACKS = (ip_address("127.0.0.1"), ip_address("::1"))


def check_before_dns(url: Url, policy: Policy, network: LocalNetwork | None = None) -> HostPattern | None:
    """The rules that need no look-up. Returns the `allow_hosts` entry that lets the URL in, if one does."""
    network = network or LocalNetwork(policy.fake_ip, policy.fake_ip_ranges)
    if url.has_credentials:
        raise messages.credentials(url)
    if blocked := _listed(url, policy.block_hosts, network):
        raise messages.block_list(url, blocked)
    if policy.only_hosts and not _listed(url, policy.only_hosts, network):
        raise messages.only_list(url)
    allowed = _listed(url, policy.allow_hosts, network)
    if url.address is None:
        if not allowed and is_local_name(url.name):
            raise messages.local_name(url)
    elif (kind := network.kind(url.address)) in NEVER_ALLOWED or not (allowed or kind is Kind.PUBLIC):
        raise messages.literal(url, kind)
    return allowed


def judge_proxied(url: Url, policy: Policy, network: LocalNetwork) -> Clearance | ForwardedName:
    if allowed := check_before_dns(url, policy, network):
        return Clearance(url, Rule.ALLOW_LIST, Route.PROXY, Assurance.ALLOWED, (), (f"allow_hosts has {allowed.text}",))
    if url.address is not None:
        reasons = (f"{url.address} is public",)
        return Clearance(url, Rule.LITERAL, Route.PROXY, Assurance.PINNED, (), reasons, records=(url.address,))
    return ForwardedName(Route.PROXY, "a proxy will resolve the name")


def judge_answers(
    url: Url, answers: Sequence[Address], policy: Policy, network: LocalNetwork
) -> Clearance | ForwardedName:
    """Judge what the system's DNS said. A literal is its own answer."""
    allowed = check_before_dns(url, policy, network)
    answers = network.without_noise(answers)
    if not answers:
        raise messages.no_such_name(url, "the system's DNS")
    placeholders = ipv4_first([answer for answer in answers if network.kind(answer) is Kind.PLACEHOLDER])
    real = tuple(answer for answer in answers if answer not in placeholders)
    allow_entry = check_records(url, real, policy, network, partial(messages.answer, url, network), allowed)
    reason = f"{url.host} is {shown(answers)}" if url.address is None else f"the host is the address {url.address}"
    if placeholders and not allowed:
        return ForwardedName(
            Route.FAKE_IP, f"{reason}: a fake-IP forwarder answered", placeholders, ambiguous=bool(real)
        )
    if allow_entry:
        route = Route.FAKE_IP if placeholders else Route.DIRECT
        reasons = (reason, f"allow_hosts has {allow_entry.text}")
        records = () if allowed else real  # A host that is allowed as such may lead anywhere.
        return Clearance(url, Rule.ALLOW_LIST, route, Assurance.ALLOWED, placeholders or real, reasons, records=records)
    rule = Rule.LITERAL if url.address else Rule.ANSWER
    return Clearance(url, rule, Route.DIRECT, Assurance.PINNED, real, (reason, "every address is public"), records=real)


def is_intranet(clearance: Clearance, network: LocalNetwork) -> bool:
    """Whether the URL is known to lead only to private addresses, which `allow_hosts` let in."""
    addresses = clearance.records or clearance.addresses
    private = (network.kind(address) is not Kind.PUBLIC and not network.is_pooled(address) for address in addresses)
    return clearance.assurance is Assurance.ALLOWED and bool(addresses) and all(private)


def check_records(
    url: Url,
    records: Sequence[Address],
    policy: Policy,
    network: LocalNetwork,
    refusal: Callable[[Address, Kind], Refusal],
    allowed: HostPattern | None = None,
) -> HostPattern | None:
    """Refuse unless every record is public or allowed. Returns the `allow_hosts` entry that was needed."""
    allow_entry = allowed
    for record in records:
        kind = network.kind(record)
        if policy.block_hosts and (blocked := policy.block_hosts.match_address(network.spellings(record), url.port)):
            raise messages.block_list(url, blocked)
        if kind in NEVER_ALLOWED:
            raise refusal(record, kind)
        if kind is Kind.PUBLIC or allowed:
            continue
        allow_entry = policy.allow_hosts.match_address(network.spellings(record), url.port)
        # A placeholder is nobody's real record, so allowing its range must not let every name through.
        if not allow_entry or kind in (Kind.PLACEHOLDER, Kind.POOL):
            raise refusal(record, kind)
    return allow_entry


def _listed(url: Url, hosts: HostList, network: LocalNetwork) -> HostPattern | None:
    # Only a URL's own host is read so. A public name whose record is loopback must not pass for "localhost".
    if hosts and (url.name == "localhost" or (url.address and network.spellings(url.address)[1] in _LOOPBACKS)):
        return hosts.match_name("localhost", url.port) or hosts.match_address(_LOOPBACKS, url.port)
    if url.address is None:
        return hosts.match_name(url.name, url.port)
    return hosts.match_address(network.spellings(url.address), url.port)


def ipv4_first(addresses: Sequence[Address]) -> tuple[Address, ...]:
    """The order to dial in: a TUN or a proxy says "connected" at once, even where it has no IPv6."""
    return tuple(sorted(addresses, key=lambda address: address.version))


def shown(addresses: Sequence[Address]) -> str:
    return ", ".join(map(str, addresses[:4])) + (f" and {len(addresses) - 4} more" if len(addresses) > 4 else "")
