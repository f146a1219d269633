"""Runs a script in child processes, where no loop, allocation or crash of its can harm a fetch."""

import asyncio
import json
from typing import Any

from outfetch.proxy.pac import worker as program
from outfetch.runtime.threads import in_thread
from outfetch.workers.process import Cause, Child, ChildError

SCRIPT_SECONDS = 2
MEMORY_BYTES = 64 * 1024 * 1024
MAX_WORKERS = 4
# Another worker starts only when the others seem stuck: a burst of quick questions needs just one.
_PATIENCE_SECONDS = 0.2
_START_SECONDS = 10
# The engine keeps to MEMORY_BYTES by its own count. This is for the whole process, in case that count is wrong.
_PROCESS_BYTES = 256 * 1024 * 1024


class ScriptError(Exception):
    """A PAC script failed. The message is a clause about the script."""


class Sandbox:
    """Runs one PAC script in child processes, and starts another when those are stuck."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._workers: set[_Worker] = set()
        self._idle: asyncio.Queue[_Worker] = asyncio.Queue()
        self._closed = False

    async def ask(self, question: dict[str, object]) -> dict[str, Any]:
        worker = await self._take()
        try:
            reply = await worker.ask(question)
        except BaseException:
            self._end(worker)
            raise
        if self._closed or not self._idle.empty():
            self._end(worker)
        else:
            self._idle.put_nowait(worker)
        return reply

    def close(self) -> None:
        """A worker that is busy ends when it has answered."""
        self._closed = True
        while not self._idle.empty():
            self._end(self._idle.get_nowait())

    async def _take(self) -> "_Worker":
        while self._workers:
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    worker = await self._idle.get()
            except TimeoutError:
                if len(self._workers) < MAX_WORKERS:
                    break
            else:
                if worker.child.is_alive:
                    return worker
                self._end(worker)
        self._workers.add(worker := _Worker(self.source))
        return worker

    def _end(self, worker: "_Worker") -> None:
        self._workers.remove(worker)
        worker.child.close()


class _Worker:
    """One child process, which answers one question at a time."""

    def __init__(self, source: str) -> None:
        try:
            self.child = Child("outfetch-pac", _PROCESS_BYTES, program.STACK_BYTES + 4 * 1024 * 1024)
        except ChildError as error:
            raise ScriptError(f"its sandbox could not be started ({error.detail})") from None
        self._unsent: str | None = source

    async def ask(self, question: dict[str, object]) -> dict[str, Any]:
        try:
            reply = json.loads(await in_thread(self._exchange, question))
        except ChildError as error:
            if error.cause is Cause.TIMED_OUT:
                raise ScriptError(f"it ran past its time limit of {SCRIPT_SECONDS} seconds and was stopped") from None
            reply = None
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise ScriptError("its sandbox crashed")
        return reply

    def _exchange(self, question: dict[str, object]) -> str:
        if self._unsent is not None:
            self.child.call(program.start, self._unsent, MEMORY_BYTES, seconds=_START_SECONDS)
            self._unsent = None
        return self.child.call(program.answer, question, seconds=SCRIPT_SECONDS)
