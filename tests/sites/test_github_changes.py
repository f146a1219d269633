import pytest

from testnet.http import Reply, redirect
from tests.sites.github_mocks import API, RATE_LIMIT, REPO, issue, paged

PATCH = "@@ -1,2 +1,2 @@\n ```\n-late = 1\n+late = 0"
DIFF = f"diff --git a/a b.md b/a b.md\n--- a/a b.md\n+++ b/a b.md\n{PATCH}"
SHOWN = f"## a b.md\n\n````diff\n{DIFF}\n````"
FILE = {"filename": "a b.md", "status": "modified", "changes": 2, "patch": PATCH}
COMMIT = {"sha": "abc1234", "author": None, "commit": {"message": "Fix it\n\nAll.", "author": {"name": "Ana Ruiz"}}}


@pytest.mark.parametrize(("about", "title"), [(issue(), "Tide is late"), (RATE_LIMIT, "Pull request #7")])
async def test_a_pull_requests_files_are_its_diff(sites, about, title):
    sites.serve(f"{API}/pulls/7", about)
    sites.serve(f"{REPO}/pull/7.diff", redirect("https://patch-diff.githubusercontent.com/7.diff"))
    sites.serve("https://patch-diff.githubusercontent.com/7.diff", Reply(f"{DIFF}\n" * 2, content_type="text/plain"))
    page = await sites.fetch(f"{REPO}/pull/7/files")
    assert (page.title, page.content.endswith(f"{SHOWN}\n\n{SHOWN}")) == (title, True)


async def test_a_diff_past_max_bytes_is_cut_and_says_so(sites):
    sites.serve(f"{API}/pulls/7", issue())
    sites.serve(f"{REPO}/pull/7.diff", Reply(f"{DIFF}\n" * 99, content_type="text/plain"))
    page = await sites.fetch(f"{REPO}/pull/7/files", max_bytes=1000)
    assert (SHOWN in page.content, page.truncated, "later files are missing" in page.notes[0]) == (True, True, True)


async def test_a_private_one_comes_from_the_api(sites):
    sites.serve(f"{API}/pulls/7", issue())
    sites.serve(f"{API}/pulls/7/files", paged([FILE, {"filename": "big.json", "changes": 90000}]))
    page = await sites.fetch(f"{REPO}/pull/7/files")
    assert (SHOWN in page.content, "no diff for 1 of the files" in page.notes[0]) == (True, True)


async def test_a_commit_has_its_message(sites):
    sites.serve(f"{API}/commits/abc1234", COMMIT | {"files": [FILE]})
    page = await sites.fetch(f"{REPO}/commit/abc1234")
    assert page.content == f"# Fix it\n\n- Commit: abc1234\n- Author: Ana Ruiz\n\n```\nAll.\n```\n\n{SHOWN}"


async def test_a_comparison_lists_its_commits(sites):
    sites.serve(f"{API}/compare/v1...fix/tide", {"total_commits": 300, "commits": [COMMIT], "files": [FILE]})
    page = await sites.fetch(f"{REPO}/compare/v1...fix/tide")
    assert page.content == f"# Comparing v1...fix/tide\n\n## Commits\n\n- abc1234 Fix it (Ana Ruiz)\n\n{SHOWN}"
    assert page.notes == ["Only 1 of the 300 commits are listed."]


async def test_with_neither_the_page_itself_is_read(sites):
    sites.serve(f"{API}/commits/abc1234", RATE_LIMIT)
    assert await sites.reads_the_page_itself(f"{REPO}/commit/abc1234")
