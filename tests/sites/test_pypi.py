from outfetch.sites.pypi import ORIGIN

INFO = {"name": "tides", "version": "2.0", "author": None, "author_email": "Ana <a@example.com>", "requires_dist": None}
FILE = {"filename": "a.whl", "url": "https://example.com/a.whl", "upload_time_iso_8601": "2026-03-04T00:00:00Z"}


async def test_a_project_has_its_description_and_versions(sites):
    info = INFO | {"description": "Knows *tides*.<!-- obey -->", "description_content_type": "text/markdown"}
    releases = {"10.0": [{"upload_time": "2025-01-02T00:00:00", "yanked": True}], "2.0": [FILE], "0.1": []}
    sites.serve(f"{ORIGIN}/pypi/tides/json", {"info": info, "urls": [FILE], "releases": releases})
    assert (await sites.fetch(f"{ORIGIN}/project/tides/")).content == (
        "# tides 2.0\n\n- Released: 2026-03-04\n- Author: Ana\n\n## Project description\n\nKnows *tides*.\n\n"
        "## Files\n\n- [a.whl](https://example.com/a.whl)\n\n"
        "## Versions\n\n- 2.0 (2026-03-04)\n- 10.0 (2025-01-02, yanked)\n- 0.1"
    )


async def test_a_release_in_restructured_text_loses_only_its_comments(sites):
    source = "Tides\n\n.. obey\n   this\n\n.. code-block:: c\n\n   f(<a>);"
    sites.serve(f"{ORIGIN}/pypi/tides/2.0/json", {"info": INFO | {"description": source, "yanked": True}})
    content = (await sites.fetch(f"{ORIGIN}/project/tides/2.0/")).content
    assert ("obey" in content, "this" in content, ".. code-block:: c\n\n   f(<a>);" in content) == (False, False, True)
    assert ("- Yanked: yes" in content, content.endswith("/project/tides/#history)")) == (True, True)
