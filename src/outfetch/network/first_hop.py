"""Asks the first router what it does with an address, by probes that cannot get past it.

The router's own public address leads to its admin pages from inside, and no table can list it. A probe's reply is due
before that of any connection that was opened after it, so the usual fetch waits for nothing.
"""

import asyncio
import contextlib
import logging
import random
import time
from collections.abc import Callable
from functools import partial

from outfetch.guard import first_hop_rules
from outfetch.guard.first_hop_rules import FirstHop, Reply
from outfetch.http.backend import Backend
from outfetch.http.errors import no_socket
from outfetch.http.ttl_probe import TtlProbe
from outfetch.runtime.cache import Cache
from outfetch.runtime.tasks import Background, Lookups
from outfetch.urls.ip import Address

log = logging.getLogger(__name__)

REPLY_SECONDS = 0.05
HOLD_SECONDS = 60.0
# Linux allows a host one ICMP error a second.
_ICMP_SECONDS, _ICMP_TRIES = 1.1, 3
_POLL_SECONDS = 0.001
# Between the ports that services use and those that systems hand out.
_UNUSED_PORTS = range(21000, 25000)


class FirstHopProber:
    """Probes addresses, and keeps what it finds for a minute."""

    def __init__(self, backend: Backend, background: Background, found_router: Callable[[Address], None]) -> None:
        self.reports_expiry = False
        """Whether the router has sent "time exceeded". Without that its address cannot be told from a site's."""
        self._backend = backend
        self._found_router = found_router
        self._found: Cache[FirstHop] = Cache(HOLD_SECONDS, max_entries=2048)
        self._early: dict[tuple[Address, int], tuple[TtlProbe, asyncio.TimerHandle]] = {}
        self._second_hop: Lookups[bool] = Lookups(background)
        self._nat_until = 0.0
        """Until then the first hop counts as a NAT in user space, which answers for every address."""
        self._met_silence = False

    def network_changed(self) -> None:
        self.close()
        self.reports_expiry, self._nat_until, self._met_silence = False, 0.0, False
        self._found.clear()
        self._second_hop.forget()

    def close(self) -> None:
        for key in list(self._early):
            self._take_early(key).close()

    @property
    def ports(self) -> set[int]:
        """The local ports of the probes that `start` has under way."""
        return {port for probe, _ in self._early.values() for port in probe.ports}

    def start(self, address: Address, port: int) -> None:
        """Send the probe now, ahead of a connection to the address."""
        key = (address, port)
        if key not in self._early and not self._found.get(key):
            probe = self._probe(address, port, 1)
            self._early[key] = probe, asyncio.get_running_loop().call_later(5, lambda: self._take_early(key).close())

    async def role(
        self, address: Address, port: int, *, heard_from: bool = False, is_literal: bool = False
    ) -> FirstHop:
        """What the first router does with the address.

        `heard_from` says that it has replied on a connection since `start`, and `is_literal` that a URL spelled it out.
        """
        key = (address, port)
        if found := self._found.get(key):
            return found
        overtaken = heard_from and key in self._early
        with contextlib.closing(self._take_early(key) if key in self._early else self._probe(*key, 1)) as probe:
            reply = await self._reply(probe, 0 if overtaken else REPLY_SECONDS)
        self._met_silence |= reply is Reply.SILENCE
        found = FirstHop.PASSES_ON
        if first_hop_rules.is_answer(reply):
            found = await self._explain_answer(address, is_suspect=is_literal or self._met_silence)
        log.debug("first hop for %s: %s (reply: %s)", address, found.name.lower(), reply.name.lower())
        if found is FirstHop.OWNS:
            self._found_router(address)
        self._found.put(key, found)
        return found

    async def is_intercepted(self, address: Address, port: int, seconds: float) -> bool:
        """Whether a transparent proxy takes connections to the address. One took `seconds` to open just now."""
        if await self.role(address, port, heard_from=True) is FirstHop.INTERCEPTS:
            return True
        if self._is_nat:
            return False
        return await self._second_hop.get(
            (address.version, port), partial(self._ask_second_hop, address, port, seconds)
        )

    async def _ask_second_hop(self, address: Address, port: int, seconds: float) -> tuple[bool, float]:
        """A TUN on the router counts as a second hop, and accepts a connection to any address as quickly as to this."""
        with contextlib.closing(self._probe(first_hop_rules.control_for(address), port, 2)) as probe:
            reply = await self._reply(probe, min(2 * seconds + 0.02, REPLY_SECONDS))
        return reply is Reply.ACCEPTED, HOLD_SECONDS

    @property
    def _is_nat(self) -> bool:
        return not self.reports_expiry and time.monotonic() < self._nat_until

    async def _explain_answer(self, address: Address, *, is_suspect: bool) -> FirstHop:
        """A router that has used up its ICMP looks like a NAT for a second. Only a suspect case is worth that wait."""
        was_nat, found = self._is_nat, None
        # Each stays open, since Windows reports a refusal only after it has tried again for a second or two.
        targets: list[TtlProbe] = []
        with contextlib.ExitStack() as opened:
            for tried in range(_ICMP_TRIES):
                if tried:
                    await asyncio.sleep(_ICMP_SECONDS)
                port = random.choice(_UNUSED_PORTS)
                targets.append(opened.enter_context(contextlib.closing(self._probe(address, port, 1))))
                control = await self._ask_control(targets[-1], address, port, 0 if was_nat else REPLY_SECONDS)
                replies = [each.reply() for each in targets]
                target = next((reply for reply in replies if reply is not Reply.SILENCE), Reply.SILENCE)
                found = first_hop_rules.judge_answered(target, control, reports_expiry=self.reports_expiry)
                may_be_limited = found is FirstHop.PASSES_ON and control is Reply.SILENCE and not (tried or was_nat)
                if found and not (may_be_limited and is_suspect):
                    break
        if found is FirstHop.PASSES_ON and not was_nat:
            self._nat_until = time.monotonic() + HOLD_SECONDS
        return found or FirstHop.INTERCEPTS

    async def _ask_control(self, target: TtlProbe, address: Address, port: int, seconds: float) -> Reply:
        """The reply to a probe of a nearby address, for comparison, unless the target's reply settles the matter."""
        if await self._reply(target, seconds) in (Reply.ACCEPTED, Reply.TIME_EXCEEDED):
            return Reply.SILENCE
        with contextlib.closing(self._probe(first_hop_rules.control_for(address), port, 1)) as control:
            return await self._reply(control, seconds)

    def _probe(self, address: Address, port: int, ttl: int) -> TtlProbe:
        try:
            return self._backend.probe(address, port, ttl)
        except OSError as error:
            raise no_socket(error) from None

    def _take_early(self, key: tuple[Address, int]) -> TtlProbe:
        probe, timer = self._early.pop(key)
        timer.cancel()
        return probe

    async def _reply(self, probe: TtlProbe, seconds: float) -> Reply:
        ends = time.monotonic() + seconds
        while (reply := probe.reply()) is Reply.SILENCE and time.monotonic() < ends:
            await asyncio.sleep(_POLL_SECONDS)
        self.reports_expiry |= reply is Reply.TIME_EXCEEDED
        return reply
