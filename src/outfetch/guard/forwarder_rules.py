"""Decides from the report of a forwarder's controller whether a connection that was opened by name may be used."""

from functools import partial

from outfetch.guard import messages
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Assurance, Clearance, ConnectionReport, ForwardedName, Refusal, Route, Rule
from outfetch.guard.doh_rules import can_go_without_records
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.policy import Policy
from outfetch.guard.rules import check_records
from outfetch.urls.url import Url

# These refuse only because the records are unknown, which a report makes up for. Every other refusal stands.
FOR_WANT_OF_RECORDS = frozenset({Rule.NO_RECORDS, Rule.AMBIGUOUS})


def connection_to_open(
    url: Url, forwarded_name: ForwardedName | None, dns_decision: Clearance | Refusal
) -> Clearance | None:
    """The connection to open, on which nothing may be sent before `judge_report`. None if it needs no report.

    `dns_decision` is what the rules decided without a controller.
    """
    records = dns_decision.records if isinstance(dns_decision, Clearance) else ()
    if forwarded_name is None or (
        isinstance(dns_decision, Clearance)
        and (dns_decision.rule is Rule.SINKHOLE or dns_decision.route is Route.DIRECT)
    ):
        return None
    reasons = (forwarded_name.reason,)
    return Clearance(
        url,
        Rule.CONTROLLER,
        forwarded_name.route,
        Assurance.WITNESSED,
        forwarded_name.placeholders,
        reasons,
        records=records,
    )


def judge_report(
    opened: Clearance, forwarded_name: ForwardedName, report: ConnectionReport, policy: Policy, network: LocalNetwork
) -> Clearance | None:
    """Permission to use the connection, or None if the report settles nothing."""
    url, address = opened.url, report.address
    if address is None:
        return None
    if report.direct:
        allow_entry = check_records(url, [address], policy, network, partial(messages.dialled, url))
        reasons = (*opened.reasons, f"the forwarder connected it to {address}")
        return opened._replace(assurance=Assurance.ALLOWED if allow_entry else Assurance.WITNESSED, reasons=reasons)
    # Past a relay only the certificate keeps a name from the relay's own network.
    vouched = bool(opened.records) or can_go_without_records(url, forwarded_name._replace(visible=True), policy)
    if url.scheme == "http" or is_private_relay(report, network) or not vouched:
        return None
    assurance = Assurance.VERIFIED if opened.records else Assurance.CERTIFICATE
    reasons = (*opened.reasons, f"the forwarder sends it through the relay {address}")
    return opened._replace(rule=Rule.RELAY, assurance=assurance, reasons=reasons)


def is_private_relay(report: ConnectionReport, network: LocalNetwork) -> bool:
    """Whether the connection goes to a relay on this machine or its LAN, which can reach what the guard protects."""
    return not report.direct and report.address is not None and network.kind(report.address) is not Kind.PUBLIC
