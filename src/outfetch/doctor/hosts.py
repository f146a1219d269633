"""Looks one host up as a fetch would, fetches it, and records each step."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from outfetch.errors import FetchError
from outfetch.excerpts.excerpt import Query
from outfetch.guard.addresses import TABLE, Kind, within
from outfetch.guard.decisions import DnsAnswer, ForwardedName, Route
from outfetch.guard.doh_rules import needs_records
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.rules import check_before_dns
from outfetch.runtime.deadline import Deadline
from outfetch.session import Session
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url


@dataclass(slots=True)
class HostReport:
    """What was found for one host."""

    url: Url
    lines: list[tuple[str, str]] = field(default_factory=list)
    proxy: Proxy | None = None
    answers: tuple[Address, ...] = ()
    forwarded: bool = False
    """Whether a forwarder or a proxy resolves its name."""
    primary: DnsAnswer | None = None
    fallbacks: Sequence[DnsAnswer] = ()
    fetched: bool = False

    @property
    def addresses(self) -> list[Address]:
        """Every address that a resolver gave."""
        said = [self.primary, *self.fallbacks] if self.primary else []
        return [*self.answers, *(record for answer in said for record in answer.records)]


async def examine(url: Url, session: Session) -> HostReport:
    report = HostReport(url)
    try:
        async with Deadline(f"looking up {url.host}").enforce(session.settings.timeout):
            await _look_up(report, session)
        page = await session.page(str(url), Query())
    except FetchError as error:
        report.lines.append(("fetch", f"{error.code}: {error.message}"))
    else:
        report.fetched = True
        report.lines.append(("fetch", f"HTTP {page.status} (route: {page.route}, assurance: {page.assurance})"))
    return report


async def _look_up(report: HostReport, session: Session) -> None:
    client, url = session.client, report.url
    allowed = check_before_dns(url, session.settings, client.local_network())
    routes = await client.router.routes(url)
    report.lines.append(("route", ", then ".join(f"proxy {route}" if route else "no proxy" for route in routes)))
    report.proxy = routes[0]
    if report.proxy:
        report.lines.append(("DNS", "not asked: the proxy resolves the name"))
    else:
        answers = await client.system.answers(url)
        network = client.local_network()
        report.answers = network.without_noise(answers)
        for answer in answers:
            ignored = "" if answer in report.answers else ", ignored"
            report.lines.append(("DNS", _described(answer, network) + ignored))
    placeholders = [answer for answer in report.answers if client.local_network().kind(answer) is Kind.PLACEHOLDER]
    report.forwarded = bool(report.proxy or placeholders)
    if report.forwarded and not (allowed or url.address or session.settings.verify == "off"):
        forwarded_name = ForwardedName(
            Route.PROXY, "", visible=client.checker.is_visible(url, report.proxy, placeholders)
        )
        await _ask_real_records(report, session, forwarded_name)


async def _ask_real_records(report: HostReport, session: Session, forwarded_name: ForwardedName) -> None:
    client, url, settings = session.client, report.url, session.settings
    needed = needs_records(url, forwarded_name, settings)
    try:
        report.primary, report.fallbacks = await client.resolver.of(url, report.proxy, settings, records_needed=needed)
    except FetchError:
        return  # The proxy is at fault. The fetch says so, or takes the next route.
    for answer in (report.primary, *report.fallbacks):
        records = [_described(record, client.local_network()) for record in answer.records] or ["no such name"]
        said = records if answer is report.primary else [f"{answer.source}: {record}" for record in records]
        label = "DoH" if answer is report.primary else "then"
        report.lines += [(label, text) for text in ([answer.failure] if answer.failure else said)]


def _described(address: Address, network: LocalNetwork) -> str:
    kind = network.kind(address)
    block = network.pool_of(address) if network.is_pooled(address) else within(address, TABLE.get(kind, ()))
    return f"{address} is {kind}" + (f" ({block})" if block else "")
