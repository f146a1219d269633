"""Gathers a name's real records: from the primary resolver, and from a fallback where that falls short.

The primary is `doh_urls`. The fallback is the system's DNS on a proxy route, unless that gives placeholders, and
otherwise `fallback_doh_urls`. A name that the primary serves well is never shown to the fallback.
"""

import asyncio
from functools import partial

from outfetch.errors import FetchError
from outfetch.guard import doh_rules
from outfetch.guard.decisions import DnsAnswer
from outfetch.guard.policy import Policy
from outfetch.network.dns.doh import BUDGET_SECONDS, DohResolver
from outfetch.network.dns.system import SystemResolver
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.runtime.awake_timeout import awake_timeout, awake_wait
from outfetch.runtime.tasks import Background
from outfetch.settings.schema import DEFAULT_DOH_URLS, Settings
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

HEAD_START_SECONDS = 1.5


def _chosen(settings: Settings) -> bool:
    # By identity: a user who names the default servers has chosen them too.
    return settings.doh_urls is not DEFAULT_DOH_URLS


class RealRecordResolver:
    """Asks the primary resolver for a name's real records, and a fallback only when needed."""

    def __init__(
        self, settings: Settings, system: SystemResolver, unguarded: UnguardedClient, background: Background
    ) -> None:
        self._primary = DohResolver(settings.doh_urls, unguarded, background, chosen=_chosen(settings))
        self._fallback = DohResolver(settings.fallback_doh_urls, unguarded, background)
        self._system = system
        self._background = background
        self._cut_off: set[Proxy | None] = set()
        """The routes by which the primary servers used up their head start, and have answered nothing since."""

    @property
    def servers(self) -> list[Url]:
        return self._primary.urls + self._fallback.urls

    def network_changed(self) -> None:
        self._primary.network_changed()
        self._fallback.network_changed()

    async def of(
        self, url: Url, proxy: Proxy | None, policy: Policy, *, records_needed: bool = True
    ) -> tuple[DnsAnswer, list[DnsAnswer]]:
        """The primary resolver's answer, and those of the fallbacks that had to be asked.

        If the URL can do without records, the primary resolver's failure is no reason to show its name to a fallback.
        """
        if policy.verify == "off":
            return DnsAnswer(failure='verify = "off"'), []

        primary, fallback = self._primary.kept(url.name, proxy), None
        if primary is None:
            primary, fallback = await self._ask_primary(url, proxy, policy, records_needed)
        if proxy is None:
            await self._system.discovery.find_nat64(primary.records)
        worth_asking = records_needed or not primary.failure or bool(primary.records) or not self._primary.urls
        if (worth_asking and self._leaves_open(url, primary, policy)) or (fallback and fallback.done()):
            return primary, await (fallback or self.fallback(url, proxy))
        return primary, []

    async def system(self, url: Url) -> tuple[Address, ...]:
        """The system's answers, or none if it gives none in time."""
        try:
            return await awake_timeout(BUDGET_SECONDS, partial(self._system.answers, url))
        except (TimeoutError, FetchError):
            return ()

    async def fallback(self, url: Url, proxy: Proxy | None) -> list[DnsAnswer]:
        resolver = []
        if proxy:
            answers, network = await self.system(url), self._system.local_network()
            resolver.append(doh_rules.system_answer(answers, network))
            if not any(map(network.is_pooled, answers)):
                return resolver
        if self._fallback.urls:
            resolver.append(await self._fallback.of(url.name, proxy))
            await self._system.discovery.find_nat64(resolver[-1].records)
        return resolver

    async def _ask_primary(
        self, url: Url, proxy: Proxy | None, policy: Policy, records_needed: bool
    ) -> tuple[DnsAnswer, asyncio.Task[list[DnsAnswer]] | None]:
        """The primary's answer, and the fallback look-up that was started beside it if it was slow."""
        if not self._primary.all_suspect(proxy):
            self._cut_off.discard(proxy)
        primary = self._background.spawn(self._primary.of(url.name, proxy))
        if proxy not in self._cut_off:
            await awake_wait(HEAD_START_SECONDS, primary)
        if primary.done():
            return primary.result(), None
        self._cut_off.add(proxy)
        if not self._leaves_open(url, heard := self._primary.so_far(url.name, proxy), policy):
            return heard, None
        if not records_needed:
            # A user who has no fallback has chosen to wait for the primary resolver.
            return heard if self._fallback.urls else await primary, None
        fallback = self._background.spawn(self.fallback(url, proxy))
        await asyncio.wait([primary, fallback], return_when=asyncio.FIRST_COMPLETED)
        if not primary.done() and any(answer.records and not answer.failure for answer in fallback.result()):
            return self._primary.so_far(url.name, proxy), fallback
        return await primary, fallback

    def _leaves_open(self, url: Url, primary: DnsAnswer, policy: Policy) -> bool:
        return doh_rules.needs_fallback(url, primary, policy, self._system.local_network())
