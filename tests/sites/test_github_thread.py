import pytest

from outfetch.sites import github
from tests.sites.github_mocks import API, REPO, issue, paged, post

COMMENTS = [post(n, f"user{n}", 5, f"Seen {n} times.") for n in range(130)]


async def test_an_issue_has_its_state_and_each_post_under_its_line(sites):
    closed = {"state": "closed", "state_reason": "not_planned", "closed_at": "2026-03-09T00:00:00Z"}
    sites.serve(f"{API}/issues/7", issue(comments=2, labels=[{"name": "bug"}, "old"], milestone=None, **closed))
    comments = [post(11, "bo", 5, "Same\r\nhere.", reactions={"+1": 3}), post(12, None, 6, None)]
    sites.serve(f"{API}/issues/7/comments", paged(comments))
    page = await sites.fetch(f"{REPO}/issues/7")
    assert page.content == (
        "# Tide is late\n\n- Issue: #7\n- State: closed on 2026-03-09 (not planned)\n- Labels: bug, old\n\n"
        "**ana · 2026-03-04**\n\nIt *drifts*.\n\n**bo · 2026-03-05**\n\nSame\nhere.\n\nReactions: 👍 3\n\n"
        "**ghost · 2026-03-06**"
    )
    assert (page.title, page.author, page.published) == ("Tide is late", "ana", "2026-03-04")
    assert (page.final_url, page.notes) == (f"{REPO}/issues/7", [])
    one = await sites.fetch(f"{REPO}/issues/7#issuecomment-11", "text")
    assert one.content.strip() == "bo · 2026-03-05\n\nSame\nhere.\n\nReactions: 👍 3"


@pytest.mark.parametrize(
    ("reply", "most_pages", "shown", "why"),
    [
        (paged(COMMENTS), 2, 130, None),
        (paged(COMMENTS), 1, 100, "one fetch reads"),
        (paged(COMMENTS, refuse_from=2), 2, 100, "rate limit"),
        (paged(COMMENTS, origin="https://example.com"), 2, 100, "another host"),
    ],
)
async def test_paging_is_followed_and_what_is_missing_is_counted(sites, monkeypatch, reply, most_pages, shown, why):
    monkeypatch.setattr(github, "MAX_PAGES", most_pages)
    sites.serve(f"{API}/issues/7", issue(comments=130))
    sites.serve(f"{API}/issues/7/comments", reply)
    page = await sites.fetch(f"{REPO}/issues/7")
    assert page.content.count("Seen") == shown
    assert [why in note and "30 of the 130 comments are missing" in note for note in page.notes] == [True] * bool(why)


@pytest.mark.parametrize("kind", ["pull", "issues"])
async def test_a_pull_request_has_its_reviews_and_each_reply_follows_its_parent(sites, kind):
    ends = {"head": {"label": "bo:fix"}, "base": {"label": "ana:main"}}
    sites.serve(f"{API}/issues/7", issue(pull_request={}))
    sites.serve(f"{API}/pulls/7", issue(state="closed", merged_at="2026-03-09T00:00:00Z", **ends))
    sites.serve(f"{API}/issues/7/comments", [post(2, "cy", 6, "Ping")])
    review = {"id": 3, "user": {"login": "bo"}, "body": "", "submitted_at": "2026-03-08T00:00:00Z"}
    sites.serve(f"{API}/pulls/7/reviews", [review | {"state": state} for state in ("COMMENTED", "APPROVED", "PENDING")])
    place = {"path": "tide.py", "line": 2, "diff_hunk": "@@ -1 +1,2 @@\n a\n+b"}
    remarks = [post(4, "bo", 5, "Why?", **place), post(5, "ana", 7, "Moon.", in_reply_to_id=4, **place)]
    sites.serve(f"{API}/pulls/7/comments", remarks)
    assert (await sites.fetch(f"{REPO}/{kind}/7")).content == (
        "# Tide is late\n\n- Pull request: #7\n- State: merged on 2026-03-09\n- Branch: bo:fix into ana:main\n"
        f"- Changes: {REPO}/pull/7/files\n\n**ana · 2026-03-04**\n\nIt *drifts*.\n\n"
        "**bo · 2026-03-05**\n\nOn tide.py, line 2:\n\n```diff\n@@ -1 +1,2 @@\n a\n+b\n```\n\nWhy?\n\n"
        "**ana · 2026-03-07 · reply to bo**\n\nMoon.\n\n**cy · 2026-03-06**\n\nPing\n\n"
        "**bo · 2026-03-08**\n\nApproved these changes."
    )
