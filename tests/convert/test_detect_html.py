"""HTML is read as HTML and other text as it is, whatever the label says."""

import random

import pytest

import outfetch
from outfetch.convert import registry
from outfetch.convert.decode import decode
from outfetch.convert.detect_type import check_type, reader_for
from testnet.http import Reply

LABELS = [None, "text/html; charset=utf-8", "application/octet-stream"]
TEXTS = {
    "JSON": '{\n  "type": "List<Gate>",\n  "body": "<p>Open</p><p>Shut</p>"\n}',
    "JSON list": '[{"page": "<html><body><p>Open</p></body></html>"}]',
    "JSON list of strings": '["<b>east</b>", "<b>west</b>"]',
    "JSON string": '"<p>Open</p>"',
    "JSONP": 'show({"body": "<p>Open</p>"});',
    "script": "if (a<b) {\n  box.innerHTML = '<p>Low</p>';\n}\n",
    "JSX": "const Gate = () => (\n  <div>Open</div>\n);\n",
    "Python": 'PAGE = """\n<html>\n<p>Open</p>\n</html>\n"""\nprint(PAGE)\n',
    "PHP": "<?php\nif ($a<$b) echo '<p>Low</p>';\n",
    "C": "#include <stdio.h>\nint main(void);\n",
    "SQL": "SELECT a_b FROM gates\nWHERE a<b AND c>d;\n",
    "log": 'File "gate.py", line 3, in <module>\n  open_gate()\n',
    "CSV": "gate,depth\neast,4\nwest,5\n",
    "CSV with a tag": "gate,rule\n<b>east</b>,4\nwest,a<b\n",
    "prose": "Write to Ana <ana@example.com>\nor to Bo.\n",
    "Markdown": "# Gates\n\nPress <kbd>Enter</kbd>.\n",
    "Markdown under a logo": '<p align="center"><img src="logo.png"></p>\n\n# Gates\n\n## Use\n\nVec<Gate>\n',
    "XML": "<response><code>0</code><title>East</title><depth>4</depth></response>",
    "XML, declared": '<?xml version="1.0"?>\n<urlset><url><loc>https://example.com/</loc></url></urlset>',
    "SVG": '<svg xmlns="http://www.w3.org/2000/svg"><text>4 m</text></svg>',
}
PAGES = [
    "<!DOCTYPE html><title>Gates</title><p>Open",
    "\ufeff\r\n  <HTML><BODY>Open",
    f"<!-- {'saved ' * 400} -->\n<html><p>Open",
    '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body>Open</body></html>',
    "<table><tr><td>Open</table>",
    "<li>Open</li>",
    "<gate-card><p>Open</p></gate-card>",
    "<h1>Open</h1><pre>\n# one\n# two\n</pre>",
]
LABELLED_PAGES = [
    "Open &amp; shut",
    f"{'Open at nine. ' * 200}<br>Shut at five.",
    "Warning: include(a.php) failed in /www/b.php\n<!DOCTYPE html><p>Open",
    'array(1) {\n  ["a"]=> int(1)\n}\n<html><p>Open</p></html>\n',
]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_other_text_is_left_as_it_is(label, text):
    document = outfetch.read(text.encode(), label)
    assert (document.content, "html" in document.content_type) == (text, False)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("label", "page"),
    [(label, page) for label in LABELS for page in [*PAGES, "It is <b>Open</b> today."]]
    + [("text/html", page) for page in LABELLED_PAGES],
    ids=lambda value: ascii(value)[:30],
)
def test_pages_and_fragments_are_html(label, page, codec):
    document = outfetch.read(page.lstrip("\ufeff" * (codec == "utf-16")).encode(codec), label, format="full")
    assert (document.content_type, "Open" in document.content, "<" in document.content) == ("text/html", True, False)


@pytest.mark.parametrize("name", ["gate.vue", "GATE.LOG", "README", "docs\\readme", "gate.js?v=2", "gate.md"])
def test_a_source_files_name_outweighs_the_tags_that_it_opens_with(name):
    assert reader_for(None, b"<template><p>{{ a<b }}</p></template>", name) is not registry.HTML
    assert reader_for(None, b"<!doctype html><p>Log in", name) is registry.HTML


def test_a_host_is_no_files_name():
    assert reader_for(None, b"<p>Crates", "https://docs.rs") is registry.HTML


@pytest.mark.parametrize(
    ("media", "path"),
    [
        ("video/mp2t", "/raw"),
        ("video/vnd.dlna.mpeg-tts", "/a.ts"),
        ("model/vnd.mts", "/a.mts"),
        ("audio/x-mod", "/go.mod"),
        ("audio/x-mpegurl", "/list"),
        ("application/x-msdownload", "/a.bat"),
        ("video/mp4", "/a.tsx"),
    ],
)
def test_source_code_under_a_binary_type(media, path):
    url = f"https://example.com{path}"
    check_type(media, url)
    assert outfetch.read(b"let a: Vec<Gate>;", media, url).content == "let a: Vec<Gate>;"
    with pytest.raises(outfetch.FetchError, match="binary data"):
        outfetch.read((b"G@\x11\x10\0" + b"\xff" * 183) * 9, media, url)


def test_a_fetch_decides_by_more_than_the_first_bytes(server):
    server.routes |= {"/page": Reply(LABELLED_PAGES[1]), "/json": Reply(TEXTS["JSON"])}
    page = outfetch.fetch(server.url("/page"), allow_hosts="127.0.0.1")
    value = outfetch.fetch(server.url("/json#/type"), allow_hosts="127.0.0.1")
    assert (page.content_type, "<br>" in page.content) == ("text/html", False)
    assert value.content.strip() == '"List<Gate>"'


@pytest.mark.parametrize("name", ["gate.js", "gate.yaml", "gate.log", "gate.sql", "README", "gate.unknown"])
def test_a_file_on_disk(cli, tmp_path, name):
    (tmp_path / name).write_text(TEXTS["script"])
    assert cli("read", tmp_path / name).stdout == TEXTS["script"]


@pytest.mark.parametrize("media", [None, "text/x-python", "text/plain", "text/markdown", "application/json"])
@pytest.mark.parametrize("codec", ["utf-8", "gbk", "utf-16"])
def test_all_text_is_decoded_alike_and_meta_counts_only_in_html(media, codec):
    text = "PAGE = '<META charset=\"iso-8859-1\">'\n# 东闸周一停航，请改走西闸。\n"
    assert outfetch.read(text.encode(codec), media).content == text


def test_xml_declares_its_own_charset():
    text = '<?xml version="1.0" encoding="koi8-r"?><a>шлюз</a>'
    assert outfetch.read(text.encode("koi8-r"), "application/xml").content == text


def test_decoding_changes_no_text():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(["<", "_", "__", "meta", "META", " charset=gbk>", "闸"], k=8))
        assert decode(text.encode(), None, None, is_html=False) == text


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_that_cannot_be_told_gets_the_reason(codec):
    with pytest.raises(outfetch.FetchError, match="byte order mark"):
        outfetch.read("gate,depth\neast,4\n".encode(codec), "text/csv")


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ("east,4\r7,5\r", "east,4\n7,5\n"),
        ("east,4\r\n7,5\r\r\n", "east,4\n7,5\n"),
        ("\x1b[1;32mok\x1b(B\x1b[m 4\x1b[K\n", "ok 4\n"),
        ("\x1b]8;;https://example.com\x1b\\gate\x1b]8;;\x07\n", "gate\n"),
        ("N\bNAME _\ba\n", "NAME a\n"),
    ],
)
def test_text_reads_as_a_terminal_or_an_editor_shows_it(cli, tmp_path, saved, shown):
    assert outfetch.read(saved.encode(), "text/plain").content == shown
    assert outfetch.read(saved.encode(), "text/plain", format="raw").content == saved
    (tmp_path / "a.txt").write_bytes(saved.encode())
    assert cli("read", tmp_path / "a.txt", "--format", "raw").stdout == shown


@pytest.mark.parametrize("gap", ["", "\n"])
def test_json_that_a_server_prints_ahead_of_its_page_does_not_hide_the_page(gap):
    body = f'{{"cache": "miss"}}{gap}<!DOCTYPE html><title>Tides</title><p>High <b>water</b>'
    assert "High **water**" in outfetch.read(body.encode(), "text/html").content
