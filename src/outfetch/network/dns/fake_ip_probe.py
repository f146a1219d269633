"""Finds the network's fake-IP pools and its NAT64 prefix, by asking the system's DNS.

A probe resolves two random names, which only a forwarder answers. The invariants:

1. `settle` returns for an answer outside the built-in pools only when a probe has finished, or has had its time, that
   ran beside or after a look-up that gave the answer's block, within the current period of HOLD_SECONDS.
2. `_settled` holds only such blocks, and only those whose probe was answered. A new period empties it.
3. For HOLD_SECONDS after the interfaces change, a probe beside the look-up is not enough, since a TUN may have come up
   between the two: it must start after it.
4. `pools` shrinks only when the first probe of a new period is answered. A failed probe changes nothing in it.
5. Only the resolver's silence counts against a probe, never a stall of ours. Once probes hang, callers wait only
   HUNG_SECONDS for the next, and rule 3 is waived, until one is answered or the interfaces change.
"""

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from outfetch.errors import FetchError
from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import nat64_prefixes, within
from outfetch.http.backend import Backend
from outfetch.runtime.awake_timeout import awake_timeout, awake_wait
from outfetch.runtime.tasks import Background, Lookups
from outfetch.urls.ip import Address, Network

log = logging.getLogger(__name__)

HOLD_SECONDS = 30.0
PROBE_SECONDS = 2.0
# A forwarder answers from memory. So where probes hang, later fetches wait only briefly for the next.
HUNG_SECONDS = 0.25


class Probe(NamedTuple):
    answered: asyncio.Task[bool]
    waited: asyncio.Task[Any]
    """Done when callers have waited long enough for it."""


class Discovery:
    """Probes the system's DNS, and keeps the fake-IP pools and NAT64 prefixes that it finds."""

    def __init__(self, backend: Backend, background: Background, domain: str) -> None:
        self.pools: tuple[Network, ...] = ()
        self.nat64: tuple[Network, ...] = ()
        self._backend = backend
        self._background = background
        self._domain = domain
        self._probe: Probe | None = None
        self._holds_until = 0.0
        self._unsettled_until = 0.0
        self._probes_hang = False
        self._settled: set[Network] = set()
        self._nat64_lookups: Lookups[None] = Lookups(background)

    def network_changed(self) -> None:
        self._probe = None
        self._holds_until = 0.0
        self._unsettled_until = time.monotonic() + HOLD_SECONDS
        self._probes_hang = False
        self._nat64_lookups.forget()

    def begin(self) -> Probe | None:
        """Call before a look-up. Returns the probe that runs beside it, if one is due."""
        if not self._domain:
            return None
        if self._probe and not self._probe.answered.done():
            return self._probe
        return self._start_probe() if time.monotonic() > self._holds_until else None

    async def settle(self, answers: Sequence[Address], beside: Probe | None) -> None:
        """Call after the look-up. Returns once `pools` and `nat64` can be trusted for these answers."""
        await asyncio.gather(self._settle_pools(answers, beside), self.find_nat64(answers))

    async def find_nat64(self, addresses: Sequence[Address]) -> None:
        if any(address.version == 6 and not within(address, fake_ip_ranges.BUILT_IN) for address in addresses):
            await self._nat64_lookups.get(None, self._ask_nat64)

    async def _settle_pools(self, answers: Sequence[Address], probe: Probe | None) -> None:
        # A forwarder may have started since the last probe. Its placeholders would lie in a block that no earlier
        # answer did, so such a block is probed for again. While a TUN is coming up, only a later probe will do.
        blocks = {fake_ip_ranges.block_of(answer) for answer in answers if not within(answer, fake_ip_ranges.BUILT_IN)}
        unsettled_blocks = blocks - self._settled if time.monotonic() < self._holds_until else blocks
        if self._domain and unsettled_blocks and (probe is None or self._must_follow()):
            probe = self._start_probe()
        if probe is None:
            return
        await asyncio.wait([probe.waited])
        if probe.answered.done() and probe.answered.result() and unsettled_blocks:
            self._settled |= unsettled_blocks

    def _must_follow(self) -> bool:
        return time.monotonic() < self._unsettled_until and not self._probes_hang

    def _start_probe(self) -> Probe:
        answered = self._background.spawn(self._run_probe())
        waited = self._background.spawn(awake_wait(HUNG_SECONDS, answered)) if self._probes_hang else answered
        self._probe = Probe(answered, waited)
        return self._probe

    async def _run_probe(self) -> bool:
        try:
            found = await awake_timeout(PROBE_SECONDS, self._resolve_random_names)
        except (TimeoutError, FetchError) as error:
            self._probes_hang = isinstance(error, TimeoutError)
            log.debug("pool probe: %s", "no answer in time" if self._probes_hang else "the look-up failed")
            return False
        log.debug("pool probe: %s", ", ".join(map(str, found)) or "no pool")
        if time.monotonic() > self._holds_until:
            self._holds_until = time.monotonic() + HOLD_SECONDS
            self._settled.clear()
            self.pools = ()
        self._probes_hang = False
        self.pools = tuple(dict.fromkeys(self.pools + found))
        return True

    async def _resolve_random_names(self) -> tuple[Network, ...]:
        # The final dot keeps the resolver from trying its search domains.
        names = [f"{os.urandom(8).hex()}.{self._domain}." for _ in range(2)]
        lookups = [self._background.spawn(self._backend.resolve(name)) for name in names]
        return fake_ip_ranges.shown_by_probe(*await asyncio.gather(*lookups))

    async def _ask_nat64(self) -> tuple[None, float]:
        with contextlib.suppress(TimeoutError, FetchError):
            self.nat64 = nat64_prefixes(
                await awake_timeout(PROBE_SECONDS, lambda: self._backend.resolve("ipv4only.arpa."))
            )
        return None, HOLD_SECONDS
