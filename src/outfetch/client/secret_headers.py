"""The `secret_headers` setting: which request carries a secret, and keeping it out of whatever comes back."""

import binascii
import contextlib
import os
import re
from dataclasses import fields, replace
from typing import Any, AnyStr

from outfetch.convert.document import Document
from outfetch.errors import Code, FetchError
from outfetch.settings.schema import Settings
from outfetch.settings.values import SecretHeader
from outfetch.urls.url import Url

MASKED = "The response repeated a value of secret_headers, which was replaced by a run of the letter x."
NEEDS_HTTPS = "secret_headers has an entry for this host, but it is sent only if the URL is given as https."

# Anything shorter would be found in ordinary text.
_SHORTEST_SECRET = 6
# The value of one cookie or parameter among several, if it is long enough to be a token.
_PARAMETER = re.compile(r'="?([^\s;,"]{12,})')


def secret_headers(settings: Settings, named: Url, hop: Url) -> list[tuple[bytes, bytes]]:
    """The secret headers for a request to `hop`, in a call whose caller named the URL `named`.

    There are none unless both have the same https origin. Do not ask for a request that another origin caused, by a
    redirect or from a frame: it gets none, wherever it goes.
    """
    return [(each.header.encode(), _value(each)) for each in _entries(settings, hop) if each.origin == named.origin]


def withheld_from_http(settings: Settings, named: Url) -> bool:
    """Whether `named` would have carried a secret, had it been https."""
    return named.scheme == "http" and bool(_entries(settings, named.as_https()))


def masked(settings: Settings, named: Url, data: AnyStr) -> AnyStr:
    """`data` at the same length, with an x for each character of every secret of `named`'s origin."""
    values = [os.environ.get(each.env, "").strip() for each in _entries(settings, named)]
    parts = {part for value in values for part in _parts(value) if len(part) >= _SHORTEST_SECRET}
    if not parts:
        return data
    pattern = "(?i)" + "|".join(map(_spellings, sorted(parts, key=len, reverse=True)))
    if isinstance(data, bytes):
        return re.sub(pattern.encode(), lambda found: b"x" * len(found[0]), data)
    return re.sub(pattern, lambda found: "x" * len(found[0]), data)


def masked_document(settings: Settings, named: Url, document: Document) -> Document:
    """Masks what only reading brings out, such as a secret in a PDF or split between tags."""
    if not _entries(settings, named):
        return document
    texts = {each.name: text for each in fields(document) if isinstance(text := getattr(document, each.name), str)}
    changes: dict[str, Any] = {name: masked(settings, named, text) for name, text in texts.items()}
    headings = tuple(replace(heading, title=masked(settings, named, heading.title)) for heading in document.headings)
    return replace(document, headings=headings, **changes)


def _entries(settings: Settings, url: Url) -> list[SecretHeader]:
    return [each for each in settings.secret_headers if each.origin == url.origin]


def _value(secret: SecretHeader) -> bytes:
    value = os.environ.get(secret.env, "").strip()
    if value and value.isascii() and value.isprintable():
        return value.encode()
    fault = "holds a line break or a character that is not ASCII" if value else "is empty or not set"
    raise FetchError(
        Code.PROVIDER_ERROR,
        f"The variable {secret.env} {fault}, and secret_headers names it for {secret.origin}. "
        f"Set it to the whole value of the {secret.header} header, in the environment that starts outfetch.",
    )


def _parts(value: str) -> list[str]:
    """A header's value, and the pieces of it that are secret by themselves."""
    scheme, _, token = value.rpartition(" ")
    parts = [value, *_PARAMETER.findall(value)]
    if scheme.isalpha():
        parts.append(token)
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = binascii.a2b_base64(token).decode().partition(":")
            parts.append(password or user)
    return parts


def _spellings(secret: str) -> str:
    """A pattern for `secret` as it stands, and as a URL, JSON, Markdown or HTML would escape it."""
    return "".join(
        each
        if each.isalnum()
        else rf"(?:%(?:25)?{ord(each):02x}|\\u{ord(each):04x}|&#?\w{{2,8}};|\\?{re.escape(each)}|\+)"
        for each in secret
    )
