"""A missing intermediate certificate comes through the gate, completes a chain, and is never trusted for itself."""

import datetime
import random
import ssl
from typing import NamedTuple

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs7

from outfetch.excerpts.excerpt import Query
from outfetch.http import intermediates
from testnet import ROUTER
from testnet.http import Reply, listener, redirect

ISSUER_URL = "http://example.org/issuer"
SOON = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=9)


class Party(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def encoded(self, encoding=Encoding.DER):
        return self.certificate.public_bytes(encoding)


def issue(name, by=None, *, url=None, ca=True, until=SOON, key=None, issuer_name=None):
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    issuer = x509.Name.from_rfc4514_string(f"CN={issuer_name}") if issuer_name else by and by.certificate.subject
    builder = x509.CertificateBuilder(
        issuer or subject, subject, key.public_key(), x509.random_serial_number(), datetime.datetime(2020, 1, 1), until
    ).add_extension(x509.BasicConstraints(ca, None), critical=True)
    if not ca:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    if url:
        access = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(url))
        builder = builder.add_extension(x509.AuthorityInformationAccess([access]), critical=False)
    return Party(builder.sign(by.key if by else key, hashes.SHA256()), key)


@pytest.fixture
def root(tmp_path, lab):
    root = issue("Root")
    (tmp_path / "root.pem").write_bytes(root.encoded(Encoding.PEM))
    lab._settings["ca_file"] = tmp_path / "root.pem"
    return root


@pytest.fixture
def serve(lab, tmp_path):
    """example.com sends only its own certificate, from `issuer`, whose own is at ISSUER_URL."""

    def start(issuer, url=ISSUER_URL):
        leaf = issue("example.com", issuer, url=url, ca=False)
        key = leaf.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (tmp_path / "leaf.pem").write_bytes(leaf.encoded(Encoding.PEM) + key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "leaf.pem")
        lab.ports[443] = lab.origin.listen(listener("127.0.0.1"), context)
        lab.origin.routes["/issuer"] = Reply(issuer.encoded())

    return start


def paths(lab):
    return [request.path for request in lab.origin.requests]


async def assert_untrusted(lab, **settings):
    assert "is not trusted" in await lab.failure("example.com/page", "WEB_PROVIDER_ERROR", **settings)
    assert "/page" not in paths(lab)


@pytest.mark.parametrize("form", ["DER", "PEM", "PKCS #7", "redirect"])
async def test_it_completes_the_chain_and_is_fetched_once(lab, root, serve, form):
    serve(middle := issue("Middle", root))
    lab.origin.routes["/moved"] = lab.origin.routes["/issuer"]
    lab.origin.routes["/issuer"] = {
        "DER": Reply(middle.encoded()),
        "PEM": Reply(middle.encoded(Encoding.PEM)),
        "PKCS #7": Reply(pkcs7.serialize_certificates([root.certificate, middle.certificate], Encoding.DER)),
        "redirect": redirect("/moved"),
    }[form]
    lab.origin.default = Reply("here", headers={"connection": "close"})
    async with lab.session() as session:
        assert [(await session.page("example.com", Query())).content for _ in range(2)] == ["here"] * 2
    assert paths(lab).count("/issuer") == 1


@pytest.mark.parametrize("depth", [intermediates.MAX_DEPTH, intermediates.MAX_DEPTH + 1])
async def test_issuers_are_followed_to_a_depth(lab, root, serve, depth):
    party = root
    for level in range(depth):
        lab.origin.routes[f"/{level}"] = Reply(party.encoded())
        party = issue(f"Level {level}", party, url=f"http://example.org/{level}")
    serve(party)
    if depth > intermediates.MAX_DEPTH:
        await assert_untrusted(lab)
    else:
        assert (await lab.fetch("example.com")).status == 200
    assert sum(not request.tls for request in lab.origin.requests) == intermediates.MAX_DEPTH


def issued_by_each_other(_):
    one = issue("One")
    return issue("One", issue("Two", one), key=one.key)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda _: issue("Mine"), id="self-made"),
        pytest.param(lambda _: issue("My CA", issuer_name="my   ca"), id="self-made with its name in two spellings"),
        pytest.param(lambda _: issue("Middle", issue("Mine")), id="from an unknown root"),
        pytest.param(lambda _: issue("Middle", issue("Root")), id="from a forged root"),
        pytest.param(lambda root: issue("Middle", root, until=datetime.datetime(2021, 1, 1)), id="expired"),
        pytest.param(lambda root: issue("example.net", root, ca=False), id="no authority"),
        pytest.param(issued_by_each_other, id="in a ring"),
    ],
)
async def test_an_issuer_is_never_trusted_for_itself(lab, root, serve, make):
    serve(make(root))
    await assert_untrusted(lab)
    assert paths(lab) == ["/issuer"]


async def test_a_self_made_issuer_gains_nothing_from_the_roots_name(lab, root, serve):
    serve(issue("Root"))
    await assert_untrusted(lab)


async def test_a_self_made_root_gains_nothing_from_coming_with_its_intermediate(lab, root, serve):
    serve(middle := issue("Middle", mine := issue("Mine"), url=ISSUER_URL))
    lab.origin.routes["/issuer"] = Reply(middle.encoded() + mine.encoded())
    await assert_untrusted(lab)


@pytest.mark.parametrize("url", [f"http://{ROUTER}/issuer", "http://lan.example.org/issuer", "http://example.org/away"])
async def test_a_public_certificate_reaches_nothing_private_even_if_it_is_allowed(lab, root, serve, url):
    lab.dns.records["lan.example.org"] = [ROUTER]
    lab.origin.routes["/away"] = redirect(f"http://{ROUTER}/issuer")
    serve(issue("Middle", root), url)
    await assert_untrusted(lab, allow_hosts=[ROUTER, "lan.example.org", "example.com"])
    assert ROUTER not in lab.dialled


async def test_an_intranet_hosts_issuer_may_be_on_another_allowed_host(lab, root, serve):
    lab.dns.records["example.com"] = lab.dns.records["example.org"] = [ROUTER]
    serve(issue("Middle", root))
    await assert_untrusted(lab, allow_hosts=["example.com"])
    assert (await lab.fetch("example.com", allow_hosts=["example.com", "example.org"])).status == 200


async def test_a_download_is_bounded_in_size_and_never_nested(lab, root, serve):
    serve(middle := issue("Middle", root))
    lab.origin.routes["/issuer"] = Reply(middle.encoded() + bytes(intermediates.MAX_BYTES))
    await assert_untrusted(lab)
    lab.dialled.clear()
    serve(middle, "https://example.com/issuer")
    await assert_untrusted(lab)
    assert len(lab.dialled) == 3


async def test_an_issuer_that_stalls_keeps_to_the_deadline(lab, root, serve):
    serve(issue("Middle", root), "http://example.net/issuer")
    lab.dns.records["example.net"], lab.silent = ["93.184.216.99"], {"93.184.216.99"}
    await lab.failure("example.com", "WEB_FETCH_TIMEOUT", timeout=1)


async def test_the_systems_own_intermediates_come_before_a_download(lab, root, serve, monkeypatch):
    serve(middle := issue("Middle", root))
    monkeypatch.setattr(intermediates, "system_intermediates", lambda: [b"junk", middle.encoded()])
    await lab.fetch("example.com")
    assert paths(lab) == ["/"]


def test_damaged_files_never_raise():
    long_url = ISSUER_URL + "/x" * 80
    middle, chance = issue("Middle", issue("Root"), url=long_url), random.Random(2)
    assert intermediates.issuer_url(middle.encoded()) == long_url
    for _ in range(300):
        data = bytearray(middle.encoded(chance.choice([Encoding.DER, Encoding.PEM])))
        start = chance.randrange(len(data))
        data[start : start + chance.randrange(4)] = chance.randbytes(chance.randrange(4))
        intermediates.issuer_url(bytes(data))
        assert len(intermediates.usable(intermediates.certificates_in(bytes(data)))) <= 1
