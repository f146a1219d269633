"""Answers the requests of one rendered page through the guarded client, and counts those that it could not."""

import asyncio
import contextlib
import logging
from collections import Counter
from enum import Enum
from functools import partial

from w3lib.encoding import html_encoding

from outfetch.browser.interception import DRAWN_TYPES, Reply, Request
from outfetch.browser.permissions import FramePermissions, Rights, rights_of_response
from outfetch.client.body import Received
from outfetch.client.fetched_page import Fetched
from outfetch.client.secret_headers import masked, secret_headers
from outfetch.convert.detect_type import media_type
from outfetch.errors import Code, FetchError
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Clearance
from outfetch.guard.local_names import is_local_name
from outfetch.guard.redirects import check_redirect
from outfetch.http import pool
from outfetch.http.decompress import ACCEPT_ENCODING, Body
from outfetch.network.guarded_client import GuardedClient
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_location

log = logging.getLogger(__name__)

MAX_PAGE_BYTES = 50_000_000
# The browser takes a body only whole, so it gets the events of a stream's first moments.
_EVENT_STREAM_SECONDS = 1.0
# A script, style sheet or image holds up the page, so one on another host must not hang: a firewall may be dropping it.
_FOREIGN_FILE_SECONDS = 8.0
_OWN_HEADERS = ("host", "user-agent", "accept-encoding", "content-length", "connection", "proxy-", "sec-ch-")
_DOCUMENT_TYPES = ("", "text/html", "application/xhtml+xml", "text/plain", "application/json")
# A 404 is left out: apps probe for files that they can do without.
_DENIED_STATUSES = (401, 403, 429)


class DropReason(Enum):
    """Why a request brought nothing. The value completes "N of the page's requests ..."."""

    REFUSED = "got refused by the guard"
    FAILED = "failed"
    TOO_LARGE = f"went past the limit of {MAX_PAGE_BYTES // 10**6} MB for one page"
    NOT_A_PAGE = "led to a file that is no web page"


class _Lost(Exception):
    """A request was dropped, for `reason`."""

    def __init__(self, reason: DropReason) -> None:
        self.reason = reason


class Subrequests:
    """Fetches what one rendered page asks for, within that page's rights and limits."""

    def __init__(
        self, client: GuardedClient, settings: Settings, static: Fetched, named: Url, *, draws: bool = False
    ) -> None:
        """`static` is the page as it was fetched without a browser, and `named` the URL that the caller gave."""
        self._client = client
        self._draws = draws
        self._settings = settings
        self._static: Fetched | None = static
        self._named = client.prepare(named)
        self._permissions = FramePermissions()
        self._bytes_left = MAX_PAGE_BYTES
        self._streams: set[str] = set()
        self._top = static.url
        self.status = static.status
        """That of the page's last document, which a script may have replaced."""
        self.assurance = static.response.assurance
        self.dropped: Counter[DropReason] = Counter()

    async def answer(self, request: Request) -> Reply | None:
        if (static := self._static) and request.is_top and request.is_document:
            self._static = None
            return self._masked(self._replay(request, static.response))
        if request.url in self._streams:
            return Reply(204, [], b"")  # This tells an EventSource not to connect again.
        try:
            return await self._fetch(request)
        except _Lost as lost:
            reason = lost.reason
        except TimeoutError:
            reason = DropReason.FAILED
        except FetchError as error:
            refused = error.code in (Code.BLOCKED_URL, Code.REDIRECT_BLOCKED, Code.INVALID_URL)
            reason = DropReason.REFUSED if refused else DropReason.FAILED
        log.debug("a request of the page to %s: %s", request.url.split("/")[2].rpartition("@")[2], reason.name)
        self._count(request, reason)
        return None

    def _count(self, request: Request, reason: DropReason) -> None:
        # A missing style sheet costs no text, so outside a screenshot it counts only if the guard refused it.
        if self._draws or request.type != "Stylesheet" or reason is DropReason.REFUSED:
            self.dropped[reason] += 1

    def _replay(self, request: Request, static: Received) -> Reply:
        """Answers the request for the page itself from the copy that was already fetched."""
        if request.url == static.url.resource:
            rights = self._rights(static.clearance, secret=not static.left_origin)
            self._permissions.record(request, rights, is_redirect=False)
        # The browser must take the body as the reader did, even where the server's label is wrong or missing.
        media = "application/xhtml+xml" if "xhtml" in media_type(static.content_type) else "text/html"
        charset = html_encoding(static.content_type, static.body, url=static.url.resource).replace("_", "-")
        headers = [(name, value) for name, value in static.head.headers if name.lower() != b"content-type"]
        return Reply(static.status, [*headers, (b"Content-Type", f"{media}; charset={charset}".encode())], static.body)

    async def _fetch(self, request: Request) -> Reply:
        asker = self._permissions.rights_of(request)
        url = parse_location(request.url, self._top)._replace(fragment="")
        is_page = request.is_top and request.is_document
        if is_page:
            check_redirect(self._top, url, self._settings.redirects)
        self._spend(len(request.body))
        is_foreign_file = request.type in ("Script", *DRAWN_TYPES) and url.host != self._top.host
        async with asyncio.timeout(_FOREIGN_FILE_SECONDS if is_foreign_file else None):
            clearance, response = await self._client.send(
                url,
                lambda cleared: self._request_for(cleared, request, asker),
                Deadline(),
                use_allow_hosts=asker.may_use_allow_hosts(url.origin),
            )
        try:
            self.assurance = self.assurance.weaker(clearance.assurance)
            is_redirect = response.location() is not None
            body = b"" if is_redirect else await self._receive(request, response)
        finally:
            await response.aclose()
        secret = asker.may_send_secret(clearance.url.origin)
        self._permissions.record(request, self._rights(clearance, secret=secret), is_redirect=is_redirect)
        if is_page and not is_redirect:
            self._top, self.status = url, response.status
        elif response.status >= 500 or response.status in _DENIED_STATUSES:
            self._count(request, DropReason.FAILED)
        reply = Reply(response.status, response.headers, body)
        return self._masked(reply) if secret else reply

    def _masked(self, reply: Reply) -> Reply:
        """Masks the secret if the server echoed it, or a redirect or the page's scripts could take it anywhere."""
        mask = partial(masked, self._settings, self._named)
        return Reply(reply.status, [(name, mask(value)) for name, value in reply.headers], mask(reply.body))

    def _request_for(self, url: Url, request: Request, asker: Rights) -> pool.Request:
        secrets = secret_headers(self._settings, self._named, url) if asker.may_send_secret(url.origin) else []
        replaced = {name.decode().lower() for name, _ in secrets}
        headers = [
            (b"User-Agent", self._settings.user_agent.encode()),
            (b"Accept-Encoding", ACCEPT_ENCODING),
            *(
                (name.encode(), value.encode(errors="replace"))
                for name, value in request.headers.items()
                if not name.startswith(_OWN_HEADERS) and name not in replaced
            ),
            *secrets,
        ]
        is_safe = request.method in ("GET", "HEAD", "OPTIONS")
        if request.body or not is_safe:
            headers.append((b"Content-Length", b"%d" % len(request.body)))
        return pool.Request(headers, request.method.encode(), request.body, repeatable=is_safe)

    async def _receive(self, request: Request, response: pool.Response) -> bytes:
        media = media_type(response.header(b"content-type"))
        is_attachment = (response.header(b"content-disposition") or "").lower().startswith("attachment")
        if request.is_document and (is_attachment or media not in _DOCUMENT_TYPES):
            raise _Lost(DropReason.NOT_A_PAGE)
        body, pieces = Body(response), []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_EVENT_STREAM_SECONDS if media == "text/event-stream" else None):
                while piece := await body.read():
                    self._spend(len(piece))
                    pieces.append(piece)
        if request.headers.get("accept") == "text/event-stream" and request.method == "GET":
            self._streams.add(request.url)
        return b"".join(pieces)

    def _spend(self, count: int) -> None:
        self._bytes_left -= count
        if self._bytes_left < 0:
            raise _Lost(DropReason.TOO_LARGE)

    def _rights(self, clearance: Clearance, *, secret: bool) -> Rights:
        # Behind a forwarder or a proxy, an allowed name's addresses are not seen, and it may well be a public site.
        url, network = clearance.url, self._client.local_network()
        kinds = {network.kind(address) for address in ((url.address,) if url.address else clearance.addresses)}
        seen_private = bool(kinds) and kinds.isdisjoint((Kind.PUBLIC, Kind.PLACEHOLDER))
        is_private = seen_private or (not url.address and is_local_name(url.name))
        return rights_of_response(clearance, is_private=is_private, secret=secret)
