import pytest

from testnet.http import Reply
from tests.sites.github_mocks import API, REPO

ENTRIES = [{"name": "README.md", "type": "file", "size": 1200}, {"name": "my docs", "type": "dir", "size": 0}]


@pytest.mark.parametrize("branch", ["main", "fix/tide"])
async def test_a_folder_lists_its_entries_and_shows_its_readme(sites, branch):
    ref = f"?ref={branch.replace('/', '%2F')}"
    sites.serve(f"{API}/contents/src", lambda request: ENTRIES if request.target.endswith(ref) else Reply("{}", 404))
    readme = Reply("See [this](a.py).", content_type="text/plain")
    sites.serve(f"https://raw.githubusercontent.com/ana/tides/{branch}/src/README.md", readme)
    assert (await sites.fetch(f"{REPO}/tree/{branch}/src/")).content == (
        f"# ana/tides: {branch}/src\n\n- [my docs/]({REPO}/tree/{branch}/src/my%20docs)\n"
        f"- [README.md]({REPO}/blob/{branch}/src/README.md) (1,200 bytes)\n\n"
        f"## README.md\n\nSee [this]({REPO}/blob/{branch}/src/a.py)."
    )


async def test_a_file_is_no_folder(sites):
    sites.serve(f"{API}/contents/README.md", ENTRIES[0])
    assert await sites.reads_the_page_itself(f"{REPO}/tree/main/README.md")
