"""One browser that starts on first need, serves a few pages at once, and ends when it has been idle for a while."""

import asyncio
import contextlib
import logging
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path

from outfetch.browser.devtools import Connection, Json, Session
from outfetch.browser.errors import BrowserError, BrowserExited
from outfetch.browser.interception import Traffic, no_answer
from outfetch.browser.locate import find_browsers
from outfetch.browser.process import Process
from outfetch.browser.tab import Tab
from outfetch.runtime.tasks import Background
from outfetch.runtime.threads import in_thread

log = logging.getLogger(__name__)

MAX_TABS = 4
IDLE_SECONDS = 120.0
# For as long as our copy of a macOS app runs, it takes the user's clicks on links and on that app in the Dock.
MAC_APP_IDLE_SECONDS = 3.0
_START_SECONDS = 60.0
# While another browser is left to try, so that one that hangs does not use up the call's time.
_TRIAL_SECONDS = 10.0
_CLOSE_TAB_SECONDS = 10.0
_WATCH_SECONDS = 0.2


class Browser:
    """Lends out tabs of one shared browser, which it starts on demand and ends when idle."""

    def __init__(self, setting: str | None, sandbox: bool, *, draws: bool = False) -> None:
        """One that `draws` is for screenshots, and shows images."""
        self.program: Path | None = None
        """The last one that started."""
        self.failures: dict[Path, str] = {}
        """Why each program that was tried at the last start did not do."""
        self._setting = setting
        self._sandbox = sandbox
        self._draws = draws
        self._background = Background()
        self._slots = asyncio.Semaphore(MAX_TABS)
        self._starting: asyncio.Task[Connection] | None = None
        self._users = 0
        self._last_used = time.monotonic()

    async def aclose(self) -> None:
        await self._background.aclose()

    async def version(self) -> str:
        connection = await self._connection()
        return str((await connection.browser.call("Browser.getVersion"))["product"])

    @contextlib.asynccontextmanager
    async def tab(self, traffic: Traffic) -> AsyncIterator[Tab]:
        """A blank page in a context of its own, which shares no cookie, storage or process with another."""
        async with self._slots:
            self._users += 1
            try:
                tab = Tab(await self._connection(), traffic)
                # Shielded, since a context whose creation was cancelled could never be closed.
                opening = self._background.spawn(tab.open())
                try:
                    await asyncio.shield(opening)
                    yield tab
                finally:
                    self._background.spawn(_close(tab, opening))
            finally:
                self._users -= 1
                self._last_used = time.monotonic()

    async def _connection(self) -> Connection:
        task = self._starting
        if not task or (task.done() and (task.cancelled() or task.exception() or task.result().browser.error)):
            task = self._starting = self._background.spawn(self._start())
        # Shielded, so that one caller's deadline does not cancel the start for the others.
        return await asyncio.shield(task)

    async def _start(self) -> Connection:
        """Starts the first browser that works, beginning with the one that worked last time."""
        programs = sorted(find_browsers(self._setting), key=lambda program: program != self.program)
        self.failures = {}
        for program in programs:
            on_trial = len(programs) > 1 and program != self.program
            seconds = _TRIAL_SECONDS if on_trial and program != programs[-1] else _START_SECONDS
            try:
                return await self._launch(program, seconds, on_trial)
            except BrowserError as error:
                log.debug("cannot use %s: %s", program, error)
                self.failures[program] = str(error)
        if len(set(self.failures.values())) == 1:
            raise BrowserError(self.failures[programs[0]])
        raise BrowserError(" ".join(f"{program.name}: {reason}" for program, reason in self.failures.items()))

    async def _launch(self, program: Path, seconds: float, on_trial: bool) -> Connection:
        process = Process(program, self._sandbox, draws=self._draws)
        connection = Connection(process.reader, process.writer, _refuse_request)
        ready = self._background.spawn(_prepare(connection, on_trial))
        try:
            async with asyncio.timeout(seconds):
                while not ready.done():
                    await asyncio.wait([ready], timeout=_WATCH_SECONDS)
                    process.check_policy()
            ready.result()
        except BaseException as error:
            reason = process.why_it_ended() if isinstance(error, BrowserExited) else error
            await _stop(process, connection)
            if isinstance(error, TimeoutError):
                reason = BrowserError(f"{program} did not start in {seconds:g} s.")
            raise reason from None
        self.program, self._last_used = program, time.monotonic()
        self._background.spawn(self._supervise(program, process, connection))
        return connection

    async def _supervise(self, program: Path, process: Process, connection: Connection) -> None:
        try:
            while not connection.browser.error and (
                self._users or time.monotonic() - self._last_used < _idle_seconds(program)
            ):
                await asyncio.sleep(_WATCH_SECONDS)
                if self._users:
                    await in_thread(process.limit_memory)
        finally:
            await _stop(process, connection)


def _idle_seconds(program: Path) -> float:
    return MAC_APP_IDLE_SECONDS if sys.platform == "darwin" and "headless" not in program.name else IDLE_SECONDS


async def _prepare(connection: Connection, on_trial: bool) -> None:
    await connection.browser.call("Fetch.enable")
    if on_trial:
        # Under some policies a browser answers, but opens no page for us.
        tab = Tab(connection, Traffic(no_answer))
        await tab.open()
        await tab.close()


async def _stop(process: Process, connection: Connection) -> None:
    connection.close()
    await asyncio.to_thread(process.end)


async def _close(tab: Tab, opening: asyncio.Task[None]) -> None:
    try:
        async with asyncio.timeout(_CLOSE_TAB_SECONDS):
            await asyncio.wait([opening])
            await tab.close()
    except (TimeoutError, BrowserError):
        # The page may still be running, and only the browser's end is sure to stop it.
        tab.connection.close()


def _refuse_request(session: Session, event: str, params: Json) -> None:
    """A request that no tab has answered is the browser's own, or that of a shared or service worker."""
    if event == "Fetch.requestPaused":
        session.send("Fetch.failRequest", requestId=params["requestId"], errorReason="BlockedByClient")
