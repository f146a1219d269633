"""Old TLS 1.2 servers, and what is said of a certificate that fails."""

import datetime
import socket
import ssl
import subprocess

import pytest
import trustme

from testnet.forwarders import listening, wait_until
from testnet.http import listener
from testnet.programs import need

DH_1024 = """-----BEGIN DH PARAMETERS-----
MIGHAoGBANtN/lg45OtEiKuzuyMHIOqsffL5d0CYwaC9JChpAyQxomepdzaMG4FS
OucNBzXdxUqiLvkieqDbgltDMaYaiSPpiw6aU7nRk9e19yqgBLzHd7bdIhpabhma
gMsoCIxUjsSxApLdyujRNLphPuoFrinlxj8ENNKUVv6Mws2NTe/XAgEC
-----END DH PARAMETERS-----
"""


@pytest.fixture(scope="module")
def rsa_certificate(authority):
    return authority.ca.issue_cert("example.com", key_type=trustme.KeyType.RSA)


@pytest.fixture
def serve(lab, rsa_certificate, tmp_path):
    def start(ciphers="DEFAULT", version=ssl.TLSVersion.TLSv1_2, certificate=rsa_certificate):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
        certificate.configure_cert(context)
        (tmp_path / "dh.pem").write_text(DH_1024)
        context.load_dh_params(str(tmp_path / "dh.pem"))
        lab.ports[443] = lab.origin.listen(listener("127.0.0.1"), context)

    return start


@pytest.mark.parametrize(
    "ciphers",
    [
        "AES128-GCM-SHA256",
        "AES256-SHA",
        "ECDHE-RSA-AES128-SHA",
        "DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256",
        "DHE-RSA-AES256-SHA:AES128-SHA",
    ],
)
async def test_what_browsers_still_speak_is_spoken_and_verified(lab, serve, ciphers):
    serve(ciphers)
    assert (await lab.fetch("example.com")).status == 200
    await lab.failure("example.org", "WEB_PROVIDER_ERROR")
    assert len(lab.origin.requests) == 1


@pytest.mark.parametrize("ciphers", ["DHE-RSA-AES128-GCM-SHA256:NULL-SHA", "NULL-SHA256", "AECDH-AES128-SHA"])
async def test_nothing_weaker_is_spoken(lab, serve, ciphers):
    serve(ciphers)
    assert "TLS handshake" in await lab.failure("example.com", "WEB_PROVIDER_ERROR")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_nothing_older_is_spoken(lab, serve):
    serve(version=ssl.TLSVersion.TLSv1_1)
    assert "TLS handshake" in await lab.failure("example.com", "WEB_PROVIDER_ERROR")


@pytest.mark.sealed  # gnutls-serv listens on every address.
async def test_a_server_that_predates_secure_renegotiation(lab, rsa_certificate, tmp_path):
    rsa_certificate.private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "tls.pem")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        lab.ports[443] = port = reserved.getsockname()[1]
    options = ["--http", "-a", "-p", str(port), "--x509certfile", pem, "--x509keyfile", pem]
    priority = "NORMAL:-VERS-ALL:+VERS-TLS1.2:%DISABLE_SAFE_RENEGOTIATION"
    with subprocess.Popen([need("gnutls-serv"), *options, "--priority", priority]) as server:
        try:
            wait_until(lambda: listening(port), "gnutls-serv")
            assert "TLS1.2" in (await lab.fetch("example.com")).content
        finally:
            server.kill()


async def test_a_failed_certificate_gets_the_advice_that_fits(lab, serve, authority):
    serve(certificate=authority.ca.issue_cert("*.example.com"))
    lab.dns.records["old_site.example.com"] = lab.dns.records["example.com"]
    assert "underscore" in await lab.failure("old_site.example.com", "WEB_PROVIDER_ERROR")
    assert "spelling" in await lab.failure("example.org", "WEB_PROVIDER_ERROR")
    serve(certificate=authority.ca.issue_cert("example.com", not_after=datetime.datetime(2020, 1, 1)))
    assert "clock" in await lab.failure("example.com", "WEB_PROVIDER_ERROR")
    assert not lab.origin.requests
