"""Whom each system trusts. The stores of Windows and macOS are stood in for, except by the first test."""

import ctypes
import ssl
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import certifi
import pytest
import trustme

from outfetch.http import roots
from outfetch.http.keychain import Keychain
from outfetch.http.tls import TlsOptions, make_context
from testnet.programs import need

TLS, MAIL = "1.2.840.113635.100.1.3", "1.2.840.113635.100.1.8"
USER, ADMIN, SYSTEM = range(3)


def test_this_system_has_roots_and_openssl_verifies(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "no such file" if sys.platform == "linux" else "")
    context = make_context(TlsOptions(), None)
    assert (type(context), context.verify_mode, context.check_hostname) == (ssl.SSLContext, ssl.CERT_REQUIRED, True)
    assert context.cert_store_stats()["x509_ca"] > 50


def test_windows_trusts_its_root_store_and_mozillas_roots_less_what_it_distrusts(monkeypatch):
    company, mail, seen = (ssl.PEM_cert_to_DER_cert(trustme.CA().cert_pem.bytes().decode()) for _ in range(3))
    banned, public = map(ssl.PEM_cert_to_DER_cert, roots.PEM_CERTIFICATE.findall(certifi.contents())[:2])
    stores = {
        "ROOT": [(b"junk", "x509_asn", True), (company, "x509_asn", True), (mail, "x509_asn", {"1.3.6.1.5.5.7.3.4"})],
        "CA": [(seen, "x509_asn", True)],
        "Disallowed": [(banned, "x509_asn", True)],
    }
    monkeypatch.setattr(roots, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ssl, "enum_certificates", stores.get, raising=False)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    trusted = make_context(TlsOptions(), None).get_ca_certs(binary_form=True)
    assert [each in trusted for each in (company, public, mail, seen, banned)] == [True, True, False, False, False]
    assert roots.system_intermediates() == [seen]


class StandIn:
    def __init__(self, path):
        self.library = ctypes.CDLL(path)
        self.library.make.restype = ctypes.c_void_p
        self.domains = (ctypes.c_void_p * 3).in_dll(self.library, "domains")

    def make(self, value, text=""):
        text, number = value if isinstance(value, str) else text, value if isinstance(value, int) else 0
        made = ctypes.c_void_p(self.library.make(text.encode(), ctypes.c_long(number)))
        for key, item in value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ():
            self.library.add(made, self.make(key), item if isinstance(item, ctypes.c_void_p) else self.make(item))
        return made

    def trust(self, domain, **certificates):
        made = [self.make([] if settings is None else [settings], name) for name, settings in certificates.items()]
        self.domains[domain] = self.make(made)


def setting(result=None, policy=None, **more):
    given = {"Result": result, "Policy": policy and {"SecPolicyOid": policy}, **more}
    return {f"kSecTrustSettings{key}": value for key, value in given.items() if value}


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a Unix library")
def test_macos_trust_settings_are_read_as_apple_defines_them(tmp_path):
    path = str(tmp_path / "keychain.so")
    source = Path(__file__).with_name("keychain_stand_in.c")
    subprocess.run([need("cc"), "-shared", "-fPIC", "-o", path, source], check=True)
    system = StandIn(path)
    system.trust(SYSTEM, apple=None, denied=None, unspecified=None)
    assert Keychain(path, path).verdicts() == {b"apple": True, b"denied": True, b"unspecified": True}
    system.trust(
        ADMIN,
        always=[],
        by_default=[setting(policy=TLS)],
        as_root=[setting(3, MAIL), setting(2, TLS)],
        overridden=[setting(1)],
        denied=[setting(3)],
        unspecified=[setting(4, TLS)],
    )
    system.trust(
        USER,
        overridden=[setting(3, TLS)],
        mail_only=[setting(1, MAIL)],
        one_host=[setting(1, TLS, PolicyString="nas.example.com")],
        one_program=[setting(1, Application="Safari")],
        unreadable=None,
    )
    verdicts = Keychain(path, path).verdicts()
    assert {name for name in verdicts if verdicts[name]} == {
        b"apple",
        b"always",
        b"by_default",
        b"as_root",
        b"unspecified",
    }
    assert {name for name in verdicts if not verdicts[name]} == {b"denied", b"overridden"}
    assert ctypes.c_long.in_dll(system.library, "owned").value == 0
