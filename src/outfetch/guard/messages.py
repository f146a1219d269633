"""The wording of each refusal: what happened, why, and what the user can do."""

from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import NEVER_ALLOWED, Kind
from outfetch.guard.decisions import DnsAnswer, Refusal, Rule
from outfetch.guard.hostlists import HostPattern
from outfetch.guard.local_network import LocalNetwork
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

DOH_FIX = "Set doh_urls to a server that works here (`outfetch doctor` helps), or add the host to allow_hosts."


def _refusal(rule: Rule, url: Url, why: str, fix: str) -> Refusal:
    return Refusal(rule, f"Refused {url.origin}: {why}. {fix}")


def _allow(url: Url) -> str:
    host = f'"{url.authority}"' if ":" in url.host else url.authority  # A shell would take brackets for a pattern.
    return f'If you trust this host, add "{url.authority}" to allow_hosts: run `outfetch allow {host}`.'


def _not_public(rule: Rule, url: Url, why: str, kind: Kind | None = None, more: str = "") -> Refusal:
    if kind in NEVER_ALLOWED:
        return _refusal(
            Rule.NEVER_ALLOWED,
            url,
            why,
            "No setting allows such an address; "
            + ("use localhost for this machine." if kind is Kind.UNSPECIFIED and url.address else "use a public URL."),
        )
    fix = f"Only the public web is fetched. {_allow(url)}"
    return _refusal(rule, url, why, f"{fix} {more}".rstrip())


def credentials(url: Url) -> Refusal:
    return _refusal(Rule.CREDENTIALS, url, "the URL carries credentials", "Remove the user name and password from it.")


def block_list(url: Url, entry: HostPattern) -> Refusal:
    return _refusal(Rule.BLOCK_LIST, url, f"it matches {entry.text} in block_hosts", "Remove that entry to fetch it.")


def only_list(url: Url) -> Refusal:
    return _refusal(Rule.ONLY_LIST, url, "it is not in only_hosts", "Add it there to fetch it.")


def literal(url: Url, kind: Kind) -> Refusal:
    if kind in (Kind.PLACEHOLDER, Kind.POOL):
        why = f"{url.address} is in a fake-IP pool, so it could lead anywhere"
        return _refusal(Rule.LITERAL, url, why, "Use the site's name instead.")
    return _not_public(Rule.LITERAL, url, f"{url.address} is {kind}", kind)


def local_name(url: Url) -> Refusal:
    return _not_public(Rule.LOCAL_NAME, url, f"{url.name} is a local name, which the public DNS cannot have")


def answer(url: Url, network: LocalNetwork, address: Address, kind: Kind) -> Refusal:
    """The system's DNS gave `address`."""
    why, more = f"it resolves to {address}, which is {kind}", ""
    if kind is Kind.POOL and not network.fake_ip:
        return _refusal(Rule.ANSWER, url, why, "Set fake_ip = true to fetch through the forwarder.")
    if kind is Kind.POOL:
        fix = f'Add "{network.pool_of(network.spellings(address)[1])}" to fake_ip_ranges.'
        return _refusal(Rule.ANSWER, url, why, fix)
    if kind in (Kind.PRIVATE, Kind.SHARED, Kind.RESERVED):
        more = (
            f'If every site resolves like this, a forwarder answers: add "{fake_ip_ranges.block_of(address)}" to '
            "fake_ip_ranges (`outfetch doctor` tells)."
        )
    return _not_public(Rule.ANSWER, url, why, kind, more)


def primary_record(url: Url, primary: DnsAnswer, address: Address, kind: Kind) -> Refusal:
    why = f"its real DNS record, according to {primary.source}, is {address}, which is {kind}"
    return _not_public(Rule.REAL_RECORD, url, why, kind)


def fallback_record(url: Url, primary: DnsAnswer, fallback: DnsAnswer, address: Address, kind: Kind) -> Refusal:
    why = f"{fallback.source} says that it is {address}, which is {kind}"
    if not primary.failure:
        return _not_public(Rule.FALLBACK_DNS, url, why, kind)
    more = "If the answer is forged, set doh_urls to a server that works here (`outfetch doctor` helps)."
    return _not_public(Rule.FALLBACK_DNS, url, f"{why}; it was asked because {primary.failure}", kind, more)


def led_nowhere_public(url: Url) -> Refusal:
    """One message for an open private port and a closed one, so that a page's author learns nothing of the LAN."""
    why = "the forwarder did not take its name to a public address, so nothing was sent"
    fix = "Its DNS may give a private address, its rules may forbid the site, or its relay may be down. " + _allow(url)
    return _refusal(Rule.CONTROLLER, url, why, fix)


def dialled(url: Url, address: Address, kind: Kind) -> Refusal:
    return _not_public(Rule.CONTROLLER, url, f"the forwarder connected to {address}, which is {kind}", kind)


def no_such_name(url: Url, source: str) -> Refusal:
    why = f"{source} knows no such name in public DNS"
    return _refusal(Rule.NO_SUCH_NAME, url, why, f"Check the spelling. {_allow(url)}")


def ambiguous(url: Url, why: str) -> Refusal:
    what = (
        f"its answers are ambiguous, placeholders beside real addresses, and no resolver gave its real address ({why})"
    )
    return _refusal(Rule.AMBIGUOUS, url, what, DOH_FIX)


def no_records(url: Url, why: str, *, strict: bool, visible: bool) -> Refusal:
    what, fix = f"no resolver gave its real address ({why}), and ", DOH_FIX
    if strict:
        what += 'verify = "strict" needs it'
    elif visible:
        what += "without it only ports 80 and 443 are tried, over https"
    else:
        what += "outfetch cannot see where the forwarder or proxy would take the name"
        fix += ' Or set forwarder_api; or verify = "off", if the proxy itself keeps clients from private hosts.'
    return _refusal(Rule.NO_RECORDS, url, what, fix)


def unpinned(url: Url, failure: str = "") -> Refusal:
    why = "the proxy will not connect to its address, and could take its name to a private one"
    why += f" ({failure})" if failure else ""
    return _refusal(Rule.UNPINNED, url, why, _allow(url))
