"""Decides from the report of a forwarder's controller whether a connection that was opened by name may be used."""

from functools import partial

from outfetch.guard import messages
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Assurance, Clearance, Doubt, Refusal, Route, Rule, Sighting
from outfetch.guard.doh_rules import can_go_without_records
from outfetch.guard.local_network import Surroundings
from outfetch.guard.policy import Policy
from outfetch.guard.rules import check_records
from outfetch.urls.url import Url

# These refuse for want of records, which a report makes up for. Every other refusal stands.
FOR_WANT_OF_RECORDS = frozenset({Rule.NO_OPINION, Rule.AMBIGUOUS})


def to_witness(url: Url, doubt: Doubt | None, usual: Clearance | Refusal) -> Clearance | None:
    """The connection to open, on which nothing may be sent before `judge_sighting`. None if it needs no report.

    `usual` is the verdict of the rules without a controller.
    """
    records = usual.records if isinstance(usual, Clearance) else ()
    if doubt is None or (isinstance(usual, Clearance) and (usual.rule is Rule.SINKHOLE or usual.route is Route.DIRECT)):
        return None
    reasons = (doubt.reason,)
    return Clearance(url, Rule.WITNESS, doubt.route, Assurance.WITNESSED, doubt.placeholders, reasons, records=records)


def judge_sighting(
    opened: Clearance, doubt: Doubt, sighting: Sighting, policy: Policy, around: Surroundings
) -> Clearance | None:
    """Permission to use the connection, or None if the report settles nothing."""
    url, address = opened.url, sighting.address
    if address is None:
        return None
    if sighting.direct:
        excused = check_records(url, [address], policy, around, partial(messages.dialled, url))
        reasons = (*opened.reasons, f"the forwarder connected it to {address}")
        return opened._replace(assurance=Assurance.ALLOWED if excused else Assurance.WITNESSED, reasons=reasons)
    # Past a relay only the certificate keeps a name from the relay's own network.
    vouched = bool(opened.records) or can_go_without_records(url, doubt._replace(visible=True), policy)
    if url.scheme == "http" or is_private_relay(sighting, around) or not vouched:
        return None
    assurance = Assurance.VERIFIED if opened.records else Assurance.CERTIFICATE
    reasons = (*opened.reasons, f"the forwarder sends it through the relay {address}")
    return opened._replace(rule=Rule.RELAY, assurance=assurance, reasons=reasons)


def is_private_relay(sighting: Sighting, around: Surroundings) -> bool:
    """Whether the connection goes to a relay on this machine or its LAN, which can reach what the guard protects."""
    return not sighting.direct and sighting.address is not None and around.kind(sighting.address) is not Kind.PUBLIC
