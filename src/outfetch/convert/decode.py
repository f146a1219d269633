"""Turns the bytes of any text into characters."""

import re

from w3lib.encoding import html_to_unicode

_META = re.compile(rb"<(?=_*meta)", re.IGNORECASE)
_ESCAPED_META = re.compile(r"<__(?=_*meta)", re.IGNORECASE | re.ASCII)


def decode(body: bytes, content_type: str | None, url: str | None, *, is_html: bool) -> str:
    """As a browser does: by the BOM, the header's charset, the text's own declaration or its bytes."""
    # Outside HTML a <meta charset> is only quoted. w3lib cannot be told so, and so the tag is escaped for the call.
    text = html_to_unicode(content_type, body if is_html else _META.sub(b"<__", body), url=url)[1]
    return text if is_html else _ESCAPED_META.sub("<", text)
