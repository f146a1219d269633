"""Reads the next page of a result from a `Link` header (RFC 8288)."""

import contextlib
import re

from outfetch.errors import FetchError
from outfetch.http.response_head import ResponseHead, escape_url_bytes
from outfetch.urls.url import Url, parse_location

_PARAMETER = r"""\s*+;\s*+([\w*-]++)\s*+(?:=\s*+("(?:[^"\\]|\\.)*+"|[^\s;,]*+))?"""
_LINK = re.compile(rf"<([^<>]*+)>((?:{_PARAMETER})*+)")


def next_page(response: ResponseHead, url: Url) -> str | None:
    """The absolute target of the first `rel=next` link that is about this response and can be fetched."""
    for value in response.values(b"link"):
        for link in _LINK.finditer(escape_url_bytes(value)):
            # Of a parameter that is given twice, the first counts.
            parameters = {name.lower(): text for name, text in reversed(re.findall(_PARAMETER, link[2]))}
            if "next" in parameters.get("rel", "").strip("\"'").lower().split() and "anchor" not in parameters:
                with contextlib.suppress(FetchError):
                    if (target := parse_location(link[1].strip(), url).resource) != url.resource:
                        return target
    return None
