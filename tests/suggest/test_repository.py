"""Suggestions from a repository's file list. The mocks follow each host's API: its paths, shapes and statuses."""

import json

import pytest

from outfetch.excerpts.excerpt import Query
from testnet import ORIGIN
from testnet.http import Reply, redirect

API = "/repos/ann/tides"
FILES = {"README.md": "blob", "src": "tree", "src/tides": "tree", "src/tides/tide table.py": "blob"}
ENTRIES = [{"path": path, "type": kind} for path, kind in FILES.items()]
FILE = "src/tides/tide%20table.py"
RAW = "https://raw.githubusercontent.com/ann/tides"


def as_json(value, status=200):
    return Reply(json.dumps(value), status, content_type="application/json")


@pytest.fixture
def host(lab):
    for name in ("github.com", "raw.githubusercontent.com", "api.github.com", "gitee.com"):
        lab.dns.records[name] = [ORIGIN]
    lab.origin.default = Reply("404: Not Found", 404, content_type="text/plain")
    for api in (API, f"/api/v1{API}", f"/api/v5{API}"):
        lab.origin.routes[api] = as_json({"default_branch": "trunk"})
        lab.origin.routes[f"{api}/git/trees/trunk"] = lambda request: as_json(
            {"tree": ENTRIES if "recursive=1" in request.target else ENTRIES[:2], "truncated": False}
        )
    lab.origin.routes[f"/api/v1{API}/git/trees/main"] = as_json({"message": "sha not found [main]"}, 400)
    gitlab = "/api/v4/projects/port%2Fann%2Ftides"
    lab.origin.routes[gitlab] = as_json({"default_branch": "trunk"})
    lab.origin.routes[f"{gitlab}/repository/tree"] = lambda request: (
        as_json(ENTRIES) if "ref=trunk&" in request.target else as_json({"message": "404 Tree Not Found"}, 404)
    )
    return lab


@pytest.mark.parametrize("branch", ["trunk", "main"])
@pytest.mark.parametrize(
    "form",
    [
        RAW + "/{}",
        "https://github.com/ann/tides/blob/{}",
        "https://gitee.com/ann/tides/blob/{}",
        "https://example.com/port/ann/tides/-/raw/{}",
        "https://example.com/ann/tides/src/branch/{}",
    ],
)
async def test_a_wrong_path_on_a_right_or_wrong_branch(host, form, branch):
    page = await host.fetch(form.format(branch) + "/tides/tide_tables.py")
    assert (page.status, page.suggestions[0]) == (404, f"{form.format('trunk')}/{FILE}")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (f"{RAW}/refs/heads/master/README.md", f"{RAW}/trunk/README.md"),
        (f"{RAW}/trunk/src/tide", "https://github.com/ann/tides/tree/trunk/src/tides"),
        ("https://github.com/ann/tides/tree/trunk/readme", "https://github.com/ann/tides/blob/trunk/README.md"),
        ("https://github.com/ann/tides/tree/main", "https://github.com/ann/tides/tree/trunk"),
    ],
)
async def test_files_and_folders_get_their_own_form(host, wrong, right):
    assert (await host.fetch(wrong)).suggestions[0] == right


async def test_a_list_that_was_cut_is_filled_in_by_the_nearest_folder(host):
    host.origin.routes[f"{API}/git/trees/trunk"] = as_json({"tree": ENTRIES[:1], "truncated": True})
    host.origin.routes[f"{API}/contents/src"] = as_json([{"path": "src/moon.py", "type": "file"}])
    assert (await host.fetch(f"{RAW}/trunk/src/sky/moons.py")).suggestions == [f"{RAW}/trunk/src/moon.py"]


@pytest.mark.parametrize(
    "reply",
    [
        as_json({"message": "API rate limit exceeded"}, 403),
        as_json({"tree": [1, {"path": 2}, {"path": "../../README.md"}]}),
        as_json(None),
        Reply("[" * 5000),
    ],
)
async def test_a_refusal_or_an_odd_answer_leads_to_the_repository(host, reply):
    host.origin.routes[f"{API}/git/trees/trunk"] = reply
    page = await host.fetch(f"{RAW}/trunk/README.rst")
    assert (page.status, page.suggestions) == (404, [])
    assert page.notes[-1].endswith("fetch https://github.com/ann/tides")


async def test_a_missing_repository_may_be_private(host):
    page = await host.fetch("https://raw.githubusercontent.com/ann/secret/main/README.md")
    assert "ask the user to set a token for api.github.com" in page.notes[-1]


async def test_the_file_list_is_asked_for_once(host):
    async with host.session(cache_seconds=60) as session:
        for name in ("README.rst", "README.txt"):
            assert (await session.page(f"{RAW}/trunk/{name}", Query())).suggestions
    assert [request.host for request in host.origin.requests].count("api.github.com") == 1


async def test_the_host_lists_cover_the_api(host):
    page = await host.fetch(f"{RAW}/trunk/README.rst", block_hosts="api.github.com")
    assert (page.suggestions, len(host.origin.requests)) == ([], 1)


async def test_the_api_gets_its_own_secret_but_not_by_a_redirect_from_elsewhere(host, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "tide4quay9")
    secrets = [{"host": "api.github.com", "header": "Authorization", "env": "API_TOKEN"}]
    host.origin.routes["/away"] = redirect(f"{RAW}/trunk/README.rst")
    await host.fetch("https://example.com/away", secret_headers=secrets)
    await host.fetch(f"{RAW}/trunk/README.rst", secret_headers=secrets)
    assert [request.host for request in host.origin.requests if "authorization" in request.headers] == [
        "api.github.com"
    ]


async def test_the_api_gets_no_secret_of_another_host(host, monkeypatch):
    monkeypatch.setenv("RAW_TOKEN", "tide4quay9")
    secret = {"host": "raw.githubusercontent.com", "header": "Authorization", "env": "RAW_TOKEN"}
    await host.fetch(f"{RAW}/trunk/README.rst", secret_headers=[secret])
    assert ["authorization" in request.headers for request in host.origin.requests] == [True, False]
