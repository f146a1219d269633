"""Loads a PAC script's text from a URL or a file."""

import asyncio
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from outfetch.errors import FetchError
from outfetch.proxy.pac.sandbox import ScriptError
from outfetch.runtime.threads import in_thread
from outfetch.urls.url import join_url

MAX_SCRIPT_BYTES = 4_000_000
LOAD_SECONDS = 10


async def load_script(location: str, download: Callable[[str, int], Awaitable[bytes]]) -> str:
    path = local_path(location)
    try:
        async with asyncio.timeout(LOAD_SECONDS):
            body = await (in_thread(_read, path) if path else download(_web_url(location), MAX_SCRIPT_BYTES))
    except TimeoutError:
        raise ScriptError(f"it did not load in {LOAD_SECONDS} seconds") from None
    except FetchError as error:
        raise ScriptError(f"it could not be loaded ({error.message.removesuffix('.')})") from None
    if len(body) > MAX_SCRIPT_BYTES:
        raise ScriptError(f"it is larger than the limit of {MAX_SCRIPT_BYTES:,} bytes")
    source = html_to_unicode(None, body)[1]
    if re.match(r"\s*<(?!!--)", source):
        raise ScriptError("it is a web page, perhaps a login page, and not JavaScript")
    return source


def local_path(location: str, platform: str = sys.platform) -> str | None:
    """The file that a location names, if it does. Desktops also take a bare path."""
    if location.startswith("/") or re.match(r"[A-Za-z]:[/\\]", location):
        return location
    if not location.lower().startswith("file:"):
        return None
    path = re.sub(r"(?i)^//(?:localhost)?(?=/)", "", unquote(re.split("[?#]", location[len("file:") :])[0]))
    # Windows has both file:///C:/a.pac and file://C:\a.pac. What else starts with // is a share.
    return re.sub(r"^/+(?=[A-Za-z]:)", "", path) if platform == "win32" else path or "/"


def _web_url(location: str) -> str:
    url = location if "://" in location else f"http://{location}"
    try:
        # This escapes a password's brackets and full-width marks, which urlsplit would refuse and quote.
        return join_url(url, "")
    except ValueError:
        return url  # The download says what is wrong with it.


def _read(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_SCRIPT_BYTES + 1)
    except (OSError, ValueError) as error:
        raise ScriptError(f"it could not be read: {getattr(error, 'strerror', error)}") from None
