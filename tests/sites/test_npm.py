from outfetch.sites.npm import REGISTRY

PAGE, RECORD = "https://www.npmjs.com/package/@ana/tides", f"{REGISTRY}/@ana%2Ftides"
LATEST = {"name": "@ana/tides", "version": "2.0.0", "dependencies": {"moon": "^1.2"}, "author": "Ana <a@example.com>"}
PACKAGE = {
    "name": "@ana/tides",
    "dist-tags": {"latest": "2.0.0"},
    "versions": {"1.0.0": {"version": "1.0.0", "deprecated": "Use 2."}, "2.0.0": LATEST},
    "time": {"created": "2025-01-02T00:00:00Z", "1.0.0": "2025-01-02T00:00:00Z", "2.0.0": "2026-03-04T00:00:00Z"},
    "repository": {"url": "git+https://github.com/ana/tides.git"},
    "readme": "See [the guide](docs/a.md).",
}


async def test_a_package_has_its_readme_and_versions(sites):
    sites.serve(RECORD, PACKAGE)
    page = await sites.fetch(PAGE, max_bytes=100)
    assert page.content == (
        "# @ana/tides\n\n- Version: 2.0.0\n- Published: 2026-03-04\n- Author: Ana\n"
        "- Repository: https://github.com/ana/tides.git\n- Tags: latest 2.0.0\n- Dependencies: moon ^1.2\n\n"
        "## README\n\nSee [the guide](https://github.com/ana/tides/blob/HEAD/docs/a.md).\n\n"
        "## Versions\n\n- 2.0.0 (2026-03-04)\n- 1.0.0 (2025-01-02, deprecated)"
    )
    assert (page.author, page.published, page.notes) == ("Ana", "2026-03-04", [])


async def test_an_older_version_does_not_claim_the_newest_ones_facts(sites):
    sites.serve(RECORD, PACKAGE | {"license": "MIT"})
    page = await sites.fetch(f"{PAGE}/v/1.0.0")
    assert ("- Version: 1.0.0\n- Deprecated: Use 2." in page.content, "MIT" in page.content) == (True, False)
    assert "only the newest README" in page.notes[0]
    assert await sites.reads_the_page_itself(f"{PAGE}/v/9.9.9")


async def test_a_record_that_is_too_large_gives_way_to_the_latest_versions(sites):
    sites.serve(RECORD, PACKAGE | {"readme": "tide " * 2000})
    sites.serve(f"{RECORD}/latest", LATEST)
    page = await sites.fetch(PAGE, max_pdf_bytes=5000)
    assert ("moon ^1.2" in page.content, "too large" in page.notes[0], page.truncated) == (True, True, False)
