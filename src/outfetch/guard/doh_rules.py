"""The rules for a name that a forwarder or proxy resolves: what the primary and fallback resolvers' answers allow."""

from collections.abc import Sequence
from functools import partial

from outfetch.guard import messages
from outfetch.guard.addresses import Kind, listed_kind
from outfetch.guard.decisions import Assurance, Clearance, DnsAnswer, ForwardedName, Refusal, Route, Rule
from outfetch.guard.hostlists import HostPattern
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.policy import Policy
from outfetch.guard.rules import check_before_dns, check_records, ipv4_first, shown
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

_PINNED_HTTP_ADVICE = (
    "Plain http goes to the address that DNS-over-HTTPS gave, which skips the forwarder's or proxy's domain rules and "
    "may be a distant server. Use https, set doh_urls to a nearby server, or add the host to allow_hosts."
)
_PINNED_HTTPS_ADVICE = (
    "outfetch cannot see where the forwarder or proxy takes this name, so it asked for the address that "
    "DNS-over-HTTPS gave, which skips domain rules. Set forwarder_api so that they hold (`outfetch doctor` helps), or "
    "add the host to allow_hosts."
)


def can_go_without_records(url: Url, forwarded_name: ForwardedName, policy: Policy) -> bool:
    """Whether the certificate and the TCP table together can stand in for the name's records."""
    return (
        forwarded_name.visible
        and not forwarded_name.ambiguous
        and policy.verify == "auto"
        and url.authority == url.host
    )


def needs_records(url: Url, forwarded_name: ForwardedName, policy: Policy) -> bool:
    """Whether the name's records are worth showing it to a fallback resolver."""
    return url.scheme == "http" or not can_go_without_records(url, forwarded_name, policy)


def needs_fallback(url: Url, primary: DnsAnswer, policy: Policy, network: LocalNetwork) -> bool:
    """Whether the primary resolver leaves the name open: it failed, or gave only a sinkhole."""
    if not primary.failure:
        return _is_sinkhole(url, primary, policy, network)
    try:
        _check_answer(url, primary, primary, policy, network)
    except Refusal:
        return _is_sinkhole(url, primary, policy, network)
    return True


def system_answer(answers: Sequence[Address], network: LocalNetwork) -> DnsAnswer:
    """The system's answers as the fallback's. Beside a placeholder they can refuse a name, but not vouch for it."""
    answers = network.without_noise(answers)
    real = tuple(answer for answer in answers if not network.is_pooled(answer))
    failure = "" if real and real == answers else "the system's DNS gives no real records"
    return DnsAnswer(real, "the system's DNS", failure)


def judge_records(
    url: Url,
    forwarded_name: ForwardedName,
    primary: DnsAnswer,
    fallback: Sequence[DnsAnswer],
    policy: Policy,
    network: LocalNetwork,
) -> Clearance:
    """Decide on a name that a forwarder or proxy will resolve. `fallback` holds the fallbacks' answers."""
    rule, chosen, why = _choose_answer(url, primary, fallback, policy, network)
    # A partial or unused answer cannot allow a host, but a private record in it still refuses one.
    for answer in fallback if rule is Rule.SINKHOLE else (primary, *fallback):
        _check_answer(url, answer, primary, policy, network)
    if chosen is None:
        return _without_records(
            url, forwarded_name, "; ".join(answer.failure for answer in (primary, *fallback)), policy, network
        )
    records = ipv4_first(network.without_noise(chosen.records))
    if not records:
        raise messages.no_such_name(url, chosen.source)
    allow_entry = _check_answer(url, chosen, primary, policy, network)
    reasons = (
        *filter(None, (forwarded_name.reason, why)),
        f"{chosen.source} says that it is really {shown(records)}",
        f"allow_hosts has {allow_entry.text}" if allow_entry else "every record is public",
    )
    assurance = Assurance.ALLOWED if allow_entry else Assurance.VERIFIED
    return _choose_way(
        Clearance(url, rule, forwarded_name.route, assurance, forwarded_name.placeholders, reasons, records=records),
        forwarded_name,
    )


def _choose_answer(
    url: Url, primary: DnsAnswer, fallback: Sequence[DnsAnswer], policy: Policy, network: LocalNetwork
) -> tuple[Rule, DnsAnswer | None, str]:
    """Whose records count, if anyone's, and why the primary resolver's do not."""
    whole_fallback = next((answer for answer in fallback if not answer.failure), None)
    if whole_fallback and whole_fallback.records and _is_sinkhole(url, primary, policy, network):
        return Rule.SINKHOLE, whole_fallback, f"{primary.source} gives only a sinkhole, {shown(primary.records)}"
    if primary.failure:
        return Rule.FALLBACK_DNS, whole_fallback, primary.failure
    return Rule.REAL_RECORD, primary, ""


def _check_answer(
    url: Url, answer: DnsAnswer, primary: DnsAnswer, policy: Policy, network: LocalNetwork
) -> HostPattern | None:
    refusal = (
        partial(messages.primary_record, url, primary)
        if answer is primary
        else partial(messages.fallback_record, url, primary, answer)
    )
    return check_records(url, network.without_noise(answer.records), policy, network, refusal)


def _choose_way(by_name: Clearance, forwarded_name: ForwardedName) -> Clearance:
    """Chooses whether to connect by name or to the real addresses: rules 7 and 8."""
    # A forwarder or proxy on another machine would reach its own loopback.
    if loopback := tuple(record for record in by_name.records if listed_kind(record) is Kind.LOOPBACK):
        return by_name._replace(rule=Rule.ALLOW_LIST, route=Route.DIRECT, addresses=loopback, records=())
    # The forwarder may follow another record than the one that was accepted.
    if by_name.rule is Rule.SINKHOLE or by_name.assurance is Assurance.ALLOWED:
        return pinned(by_name)
    if by_name.url.scheme == "http":
        return pinned(by_name)._replace(advice=_PINNED_HTTP_ADVICE)
    return by_name if forwarded_name.visible else pinned(by_name)._replace(advice=_PINNED_HTTPS_ADVICE)


def pinned(clearance: Clearance) -> Clearance:
    """The same permission, but to connect to the real addresses and not by name."""
    assurance = Assurance.ALLOWED if clearance.assurance is Assurance.ALLOWED else Assurance.PINNED
    return clearance._replace(assurance=assurance, addresses=clearance.records)


def judge_detour(
    dead: Clearance, fallback: Sequence[DnsAnswer], policy: Policy, network: LocalNetwork
) -> Clearance | None:
    """For when the primary resolver's addresses are dead: permission to try the fallback's, if it has others."""
    url = dead.url
    for answer in fallback:
        records = network.without_noise(answer.records)
        allow_entry = check_records(
            url, records, policy, network, partial(messages.fallback_record, url, DnsAnswer(), answer)
        )
        others = ipv4_first([record for record in records if record not in dead.records])
        if others and not (answer.failure or allow_entry):
            reason = f"nothing came from there, and {answer.source} says that it is {shown(others)}"
            return pinned(dead._replace(rule=Rule.FALLBACK_DNS, records=others, reasons=(*dead.reasons, reason)))
    return None


def judge_unpinned(refused: Clearance, system: DnsAnswer, policy: Policy, network: LocalNetwork) -> Clearance:
    """For when a proxy on another machine takes no address: permission for https by name, if that is safe."""
    url = refused.url
    if refused.rule is Rule.SINKHOLE or policy.verify == "strict":
        raise messages.unpinned(url)
    allow_entry = check_records(
        url, system.records, policy, network, partial(messages.fallback_record, url, DnsAnswer(), system)
    )
    assurance = Assurance.ALLOWED if allow_entry or refused.assurance is Assurance.ALLOWED else Assurance.VERIFIED
    reasons = (*refused.reasons, "the proxy takes no address")
    return refused._replace(rule=Rule.UNPINNED, assurance=assurance, addresses=(), reasons=reasons, advice="")


def _is_sinkhole(url: Url, primary: DnsAnswer, policy: Policy, network: LocalNetwork) -> bool:
    """Whether the records are loopback or unspecified, as some sites answer foreign resolvers.

    From a resolver that the user chose, such records mean that it blocks the site, and are final.
    """
    records = network.without_noise(primary.records)
    if (
        primary.chosen
        or not records
        or any(listed_kind(each) not in (Kind.LOOPBACK, Kind.UNSPECIFIED) for each in records)
    ):
        return False
    return not all(
        listed_kind(record) is Kind.LOOPBACK and policy.allow_hosts.match_address([record], url.port)
        for record in records
    )


def _without_records(
    url: Url, forwarded_name: ForwardedName, why: str, policy: Policy, network: LocalNetwork
) -> Clearance:
    if forwarded_name.ambiguous:
        raise messages.ambiguous(url, why)
    reasons: tuple[str, ...] = (forwarded_name.reason, f"no resolver gave its real address ({why})")
    if policy.verify == "off":
        return Clearance(
            url, Rule.NO_RECORDS, forwarded_name.route, Assurance.UNVERIFIED, forwarded_name.placeholders, reasons
        )
    if not can_go_without_records(url, forwarded_name, policy):
        raise messages.no_records(url, why, strict=policy.verify == "strict", visible=forwarded_name.visible)
    reasons += ("the certificate must prove the name",)
    advice = (
        f"No resolver gave its real address ({why}), so only https with a trusted certificate can vouch for it. "
        + messages.DOH_FIX
    )
    secure = Clearance(
        url.as_https(),
        Rule.NO_RECORDS,
        forwarded_name.route,
        Assurance.CERTIFICATE,
        forwarded_name.placeholders,
        reasons,
        advice=advice,
    )
    if url.scheme == "https":
        return secure
    check_before_dns(secure.url, policy, network)
    return secure.with_note(
        f"Fetched {url.host} over https: no resolver gave its real address, so plain http is not safe."
    )
