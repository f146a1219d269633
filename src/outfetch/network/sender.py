"""Sends a judged URL's request, on a connection that is known to lead where the guard allows.

A name goes to a forwarder or proxy only while outfetch can watch where it is taken. Otherwise the address is pinned.
"""

import asyncio
import contextlib
import logging
import random
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from outfetch.guard import doh_rules, forwarder_rules, messages
from outfetch.guard.decisions import Assurance, Clearance, ForwardedName, Refusal, ReportUnavailable, Route, Rule
from outfetch.http.dial import Destination, Dialler
from outfetch.http.errors import (
    BadResponse,
    ConnectError,
    HandshakeDropped,
    NetworkError,
    ProxyError,
    TunnelForbidden,
)
from outfetch.http.pool import Pool, Request
from outfetch.network.check_url import CheckedUrl, UrlChecker, log_clearance
from outfetch.network.checks import (
    ControllerChecks,
    GuardChecks,
    Instruments,
    LeadsInside,
    PinnedChecks,
    RouterFound,
    Sniffed,
    TableChecks,
    Unseen,
)
from outfetch.network.detour import Detour, Sent
from outfetch.network.dns.real_records import RealRecordResolver
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.tasks import Background
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.network.forwarder.connection_check import ConnectionReporter

log = logging.getLogger(__name__)

# A private connection in the TCP table may be another program's, so a name gets more than one try.
_TRIES_BY_NAME = 3
_MOST_JITTER_SECONDS = 0.15
_TURN_SECONDS = 2.0
_UNREPORTED_SECONDS = 60.0
# How long mihomo goes on dialling a host.
_DIAL_SECONDS = 6.0
_EMPTY_LINE_REJECTED = (400, 501)


class Call(NamedTuple):
    """One request to send."""

    checked: CheckedUrl
    request_for: Callable[[Url], Request]
    deadline: Deadline


class Sender:
    """Chooses how a URL's connection is opened and checked, and what to try when a check fails."""

    def __init__(
        self,
        pool: Pool,
        dialler: Dialler,
        checker: UrlChecker,
        resolver: RealRecordResolver,
        instruments: Instruments,
        background: Background,
    ) -> None:
        self._pool = pool
        self._dialler = dialler
        self._checker = checker
        self._resolver = resolver
        self._instruments = instruments
        self._detour = Detour(instruments.system, resolver, background)
        self._retrying = asyncio.Lock()
        self._unreported: Cache[bool] = Cache(_UNREPORTED_SECONDS)
        """The origins about which the controller's report settled nothing."""

    def network_changed(self) -> None:
        self._detour.network_changed()
        self._unreported.clear()

    async def send(self, call: Call) -> Sent:
        checked, reporter, note = call.checked, self._instruments.reporter, ""
        opened = reporter and forwarder_rules.connection_to_open(checked.url, checked.forwarded_name, checked.verdict)
        try:
            if (
                reporter
                and checked.forwarded_name
                and opened
                and not self._unreported.get((checked.url.origin, checked.proxy))
            ):
                try:
                    return await self._send_reported(call, checked.forwarded_name, opened, reporter)
                except Unseen:
                    self._unreported.put((checked.url.origin, checked.proxy), True)
                    call = await self._judged_again(call, checked.url)
                except ReportUnavailable as error:
                    note = f"The controller in forwarder_api was of no use: {error}."
            if note and isinstance(checked.verdict, Refusal):
                raise Refusal(checked.verdict.rule, f"{checked.verdict.message} {note}")
            clearance, response = await self._send_unreported(call)
        except RouterFound:
            return await self.send(await self._judged_again(call, checked.url))
        return clearance.with_note(note) if note else clearance, response

    async def _send_unreported(self, call: Call) -> Sent:
        checked, clearance = call.checked, call.checked.clearance()
        if clearance.assurance in (Assurance.VERIFIED, Assurance.CERTIFICATE) or self._tun_may_sniff(clearance):
            return await self._send_watched(call, clearance)
        if not clearance.records:  # allow_hosts names the host, or verify is off.
            return await self._exchange(call, GuardChecks(checked, clearance, self._instruments))
        try:
            if clearance.rule is not Rule.REAL_RECORD:
                return await self._send_pinned(call, clearance, asyncio.Event())
            repeatable = call.request_for(clearance.url).repeatable
            return await self._detour.send(checked, clearance, partial(self._send_pinned, call), repeatable=repeatable)
        except TunnelForbidden:
            if checked.url.address:
                raise
        return await self._send_unpinned(call, clearance)

    def _tun_may_sniff(self, clearance: Clearance) -> bool:
        """Whether https to real addresses passes a forwarder on this machine, whose rules may need to see the name."""
        url, is_direct = clearance.url, clearance.route is Route.DIRECT and clearance.dials_records
        is_named = url.scheme == "https" and url.address is None
        return is_direct and is_named and self._checker.is_visible(url, None, clearance.addresses)

    async def _send_reported(
        self, call: Call, forwarded_name: ForwardedName, opened: Clearance, reporter: "ConnectionReporter"
    ) -> Sent:
        """By name, if the forwarder's controller says where that leads."""
        await reporter.ready(call.checked.proxy)
        checks = ControllerChecks(call.checked, forwarded_name, opened, self._instruments, reporter)
        try:
            return await self._exchange(call, checks)
        except Unseen:
            if checks.private_relay:
                self._checker.give_up_watching(opened.url, call.checked.proxy)
            raise
        except TunnelForbidden:
            raise Unseen from None
        except (LeadsInside, ConnectError):
            if checks.clearance is not opened:  # The report cleared it, so the failure is a public server's.
                raise
        await self._raise_public_failure(call, opened, reporter)
        raise messages.led_nowhere_public(opened.url)

    async def _send_watched(self, call: Call, clearance: Clearance) -> Sent:
        """By name, if the TCP table shows that it leads nowhere private; else to the address."""
        checked, whole_route = call.checked, False
        for tried in range(_TRIES_BY_NAME):
            try:
                async with self._turn_to_retry() if tried else contextlib.nullcontext():
                    return await self._exchange(call, TableChecks(checked, clearance, self._instruments))
            except LeadsInside:
                log.debug("%s: the forwarder may have connected to a private address", clearance.url.authority)
            except Unseen:
                log.debug("%s: the TCP table does not show where it leads", clearance.url.authority)
                whole_route = checked.proxy is not None
                break
            except TunnelForbidden:
                raise
            except ConnectError:
                await self._raise_public_failure(call, clearance)
                raise _no_trusted_connection(clearance) from None
        self._checker.give_up_watching(clearance.url, checked.proxy, whole_route=whole_route)
        pinned, response = await self._send_unreported(await self._judged_again(call, clearance.url))
        return pinned._replace(notes=clearance.notes + pinned.notes), response

    @contextlib.asynccontextmanager
    async def _turn_to_retry(self) -> AsyncIterator[None]:
        """Calls retry one at a time, or a public name would keep meeting the connections of a private one."""
        await asyncio.sleep(random.uniform(0, _MOST_JITTER_SECONDS))
        async with contextlib.AsyncExitStack() as turn:
            with contextlib.suppress(TimeoutError):  # A slow server must not hold up other calls.
                async with asyncio.timeout(_TURN_SECONDS):
                    await turn.enter_async_context(self._retrying)
            yield

    async def _send_pinned(self, call: Call, clearance: Clearance, alive: asyncio.Event) -> Sent:
        """To the judged addresses: in the quick way, and if that fails, after a silence that outwaits a sniffer."""
        url = clearance.url
        # The empty line may cost a request its first try, which some requests must not risk.
        silent = url.scheme == "http" and not call.request_for(url).repeatable
        pinned_checks = partial(PinnedChecks, call.checked, clearance, self._instruments, alive)
        checks, status = pinned_checks(silent=silent), None
        try:
            try:
                sent = await self._exchange(call, checks)
            except ConnectError:
                await checks.failed()
                raise
        except Sniffed:
            pass
        except BadResponse:
            if not checks.sent_empty_line:
                raise
        else:
            if not (checks.sent_empty_line and (status := sent[1].status) in _EMPTY_LINE_REJECTED):
                return sent
            await sent[1].aclose()
        sent = await self._exchange(call, pinned_checks(silent=True), fresh=True)
        if checks.sent_empty_line and sent[1].status != status:
            self._instruments.sniffer.note_rejected_empty_line(url)
        return sent

    async def _send_unpinned(self, call: Call, refused: Clearance) -> Sent:
        """The proxy takes no address on this port. Only https may then go by name."""
        checked, url = call.checked, refused.url
        if url.scheme == "http":
            return await self._send_as_https(call, url)
        if self._checker.led_inside(url, checked.proxy):
            raise messages.unpinned(url)
        answers, network = await self._resolver.system(url), self._instruments.system.local_network()
        by_name = doh_rules.judge_unpinned(refused, doh_rules.system_answer(answers, network), checked.policy, network)
        try:
            return await self._exchange(call, GuardChecks(checked, by_name, self._instruments))
        except TunnelForbidden:
            raise
        except ConnectError:
            raise _no_trusted_connection(by_name) from None

    async def _send_as_https(self, call: Call, url: Url) -> Sent:
        if url.authority != url.host:
            raise messages.unpinned(url)
        try:
            clearance, response = await self.send(await self._judged_again(call, url.as_https()))
        except ConnectError as error:
            raise messages.unpinned(url, f"over https: {error.reason}") from None
        note = f"Fetched {url.host} over https: the proxy will not carry plain http to an address that outfetch chose."
        return clearance.with_note(note), response

    async def _raise_public_failure(
        self, call: Call, failed: Clearance, reporter: "ConnectionReporter | None" = None
    ) -> None:
        """After a connection by name has failed, raise the error that the public address gives.

        The first error may describe a private service. No request is sent, since the forwarder's rules may be what
        forbids the name.
        """
        if not failed.records:
            return
        clearance = doh_rules.pinned(failed)
        url, proxy = clearance.url, call.checked.proxy_for(clearance)
        key = reporter and reporter.key(url, proxy, clearance.addresses)
        for silent in (False, True):
            checks = PinnedChecks(call.checked, clearance, self._instruments, asyncio.Event(), silent=silent)
            with contextlib.suppress(Sniffed, TunnelForbidden):
                try:
                    stream, _ = await self._dialler.dial(Destination(url, proxy, clearance.addresses, checks=checks))
                except ConnectError:
                    await checks.failed()
                    raise
                with contextlib.closing(stream), contextlib.suppress(TimeoutError, ReportUnavailable):
                    if reporter and key and url.scheme == "http":  # With no handshake, only the list can tell.
                        await asyncio.wait_for(reporter.report(stream, key), _DIAL_SECONDS)
                return

    async def _judged_again(self, call: Call, url: Url) -> Call:
        return call._replace(checked=await self._checker.check(url, call.checked.proxy, call.checked.policy))

    async def _exchange(self, call: Call, checks: GuardChecks, *, fresh: bool = False) -> Sent:
        clearance = checks.clearance
        url, proxy = clearance.url, call.checked.proxy_for(clearance)
        call.deadline.doing = f"waiting for {url.authority}" + (f" through the proxy {proxy}" if proxy else "")
        call.deadline.advice = clearance.advice
        log_clearance(clearance)
        # A placeholder or a proxy hides where a connection leads, so it is reused only under the checks that it had.
        group = (clearance.assurance is Assurance.ALLOWED, type(checks).__name__)
        destination = Destination(url, proxy, clearance.addresses, group, checks, isinstance(checks, ControllerChecks))
        try:
            response = await self._pool.send(destination, call.request_for(url), fresh=fresh)
        except ProxyError:
            raise
        except NetworkError as error:
            raise error.with_advice(clearance.advice) from None
        return checks.clearance, response


def _no_trusted_connection(clearance: Clearance) -> NetworkError:
    """One message for a closed port and a failed handshake, or errors would map the LAN."""
    return HandshakeDropped(
        f"Cannot open a trusted https connection to {clearance.url.authority} by its name",
        "The forwarder's or proxy's rules may forbid it, its relay may be down, or its DNS may lead to a server with "
        f"no trusted certificate. {clearance.advice}".strip(),
    )
