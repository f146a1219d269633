import json
from urllib.parse import quote

import pytest
from ruamel.yaml import YAML

from testnet.http import Raw, Reply
from tests.crawl.pages import FACT, FILLER, page, plain

HALF = Raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9000\r\n\r\n<p>" + FILLER.encode() * 3)
NOT_WHOLE = {
    "half": HALF,
    "shell": Reply("<title>App</title><div id=root></div><script src=app.js></script>"),
    "challenge": Reply("<title>Just a moment...</title><p>Verify you are human by completing the action below."),
    "login": Reply("<p>Log in to continue.</p><input type=password>"),
    "error": Reply("<title>Harbour</title><h1>503 Service Unavailable</h1><p>Come back later."),
    "empty": Reply(""),
}


@pytest.fixture
def save(server, cli, tmp_path):
    """Saves a site of these pages, under a front page that links to them."""

    def run(pages, *flags):
        server.default = Reply("Not found", 404)
        server.routes = {"/": page(*(f"/{name}" for name in pages))} | {f"/{name}": pages[name] for name in pages}
        return cli(server.url("/"), "--max-pages", 20, "--render", "off", "-o", tmp_path, *flags)

    return run


def front_matter(text):
    return YAML(typ="safe").load(text.split("\n---\n")[0])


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


def test_what_is_not_the_whole_page_is_marked_and_never_replaces_it(save, tmp_path):
    assert save(NOT_WHOLE).stderr.count("is marked as incomplete") == len(NOT_WHOLE)
    reasons = {name: front_matter(text).get("incomplete") for name, text in files(tmp_path).items()}
    assert reasons.pop("index.md") is None
    assert len(set(filter(None, reasons.values()))) == len(NOT_WHOLE)

    save(dict.fromkeys(NOT_WHOLE, page(text=FACT)))
    whole = files(tmp_path)
    assert [text.count(FACT) - text.count("incomplete") for text in whole.values()].count(1) == len(NOT_WHOLE)

    done = save(NOT_WHOLE, "--json")
    assert files(tmp_path) == whole
    assert [json.loads(line).get("written") for line in done.stdout.splitlines()] == [None] + [False] * len(NOT_WHOLE)
    assert f"Kept the earlier copy of {len(NOT_WHOLE)}" in done.stderr


def test_of_two_incomplete_copies_the_longer_stays(save, tmp_path):
    save({"a": NOT_WHOLE["shell"], "b": HALF})
    save({"a": HALF, "b": NOT_WHOLE["challenge"]})
    assert [files(tmp_path)[name].count(FILLER) for name in ("a.md", "b.md")] == [3, 3]


def test_a_file_has_no_escapes_and_front_matter_that_yaml_reads(save, server, tmp_path):
    escapes = "\x1b[31mred\x1b[0m \x1b]0;title\x07\x9b\x07"
    title = 'a: "b" \\ # --- \ufffe \U0001fffe 中 🐟'
    pages = {"a:": page(text=f"{FACT} {escapes}", title=title), "b": plain(escapes), "c": page(title=escapes)}
    for _ in range(2):
        save(pages)
    saved = files(tmp_path)
    assert saved.keys() == {"index.md", "a_.md", "b.md", "c.md"}
    assert front_matter(saved["a_.md"]) == {"url": server.url("/a:"), "title": title}
    assert not {"\x1b", "\x9b", "\x07"} & set("".join(saved.values()))
    assert saved["b.md"].endswith("---\n\nred\n")


def test_a_folder_that_the_last_release_saved_is_brought_up_to_date(save, server, tmp_path):
    hindi = quote("हिन्दी/हिन्दी")
    before = {"a": "a.md", "b:": "b_.md", "CLAUDE.html": "CLAUDE.md", "AGENTS": "AGENTS.md", hindi: "ह_न_द_/ह_न_द_.md"}
    for path, name in before.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        text = f'---\nurl: {server.url("/" + path)}\ntitle: "Old"\n---\n\nOld text.\n'
        (tmp_path / name).write_text(text, "utf-8-sig" if path == "a" else "utf-8", newline="\r\n" * (path == "a"))
    (tmp_path / "GEMINI.md").write_text("mine")
    save(dict.fromkeys([*before, "GEMINI"], page(text=FACT)) | {"AGENTS": HALF})
    saved = files(tmp_path)
    assert saved.pop("GEMINI.md") == "mine"
    assert saved.pop("AGENTS_.md").endswith("Old text.\n")
    assert saved.pop("index.md")
    assert saved.keys() == {"a.md", "b_.md", "CLAUDE_.md", "GEMINI_.md", "हिन्दी/हिन्दी.md"}
    assert all(FACT in text for text in saved.values())
    assert not (tmp_path / "ह_न_द_").exists()


@pytest.mark.parametrize(("ending", "paragraphs"), [("", 9), ("</html>", 3)])
def test_a_body_with_no_length_shrinks_a_page_only_if_it_has_its_end(save, tmp_path, ending, paragraphs):
    head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html>"
    for count in (9, 3):
        save({"a": Raw((head + "".join(f"<p>{n}. {FILLER}" for n in range(count)) + ending).encode())})
    assert (files(tmp_path)["a.md"].count(FILLER), "incomplete" in files(tmp_path)["a.md"]) == (paragraphs, False)
