import pytest

from tests.sites.github_mocks import API, REPO, paged


def release(number, **more):
    dates = {"created_at": "2026-03-01T00:00:00Z", "published_at": "2026-03-04T00:00:00Z"}
    return {"tag_name": f"v{number}", "name": None, "author": {"login": "ana"}, "body": "## Fixes"} | dates | more


async def test_the_list_says_where_it_goes_on(sites):
    sites.serve(f"{API}/releases", paged([release(number) for number in range(32, 0, -1)]))
    page = await sites.fetch(f"{REPO}/releases")
    assert page.content.startswith(
        "# Releases of ana/tides\n\n## v32\n\n- Tag: v32\n\n**ana · 2026-03-04**\n\n#### Fixes"
    )
    rest = await sites.fetch(page.next_page)
    assert (page.content.count("Tag:"), rest.content.count("Tag:"), rest.notes) == (30, 2, [])


@pytest.mark.parametrize(("page", "endpoint"), [("latest", "latest"), ("tag/v2", "tags/v2")])
async def test_one_release_has_its_assets(sites, page, endpoint):
    asset = {"name": "a.zip", "size": 2048, "browser_download_url": f"{REPO}/releases/download/v2/a.zip"}
    sites.serve(f"{API}/releases/{endpoint}", release(2, name="Spring tide", prerelease=True, assets=[asset]))
    assert (await sites.fetch(f"{REPO}/releases/{page}")).content == (
        "# Spring tide\n\n- Tag: v2\n- State: pre-release\n\n**ana · 2026-03-04**\n\n## Fixes\n\n"
        f"## Assets\n\n- [a.zip]({REPO}/releases/download/v2/a.zip) (2,048 bytes)"
    )
