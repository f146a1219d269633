"""Finds the intermediate certificates that a server did not send, as browsers do (RFC 5280, section 4.2.2.1).

Python can give OpenSSL more certificates only by adding them to its trust store. Without partial chains, the only ones
there that OpenSSL takes for anchors are the self-signed. So nothing found here can be trusted for itself as long as
`usable` lets through none that OpenSSL might call self-signed.
"""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import Any

from outfetch.errors import FetchError
from outfetch.http.roots import PEM_CERTIFICATE, system_intermediates
from outfetch.urls.url import Url, parse_url

log = logging.getLogger(__name__)

MAX_BYTES = 64 * 1024
MAX_DEPTH = 3
_MOST_IN_ONE_FILE = 8
_SECONDS = 5.0
# In DER: the identifier id-ad-caIssuers, then a URI and its length.
_ISSUER_URL = re.compile(
    rb"\x06\x08\x2b\x06\x01\x05\x05\x07\x30\x02\x86(?:\x81(.)|([\0-\x7f]))(?=https?://)", re.DOTALL
)
# In DER, alone or inside PKCS #7: a certificate's length, then the start of its version 3 contents.
_CERTIFICATE = re.compile(rb"\x30\x82(..)\x30(?:\x81.|\x82..)\xa0\x03\x02\x01\x02", re.DOTALL)
# The issuer's own server may lack an intermediate too, and so on without end.
_downloading = ContextVar("downloading an issuer", default=False)


async def missing_intermediates(
    read_leaf: Callable[[], Awaitable[bytes]], download: Callable[[Url, int], Awaitable[bytes]]
) -> AsyncGenerator[tuple[bytes, ...], None]:
    """Ever larger sets of intermediates to try. The next is looked for only if the caller asks for it."""
    if found := usable(system_intermediates()):
        yield found
    if _downloading.get():
        return
    certificate = await read_leaf()
    for _ in range(MAX_DEPTH):
        if not (issuers := await _download_issuers(certificate, download)):
            return
        found, certificate = found + issuers, issuers[-1]
        yield found


async def _download_issuers(certificate: bytes, download: Callable[[Url, int], Awaitable[bytes]]) -> tuple[bytes, ...]:
    if not (url := issuer_url(certificate)):
        return ()
    token = _downloading.set(True)
    try:
        async with asyncio.timeout(_SECONDS):
            data = await download(parse_url(url), MAX_BYTES)
    except (FetchError, TimeoutError) as error:
        log.debug("cannot download a missing intermediate certificate: %s", getattr(error, "code", "no answer in time"))
        return ()
    finally:
        _downloading.reset(token)
    return usable(certificates_in(data))


def issuer_url(certificate: bytes) -> str | None:
    if not (found := _ISSUER_URL.search(certificate)):
        return None
    return certificate[found.end() : found.end() + ord(found[1] or found[2])].decode("latin-1")


def certificates_in(data: bytes) -> list[bytes]:
    """What looks like a certificate in a file of DER, PKCS #7 or PEM."""
    try:
        found = [ssl.PEM_cert_to_DER_cert(text) for text in PEM_CERTIFICATE.findall(data.decode("latin-1"))]
    except ValueError:
        return []
    found += [data[each.start() : each.start() + 4 + int.from_bytes(each[1])] for each in _CERTIFICATE.finditer(data)]
    return found[:_MOST_IN_ONE_FILE]


def usable(candidates: Iterable[bytes]) -> tuple[bytes, ...]:
    """Those that are authorities, and were issued by another. Both are judged by OpenSSL's own reading of them."""
    kept = []
    for candidate in candidates:
        store = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            store.load_verify_locations(cadata=candidate)
            authorities: Any = zip(store.get_ca_certs(), store.get_ca_certs(binary_form=True), strict=True)
        except (ssl.SSLError, ValueError):
            continue
        kept += [der for fields, der in authorities if _letters(fields["subject"]) != _letters(fields["issuer"])]
    return tuple(kept)


def _letters(name: Any) -> list[str]:
    """Equal for any two names that OpenSSL calls equal, since it ignores case, spacing and a set's order."""
    text = "".join(value for part in name for _, value in part)
    return sorted(re.findall("[a-z0-9]", text.lower()))
