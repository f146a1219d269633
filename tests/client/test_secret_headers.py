"""secret_headers: a secret goes to its own origin alone, and comes back in nothing."""

import base64
import html
import json
import logging
from urllib.parse import quote

import pytest

from outfetch.client import secret_headers
from outfetch.client.redirects import RedirectFollower
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import parse_url
from testnet import ORIGIN, ROUTER
from testnet.http import Reply, redirect

TOKEN = "k3y_Zq/81+Tide&Quay="
VALUE = f"Bearer {TOKEN}"
WIKI = {"secret_headers": [{"host": "example.com", "header": "Authorization", "env": "WIKI_TOKEN"}]}


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("WIKI_TOKEN", f"{VALUE}\n")


def carried(lab):
    return [request.headers.get("authorization") == VALUE for request in lab.origin.requests]


@pytest.mark.parametrize(
    ("hops", "expected"),
    [
        (["https://example.com", "https://example.com"], [True, True]),
        (["https://example.com", "https://www.example.com"], [True, False]),
        (["https://example.com", "https://example.com:8443"], [True, False]),
        (["https://example.com", "http://example.com"], [True, False]),
        (["https://example.com", "https://example.org", "https://example.com"], [True, False, False]),
        (["https://example.org", "https://example.com"], [False, False]),
        (["http://example.com", "https://example.com"], [False, False]),
    ],
)
@pytest.mark.parametrize("move", [redirect, lambda url: Reply(f'<meta http-equiv="refresh" content="0; url={url}">')])
async def test_it_goes_only_to_the_origin_that_the_caller_named(lab, hops, expected, move):
    lab.origin.routes |= {f"/{number}": move(f"{origin}/{number + 1}") for number, origin in enumerate(hops[1:])}
    page = await lab.fetch(f"{hops[0]}/0", **WIKI)
    assert (carried(lab), secret_headers.NEEDS_HTTPS in page.notes) == (expected, hops[0].startswith("http:"))


async def test_upgrade_https_makes_an_http_url_name_the_https_origin(lab):
    await lab.fetch("http://example.com", upgrade_https=True, **WIKI)
    assert carried(lab) == [True]


async def test_a_page_of_another_origin_cannot_have_it_sent(lab):
    async with lab.session(**WIKI) as session:
        for initiator in ("example.org", "example.com/docs"):
            follower = RedirectFollower(session.client, session.settings, Deadline(), initiator=parse_url(initiator))
            await follower.get(parse_url("example.com"), "*/*")
    assert carried(lab) == [False, True]


FILE_PAGE, RAW_HOST, RAW_PATH = (
    "https://github.com/ann/tides/blob/main/a",
    "raw.githubusercontent.com",
    "/ann/tides/main/a",
)
RAW = {"secret_headers": [{"host": RAW_HOST, "header": "Authorization", "env": "WIKI_TOKEN"}]}


@pytest.fixture
def code_host(lab):
    lab.dns.records |= {"github.com": [ORIGIN], RAW_HOST: [ORIGIN]}
    lab.origin.routes[RAW_PATH] = Reply(f"got {TOKEN}", content_type="text/plain")
    return lab


async def test_it_goes_with_our_own_rewrite_and_is_masked_there(code_host):
    page = await code_host.fetch(FILE_PAGE, **RAW)
    assert (carried(code_host), page.content) == ([True], "got " + "x" * len(TOKEN))


async def test_a_rewrite_does_not_carry_the_secret_of_the_pages_host(code_host):
    await code_host.fetch(FILE_PAGE, secret_headers=[RAW["secret_headers"][0] | {"host": "github.com"}])
    assert carried(code_host) == [False]


async def test_it_does_not_come_back_with_a_rewrite_that_was_redirected_away(code_host):
    code_host.origin.routes |= {RAW_PATH: redirect("https://example.org/1"), "/1": redirect(f"https://{RAW_HOST}/2")}
    await code_host.fetch(FILE_PAGE, **RAW)
    assert carried(code_host)[:3] == [True, False, False]


async def test_a_page_that_a_redirect_or_a_crawl_supplied_gains_none_by_a_rewrite(code_host):
    code_host.origin.routes["/short"] = redirect(FILE_PAGE)
    async with code_host.session(**RAW) as session:
        await session.page("example.org/short", Query())
        await session.loader.load(parse_url(FILE_PAGE), Query(), Deadline(), initiator=parse_url("github.com"))
    assert set(carried(code_host)) == {False}


async def test_a_rewrite_to_another_host_gets_no_allow_hosts(code_host):
    code_host.dns.records[RAW_HOST] = [ROUTER]
    await code_host.fetch(FILE_PAGE, allow_hosts=RAW_HOST, **RAW)
    assert [request.host for request in code_host.origin.requests] == ["github.com"]


async def test_it_allows_no_private_host(lab):
    lab.dns.records["example.com"] = [ROUTER]
    await lab.refusal("example.com", **WIKI)


@pytest.mark.parametrize("value", ["", " ", "tide\r\nX-Other: quay", "tide令牌"])
async def test_an_unusable_variable_is_named_and_not_shown(lab, monkeypatch, value):
    monkeypatch.setenv("WIKI_TOKEN", value)
    message = await lab.failure("example.com", "WEB_PROVIDER_ERROR", **WIKI)
    assert ("WIKI_TOKEN" in message, "tide" in message, lab.origin.requests) == (True, False, [])
    assert (await lab.fetch("example.org", **WIKI)).status == 200


async def test_a_secret_cookie_joins_those_that_the_site_sets(lab):
    lab.origin.routes["/"] = redirect("/next", set_cookie="seen=1")
    await lab.fetch("example.com", secret_headers=[{"host": "example.com", "header": "cookie", "env": "WIKI_TOKEN"}])
    assert [request.headers["cookie"] for request in lab.origin.requests] == [VALUE, f"{VALUE}; seen=1"]


@pytest.mark.parametrize(
    "echo",
    [
        Reply(
            f"<title>{html.escape(TOKEN)}</title><h1>{html.escape(VALUE)}</h1><a href='/?t={quote(TOKEN)}'>again</a>"
        ),
        Reply(json.dumps({"got": VALUE}).replace("/", "\\/").replace("&", "\\u0026"), 401, {}, "application/json"),
        Reply(f"<h1>{TOKEN[:5]}<span></span>{html.escape(TOKEN[5:])}</h1>"),
        Reply(f"got {VALUE}".encode("utf-16"), content_type="text/plain; charset=utf-16"),
    ],
)
@pytest.mark.parametrize("format", ["markdown", "text"])
async def test_an_echo_in_the_body_is_masked(lab, echo, format):
    lab.origin.default = echo
    async with lab.session(**WIKI) as session:
        page = await session.page("example.com", Query(format=format))
    assert ("Tide" in repr(page), "xxxxxx" in page.content, secret_headers.MASKED in page.notes) == (False, True, True)


async def test_an_echo_in_the_next_page_is_masked(lab):
    lab.origin.default = Reply("<p>One.", headers={"Link": f"</?page=2&key={quote(TOKEN, safe='')}>; rel=next"})
    assert (await lab.fetch("example.com", **WIKI)).next_page.startswith("https://example.com/?page=2&key=xxxxxxxxxxxx")


@pytest.mark.parametrize("origin", ["https://example.com", "https://www.example.com"])
async def test_an_echo_in_a_redirect_reaches_no_url_cookie_error_or_log(lab, origin, caplog):
    lab.origin.routes["/"] = redirect(f"{origin}/{quote(TOKEN, safe='')}", set_cookie=f"t={TOKEN}; Domain=example.com")
    with caplog.at_level(logging.DEBUG):
        page = await lab.fetch("example.com", **WIKI)
        message = await lab.failure("example.com", "WEB_REDIRECT_BLOCKED", max_redirects=0, **WIKI)
    elsewhere = [request for request in lab.origin.requests if request.host != "example.com"]
    assert "Tide" not in f"{page} {message} {caplog.text} {elsewhere}"


@pytest.mark.parametrize(
    ("value", "echo"),
    [
        ("Basic " + base64.b64encode(b"ann:harbour-dues").decode(), "harbour-dues"),
        ("lang=en; session=0123456789abcdef", "0123456789abcdef"),
    ],
)
async def test_a_part_that_is_secret_by_itself_is_masked_too(lab, monkeypatch, value, echo):
    monkeypatch.setenv("WIKI_TOKEN", value)
    lab.origin.default = Reply(f"ann en {echo}", content_type="text/plain")
    assert (await lab.fetch("example.com", **WIKI)).content == "ann en " + "x" * len(echo)
