"""A page's requests: which are skipped, how many are allowed, and which are still awaited.

The answers come from the caller's `answer` function. Nothing here touches the network.
"""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import NamedTuple

from outfetch.browser.devtools import Json, Session
from outfetch.browser.errors import BrowserError
from outfetch.runtime.tasks import Background

MAX_REQUESTS = 500
_FLOOD = 10 * MAX_REQUESTS
_AT_ONCE = 32
# None of these can add to a page's text.
_SKIPPED_TYPES = {"Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "CSPViolationReport", "Prefetch"}
DRAWN_TYPES = ("Image", "Font", "Stylesheet")
_FONT_SHEET = re.compile(r"https?://fonts\.[^/]+/(?:css2?|icon)\?")
_CACHE_BUSTER = re.compile(r"\d{10,}")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}

DOCUMENT_HEADERS = (
    # No pop-ups, dialogs, downloads or links that start another program, in this document and all that it makes.
    (b"Content-Security-Policy", b"sandbox allow-scripts allow-same-origin allow-forms"),
    # A company's policy can override the WebRTC flag, but not this. Older browsers ignore it, and have prelude.js.
    (b"Connection-Allowlist", b'("*://*:*/*");redirects=allow;webrtc=block'),
)
# The body is passed on decoded and whole, and a server must not weaken DOCUMENT_HEADERS.
_DROPPED_HEADERS = {b"content-encoding", b"content-length", b"transfer-encoding", b"connection-allowlist"}


class Request(NamedTuple):
    """A request that the browser has paused, for outfetch to answer."""

    id: str
    url: str
    method: str
    headers: dict[str, str]
    """Names in lower case."""
    body: bytes
    frame: str
    type: str
    """What the reply is for, as DevTools names it: "Document", "Script", "Stylesheet", "XHR" and so on."""
    is_top: bool
    """Whether the frame is the page itself."""
    redirected_from: str | None
    """The id of the request whose redirect this follows."""

    @property
    def is_document(self) -> bool:
        return self.type == "Document"


class Reply(NamedTuple):
    status: int
    headers: Sequence[tuple[bytes, bytes]]
    body: bytes


class Traffic:
    """Fulfils or fails each paused request of one page, and counts them, so that `wait` can tell when it is done."""

    def __init__(self, answer: Callable[[Request], Awaitable[Reply | None]], *, draws: bool = False) -> None:
        """`answer` returns None to fail a request. If the page is drawn, it gets those for images and fonts too."""
        self._draws = draws
        self._answer = answer
        self._background = Background()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._asked: set[int] = set()
        self._last_reply: dict[str, int] = {}
        self._polled_paths: set[str] = set()
        self._events = 0
        self.count = 0
        self.in_flight = 0
        self.awaited = 0
        """The requests in flight that may bring something new, which those of a page that polls do not."""
        self.news = 0
        """How many such requests have ended."""

    @property
    def is_capped(self) -> bool:
        return self.count > MAX_REQUESTS

    @property
    def is_flood(self) -> bool:
        return self._events > _FLOOD

    async def aclose(self) -> None:
        self.count = MAX_REQUESTS + 1  # Later events must start nothing.
        await self._background.aclose()

    def handle(self, session: Session, event: Json, top_frame: str) -> None:
        """Takes a Fetch.requestPaused event."""
        self._events += 1
        request = _request(event, top_frame)
        if _is_skipped(request) and not (self._draws and request.type in DRAWN_TYPES):
            _fail(session, request)
            return
        self.count += 1
        # Past the cap a request is left to wait, since a failure would only make the page try again.
        if not self.is_capped:
            self._background.spawn(self._serve(session, request))

    async def _serve(self, session: Session, request: Request) -> None:
        path = request.url.partition("?")[0]
        key = hash((request.method, _CACHE_BUSTER.sub("", request.url), request.body))
        is_new = request.is_document or (
            key not in self._asked and (bool(request.body) or path not in self._polled_paths)
        )
        self._asked.add(key)
        self.in_flight += 1
        self.awaited += is_new
        try:
            async with self._slots:
                reply = await self._answer(request)
            if not (reply and await _fulfil(session, request, reply)):
                _fail(session, request)
        finally:
            self.in_flight -= 1
            self.awaited -= is_new
            self.news += is_new
        # A path that gives the same reply twice running is being polled, whatever its query says.
        digest = hash(reply and reply.body)
        if self._last_reply.get(path) == digest:
            self._polled_paths.add(path)
        else:
            self._polled_paths.discard(path)
        self._last_reply[path] = digest


def _request(event: Json, top_frame: str) -> Request:
    request = event["request"]
    return Request(
        id=event["requestId"],
        url=request["url"],
        method=request["method"],
        headers={name.lower(): value for name, value in request["headers"].items()},
        body=b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ())),
        frame=event["frameId"],
        type=event["resourceType"],
        is_top=event["frameId"] == top_frame,
        redirected_from=event.get("redirectedRequestId"),
    )


def _is_skipped(request: Request) -> bool:
    is_image = request.headers.get("accept", "").startswith("image/")
    return request.type in _SKIPPED_TYPES or is_image or bool(_FONT_SHEET.match(request.url))


async def _fulfil(session: Session, request: Request, reply: Reply) -> bool:
    headers = [(name, value) for name, value in reply.headers if name.lower() not in _DROPPED_HEADERS]
    headers += DOCUMENT_HEADERS if request.is_document else ()
    try:
        await session.call(
            "Fetch.fulfillRequest",
            requestId=request.id,
            responseCode=reply.status,
            responsePhrase=_PHRASES.get(reply.status, "Unknown"),
            binaryResponseHeaders=base64.b64encode(b"\0".join(map(b": ".join, headers))).decode(),
            body=base64.b64encode(reply.body).decode(),
        )
    except BrowserError:
        return False
    return True


def _fail(session: Session, request: Request) -> None:
    # An aborted navigation leaves the frame as it was. Any other failure would replace it with an error page.
    reason = "Aborted" if request.is_document else "BlockedByClient"
    session.send("Fetch.failRequest", requestId=request.id, errorReason=reason)


async def no_answer(_: Request) -> None:
    """The `answer` function for a page that stays blank."""
