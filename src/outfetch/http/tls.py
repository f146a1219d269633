"""TLS contexts, and what a failed handshake means.

OpenSSL verifies every certificate, on every system. The verifiers of Windows and macOS would download issuers and
revocation lists from URLs that the server chose, outside the guard and past the deadline.
"""

import asyncio
import ssl
from typing import NamedTuple

from outfetch.http.errors import ConnectError, HandshakeDropped, cause
from outfetch.http.roots import load_roots
from outfetch.runtime.cache import Cache

# For TLS 1.2, best first: Python's own choice, then the CBC-SHA1 and RSA key exchange that browsers still offer.
_CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:kRSA+AES:!aNULL:!aDSS:!AESCCM:!PSK"
# Servers that predate RFC 5746. Python names the option from 3.12.
_OP_LEGACY_SERVER_CONNECT = 0x4
# OpenSSL's X509_V_ERR codes.
_NO_ISSUER = frozenset({2, 20, 21})
_OUT_OF_DATE = frozenset({9, 10})
_WRONG_NAME = frozenset({62, 64})
# Each holds every root, about a megabyte.
_MOST_CONTEXTS = 8
_CONTEXT_SECONDS = 3600


class TlsOptions(NamedTuple):
    """The options that need a TLS context of their own."""

    protocols: tuple[str, ...] = ("h2", "http/1.1")
    dhe: bool = True
    """Off for a server that prefers Diffie-Hellman in a group that is too small."""
    intermediates: tuple[bytes, ...] = ()
    """Certificates that the server should have sent. None may be self-signed: see intermediates.py."""


class Contexts:
    """Makes each context once, in a thread, since reading the roots takes tens of milliseconds."""

    def __init__(self, ca_file: str | None) -> None:
        self._ca_file = ca_file
        self._kept: Cache[ssl.SSLContext] = Cache(_CONTEXT_SECONDS, max_entries=_MOST_CONTEXTS)
        self._making = asyncio.Lock()

    async def get(self, options: TlsOptions) -> ssl.SSLContext:
        if context := self._kept.get(options):
            return context
        async with self._making:
            # Not a daemon thread, which could still be inside OpenSSL while the process exits.
            context = self._kept.get(options) or await asyncio.to_thread(make_context, options, self._ca_file)
            self._kept.put(options, context)
        return context


def make_context(options: TlsOptions, ca_file: str | None) -> ssl.SSLContext:
    context = _context(options)
    load_roots(context, ca_file)
    if options.intermediates:
        # With no partial chains, OpenSSL ends a chain only at a self-signed certificate, so these are never anchors.
        context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_verify_locations(cadata=b"".join(options.intermediates))
    else:
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def unverified_context(options: TlsOptions) -> ssl.SSLContext:
    """For reading a server's certificate. Nothing may be sent on a connection that uses it."""
    context = _context(options)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _context(options: TlsOptions) -> ssl.SSLContext:
    # Not `ssl.create_default_context`: from Python 3.13 it is strict about details that company CAs often get wrong.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers(_CIPHERS if options.dhe else f"{_CIPHERS}:!DHE")
    context.set_alpn_protocols(options.protocols)
    return context


def is_weak_dh(error: OSError) -> bool:
    return getattr(error, "reason", None) == "DH_KEY_TOO_SMALL"


def lacks_issuer(error: OSError) -> bool:
    return getattr(error, "verify_code", None) in _NO_ISSUER


def handshake_error(who: str, name: str, error: OSError) -> ConnectError:
    """`who` is how the message calls the server, and `name` is the one that its certificate had to prove."""
    if not isinstance(error, ssl.SSLCertVerificationError):
        kind = HandshakeDropped if isinstance(error, ConnectionError | ssl.SSLEOFError) else ConnectError
        too_old = getattr(error, "reason", None) in ("UNSUPPORTED_PROTOCOL", "TLSV1_ALERT_PROTOCOL_VERSION")
        advice = (
            "outfetch needs TLS 1.2 or later. Use another source."
            if too_old
            else "The server may be down, blocked or not serve https. Try again later, or try http."
        )
        return kind(f"The TLS handshake with {who} failed: {cause(error)}", advice)
    if error.verify_code in _OUT_OF_DATE:
        advice = "If this machine's clock is right, the site has to renew it. Use another source."
    elif error.verify_code not in _WRONG_NAME:
        advice = "If your network has its own CA, set ca_file."
    elif "_" in name:
        advice = "A wildcard certificate never covers a name with an underscore. Use another name of the site."
    else:
        advice = "Check the host's spelling, with and without www."
    return ConnectError(f"The TLS certificate of {who} is not trusted: {error.verify_message}", advice)
