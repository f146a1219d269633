"""A client of the DevTools protocol over a pair of pipes: JSON messages, each ended by a NUL.

A thread serves each pipe, since Windows cannot wait for an anonymous pipe in an event loop.
"""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import Callable, Iterator
from io import FileIO
from queue import SimpleQueue
from threading import Thread
from typing import Any

from outfetch.browser.errors import BrowserError, BrowserExited, CommandFailed

log = logging.getLogger(__name__)

Json = dict[str, Any]
Listener = Callable[["Session", str, Json], None]

# A page decides how large some events are, such as the one that carries a request's body.
_MAX_MESSAGE_BYTES = 64 * 2**20


class Session:
    """The commands and events of one target: the browser itself, a page, a frame in another process, or a worker."""

    def __init__(self, connection: "Connection", id: str, listener: Listener) -> None:
        self.id = id
        self.listener = listener
        self.error: BrowserError | None = None
        """Why the session is over, if it is."""
        self._connection = connection
        self._waiting: dict[int, asyncio.Future[Json]] = {}

    async def call(self, method: str, **params: object) -> Json:
        if self.error:
            raise self.error
        number = self.send(method, **params)
        self._waiting[number] = future = asyncio.get_running_loop().create_future()
        try:
            reply = await future
        finally:
            del self._waiting[number]
        if "result" not in reply:
            log.debug("%s failed: %s", method, reply.get("error", {}).get("code"))
            raise self.error or CommandFailed(method)
        result: Json = reply["result"]
        return result

    def send(self, method: str, **params: object) -> int:
        """Sends a command whose result does not matter. Returns its number."""
        return self._connection.write(
            {"method": method, "params": params} | ({"sessionId": self.id} if self.id else {})
        )

    def receive(self, message: Json) -> None:
        if "id" not in message:
            self.listener(self, message["method"], message.get("params", {}))
        elif (future := self._waiting.get(message["id"])) and not future.done():
            future.set_result(message)

    def close(self, error: BrowserError) -> None:
        """Fails the calls that wait, and all later ones, with `error`."""
        self.error = self.error or error
        self._connection.sessions.pop(self.id, None)
        for number in self._waiting:
            self.receive({"id": number})


class Connection:
    """The DevTools connection to one browser. It passes each reply and event to the session that it belongs to."""

    def __init__(self, reader: int, writer: int, listener: Listener) -> None:
        """Takes over both descriptors. `listener` gets the events of the browser's own session."""
        self.sessions: dict[str, Session] = {}
        self.browser = self.attach("", listener)
        self._numbers = itertools.count(1)
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        Thread(target=self._read, args=(reader, asyncio.get_running_loop()), daemon=True).start()
        Thread(target=self._write, args=(writer,), daemon=True).start()

    def attach(self, session_id: str, listener: Listener) -> Session:
        self.sessions[session_id] = session = Session(self, session_id, listener)
        return session

    def write(self, message: Json) -> int:
        number = next(self._numbers)
        self._outbox.put(json.dumps({"id": number, **message}).encode() + b"\0")
        return number

    def close(self) -> None:
        self._outbox.put(None)
        for session in list(self.sessions.values()):
            session.close(BrowserExited())

    def _dispatch(self, message: Json) -> None:
        if session := self.sessions.get(message.get("sessionId", "")):
            session.receive(message)

    def _read(self, descriptor: int, loop: asyncio.AbstractEventLoop) -> None:
        # The RuntimeError is that of a closed loop.
        with FileIO(descriptor) as pipe, contextlib.suppress(RuntimeError):
            try:
                for message in split_messages(iter(lambda: pipe.read(2**18), b""), _MAX_MESSAGE_BYTES):
                    loop.call_soon_threadsafe(self._dispatch, json.loads(message.decode(errors="replace")))
            except (OSError, ValueError) as error:
                log.debug("cannot read from the browser: %s", type(error).__name__)
            loop.call_soon_threadsafe(self.close)

    def _write(self, descriptor: int) -> None:
        with contextlib.suppress(OSError), open(descriptor, "wb") as pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()


def split_messages(chunks: Iterator[bytes], limit: int) -> Iterator[bytearray]:
    """The NUL-ended messages in `chunks`, without those that are longer than `limit`."""
    message = bytearray()
    for chunk in chunks:
        for index, piece in enumerate(chunk.split(b"\0")):
            if index:
                if len(message) <= limit:
                    yield message
                message = bytearray()
            if len(message) <= limit:
                message += piece
