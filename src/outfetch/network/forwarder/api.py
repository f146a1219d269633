"""Reads from a forwarder's controller, the REST API of mihomo and sing-box. It sends only GET, and takes no proxy."""

import asyncio
import json
import os
import re
import sys
from typing import Any

from outfetch.errors import FetchError
from outfetch.guard.decisions import ReportUnavailable
from outfetch.http.backend import Backend
from outfetch.http.decompress import read_small
from outfetch.http.dial import Dialler
from outfetch.http.interfaces import Headers
from outfetch.http.pool import Pool, Request
from outfetch.http.stream import Stream
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.runtime.awake_timeout import awake_timeout
from outfetch.settings.schema import Settings
from outfetch.urls.ip import Address
from outfetch.urls.url import parse_url

ANSWER_SECONDS = 2.0
# A list of some 20,000 connections.
_MOST_BYTES = 16_000_000


class _LocalBackend(Backend):
    """Every connection goes to one Unix socket, or on Windows to one named pipe."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    async def connect(self, address: Address, port: int) -> Stream:
        loop, stream = asyncio.get_running_loop(), Stream()
        if sys.platform != "win32":
            await loop.create_unix_connection(lambda: stream, self._path)
        elif open_pipe := getattr(loop, "create_pipe_connection", None):
            transport, _ = await open_pipe(lambda: stream, self._path)
            stream.connection_made(transport)  # Unlike the others, this call returns before asyncio has made that one.
        else:
            raise OSError("this event loop has no named pipes")
        return stream


class Controller:
    """A read-only client of the forwarder's REST API."""

    def __init__(self, place: str, settings: Settings, backend: Backend) -> None:
        """`place` is a URL, or the path of a socket or pipe."""
        if "://" not in place:
            place, backend = "http://127.0.0.1", _LocalBackend(place)
        dialler = Dialler(backend, settings.ca_file)
        self._url = place
        self._secret_variable = settings.forwarder_secret_env
        self._pool = Pool(dialler)
        self._unguarded = UnguardedClient(backend, dialler, self._pool, settings.user_agent)

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def get(self, path: str) -> dict[str, Any]:
        """The JSON object at `path`. Raises ReportUnavailable."""

        async def exchange() -> tuple[int, bytes | None]:
            response = await self._unguarded.send(parse_url(self._url + path), None, Request(self._headers()))
            return response.status, await read_small(response, _MOST_BYTES)

        try:
            status, body = await awake_timeout(ANSWER_SECONDS, exchange)
        except TimeoutError:
            raise ReportUnavailable("it gave no answer in time") from None
        except FetchError:
            raise ReportUnavailable("it cannot be reached") from None
        if status in (401, 403):
            raise ReportUnavailable(self._why_refused())
        try:
            found = json.loads(body or b"")
        except (ValueError, RecursionError):
            found = None
        if status != 200 or not isinstance(found, dict):
            raise ReportUnavailable(f"it gave no controller's reply (status {status})")
        return found

    def _secret(self) -> str:
        return os.environ.get(self._secret_variable or "", "").strip()

    def _headers(self) -> Headers:
        secret = self._secret()
        if re.search(r"[\x00-\x1f\x7f]", secret):
            raise ReportUnavailable(f"the secret in {self._secret_variable} holds a control character")
        return self._unguarded.headers + ([(b"Authorization", b"Bearer " + os.fsencode(secret))] if secret else [])

    def _why_refused(self) -> str:
        if not self._secret_variable:
            return "it wants a secret; put that in a variable, and name the variable in forwarder_secret_env"
        if not self._secret():
            return f"it wants a secret, and the variable {self._secret_variable} is not set"
        return f"it rejected the secret in {self._secret_variable}"
