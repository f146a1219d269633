"""The rules for a second opinion: what the far and the near view of a name's records allow."""

from collections.abc import Sequence
from functools import partial

from outfetch.guard import messages
from outfetch.guard.addresses import Kind, listed_kind
from outfetch.guard.decisions import Assurance, Clearance, Doubt, Opinion, Refusal, Route, Rule
from outfetch.guard.hostlists import HostPattern
from outfetch.guard.local_network import Surroundings
from outfetch.guard.policy import Policy
from outfetch.guard.rules import check_records, ipv4_first, screen, shown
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


def can_go_without_records(url: Url, doubt: Doubt, policy: Policy) -> bool:
    """Whether the certificate and the TCP table together can stand in for the name's records."""
    return doubt.visible and not doubt.ambiguous and policy.verify == "auto" and url.authority == url.host


def needs_near_view(url: Url, far: Opinion, policy: Policy, around: Surroundings) -> bool:
    """Whether the far view leaves the name open: it failed, or gave only a sinkhole."""
    if not far.failure:
        return _is_sinkhole(url, far, policy, around)
    try:
        _check_answer(url, far, far, policy, around)
    except Refusal:
        return _is_sinkhole(url, far, policy, around)
    return True


def system_view(answers: Sequence[Address], around: Surroundings) -> Opinion:
    """The system's answers as a near view. Beside a placeholder they can refuse a name, but not vouch for it."""
    answers = around.without_noise(answers)
    real = tuple(answer for answer in answers if not around.is_pooled(answer))
    failure = "" if real and real == answers else "the system's DNS gives no real records"
    return Opinion(real, "the system's DNS", failure)


def judge_views(
    url: Url, doubt: Doubt, far: Opinion, near: Sequence[Opinion], policy: Policy, around: Surroundings
) -> Clearance:
    """Decide on a name that a forwarder or proxy will resolve. `near` holds the near views that were asked."""
    rule, unguarded, why = _choose_answer(url, far, near, policy, around)
    # An answer that is partial or passed over vouches for nothing, but it is enough to refuse on.
    for view in near if rule is Rule.SINKHOLE else (far, *near):
        _check_answer(url, view, far, policy, around)
    if unguarded is None:
        return _without_opinion(url, doubt, "; ".join(view.failure for view in (far, *near)), policy, around)
    records = ipv4_first(around.without_noise(unguarded.records))
    if not records:
        raise messages.no_such_name(url, unguarded.source)
    excused = _check_answer(url, unguarded, far, policy, around)
    reasons = (
        *filter(None, (doubt.reason, why)),
        f"{unguarded.source} says that it is really {shown(records)}",
        f"allow_hosts has {excused.text}" if excused else "every record is public",
    )
    assurance = Assurance.ALLOWED if excused else Assurance.VERIFIED
    return _choose_way(
        Clearance(url, rule, doubt.route, assurance, doubt.placeholders, reasons, records=records), doubt
    )


def _choose_answer(
    url: Url, far: Opinion, near: Sequence[Opinion], policy: Policy, around: Surroundings
) -> tuple[Rule, Opinion | None, str]:
    """Whose records count, if anyone's, and why the far view's do not."""
    whole_near = next((view for view in near if not view.failure), None)
    if whole_near and whole_near.records and _is_sinkhole(url, far, policy, around):
        return Rule.SINKHOLE, whole_near, f"{far.source} gives only a sinkhole, {shown(far.records)}"
    if far.failure:
        return Rule.NEAR_VIEW, whole_near, far.failure
    return Rule.REAL_RECORD, far, ""


def _check_answer(url: Url, view: Opinion, far: Opinion, policy: Policy, around: Surroundings) -> HostPattern | None:
    refusal = partial(messages.far_record, url, far) if view is far else partial(messages.near_record, url, far, view)
    return check_records(url, around.without_noise(view.records), policy, around, refusal)


def _choose_way(by_name: Clearance, doubt: Doubt) -> Clearance:
    """By name or to the records: rules 7 and 8."""
    # A forwarder or proxy on another machine would reach its own loopback.
    if loopback := tuple(record for record in by_name.records if listed_kind(record) is Kind.LOOPBACK):
        return by_name._replace(rule=Rule.ALLOW_LIST, route=Route.DIRECT, addresses=loopback, records=())
    # The forwarder may follow another record than the one that was accepted.
    if by_name.rule is Rule.SINKHOLE or by_name.assurance is Assurance.ALLOWED:
        return pinned(by_name)
    if by_name.url.scheme == "http":
        return pinned(by_name)._replace(advice=_PINNED_HTTP_ADVICE)
    return by_name if doubt.visible else pinned(by_name)._replace(advice=_PINNED_HTTPS_ADVICE)


def pinned(clearance: Clearance) -> Clearance:
    """The same hop, to the records that the second opinion vouched for."""
    assurance = Assurance.ALLOWED if clearance.assurance is Assurance.ALLOWED else Assurance.PINNED
    return clearance._replace(assurance=assurance, addresses=clearance.records)


def judge_detour(dead: Clearance, near: Sequence[Opinion], policy: Policy, around: Surroundings) -> Clearance | None:
    """Nothing comes from the far view's addresses. Returns the way to the near view's, if it has others."""
    url = dead.url
    for view in near:
        records = around.without_noise(view.records)
        excused = check_records(url, records, policy, around, partial(messages.near_record, url, Opinion(), view))
        others = ipv4_first([record for record in records if record not in dead.records])
        if others and not (view.failure or excused):
            reason = f"nothing came from there, and {view.source} says that it is {shown(others)}"
            return pinned(dead._replace(rule=Rule.NEAR_VIEW, records=others, reasons=(*dead.reasons, reason)))
    return None


def judge_unpinned(refused: Clearance, system: Opinion, policy: Policy, around: Surroundings) -> Clearance:
    """A proxy on another machine takes no address for https. Returns the way by name, unless that may lead inside."""
    url = refused.url
    if refused.rule is Rule.SINKHOLE or policy.verify == "strict":
        raise messages.unpinned(url)
    excused = check_records(url, system.records, policy, around, partial(messages.near_record, url, Opinion(), system))
    assurance = Assurance.ALLOWED if excused or refused.assurance is Assurance.ALLOWED else Assurance.VERIFIED
    reasons = (*refused.reasons, "the proxy takes no address")
    return refused._replace(rule=Rule.UNPINNED, assurance=assurance, addresses=(), reasons=reasons, advice="")


def _is_sinkhole(url: Url, far: Opinion, policy: Policy, around: Surroundings) -> bool:
    """Whether the records are how a site fences foreigners out. From the user's own resolver they are a block."""
    records = around.without_noise(far.records)
    if far.chosen or not records or any(listed_kind(each) not in (Kind.LOOPBACK, Kind.UNSPECIFIED) for each in records):
        return False
    return not all(
        listed_kind(record) is Kind.LOOPBACK and policy.allow_hosts.match_address([record], url.port)
        for record in records
    )


def _without_opinion(url: Url, doubt: Doubt, why: str, policy: Policy, around: Surroundings) -> Clearance:
    if doubt.ambiguous:
        raise messages.ambiguous(url, why)
    reasons: tuple[str, ...] = (doubt.reason, f"there is no second opinion ({why})")
    if policy.verify == "off":
        return Clearance(url, Rule.NO_OPINION, doubt.route, Assurance.UNVERIFIED, doubt.placeholders, reasons)
    if not can_go_without_records(url, doubt, policy):
        raise messages.no_opinion(url, why, strict=policy.verify == "strict", visible=doubt.visible)
    reasons += ("the certificate must prove the name",)
    advice = (
        f"With no second opinion on its address ({why}), only https with a trusted certificate can vouch for it. "
        + messages.DOH_FIX
    )
    secure = Clearance(
        url.as_https(), Rule.NO_OPINION, doubt.route, Assurance.CERTIFICATE, doubt.placeholders, reasons, advice=advice
    )
    if url.scheme == "https":
        return secure
    screen(secure.url, policy, around)
    return secure.with_note(
        f"Fetched {url.host} over https: with no second opinion on its address, plain http is not safe."
    )
