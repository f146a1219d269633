"""Looks up what the guard needs to know about a URL, and has the guard judge it."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from outfetch.guard import doh_rules, forwarder_rules, rules
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Clearance, ForwardedName, Refusal, Route
from outfetch.guard.policy import Policy
from outfetch.http.adapters import parse_address
from outfetch.http.backend import Backend
from outfetch.http.errors import ConnectError
from outfetch.network.dns.real_records import RealRecordResolver
from outfetch.network.dns.system import SystemResolver
from outfetch.runtime.cache import Cache
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url, is_localhost

log = logging.getLogger(__name__)

_UNSEEN_SECONDS = 60.0


class CheckedUrl(NamedTuple):
    """A URL that has been judged for one route."""

    url: Url
    proxy: Proxy | None
    policy: Policy
    verdict: Clearance | Refusal
    """A Refusal only if the forwarder's controller could still clear the URL."""
    routers: frozenset[Address]
    """The router's addresses, as far as they were known."""
    forwarded_name: ForwardedName | None = None

    def clearance(self) -> Clearance:
        if isinstance(self.verdict, Refusal):
            raise self.verdict
        return self.verdict

    def proxy_for(self, clearance: Clearance) -> Proxy | None:
        return self.proxy if clearance.route is Route.PROXY else None


class UrlChecker:
    """Judges a URL for one route, without connecting to its host."""

    def __init__(self, backend: Backend, system: SystemResolver, resolver: RealRecordResolver) -> None:
        self._backend = backend
        self._system = system
        self._resolver = resolver
        self._unseen: Cache[bool] = Cache(_UNSEEN_SECONDS)
        """The proxies, and the origins behind a TUN, for which the TCP table has shown no safe connection."""

    def network_changed(self) -> None:
        self._unseen.clear()

    async def check(self, url: Url, proxy: Proxy | None, policy: Policy) -> CheckedUrl:
        system, routers = self._system, self._system.local_network().routers
        if proxy:
            verdict = rules.judge_proxied(url, policy, system.local_network())
        elif url.address and rules.check_before_dns(url, policy, system.local_network()):
            verdict = rules.judge_answers(url, (url.address,), policy, system.local_network())
        elif answers := await system.answers(url):
            verdict = rules.judge_answers(url, answers, policy, system.local_network())
        else:
            raise ConnectError(f"Cannot find {url.host}: DNS knows no such name", "Check its spelling.")
        if isinstance(verdict, Clearance):
            return CheckedUrl(url, proxy, policy, verdict, routers)
        forwarded_name = verdict._replace(visible=self.is_visible(url, proxy, verdict.placeholders))
        needed = doh_rules.needs_records(url, forwarded_name, policy)
        primary, fallback = await self._resolver.of(url, proxy, policy, records_needed=needed)
        try:
            clearance = doh_rules.judge_records(url, forwarded_name, primary, fallback, policy, system.local_network())
        except Refusal as refusal:
            if refusal.rule not in forwarder_rules.FOR_WANT_OF_RECORDS:
                raise
            return CheckedUrl(url, proxy, policy, refusal, routers, forwarded_name)
        return CheckedUrl(url, proxy, policy, clearance, routers, forwarded_name)

    def is_visible(self, url: Url, proxy: Proxy | None, addresses: Sequence[Address]) -> bool:
        """Whether the TCP table should show where a connection by the proxy, or else to the addresses, is taken."""
        if self._unseen.get(proxy) or self.led_inside(url, proxy):
            return False
        return self._is_on_this_machine(proxy) if proxy else self._backend.enters_tun(addresses[0])

    def reads_tcp_table(self) -> bool:
        return self._backend.tcp_table() is not None

    def _is_on_this_machine(self, proxy: Proxy) -> bool:
        try:
            return self._system.local_network().kind(parse_address(proxy.host)) in (Kind.LOOPBACK, Kind.OWN)
        except ValueError:
            return is_localhost(proxy.host)

    def led_inside(self, url: Url, proxy: Proxy | None) -> bool:
        """Whether the host's name has lately been tried by this route, and was not seen to be safe."""
        return bool(self._unseen.get((proxy, url.name, url.as_https().port)))

    def give_up_watching(self, url: Url, proxy: Proxy | None, *, whole_route: bool = False) -> None:
        """For a while, stop relying on the TCP table for this host or route, so that its address is pinned."""
        self._unseen.put(proxy if whole_route else (proxy, url.name, url.as_https().port), True)


def log_clearance(clearance: Clearance) -> None:
    if log.isEnabledFor(logging.DEBUG):
        log.debug(
            "cleared %s by rule %s (route: %s, assurance: %s, dial: %s): %s",
            *(clearance.url.origin, clearance.rule, clearance.route, clearance.assurance),
            rules.shown(clearance.addresses) or "the name",
            "; ".join(clearance.reasons),
        )
