"""Finds the intermediate certificates that a server did not send, as browsers do (RFC 5280, section 4.2.2.1).

Python can give OpenSSL more certificates only by adding them to its trust store. Without partial chains, the only ones
there that OpenSSL takes for anchors are the self-signed. So nothing found here can be trusted for itself as long as
`usable` lets through none that OpenSSL might call self-signed.
"""

import asyncio
import contextlib
import logging
import re
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import Any

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from outfetch.errors import FetchError
from outfetch.http.roots import system_intermediates
from outfetch.urls.url import Url, parse_url

log = logging.getLogger(__name__)

MAX_BYTES = 64 * 1024
MAX_DEPTH = 3
_MOST_IN_ONE_FILE = 8
_SECONDS = 5.0
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)
_UNREADABLE = (ValueError, x509.InvalidVersion, UnsupportedAlgorithm)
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
    """The first http or https URL at which the certificate says that its issuer's can be had."""
    try:
        extensions = x509.load_der_x509_certificate(certificate).extensions
        places = extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (*_UNREADABLE, x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        return None
    issuers = (
        place.access_location for place in places if place.access_method == AuthorityInformationAccessOID.CA_ISSUERS
    )
    urls = (name.value for name in issuers if isinstance(name, x509.UniformResourceIdentifier))
    return next((url for url in urls if url.startswith(("http://", "https://"))), None)


def certificates_in(data: bytes) -> list[bytes]:
    """The certificates in a file of DER, PEM or PKCS #7, each as DER."""
    for read in _READERS:
        with contextlib.suppress(*_UNREADABLE):
            return [certificate.public_bytes(Encoding.DER) for certificate in read(data)[:_MOST_IN_ONE_FILE]]
    return []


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
