"""Loads and reloads one PAC script, asks it for each hop's routes, and does the DNS look-ups that it needs."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any
from weakref import WeakValueDictionary

from outfetch.errors import Code, FetchError
from outfetch.proxy.pac.loading import load_script, local_path
from outfetch.proxy.pac.results import parse_result, visible_url
from outfetch.proxy.pac.sandbox import MEMORY_BYTES, Sandbox, ScriptError
from outfetch.runtime.cache import Cache
from outfetch.runtime.dependencies import require
from outfetch.runtime.refreshing_cache import Refreshing
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy, masked
from outfetch.urls.url import Url

# A script on this machine belongs to a proxy app, and changes when its user flips a switch.
LOCAL_SCRIPT_SECONDS = 2.0
REMOTE_SCRIPT_SECONDS = 30.0
RESULT_SECONDS = 10.0
FAILURE_SECONDS = 2.0
MAX_RESULTS = 1024
MAX_LOOKUPS = 20
LOOKUP_SECONDS = 4.0

_OWN_ADDRESSES = ""
_LOOPBACK_URL = re.compile(r"(?:https?://)?(?:localhost|127\.[0-9.]+|\[::1\])(?:[:/]|$)", re.IGNORECASE)

_Outcome = tuple[Proxy | None, ...] | str
"""Routes, or why there are none."""


class LocalScriptDown(FetchError):
    """The script's address is on loopback and serves no script, as when its proxy client has stopped."""


class PacScript:
    """One PAC script: keeps it loaded, asks it for a URL's routes, and caches its answers."""

    def __init__(
        self,
        location: str,
        download: Callable[[str, int], Awaitable[bytes]],
        resolve: Callable[[str], Awaitable[Sequence[Address]]],
        own_addresses: Callable[[], Sequence[Address]],
    ) -> None:
        self._location = location
        self._download = download
        self._resolve = resolve
        self._own_addresses = own_addresses
        self._on_loopback = _LOOPBACK_URL.match(location) is not None
        is_local = self._on_loopback or local_path(location)
        self._current = Refreshing(self._load, LOCAL_SCRIPT_SECONDS if is_local else REMOTE_SCRIPT_SECONDS)
        self._sandbox = Sandbox("")
        # Keyed by URL, or by origin where the script cannot see the URL. An origin has no final slash.
        self._outcomes: Cache[tuple[Sandbox, _Outcome]] = Cache(clock=monotonic, max_entries=MAX_RESULTS)
        self._origin_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._callers = 0

    @property
    def in_use(self) -> bool:
        return self._callers > 0

    async def routes(self, url: Url) -> tuple[Proxy | None, ...]:
        self._callers += 1
        try:
            sandbox = await self._current.get()
            if isinstance(sandbox, str):
                raise LocalScriptDown(Code.PROVIDER_ERROR, self._no_route(url, sandbox))
            outcome = self._remembered(sandbox, url) or await self._evaluate(sandbox, url)
        except ScriptError as error:
            outcome = str(error)
        finally:
            self._callers -= 1
        if isinstance(outcome, str):
            raise FetchError(Code.PROVIDER_ERROR, self._no_route(url, outcome))
        return outcome

    async def aclose(self) -> None:
        await self._current.aclose()
        self._sandbox.close()

    def _no_route(self, url: Url, why: str) -> str:
        return (
            f"The PAC script {masked(self._location)} gave no route to {url.host}: {why}. "
            "Fix the script or pac_url, or set OUTFETCH_PROXY to a proxy or to none."
        )

    async def _load(self) -> Sandbox | str:
        """The current script, or why one on loopback is down."""
        try:
            source = await load_script(self._location, self._download)
        except ScriptError as error:
            if not self._on_loopback:
                raise
            # Kept as a value, so that not every hop waits: Windows takes two seconds to refuse a connection.
            return str(error)
        require("quickjs")
        if source != self._sandbox.source:
            self._sandbox.close()
            self._sandbox = Sandbox(source)
            self._outcomes.clear()
        return self._sandbox

    def _remembered(self, sandbox: Sandbox, url: Url) -> _Outcome | None:
        for key in (url.origin, visible_url(url)):
            known = self._outcomes.get(key)
            if known and known[0] is sandbox:
                return known[1]
        return None

    async def _evaluate(self, sandbox: Sandbox, url: Url) -> _Outcome:
        # One question per origin at a time, so that a host on which the script hangs holds only one worker.
        async with self._origin_locks.setdefault(url.origin, asyncio.Lock()):
            if outcome := self._remembered(sandbox, url):
                return outcome
            key, seconds = visible_url(url), FAILURE_SECONDS
            try:
                reply = await self._run(sandbox, url)
                outcome = _routes_in(reply)
                key = key if reply.get("readsUrl") else url.origin
                seconds = 0 if reply.get("volatile") else RESULT_SECONDS
            except ScriptError as error:
                outcome = str(error)
            self._outcomes.put(key, (sandbox, outcome), seconds=seconds)
            return outcome

    async def _run(self, sandbox: Sandbox, url: Url) -> dict[str, Any]:
        answers: dict[str, list[str]] = {}
        while len(answers) <= MAX_LOOKUPS:
            reply = await sandbox.ask({"url": visible_url(url), "host": url.name, "answers": answers})
            name = reply.get("need")
            if not isinstance(name, str) or name in answers:
                return reply
            answers[name] = [str(address) for address in await self._look_up(name)]
        raise ScriptError(f"it looked up more than {MAX_LOOKUPS} names")

    async def _look_up(self, name: str) -> Sequence[Address]:
        if name == _OWN_ADDRESSES:
            # Scripts ask which network the machine is on. An address that ends in .1 is its own TUN or Docker bridge.
            found = (address for address in self._own_addresses() if not (address.is_loopback or address.is_link_local))
            return sorted(found, key=lambda address: address.packed[-1] == 1)
        # Behind a company's proxy, outside names often cannot be resolved, and scripts test for just that.
        with suppress(FetchError, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                return await self._resolve(name)
        return ()


def _routes_in(reply: dict[str, Any]) -> tuple[Proxy | None, ...]:
    result = reply.get("result")
    if not isinstance(result, str):
        error = str(reply.get("error"))
        if "out of memory" in error:
            raise ScriptError(f"it ran past its memory limit of {MEMORY_BYTES >> 20} MB and was stopped")
        raise ScriptError(_shown(error))
    if routes := parse_result(result):
        return routes
    raise ScriptError(f'it returned "{_shown(result)}", and not entries like "PROXY host:port; DIRECT"')


def _shown(text: str) -> str:
    """A script's words, made fit for a terminal and for a model."""
    words = "".join(character if character.isprintable() else " " for character in text).split()
    return " ".join(map(masked, words))[:200]
