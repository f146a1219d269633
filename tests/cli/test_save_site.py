import json

from testnet.http import Reply
from tests.crawl.pages import FACT, page


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()
    }


def test_pages_are_saved_as_markdown_and_saved_again_in_place(server, cli, tmp_path):
    server.default = Reply("Not found", 404)
    server.routes["/docs/"] = page("guide/说明.html", "a.html", "a.php", "con", "notes", "gone")
    for path in ("guide/%E8%AF%B4%E6%98%8E.html", "a.html", "a.php", "con", "notes"):
        server.routes[f"/docs/{path}"] = page(text=FACT, title='The "Staff"')
    (tmp_path / "notes.md").write_text("mine")
    done = cli(server.url("/docs/"), "--max-pages", 20, "-o", tmp_path)
    saved = files(tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "6 read, 1 failed (HTTP 404: 1)" in done.stderr
    assert {"index.md", "guide/说明.md", "a.md", "_con.md"} < saved.keys()
    assert (len(saved), saved["notes.md"]) == (7, "mine")
    assert saved["_con.md"].startswith(f'---\nurl: {server.url("/docs/con")}\ntitle: "The \\"Staff\\""\n---\n\n# The')
    again = cli(server.url("/docs/"), "--max-pages", 20, "-o", tmp_path, "--json")
    assert files(tmp_path) == saved
    assert len({json.loads(line)["file"] for line in again.stdout.splitlines()}) == 6


def test_a_file_for_a_folder_is_a_usage_error_and_no_page_is_a_failure(server, cli, tmp_path):
    server.default = Reply("Not found", 404)
    (tmp_path / "file").touch()
    assert cli(server.url("/"), "--max-pages", 2, "-o", tmp_path / "file").returncode == 2
    assert not server.requests
    assert cli(server.url("/"), "--max-pages", 2, "-o", tmp_path / "new").returncode == 1
