import json

import pytest

from testnet.http import Reply
from tests.sites.github_mocks import API, RATE_LIMIT, REPO


def node(number, kind="IssueComment"):
    words = {"author": {"login": f"user{number}"}, "createdAt": "2026-03-05T00:00:00Z", "body": f"Seen {number}."}
    return {"node": {"__typename": kind, "id": f"I_{number}", "databaseId": number} | words}


def served(total):
    issue = node(0)["node"] | {"title": "Tide is late", "state": "OPEN"}
    issue["frontTimelineItems"] = {"totalCount": total, "edges": [node(1), node(2, "LabeledEvent"), node(3)]}
    issue["backTimelineItems"] = {"edges": [node(3), node(4)]}
    data = json.dumps({"payload": {"preloadedQueries": [{"result": {"data": {"repository": {"issue": issue}}}}]}})
    return Reply(f'<h1>Tide</h1><script type="application/json" data-target="react-app.embeddedData">{data}</script>')


@pytest.mark.parametrize(("total", "notes"), [(4, []), (40, [True])])
async def test_when_the_api_refuses_the_pages_own_comments_are_read(sites, total, notes):
    sites.serve(f"{API}/issues/7", RATE_LIMIT)
    sites.serve(f"{REPO}/issues/7", served(total))
    page = await sites.fetch(f"{REPO}/issues/7")
    posts = "".join(f"\n\n**user{n} · 2026-03-05**\n\nSeen {n}." for n in (0, 1, 3, 4))
    assert page.content == "# Tide is late\n\n- State: open" + posts
    assert ["rate limit" in note and "36 are missing" in note for note in page.notes] == notes


@pytest.mark.parametrize(
    ("api", "page", "words"),
    [
        (RATE_LIMIT, Reply('<p>Text<script data-target="react-app.embeddedData">{</script>'), "may leave out comments"),
        (Reply("{}", 404), Reply("<p>Text", 404), "If the repository is private"),
    ],
)
async def test_with_none_a_note_says_what_to_ask_the_user(sites, api, page, words):
    sites.serve(f"{API}/issues/7", api)
    sites.serve(f"{REPO}/issues/7", page)
    page = await sites.fetch(f"{REPO}/issues/7")
    assert (page.content, any(words in note and "ask the user" in note for note in page.notes)) == ("Text", True)
