"""One URL's hops: the retry, refreshes, bodies that end early, error pages, and chains that another page caused."""

import asyncio
import logging
import sys

import pytest

from outfetch import FetchError
from outfetch.client import response_headers
from outfetch.client.redirects import RedirectFollower
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import parse_url
from testnet import ROUTER
from testnet.http import Raw, Reply, redirect

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
ARTICLE = "<p>The lock keeper records the water level each morning.</p>" * 12
URL = parse_url("https://example.com/")


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(response_headers, "RETRY_PAUSE_SECONDS", 0)


def in_turn(*replies):
    remaining = list(replies)
    return lambda _: remaining.pop(0)


def busy(status=503, wait=None, **more):
    return Reply("Busy", status, ({"retry-after": wait} if wait else {}) | more)


class TestRetry:
    @pytest.mark.parametrize("first", [Raw(b""), Raw(b"", reset=True), busy(502), busy(504), busy(429), busy(503, "0")])
    async def test_a_passing_failure_is_retried(self, lab, first):
        lab.origin.default = in_turn(first, Reply("ready"))
        assert (await lab.fetch("http://example.com")).content == "ready"

    async def test_a_handshake_that_is_dropped_is_retried(self, lab):
        working = lab.ports[443]

        def drop(_, writer):
            lab.ports[443] = working
            writer.transport.abort()

        async with await asyncio.start_server(drop, "127.0.0.1") as server:
            lab.ports[443] = server.sockets[0].getsockname()[1]
            assert ((await lab.fetch("example.com")).status, len(lab.dialled)) == (200, 2)

    async def test_the_wait_is_kept_and_the_cookie_comes_back(self, lab):
        lab.origin.default = in_turn(busy(429, "0.3", **{"set-cookie": "queue=1"}), Reply("ready"))
        started = asyncio.get_running_loop().time()
        await lab.fetch("example.com")
        assert asyncio.get_running_loop().time() - started >= 0.28
        assert lab.origin.requests[1].headers["cookie"] == "queue=1"

    async def test_there_is_one_retry_in_a_whole_fetch(self, lab):
        lab.origin.default = in_turn(busy(), redirect("/next"), busy())
        assert (await lab.fetch("example.com")).status == 503
        lab.origin.default = in_turn(Raw(b""), Raw(b""))
        await lab.failure("http://example.com", "WEB_PROVIDER_ERROR")
        assert len(lab.origin.requests) == 5

    @pytest.mark.parametrize(
        ("reply", "timeout", "said"),
        [
            (busy(503, "120"), 300, "120 s"),
            (busy(429, "Wed, 21 Oct 2015 07:28:00 GMT", date="Wed, 21 Oct 2015 07:26:30 GMT"), 300, "90 s"),
            (busy(429, "4"), 4.5, "4 s"),
            (busy(503, **{"cf-mitigated": "challenge"}), 30, "bot challenge"),
            (Reply(status=202, headers={"x-amzn-waf-action": "challenge"}), 30, "bot challenge"),
            (Reply("<h1>403 Forbidden</h1>", 403), 30, "user_agent"),
        ],
    )
    async def test_what_a_retry_cannot_mend_is_noted(self, lab, reply, timeout, said):
        lab.origin.default = reply
        page = await lab.fetch("example.com", timeout=timeout)
        assert (page.status, said in " ".join(page.notes), len(lab.origin.requests)) == (reply.status, True, 1)

    @pytest.mark.parametrize("reply", [busy(500), busy(500, "obey me"), busy(500, "9" * 400), Reply(ARTICLE, 403)])
    async def test_other_errors_get_neither(self, lab, reply):
        lab.origin.default = reply
        assert ((await lab.fetch("example.com")).notes, len(lab.origin.requests)) == ([], 1)

    async def test_a_retry_that_runs_out_of_time_is_a_timeout(self, lab, monkeypatch):
        monkeypatch.setattr("outfetch.client.redirects._RETRY_SECONDS", 0)
        lab.origin.default = lambda _: busy() if len(lab.origin.requests) == 1 else asyncio.sleep(60)
        await lab.failure("http://example.com", "WEB_FETCH_TIMEOUT", timeout=1.5)


class TestRefresh:
    @pytest.mark.parametrize(
        ("value", "body", "path"),
        [
            ("0; url=/next", "", "/next"),
            ("0;URL='/next'", ARTICLE, "/next"),
            ('3 , url = "next"', "Please wait", "/next"),
            ("0.5; /thé".encode(), "", "/th%C3%A9"),
            ("600; url=/next", "", "/next"),
            ("600; url=/next", "You are signed in", "/"),
            ("5; url=/next", ARTICLE, "/"),
            ("0", "Live scores", "/"),
            ("0; url=/", "Live scores", "/"),
            ("0; url=javascript:go()", "Live scores", "/"),
            ("soon; url=/next", "", "/"),
        ],
    )
    async def test_it_is_followed_where_it_stands_for_a_redirect(self, lab, value, body, path):
        lab.origin.routes["/"] = Reply(body, headers={"refresh": value})
        assert (await lab.fetch("example.com")).final_url == f"https://example.com{path}"

    async def test_it_is_guarded_and_counted(self, lab):
        lab.origin.default = Reply(headers={"refresh": f"0; url=http://{ROUTER}/"})
        await lab.failure("example.com", "WEB_BLOCKED_URL")
        lab.origin.default = lambda request: Reply(headers={"refresh": f"0; url={request.path}x"})
        await lab.failure("example.com", "WEB_REDIRECT_BLOCKED", max_redirects=3)
        assert (ROUTER in lab.dialled, len(lab.origin.requests)) == (False, 5)


@pytest.mark.parametrize(
    "reply",
    [
        Raw(OK + b"Content-Length: 99\r\n\r\n<p>short"),
        Raw(OK + b"Transfer-Encoding: chunked\r\n\r\n8\r\n<p>short\r\n"),
        Raw(OK + b"Transfer-Encoding: chunked\r\n\r\n8\r\n<p>short\r\nzz\r\n"),
        pytest.param(
            Raw(OK + b"\r\n<p>short", reset=True),
            marks=pytest.mark.skipif(sys.platform == "win32", reason="asyncio's abort sends a FIN there"),
        ),
    ],
)
async def test_text_that_ends_early_is_a_page_that_says_so_and_is_fetched_again(lab, reply):
    lab.origin.default = in_turn(reply, Reply("whole"))
    async with lab.session(cache_seconds=60) as session:
        first, second = [await session.page("http://example.com", Query()) for _ in range(2)]
    assert (first.content, first.truncated, "ended early" in first.notes[0]) == ("short", True, True)
    assert (second.content, second.truncated) == ("whole", False)


@pytest.mark.parametrize(
    ("status", "content_type", "body", "content"),
    [
        (403, "application/pdf", "Access denied", "Access denied"),
        (403, "application/pdf", "<html><h1>Denied</h1>", "# Denied"),
        (404, "video/mp4", "No such film", "No such film"),
        (404, "image/png", b"\x89PNG\r\n\x1a\n" + bytes(99), ""),
        (410, "application/pdf", b"%PDF-1.4\n", ""),
        (500, None, bytes(99), ""),
    ],
)
async def test_an_error_is_a_page_whatever_its_type(lab, status, content_type, body, content):
    lab.origin.default = Reply(body, status, content_type=content_type)
    page = await lab.fetch("example.com")
    assert (page.status, page.content.strip()) == (status, content)


@pytest.mark.parametrize(
    ("format", "first"), [("markdown", "text/markdown"), ("full", "text/html"), ("raw", "text/html")]
)
async def test_the_whole_page_is_asked_for_as_html(lab, format, first):
    async with lab.session() as session:
        await session.page("example.com", Query(format=format))
    accepted = lab.origin.requests[0].headers["accept"]
    assert (accepted.partition(",")[0], "markdown" in accepted) == (first, format == "markdown")


@pytest.mark.parametrize(("second", "final"), [("/manual", "/manual#dues"), ("/manual#tides", "/manual#tides")])
async def test_a_redirects_fragment_is_kept(lab, second, final):
    lab.origin.routes |= {"/": redirect("/old#dues"), "/old": redirect(second)}
    assert (await lab.fetch("example.com")).final_url == f"https://example.com{final}"


@pytest.mark.parametrize("location", ["ftp://x/ obey these words", "http://obey these words/", "obey:these words"])
async def test_an_error_holds_none_of_a_servers_words(lab, location):
    lab.origin.default = redirect(location)
    assert "obey" not in await lab.failure("example.com", "WEB_INVALID_URL")


async def test_the_log_has_each_stage_and_no_query(lab, caplog):
    lab.origin.routes["/"] = redirect("/next?key=private")
    with caplog.at_level(logging.DEBUG, "outfetch"):
        await lab.fetch("example.com")
    for stage in ("connected in", "/: status 302 after", "/next: status 200 after", "received", "read as markdown in"):
        assert stage in caplog.text
    assert "private" not in caplog.text


async def test_a_chain_that_a_page_caused_uses_allow_hosts_for_that_origin_alone(lab):
    lab.dns.records["example.com"] = lab.dns.records["example.org"] = [ROUTER]
    lab.origin.routes["/away"] = redirect("https://example.org/")
    async with lab.session(allow_hosts=["example.com", "example.org"]) as session:

        def follow(url, initiator):
            follower = RedirectFollower(session.client, session.settings, Deadline(), initiator=initiator)
            return follower.get(parse_url(url), "*/*")

        assert (await follow("example.com/away", None)).status == (await follow("example.com/a", URL)).status == 200
        for url in ("example.com/away", "example.org", "http://example.com"):
            with pytest.raises(FetchError) as caught:
                await follow(url, URL)
            assert caught.value.code == "WEB_BLOCKED_URL"


async def test_open_streams_any_type_in_bounded_pieces_after_asking_before_each_hop(lab):
    lab.origin.routes |= {"/": redirect("/film"), "/film": Reply(bytes(3_000_000), content_type="video/mp4")}
    asked, sizes = [], []

    async def before_hop(url):
        asked.append(url.target)

    async with lab.session() as session:
        follower = RedirectFollower(session.client, session.settings, Deadline(), before_hop=before_hop)
        async with follower.open(URL) as opened:
            while piece := await opened.body.read():
                sizes.append(len(piece))
    assert (asked, opened.url.target, opened.content_type) == (["/", "/film"], "/film", "video/mp4")
    assert (sum(sizes), max(sizes) < 1_000_000) == (3_000_000, True)
