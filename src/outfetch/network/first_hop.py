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
from outfetch.http.errors import NetworkError, cause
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
        self._control_silent_until = 0.0

    def network_changed(self) -> None:
        self.close()
        self.reports_expiry, self._control_silent_until = False, 0.0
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

    async def role(self, address: Address, port: int, *, heard_from: bool = False) -> FirstHop:
        """What the first router does with the address. `heard_from`: it has replied on a connection since `start`."""
        key = (address, port)
        if found := self._found.get(key):
            return found
        overtaken = heard_from and key in self._early
        with contextlib.closing(self._take_early(key) if key in self._early else self._probe(*key, 1)) as probe:
            reply = await self._reply(probe, 0 if overtaken else REPLY_SECONDS)
        found = await self._explain_answer(address) if first_hop_rules.is_answer(reply) else FirstHop.PASSES_ON
        log.debug("first hop for %s: %s (reply: %s)", address, found.name.lower(), reply.name.lower())
        if found is FirstHop.OWNS:
            self._found_router(address)
        self._found.put(key, found)
        return found

    async def is_intercepted(self, address: Address, port: int, seconds: float) -> bool:
        """Whether a transparent proxy takes connections to the address. One took `seconds` to open just now."""
        if await self.role(address, port, heard_from=True) is FirstHop.INTERCEPTS:
            return True
        if not self.reports_expiry:
            return False
        return await self._second_hop.get(
            (address.version, port), partial(self._ask_second_hop, address, port, seconds)
        )

    async def _ask_second_hop(self, address: Address, port: int, seconds: float) -> tuple[bool, float]:
        """A TUN on the router counts as a second hop, and accepts a connection to any address as quickly as to this."""
        with contextlib.closing(self._probe(first_hop_rules.control_for(address), port, 2)) as probe:
            reply = await self._reply(probe, min(2 * seconds + 0.02, REPLY_SECONDS))
        return reply is Reply.ACCEPTED, HOLD_SECONDS

    async def _explain_answer(self, address: Address) -> FirstHop:
        # Each stays open, since Windows reports a refusal only after it has tried again for a second or two.
        targets: list[TtlProbe] = []
        try:
            for _ in range(_ICMP_TRIES):
                if targets:
                    await asyncio.sleep(_ICMP_SECONDS)
                port = random.choice(_UNUSED_PORTS)
                targets.append(self._probe(address, port, 1))
                control = await self._ask_control(targets[-1], address, port)
                replies = [each.reply() for each in targets]
                target = next((reply for reply in replies if reply is not Reply.SILENCE), Reply.SILENCE)
                if found := first_hop_rules.judge_answered(target, control, reports_expiry=self.reports_expiry):
                    return found
        finally:
            for each in targets:
                each.close()
        return FirstHop.INTERCEPTS

    async def _ask_control(self, target: TtlProbe, address: Address, port: int) -> Reply:
        """The reply to a probe of a nearby address, for comparison, unless the target's reply settles the matter."""
        # Behind a NAT in user space every address is answered for, and every control is silent.
        waits = self.reports_expiry or time.monotonic() > self._control_silent_until
        seconds = REPLY_SECONDS if waits else 0
        if await self._reply(target, seconds) in (Reply.ACCEPTED, Reply.TIME_EXCEEDED):
            return Reply.SILENCE
        with contextlib.closing(self._probe(first_hop_rules.control_for(address), port, 1)) as control:
            reply = await self._reply(control, seconds)
        if waits and reply is Reply.SILENCE:
            self._control_silent_until = time.monotonic() + HOLD_SECONDS
        return reply

    def _probe(self, address: Address, port: int, ttl: int) -> TtlProbe:
        try:
            return self._backend.probe(address, port, ttl)
        except OSError as error:
            raise NetworkError(f"Cannot open a socket: {cause(error)}", "Fetch fewer pages at once.") from None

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
