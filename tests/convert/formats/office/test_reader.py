import json
import random
import subprocess
import zipfile
from io import BytesIO

import pytest

import outfetch
from outfetch.convert.formats.office import grid, package, reader
from outfetch.convert.formats.office.xmltree import Tree
from outfetch.errors import Code, FetchError
from testnet.http import Reply
from tests.convert.formats.office import binaries
from tests.convert.formats.office.reading import read, table, text
from tests.convert.formats.offices import archive, docx, epub, opendocument, paragraph, pptx, row, shape, slide, xlsx
from tests.support import OUTFETCH

FRAME = "<draw:frame><draw:text-box><text:p>Ten a night.</text:p></draw:text-box></draw:frame>"
ROWS = row(1, "Berth", "费用", "Due") + row(2, "a|b", None, (47969, 1))
CELL = "<table:table-cell><text:p>Ten</text:p></table:table-cell>"
FILES = {
    "docx": (
        docx(paragraph("Fees", '<w:outlineLvl w:val="0"/>') + paragraph("Ten a night.")),
        "# Fees\n\nTen a night.",
        ["Fees"],
    ),
    "pptx": (
        pptx(slide(shape("Fees", 'type="title"') + shape("Ten a night.")), slide(""), slide(shape("No title."))),
        "[Slide 1]\n\n## Fees\n\nTen a night.\n\n[Slide 2]\n\n[Slide 3]\n\nNo title.",
        ["Fees", "Slide 2", "Slide 3"],
    ),
    "xlsx": (xlsx({"Fees": ROWS}), "## Fees\n\n" + table("Berth;费用;Due", "a\\|b;;2031-05-01"), ["Fees"]),
    "odt": (
        opendocument("text", '<text:h text:outline-level="1">Fees</text:h><text:p>Ten a night.</text:p>'),
        "# Fees\n\nTen a night.",
        ["Fees"],
    ),
    "odp": (
        opendocument("presentation", f'<draw:page draw:name="a">{FRAME}</draw:page>' * 2),
        "[Slide 1]\n\nTen a night.\n\n[Slide 2]\n\nTen a night.",
        ["Slide 1", "Slide 2"],
    ),
    "ods": (
        opendocument(
            "spreadsheet", f'<table:table table:name="Fees"><table:table-row>{CELL}</table:table-row></table:table>'
        ),
        "## Fees\n\n" + table("Ten"),
        ["Fees"],
    ),
    "epub": (
        epub('<h2 id="f">Fees</h2><p>See <a href="#f">above</a>.</p>'),
        "# Guide\n\n## Fees\n\nSee above.",
        ["Guide", "Fees"],
    ),
}
BINARY = {
    "doc": binaries.doc(("Ten\2", b""), ("\r", b"\x0b\x46\1\0"), levels=[(0, "\0.")], footnote="Net"),
    "ppt": binaries.ppt(([binaries.text_box("Ten", 0)], False)),
    "rtf": rb"{\rtf1{\fonttbl{\f0\fcharset134 a;}}\f0\'b4\'ac{\super 2}"
    rb"\trowd\cellx9\intbl\u-4064?\cell\row{\footnote b}}",
}


@pytest.mark.parametrize("content_type", [None, "application/zip", "text/html", "application/pdf"])
@pytest.mark.parametrize("kind", FILES)
def test_each_format_under_any_type(kind, content_type):
    body, content, outline = FILES[kind]
    document = outfetch.read(body, content_type)
    assert (document.content, [heading.title for heading in document.headings]) == (content, outline)
    assert (document.title, document.author, document.notes) == ("Guide", "Port Office", ())
    assert (document.published, document.language) == ("2031-05-01", "en-GB")


def test_the_command_reads_one_slide(tmp_path):
    (path := tmp_path / "潮汐.PPTX").write_bytes(FILES["pptx"][0])
    command = [*OUTFETCH, "read", path, "--json", "--url", "https://example.com/a#slide=3"]
    record = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (record["content"], record["author"]) == ("[Slide 3]\n\nNo title.", "Port Office")


def test_a_presentation_without_slides_is_empty_and_not_broken():
    assert outfetch.read(pptx()).notes == (reader.NO_TEXT,)


def changed(body, change):
    """The archive again, with `change` applied to the dictionary of its parts."""
    with zipfile.ZipFile(BytesIO(body)) as file:
        return archive(change({name: file.read(name) for name in file.namelist()}))


def test_a_book_is_known_whatever_its_first_entry():
    body = changed(FILES["epub"][0], lambda parts: {"META-INF/": ""} | parts)
    assert outfetch.read(body, "application/octet-stream").content == FILES["epub"][1]


@pytest.mark.parametrize("kind", ["docx", "pptx", "xlsx"])
def test_the_strict_form_reads_as_the_usual_one(kind):
    def strict(parts):
        return {name: xml.replace(b"schemas.openxmlformats.org", b"purl.oclc.org/ooxml") for name, xml in parts.items()}

    assert text(changed(FILES[kind][0], strict)) == FILES[kind][1]


def test_a_damaged_part_costs_only_itself_and_is_named():
    document = read(changed(FILES["pptx"][0], lambda parts: parts | {"ppt/presentation-slide0.xml": "<p:sld"}))
    assert (document.content, document.notes) == ("[Slide 1]\n\n[Slide 2]\n\n[Slide 3]\n\nNo title.", (reader.DAMAGED,))


def test_a_large_workbook_keeps_its_formats():
    rows = "".join(row(n, (n, 0), (n / 1000, 1), (1.5625, 2)) for n in range(1, 25_001))
    content = outfetch.read(xlsx({"Tides": rows}, formats=("000000", "0.0%", 46))).content
    assert content.endswith("| 024999 | 2499.9% | 37:30:00 |\n| 025000 | 2500.0% | 37:30:00 |")


def test_text_past_the_limit_is_cut_after_a_whole_row(monkeypatch):
    for module in (reader, grid):
        monkeypatch.setattr(module, "MAX_CHARS", 1000)
    document = read(xlsx({"Tides": "".join(row(n, n, 1234567) for n in range(1, 500))}))
    assert 900 < len(document.content) <= 1000
    assert document.content.endswith("| 1234567 |")
    assert (document.notes, document.cut) == ((reader.CUT,), True)


def test_the_end_of_a_cut_workbook_is_truncated(server, tmp_path):
    rows = "".join(f'<row><c><v>{n}</v></c><c t="s"><v>0</v></c></row>' for n in range(400))
    (path := tmp_path / "a.xlsx").write_bytes(body := xlsx({"Log": rows}, ["tide " * 6000]))
    server.routes["/a"] = Reply(body, content_type="application/octet-stream")
    for source in (["read", path], [server.url("/a")]):
        command = [*OUTFETCH, *source, "--json", "--start", "9980000"]
        record = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert (record["truncated"], record["next_start"], reader.CUT in record["notes"]) == (True, None, True)


def with_a_password(body):
    flag = body.rindex(b"PK\1\2") + 8
    return body[:flag] + b"\1" + body[flag + 1 :]


UNREADABLE = {
    "zip bomb": docx(" " * 25_000_000),
    "limit of about": docx(f"<w:p>{'<w:ins>' * 5000}{'</w:ins>' * 5000}</w:p>"),
    "broken": FILES["docx"][0][:-40],
    "encrypted": with_a_password(FILES["docx"][0]),
    "needs a password": binaries.compound({"EncryptedPackage": b"a"}),
    "a password": opendocument("text", "", parts={"META-INF/manifest.xml": "<a><encryption-data/></a>"}),
    "DRM": epub("a", parts={"META-INF/encryption.xml": '<a><CipherReference URI="text/c%200.xhtml"/></a>'}),
    "Word 95": binaries.compound({"WordDocument": b"\xdc\xa5"}),
    "not text": archive({"docProps/a.txt": "a"}),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_unreadable_files_say_why(cause):
    with pytest.raises(FetchError, match=cause):
        outfetch.read(UNREADABLE[cause])


def test_a_file_that_unpacks_past_the_limit_is_told_the_limit(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(FetchError, match="the limit is 1,000") as raised:
        read(FILES["docx"][0])
    assert raised.value.code == Code.TOO_LARGE


@pytest.mark.parametrize("kind", [*FILES, *BINARY])
def test_damage_gives_a_document_or_our_own_error(kind):
    chance, whole, outcomes = random.Random(0), BINARY.get(kind) or FILES[kind][0], set()
    # Most of a binary file is padding.
    places = [at for at in range(8, len(whole)) if whole[at - 4 : at + 4].strip(b"\0\xff")]
    for _ in range(200):
        body = bytearray(whole)
        for at in chance.sample(places, chance.randint(1, 3)):
            body[at] = chance.randrange(256)
        try:
            outcomes.add(reader.read_office(bytes(body), "full").content.encode())
        except FetchError as error:
            outcomes.add(str(error))
    assert len(outcomes) > 1


@pytest.mark.parametrize("seed", range(20))
def test_xml_in_pieces_is_the_xml_whole(seed, monkeypatch):
    chance = random.Random(seed)

    def grown(depth):
        tag = chance.choice(("large", "small"))
        return f"<{tag}>{chance.random()}{''.join(grown(depth - 1) for _ in range(chance.randint(0, depth)))}</{tag}>"

    def walked(tree, parent):
        return [
            (each.tag, walked(tree, each) if each.tag == "large" else list(each.itertext()))
            for each in tree.children(parent)
        ]

    xml = f"<root>{grown(5)}{grown(5)}</root>".encode()
    expected = walked(whole := Tree(BytesIO(xml), ["large"]), whole.whole())
    monkeypatch.setattr("outfetch.convert.formats.office.xmltree._CHUNK_BYTES", chance.randint(1, 40))
    tree = Tree(BytesIO(xml), ["large"])
    assert walked(tree, tree.root) == expected
