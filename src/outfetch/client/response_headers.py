"""What a response's status and headers ask of the client, and the notes that they call for."""

import contextlib
import re
import time
from collections.abc import Mapping
from typing import NamedTuple

from outfetch.convert.document import Document
from outfetch.convert.html.blocked_pages import CHALLENGE, LOGIN_WALL
from outfetch.errors import FetchError
from outfetch.http.response_head import ResponseHead, escape_url_bytes
from outfetch.urls.url import Url, parse_location

RETRY_PAUSE_SECONDS = 0.3
"""The wait before a retry, where the server names none."""
_LONGEST_WAIT_SECONDS = 5.0
_BUSY_STATUSES = frozenset({429, 502, 503, 504})

# By these Cloudflare, AWS WAF, Vercel and SiteGround say that they sent a challenge in the page's place.
_CHALLENGE_HEADERS = frozenset({b"cf-mitigated", b"x-amzn-waf-action", b"x-vercel-mitigated", b"sg-captcha"})
_COOKIE_HEADERS = ("set-cookie", "set-cookie2", "cookie")
_LOGIN_HEADERS = ("www-authenticate", "x-accepted-oauth-scopes", "x-accepted-github-permissions")
_SCHEMES = ("Bearer", "Basic", "Digest", "Negotiate", "NTLM", "Token", "OAuth")
_TOTAL_HEADERS = (b"x-total-count", b"x-total", b"total-count", b"x-wp-total", b"x-pagination-total-count")
_FORBIDDEN = (
    "The server refused the request and gave little reason. Some sites refuse clients that they do not know; the "
    "user_agent setting changes how outfetch names itself."
)
# A page with less text than this only announces its status or its redirect.
_BARE_CHARS = 400
_REFRESH = re.compile(r"""\s*([\d.]{1,9})\s*+[;,]?\s*+(?:url\s*+=\s*+)?+(?:'([^']*)|"([^"]*)|(.*))""", re.IGNORECASE)


class Refresh(NamedTuple):
    seconds: float
    target: str

    def replaces(self, document: Document) -> bool:
        """Whether it stands for a redirect, rather than for a timer on a page that is meant to be read."""
        chars = len(document.content.strip())
        return self.seconds <= 1 or not chars or (self.seconds <= 10 and chars < _BARE_CHARS)


def refresh(response: ResponseHead) -> Refresh | None:
    """The `Refresh` header, if it names a URL."""
    found = _REFRESH.match(escape_url_bytes(b"".join(response.values(b"refresh")[:1])))
    if not found or not (target := (found[2] or found[3] or found[4] or "").strip()):
        return None
    return Refresh(int(found[1].partition(".")[0] or 0), target)


def refresh_target(response: ResponseHead, url: Url, document: Document) -> str | None:
    """Where a `Refresh` header or a `<meta>` refresh of the page at `url` leads, if it stands for a redirect."""
    if response.status >= 400:
        return None
    if (header := refresh(response)) and header.replaces(document):
        with contextlib.suppress(FetchError):  # Browsers stay on the page if the target is no URL.
            if parse_location(header.target, url).resource != url.resource:
                return header.target
    return document.refresh_url


def retry_after(response: ResponseHead) -> float | None:
    """The seconds that an error's `Retry-After` header asks for."""
    if response.status < 400 or not (value := response.header(b"retry-after")):
        return None
    if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]*)?", value):
        return float(value)
    if (until := _timestamp(value)) is None:
        return None
    # By the server's own clock, since ours may differ.
    return max(0.0, until - (_timestamp(response.header(b"date") or "") or time.time()))


def retry_wait(response: ResponseHead) -> float | None:
    """The seconds after which to ask once more, or None if that is not worth it."""
    if response.status not in _BUSY_STATUSES or is_challenge(response):
        return None
    asked = retry_after(response)
    if asked is None:
        return RETRY_PAUSE_SECONDS
    return asked if asked <= _LONGEST_WAIT_SECONDS else None


def is_challenge(response: ResponseHead) -> bool:
    return response.status != 200 and any(
        name.lower() in _CHALLENGE_HEADERS and value.lower() in (b"challenge", b"captcha")
        for name, value in response.headers
    )


def is_no_store(response: ResponseHead) -> bool:
    directives = b",".join(response.values(b"cache-control")).lower().split(b",")
    return b"no-store" in map(bytes.strip, directives) or is_challenge(response)


def shown_headers(response: ResponseHead) -> dict[str, str]:
    """By lower-case name, with repeats joined, and without cookies."""
    values: dict[str, list[str]] = {}
    for name, value in response.headers:
        values.setdefault(name.decode("latin-1").lower(), []).append(value.decode(errors="replace"))
    return {name: ", ".join(each) for name, each in values.items() if name not in _COOKIE_HEADERS}


def login_headers(status: int, headers: Mapping[str, str]) -> dict[str, str]:
    """Those of `shown_headers` by which a server says what it wants. A secret's owner can act on them."""
    return {name: headers[name] for name in _LOGIN_HEADERS if headers.get(name)} if status in (401, 403) else {}


def notes(response: ResponseHead, document: Document, origin: str) -> list[str]:
    """What the status and the headers say, and the document's own notes do not."""
    if CHALLENGE in document.notes:
        return []
    if is_challenge(response):
        return [CHALLENGE]
    if response.status < 300:
        return _total(response)
    if seconds := retry_after(response):
        return [f"The server asks for a wait of {seconds:,.0f} s before the next request (Retry-After)."]
    if response.status in (403, 429) and response.header(b"x-ratelimit-remaining") == "0":
        return [
            f"The server's rate limit is used up. Try again later; a token in secret_headers for {origin} may raise it."
        ]
    if response.status == 401 or login_headers(response.status, shown_headers(response)):
        # A server chooses its scheme's name, so a note gives only a known one.
        asked = b",".join(response.values(b"www-authenticate")).decode("latin-1").lower()
        schemes = " or ".join(name for name in _SCHEMES if re.search(rf"(?:^|,)\s*{name.lower()}\b", asked))
        login = f"a login ({schemes})" if schemes else "a login"
        return [f"The server asks for {login}, or for one with more rights. secret_headers can hold one for {origin}."]
    bare = response.status == 403 and len(document.content) < _BARE_CHARS and LOGIN_WALL not in document.notes
    return [_FORBIDDEN] if bare else []


def _total(response: ResponseHead) -> list[str]:
    """How many items a paged API has, by the headers that frameworks give that in."""
    totals = [response.header(name) for name in _TOTAL_HEADERS]
    if found := re.fullmatch(r"(?!bytes)[a-z]* ?\d+-\d+/(\d+)", response.header(b"content-range") or ""):
        totals.append(found[1])
    total = next((each for each in totals if re.fullmatch("[0-9]{1,12}", each or "")), None)
    return [f"The server says that the whole list has {int(total)} items. This may be one page of it."] if total else []


def _timestamp(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
