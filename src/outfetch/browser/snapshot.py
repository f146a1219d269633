"""Runs our scripts in each frame of a page, in an isolated world, where the page's own scripts cannot alter them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from outfetch.browser.devtools import Json, Session
from outfetch.browser.errors import BrowserError, CommandFailed
from outfetch.browser.tab import Tab

MAX_FRAMES = 30
_HUNG_FRAME_SECONDS = 8.0
# In CSS pixels: about a thousand rows of a table.
_MAX_HEIGHT = 50_000
# An empty marker at the very end of the page must come into view too.
_SPARE_HEIGHT = 100


def _function(name: str, *scripts: str) -> str:
    """The source of one JavaScript function that defines all that is in `scripts`, and calls `name`."""
    sources = [(files(__package__) / f"{script}.js").read_text(encoding="utf-8") for script in scripts]
    return "\n".join(["(...values) => {", *sources, f"return {name}(...values) }}"])


_PROBE = _function("probe", "probe")
_SCROLL = _function("scroll", "scroll")
_FLATTEN = _function("flatten", "tree", "hiding", "tables", "flatten")
_UNFOLD, _ANNOUNCE, _WITHHELD = (_function(name, "tree", "unfold") for name in ("unfold", "announce", "withheld"))


class Frame(NamedTuple):
    session: Session
    id: str
    parent: str | None
    url: str


class Probe(NamedTuple):
    """What probe.js says of a frame, or of all together."""

    loaded: bool = False
    has_content: bool = False
    """Whether there is text, other than a word that asks the visitor to wait."""
    digest: int = 0
    tried_socket: bool = False


class Withheld(NamedTuple):
    """Counts the lists, sections and canvases whose content could not all be read."""

    lists: int = 0
    sections: int = 0
    canvases: int = 0


class View(NamedTuple):
    """The part of a page that is in the window, in CSS pixels."""

    top: int
    height: int
    total: int
    url: str


class Snapshot(NamedTuple):
    html: str
    """The `<head>` and the `<body>`."""
    language: str
    url: str
    is_cut: bool
    unread_frames: int


async def probe(tab: Tab, *, hurry: bool) -> Probe:
    """With `hurry`, the timers that are due in the next few seconds fire now."""
    top, *others = await _in_each_frame(tab, _PROBE, hurry)
    probes = [Probe(*top or ()), *(Probe(*each) for each in others if each)]
    return Probe(
        loaded=probes[0].loaded,
        has_content=any(each.has_content for each in probes),
        digest=hash(tuple(each.digest for each in probes)),
        tried_socket=any(each.tried_socket for each in probes),
    )


async def unfold(tab: Tab) -> bool:
    """Makes room for all of the page, and presses its "Show more" buttons. False if nothing needed either."""
    results = await _in_each_frame(tab, _UNFOLD, _MAX_HEIGHT)
    height = min(results[0][1], _MAX_HEIGHT) if results[0] else 0
    if grows := height > tab.height:
        await tab.resize(height + _SPARE_HEIGHT)
        await _in_each_frame(tab, _ANNOUNCE)
    return grows or any(result[0] for result in results if result)


async def withheld(tab: Tab) -> Withheld:
    counts = filter(None, await _in_each_frame(tab, _WITHHELD))
    return Withheld(*map(sum, zip(*counts, strict=True)))


async def scroll(tab: Tab, top: int) -> View:
    """Scrolls to `top`, unless that is 0, and says what is in view."""
    page = (await _page_frames(tab))[0]
    top, height, total = await _run(page, await _world(page), _SCROLL, [{"value": min(top, 2**31)}])
    return View(top, height, total, page.url)


async def snapshot(tab: Tab, max_chars: int) -> Snapshot:
    """The page as one HTML document, with its shadow trees and frames in their places."""
    frames = await _page_frames(tab)
    cut = False

    async def flatten(frame: Frame) -> tuple[str, str]:
        nonlocal cut
        children = [each for each in frames[:MAX_FRAMES] if each.parent == frame.id]
        contents = await asyncio.gather(*map(flatten_child, children))
        world = await _world(frame)
        arguments: list[Json] = [{"value": frame.parent is None}, {"value": max_chars}]
        for child, content in zip(children, contents, strict=True):
            with contextlib.suppress(CommandFailed):
                owner = await frame.session.call("DOM.getFrameOwner", frameId=child.id)
                node = await frame.session.call(
                    "DOM.resolveNode", backendNodeId=owner["backendNodeId"], executionContextId=world
                )
                arguments += [{"objectId": node["object"]["objectId"]}, {"value": content}]
        html, language, is_cut = await _run(frame, world, _FLATTEN, arguments)
        cut |= is_cut
        return html, language

    async def flatten_child(frame: Frame) -> str:
        async with _tolerating(tab, frame.session):
            return "" if frame.url.startswith("chrome") else (await flatten(frame))[0]
        return ""

    html, language = await flatten(frames[0])
    return Snapshot(html, language, frames[0].url, cut, tab.lost_frames + len(frames[MAX_FRAMES:]))


async def _in_each_frame(tab: Tab, function: str, *values: object) -> list[Any]:
    """The function's result in each frame, the page's own first. It is None for a frame that could not run it."""

    async def one(frame: Frame) -> Any:
        async with _tolerating(tab, frame.session):
            return await _run(frame, await _world(frame), function, [{"value": value} for value in values])

    return await asyncio.gather(*map(one, (await _frames(tab))[:MAX_FRAMES])) or [None]


async def _page_frames(tab: Tab) -> list[Frame]:
    frames = await _frames(tab)
    if not frames or not frames[0].url.startswith("http"):
        raise BrowserError("it left for an address that is no web page.")
    return frames


async def _frames(tab: Tab) -> list[Frame]:
    """The page's own frame comes first. There are none while the page is between two documents."""

    async def of(session: Session) -> list[Frame]:
        async with _tolerating(tab, session):
            return list(_walk(session, (await session.call("Page.getFrameTree"))["frameTree"]))
        return []

    own, *others = await asyncio.gather(*map(of, [tab.page, *tab.frame_sessions[:MAX_FRAMES]]))
    return own and [*own, *(frame for frames in others for frame in frames)]


def _walk(session: Session, tree: Json) -> Iterator[Frame]:
    frame = tree["frame"]
    yield Frame(session, frame["id"], frame.get("parentId"), frame["url"] + frame.get("urlFragment", ""))
    for child in tree.get("childFrames", ()):
        yield from _walk(session, child)


@contextlib.asynccontextmanager
async def _tolerating(tab: Tab, session: Session) -> AsyncIterator[None]:
    """Ends the block quietly if a frame navigates, goes away, crashes or hangs. Only the page's own end is an error."""
    try:
        async with asyncio.timeout(None if session is tab.page else _HUNG_FRAME_SECONDS):
            yield
    except TimeoutError:
        tab.give_up(session, "a frame hung.")
    except BrowserError:
        if tab.page.error:
            raise tab.page.error from None


async def _world(frame: Frame) -> int:
    world = await frame.session.call("Page.createIsolatedWorld", frameId=frame.id, worldName="outfetch")
    return int(world["executionContextId"])


async def _run(frame: Frame, world: int, function: str, arguments: list[Json]) -> Any:
    reply = await frame.session.call(
        "Runtime.callFunctionOn",
        functionDeclaration=function,
        executionContextId=world,
        arguments=arguments,
        returnByValue=True,
    )
    if "exceptionDetails" in reply:
        raise BrowserError("its document could not be walked.")
    return reply["result"].get("value")
