"""Reads a page as a browser shows it once its scripts have run, or says why it could not."""

import asyncio
import contextlib
import html
import logging
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from outfetch.browser import script_errors
from outfetch.browser.errors import MAY_LACK_CONTENT, NOT_RENDERED, BrowserError, no_screenshot
from outfetch.browser.interception import MAX_REQUESTS, Traffic, no_answer
from outfetch.browser.pool import Browser
from outfetch.browser.request_handler import Subrequests
from outfetch.browser.screenshot import take_screenshot
from outfetch.browser.snapshot import Snapshot, Withheld, snapshot, withheld
from outfetch.browser.wait import Outcome, settle
from outfetch.client.fetched_page import Fetched
from outfetch.client.secret_headers import masked, masked_document
from outfetch.convert.document import Document, Format
from outfetch.convert.html import blocked_pages
from outfetch.convert.registry import HTML_TYPES
from outfetch.convert.run import read_async
from outfetch.errors import FetchError
from outfetch.http.response_head import ResponseHead
from outfetch.network.guarded_client import GuardedClient
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_location

log = logging.getLogger(__name__)

# Shares of the time that is left: for the page to finish, and for all of rendering. The caller needs the rest.
_SETTLING_SHARE = 0.7
_RENDERING_SHARE = 0.9
_CONTENT_TYPE = "text/html; charset=utf-8"
_OTHERWISE = 'If this lacks the content, format="raw" may hold its data; or use another source.'
_LATE = "it did not finish in time. Its scripts may never end; if they are only slow, raise the timeout setting."


class Renderer:
    """Runs a fetched page in the browser, and converts the HTML that results."""

    def __init__(self, client: GuardedClient, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._browser = Browser(settings.browser, settings.browser_sandbox)
        self._drawing_browser = Browser(settings.browser, settings.browser_sandbox, draws=True)

    async def aclose(self) -> None:
        await asyncio.gather(self._browser.aclose(), self._drawing_browser.aclose())

    async def render(self, static: Fetched, url: Url, format: Format, deadline: Deadline) -> tuple[Fetched, bool]:
        """The rendered reading and True, or else `static` with a note that names the cause, and False.

        `static` is the ordinary fetch of `url`, with its body. One that is not HTML comes back as it is.
        """
        if static.document.content_type not in HTML_TYPES or not static.response.body:
            return static, False
        try:
            async with self._in_time(static, deadline) as settling_ends:
                return await self._rendered(static, url, format, settling_ends), True
        except BrowserError as error:
            cause = str(error)
        except FetchError as error:
            cause = f"what the browser showed could not be read ({error.code})."
        log.debug("not rendered: %s", cause)
        return static._replace(notes=(*static.notes, f"{NOT_RENDERED}: {cause} {_OTHERWISE}")), False

    async def screenshot(self, static: Fetched, url: Url, top: int, deadline: Deadline) -> Fetched:
        """`static`, the ordinary fetch of `url`, with its picture from `top` pixels down for a document."""
        requests = Subrequests(self._client, self._settings, static, url, draws=True)
        traffic = Traffic(requests.answer, draws=True)
        try:
            async with (
                self._in_time(static, deadline) as settling_ends,
                contextlib.aclosing(traffic),
                self._drawing_browser.tab(traffic) as tab,
            ):
                shot = await take_screenshot(tab, _address(static, url), top, settling_ends)
                gaps = _gaps(requests, traffic, shot.outcome)
        except BrowserError as error:
            raise no_screenshot(str(error), static.status) from None
        notes = [shot.note, f"The screenshot may lack content: {'; '.join(gaps)}." if gaps else ""]
        response = static.response._replace(
            url=_final_url(static.url, masked(self._settings, self._client.prepare(url), shot.view.url)),
            head=ResponseHead(requests.status, static.response.head.headers),
            assurance=requests.assurance,
        )
        document = Document("", static.document.title, "image/png", tuple(filter(None, notes)), image=shot.png)
        return static._replace(response=response, document=document, rendered=True)

    @contextlib.asynccontextmanager
    async def _in_time(self, static: Fetched, deadline: Deadline) -> AsyncIterator[float]:
        """Bounds the browser's work on a page, and gives the time by which the page must have settled."""
        if blocked_pages.CHALLENGE in static.document.notes:
            raise BrowserError("outfetch does not try to pass bot challenges.")
        deadline.doing, deadline.advice = f"rendering the page from {static.url.authority}", ""
        seconds = min(deadline.seconds_left, self._settings.timeout)
        try:
            async with asyncio.timeout(seconds * _RENDERING_SHARE):
                yield time.monotonic() + seconds * _SETTLING_SHARE
        except TimeoutError:
            raise BrowserError(_LATE) from None

    async def _rendered(self, static: Fetched, url: Url, format: Format, settling_ends: float) -> Fetched:
        requests = Subrequests(self._client, self._settings, static, url)
        traffic = Traffic(requests.answer)
        async with contextlib.aclosing(traffic), self._browser.tab(traffic) as tab:
            await tab.navigate(_address(static, url))
            outcome = await settle(tab, settling_ends)
            shown = await snapshot(tab, self._settings.max_bytes)
            notes = (*static.notes, *_notes(requests, traffic, outcome, shown, await withheld(tab)))
            errors = [] if outcome.has_content else await script_errors.script_errors(tab.page)
        named = self._client.prepare(url)
        if errors:
            errors = [masked(self._settings, named, error) for error in errors]
            notes += (script_errors.note(errors, is_private=static.response.is_private),)
        final_url = _final_url(static.url, masked(self._settings, named, shown.url))
        body = masked(self._settings, named, _source(shown, is_app=static.document.needs_script))
        document = await read_async(body, _CONTENT_TYPE, final_url.resource, format=format)
        if not document.content and not outcome.finished:
            raise BrowserError(_LATE)
        if not document.content and static.document.content and not static.document.needs_script:
            raise BrowserError(" ".join(["its scripts left it blank.", *(notes[-1:] if errors else ())]))
        response = static.response._replace(
            url=final_url,
            head=ResponseHead(requests.status, static.response.head.headers),
            assurance=requests.assurance,
            content_type=_CONTENT_TYPE,
            body=body,
            cut=static.response.cut or shown.is_cut,
        )
        document = replace(document, next_page=document.next_page or static.document.next_page)
        return Fetched(response, _with_scripts_run(masked_document(self._settings, named, document)), notes)


def _address(static: Fetched, named: Url) -> str:
    return str(static.url._replace(fragment=static.url.fragment or named.fragment))


def _final_url(served: Url, location: str) -> Url:
    """The URL to report. Many pages put the section on screen in their fragment, so only a hash route counts."""
    shown = parse_location(location, served)
    return served if shown.resource == served.resource and not shown.fragment.startswith(("/", "!")) else shown


def _source(shown: Snapshot, *, is_app: bool) -> bytes:
    """The HTML to convert. `data-rendered` tells the reader that scripts ran, and whether they wrote all of it."""
    start = f'<html lang="{html.escape(shown.language)}" data-rendered="{"app" if is_app else "page"}">'
    return f"<!doctype html>{start}{shown.html}".encode(errors="replace")


def _with_scripts_run(document: Document) -> Document:
    """Drops the note "needs JavaScript", which the reader gives any nearly empty page, even a rendered one."""
    notes = tuple(note for note in document.notes if note != blocked_pages.NEEDS_JAVASCRIPT)
    return replace(document, notes=notes if notes or document.content else (blocked_pages.NO_TEXT,), needs_script=False)


def _gaps(requests: Subrequests, traffic: Traffic, outcome: Outcome) -> list[str]:
    """What the page did not get. It gives counts, never a host or URL, which the page could choose."""
    gaps = [f"{count} of its requests {reason.value}" for reason, count in requests.dropped.items()]
    if traffic.is_capped:
        gaps.append(f"it went past the limit of {MAX_REQUESTS} requests")
    if outcome.tried_socket:
        gaps.append("it tried to open a WebSocket, which outfetch does not carry")
    if not outcome.finished:
        gaps.append(f"it was still {'loading' if traffic.awaited else 'changing'} when it was read")
    return gaps


def _notes(requests: Subrequests, traffic: Traffic, outcome: Outcome, shown: Snapshot, held: Withheld) -> Iterator[str]:
    gaps = _gaps(requests, traffic, outcome)
    if shown.unread_frames:
        gaps.append(f"{shown.unread_frames} of its frames could not be read")
    if held.lists or outcome.grows:
        gaps.append("a long list or table shows more only as one scrolls")
    if held.sections:
        gaps.append(f"it loads {held.sections} of its sections only on a click")
    if held.canvases:
        gaps.append(f"it draws {held.canvases} of its charts or pictures on a canvas, which has no text")
    if gaps:
        yield f"{MAY_LACK_CONTENT}: {'; '.join(gaps)}."
    if shown.is_cut:
        yield "The rendered page was cut at max_bytes. Raise that setting to read the rest."


async def browser_status(settings: Settings) -> str:
    """For `outfetch doctor`: which browser would be used, and whether it can render. It opens only a blank page."""
    if settings.render == "off":
        return 'not used (render = "off")'
    browser = Browser(settings.browser, settings.browser_sandbox)
    try:
        async with asyncio.timeout(settings.timeout), browser.tab(Traffic(no_answer)) as tab:
            await tab.page.call("Runtime.evaluate", expression="1")
            sandbox = "in its sandbox" if settings.browser_sandbox else "WITHOUT its sandbox (browser_sandbox = false)"
            status = f"{browser.program} ({await browser.version()}) can render, {sandbox}"
        return "\n  ".join([status, *_failures(browser)])
    except TimeoutError:
        cause = f"it did not start in {settings.timeout:g} s."
    except BrowserError as error:
        if browser.failures and not browser.program:
            return "\n  ".join(_failures(browser))
        cause = str(error)
    finally:
        await browser.aclose()
    return "\n  ".join([f"{browser.program or ''} cannot render: {cause}".lstrip(), *_failures(browser)])


def _failures(browser: Browser) -> list[str]:
    return [f"{program} cannot render: {reason}" for program, reason in browser.failures.items()]
