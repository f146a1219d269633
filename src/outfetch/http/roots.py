"""The certificate authorities to trust: the system's, `SSL_CERT_FILE` and `ca_file`. Reading them sends nothing."""

import contextlib
import os
import re
import ssl
import sys
from pathlib import Path

from outfetch.errors import Code, FetchError
from outfetch.runtime import open_files

# For a Python whose OpenSSL was built for another system's paths.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/tls/cert.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
PEM_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]*-----END CERTIFICATE-----")


def load_roots(context: ssl.SSLContext, ca_file: str | None) -> None:
    files = {"ca_file": ca_file}
    if sys.platform in ("win32", "darwin"):
        for certificate in desktop_roots(_system_verdicts()):
            with contextlib.suppress(ssl.SSLError):  # These stores hold some that OpenSSL cannot parse.
                context.load_verify_locations(cadata=certificate)
        files["SSL_CERT_FILE"] = os.environ.get("SSL_CERT_FILE")
    else:
        context.set_default_verify_paths()
        open_files.check()  # That fails in silence, and the context would be kept without roots.
        if not ssl.get_default_verify_paths().cafile:
            files["the system's"] = next((path for path in _BUNDLES if Path(path).is_file()), None)
    for source, path in files.items():
        try:
            if path:
                context.load_verify_locations(path)
        except OSError:
            raise FetchError(
                Code.PROVIDER_ERROR, f"Cannot load certificates from {path} ({source}). Name a readable PEM file."
            ) from None


def desktop_roots(verdicts: dict[bytes, bool]) -> list[bytes]:
    """The certificates that the system trusts, and those of Mozilla's roots that it does not distrust.

    Windows installs a public root only when its own verifier first needs it, so its store alone would not do.
    """
    import certifi

    public = map(ssl.PEM_cert_to_DER_cert, PEM_CERTIFICATE.findall(certifi.contents()))
    return [certificate for certificate, trusted in (dict.fromkeys(public, True) | verdicts).items() if trusted]


def system_intermediates() -> list[bytes]:
    """Those that a company gives its Windows machines, and that its servers may therefore not send."""
    return list(_windows_store("CA"))


def _system_verdicts() -> dict[bytes, bool]:
    """Each certificate that the system has a trust setting for, and whether it may vouch for a server."""
    if sys.platform == "darwin":
        from outfetch.http.keychain import Keychain

        return Keychain().verdicts()
    # Not `load_default_certs`, which would make a root of every intermediate that Windows has seen.
    return _windows_store("ROOT") | dict.fromkeys(_windows_store("Disallowed"), False)


def _windows_store(name: str) -> dict[bytes, bool]:
    found: dict[bytes, bool] = {}
    if sys.platform == "win32":
        with contextlib.suppress(OSError):  # A sandbox may hide the store.
            for certificate, encoding, purposes in ssl.enum_certificates(name):
                if encoding == "x509_asn":
                    found[certificate] = purposes is True or ssl.Purpose.SERVER_AUTH.oid in (purposes or ())
    return found
