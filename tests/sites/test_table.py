"""What holds for every site: the guard, the way back to the page itself, and secrets."""

import asyncio

import pytest

from outfetch.errors import FetchError
from outfetch.guard.decisions import Assurance
from outfetch.sites import api
from outfetch.sites.table import route_for
from outfetch.urls.url import parse_url
from testnet import ROUTER
from testnet.http import Reply, redirect
from tests.sites.github_mocks import API, REPO, issue, paged, post

PAGE, ENDPOINT = f"{REPO}/issues/7", f"{API}/issues/7"
TOKEN = "tide_*0123456789*_quay"
SECRET = {"secret_headers": [{"host": "api.github.com", "header": "Authorization", "env": "TOKEN"}]}


@pytest.mark.parametrize(
    "url",
    [
        REPO,
        f"{REPO}/issues",
        f"{REPO}/issues/new",
        f"{REPO}/pull/7.diff",
        f"{REPO}/compare/a...b.patch",
        f"{REPO}/releases/download/v1/a.zip",
        "github.com:8443/ana/tides/issues/7",
        "https://me:pw@github.com/ana/tides/issues/7",
        "github.com.example.com/ana/tides/issues/7",
        "notstackoverflow.com/questions/1",
        "stackoverflow.com/questions/tagged/python",
        "reddit.com/r/tides/comments/abc/late/.rss",
        "reddit.com/r/tides/comments/abc.json",
    ],
)
def test_other_pages_are_in_no_row(url):
    assert route_for(parse_url(url), rendering=False) is None


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<p>Sign in"),
        Reply("{}", 500),
        [],
        {"title": 7},
        Reply("[" * 1500 + "]" * 1500),
        Reply('{"title": "a", "bo'),
    ],
    ids=range(6),
)
async def test_a_failure_or_an_odd_answer_leads_to_the_page_itself(sites, reply):
    sites.serve(ENDPOINT, reply)
    assert await sites.reads_the_page_itself(PAGE)


async def test_so_does_an_endpoint_that_stalls(sites, monkeypatch):
    async def never():
        await asyncio.sleep(30)
        yield b""

    monkeypatch.setattr(api, "_REQUEST_SECONDS", 0.2)
    sites.serve(ENDPOINT, Reply(never))
    assert await sites.reads_the_page_itself(PAGE)


async def test_json_that_nests_too_deep_for_a_worker_is_no_crash(sites):
    sites.serve(ENDPOINT, Reply('{"title": "a", "comments": 0, "b": ' + "[" * 9000 + "]" * 9000 + "}"))
    assert (await sites.fetch(PAGE)).status == 200


@pytest.mark.parametrize("more", [{"format": "full"}, {"format": "raw"}, {"block_hosts": "api.github.com"}])
async def test_the_endpoint_is_not_asked(sites, more):
    sites.serve(ENDPOINT, issue())
    assert await sites.reads_the_page_itself(PAGE, **more)
    assert sites.asked == ["github.com/ana/tides/issues/7"]


async def test_a_private_endpoint_gets_no_allow_hosts(sites):
    sites.serve(ENDPOINT, issue())
    sites.lab.dns.records["api.github.com"] = [ROUTER]
    assert await sites.reads_the_page_itself(PAGE, allow_hosts="api.github.com")
    assert ROUTER not in sites.lab.dialled


async def test_a_blocked_page_is_not_read_from_its_endpoint(sites):
    sites.serve(ENDPOINT, issue())
    sites.lab.dns.records["github.com"] = [ROUTER]
    with pytest.raises(FetchError) as caught:
        await sites.lab.fetch(PAGE)
    assert (caught.value.code, sites.asked) == ("WEB_BLOCKED_URL", [])


async def test_the_assurance_is_the_weakest_of_all_requests(sites):
    sites.serve(ENDPOINT, redirect("https://example.com/7"))
    sites.serve("https://example.com/7", issue(comments=1))
    sites.serve(f"{ENDPOINT}/comments", [post(2, "bo", 5, "Yes")])
    sites.lab.dns.records["example.com"] = ["198.18.0.7"]
    weak = (await sites.lab.fetch("example.com")).assurance
    page = await sites.fetch(PAGE)
    assert (page.title, page.assurance, weak != Assurance.PINNED) == ("Tide is late", weak, True)


async def test_a_token_goes_to_every_page_of_the_api_and_is_masked(sites, monkeypatch):
    monkeypatch.setenv("TOKEN", f"Bearer {TOKEN}")
    sites.serve(ENDPOINT, issue(title=TOKEN))
    sites.serve(f"{ENDPOINT}/comments", paged([post(n, "bo", 5, TOKEN) for n in range(101)]))
    page = await sites.fetch(PAGE, **SECRET)
    assert [each.headers.get("authorization") for each in sites.lab.origin.requests] == [f"Bearer {TOKEN}"] * 3
    assert "0123456789" not in repr(page)
    assert "secret_headers" in page.notes[-1]


async def test_another_host_cannot_choose_where_the_token_goes(sites, monkeypatch):
    monkeypatch.setenv("TOKEN", f"Bearer {TOKEN}")
    sites.serve(ENDPOINT, issue())
    sites.serve(f"{ENDPOINT}/comments", redirect("https://example.com/list"))
    sites.serve("https://example.com/list", paged([post(n, "bo", 5, "Yes") for n in range(101)]))
    page = await sites.fetch(PAGE, **SECRET)
    assert (sites.asked[-1], "missing" in page.notes[0]) == ("example.com/list", True)
