"""Gathers the second opinion on a name: the far view, and a near one where that falls short.

The far view is `doh_urls`. The near view is the system's DNS on a proxy route, unless that gives placeholders, and
otherwise `fallback_doh_urls`. A name that the far view serves well is never shown to a near resolver.
"""

import asyncio
from functools import partial

from outfetch.errors import FetchError
from outfetch.guard import doh_rules
from outfetch.guard.decisions import Opinion
from outfetch.guard.policy import Policy
from outfetch.network.dns.doh import BUDGET_SECONDS, DohResolver
from outfetch.network.dns.system import SystemResolver
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.runtime.awake_timeout import awake_timeout, wait_patiently
from outfetch.runtime.tasks import Background
from outfetch.settings.schema import DEFAULT_DOH_URLS, Settings
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

HEAD_START_SECONDS = 1.5


def _chosen(settings: Settings) -> bool:
    # By identity: a user who names the default servers has chosen them too.
    return settings.doh_urls is not DEFAULT_DOH_URLS


class Views:
    def __init__(
        self, settings: Settings, system: SystemResolver, unguarded: UnguardedClient, background: Background
    ) -> None:
        self._far = DohResolver(settings.doh_urls, unguarded, background, chosen=_chosen(settings))
        self._fallback = DohResolver(settings.fallback_doh_urls, unguarded, background)
        self._system = system
        self._background = background
        self._cut_off: set[Proxy | None] = set()
        """The routes by which the far servers used up their head start, and have answered nothing since."""

    @property
    def servers(self) -> list[Url]:
        return self._far.urls + self._fallback.urls

    def network_changed(self) -> None:
        self._far.network_changed()
        self._fallback.network_changed()

    async def of(
        self, url: Url, proxy: Proxy | None, policy: Policy, *, records_needed: bool = True
    ) -> tuple[Opinion, list[Opinion]]:
        """The far view, and the near views that had to be asked.

        If the hop can do without records, the far view's failure is no reason to show its name to a near resolver.
        """
        if policy.verify == "off":
            return Opinion(failure='verify = "off"'), []

        far, near = self._far.kept(url.name, proxy), None
        if far is None:
            far, near = await self._ask_far(url, proxy, policy, records_needed)
        if proxy is None:
            await self._system.discovery.find_nat64(far.records)
        worth_asking = records_needed or not far.failure or bool(far.records) or not self._far.urls
        if (worth_asking and self._leaves_open(url, far, policy)) or (near and near.done()):
            return far, await (near or self.near(url, proxy))
        return far, []

    async def system(self, url: Url) -> tuple[Address, ...]:
        """The system's answers, or none if it gives none in time."""
        try:
            return await awake_timeout(BUDGET_SECONDS, partial(self._system.answers, url))
        except (TimeoutError, FetchError):
            return ()

    async def near(self, url: Url, proxy: Proxy | None) -> list[Opinion]:
        views = []
        if proxy:
            answers, around = await self.system(url), self._system.surroundings()
            views.append(doh_rules.system_view(answers, around))
            if not any(map(around.is_pooled, answers)):
                return views
        if self._fallback.urls:
            views.append(await self._fallback.of(url.name, proxy))
            await self._system.discovery.find_nat64(views[-1].records)
        return views

    async def _ask_far(
        self, url: Url, proxy: Proxy | None, policy: Policy, records_needed: bool
    ) -> tuple[Opinion, asyncio.Task[list[Opinion]] | None]:
        """The far view, and the near look-up that was started beside it if it was slow."""
        if not self._far.all_suspect(proxy):
            self._cut_off.discard(proxy)
        far = self._background.spawn(self._far.of(url.name, proxy))
        if proxy not in self._cut_off:
            await wait_patiently(HEAD_START_SECONDS, far)
        if far.done():
            return far.result(), None
        self._cut_off.add(proxy)
        if not self._leaves_open(url, heard := self._far.so_far(url.name, proxy), policy):
            return heard, None
        if not records_needed:
            # A user who has no fallback has chosen to wait for the far view.
            return heard if self._fallback.urls else await far, None
        near = self._background.spawn(self.near(url, proxy))
        await asyncio.wait([far, near], return_when=asyncio.FIRST_COMPLETED)
        if not far.done() and any(view.records and not view.failure for view in near.result()):
            return self._far.so_far(url.name, proxy), near
        return await far, near

    def _leaves_open(self, url: Url, far: Opinion, policy: Policy) -> bool:
        return doh_rules.needs_near_view(url, far, policy, self._system.surroundings())
