import importlib
import json
import random
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

import outfetch
from outfetch.convert.formats.office import edits, reader, workbooks
from outfetch.convert.run import read_here
from outfetch.errors import FetchError
from tests.convert.formats.offices import archive, docx, epub, opendocument, pptx, run, xlsx
from tests.support import OUTFETCH

HEADING = f'<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>{run("Fees")}</w:p>'
FRAME = "<draw:frame><draw:text-box><text:p>Ten a night.</text:p></draw:text-box></draw:frame>"
ROWS = (
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c r="C1" t="s"><v>2</v></c></row>'
    '<row r="2"><c r="A2" t="inlineStr"><is><t>a|b</t></is></c><c r="C2" s="1"><v>47969</v></c></row>'
    '<row r="3"><c r="A3" t="b"><v>1</v></c><c r="B3"><f>0.1+0.2</f><v>0.30000000000000004</v></c></row>'
)
WORKBOOK = xlsx({"Fees": ROWS, "hidden": ROWS}, ["Berth", "费用", "Due"])
FILES = {
    "docx": (docx(f"{HEADING}<w:p>{run('Ten a night.')}</w:p>"), "# Fees\n\nTen a night.", ["Fees"]),
    "pptx": (
        pptx(("Fees", "Ten a night."), ("", ""), ("", "No title.")),
        "[Slide 1]\n\n## Fees\n\nTen a night.\n\n[Slide 2]\n\n[Slide 3]\n\nNo title.",
        ["Fees", "Slide 2", "Slide 3"],
    ),
    "xlsx": (
        WORKBOOK,
        "## Fees\n\n| Berth | 费用 | Due |\n| --- | --- | --- |\n| a\\|b |  | 2031-05-01 |\n| TRUE | 0.3 |  |",
        ["Fees"],
    ),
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
    "epub": (
        epub('<h2 id="f">Fees</h2><p>See <a href="#f">above</a>.</p>'),
        "# Guide\n\n## Fees\n\nSee above.",
        ["Guide", "Fees"],
    ),
}


@pytest.mark.parametrize("content_type", [None, "application/zip", "text/html", "application/pdf"])
@pytest.mark.parametrize("kind", FILES)
def test_each_format_under_any_type(kind, content_type):
    body, content, outline = FILES[kind]
    document = outfetch.read(body, content_type)
    assert (document.content, [heading.title for heading in document.headings]) == (content, outline)
    assert (document.title, document.author) == ("Guide", "Port Office")
    assert (document.published, document.language) == ("2031-05-01", "en-GB")


def test_the_command_reads_one_slide(tmp_path):
    (path := tmp_path / "潮汐.PPTX").write_bytes(FILES["pptx"][0])
    command = [*OUTFETCH, "read", path, "--json", "--url", "https://example.com/a#slide=3"]
    record = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (record["content"], record["author"]) == ("[Slide 3]\n\nNo title.", "Port Office")


def test_hidden_text_goes_and_comments_stay():
    body = docx(f"<w:p>{run('Seen')}{run(' unseen', '<w:b/><w:vanish/>')}{run('.')}</w:p>", comment="Too dear?")
    assert outfetch.read(body).content == "Seen.\n\n> Comment by Clerk: Too dear?"


def test_a_large_workbook_reads_as_a_small_one_does(monkeypatch):
    small = read_here(WORKBOOK, None, None, "markdown")
    monkeypatch.setattr(workbooks, "LARGE_XML_BYTES", 0)
    assert read_here(WORKBOOK, None, None, "markdown") == small
    assert small.notes == ('Hidden sheets are left out: 1 of 2. format="full" has them.',)


@pytest.mark.parametrize("large_from", [0, 10**6])
def test_no_cell_of_a_workbook_is_lost_unsaid(monkeypatch, large_from):
    monkeypatch.setattr(workbooks, "LARGE_XML_BYTES", large_from)
    rows = '<row><c><v>1</v></c><c r="B1"><f>A1*2</f><v/></c></row><row hidden="1"><c><v>3</v></c><c><v>4</v></c></row>'
    table = "\n\n| 1 | =A1*2 |\n| --- | --- |\n| 3 | 4 |"
    body = xlsx({"Fees": rows, "hidden": rows})
    assert read_here(body, None, None, "markdown").content.replace("\\", "") == f"## Fees{table}"
    assert read_here(body, None, None, "full").content.replace("\\", "") == f"## Fees{table}\n\n## hidden{table}"


def test_a_large_document_reads_as_a_small_one_does(monkeypatch):
    looks = '<w:rFonts w:ascii="Arial"/><w:sz w:val="20"/>'
    body = docx(f'{HEADING}<w:p w:rsidR="00864A4F">{run("Ten", looks + "<w:b/>")}{run(" a night.", looks)}</w:p>')
    monkeypatch.setattr(edits, "LARGE_XML_BYTES", 0)
    assert read_here(body, None, None, "markdown").content == "# Fees\n\n**Ten** a night."


def test_a_word_under_a_phonetic_guide_is_kept():
    ruby = f"<w:r><w:ruby><w:rt>{run('cháo')}</w:rt><w:rubyBase>{run('潮')}</w:rubyBase></w:ruby></w:r>"
    assert outfetch.read(docx(f"<w:p>{run('涨')}{ruby}{run('了')}</w:p>")).content == "涨潮了"


def test_a_presentation_without_slides_is_empty_and_not_broken():
    assert outfetch.read(pptx()).notes == (reader.NO_TEXT,)


def test_a_book_is_known_whatever_its_first_entry():
    with zipfile.ZipFile(BytesIO(FILES["epub"][0])) as book:
        body = archive({"META-INF/": ""} | {name: book.read(name) for name in book.namelist()})
    assert outfetch.read(body, "application/octet-stream").content == FILES["epub"][1]


def test_a_workbook_too_large_for_the_converter_is_read_whole():
    rows = "".join(f"<row>{f'<c><v>{n}</v></c>' * 10}</row>" for n in range(25_000))
    assert outfetch.read(xlsx({"Tides": rows})).content.endswith("| 24999 " * 10 + "|")


def with_a_password(body):
    flag = body.rindex(b"PK\1\2") + 8
    return body[:flag] + b"\1" + body[flag + 1 :]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (docx(" " * 25_000_000), "zip bomb"),
        (FILES["docx"][0][:-40], "broken"),
        (with_a_password(FILES["docx"][0]), "encrypted"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (archive({"docProps/a.txt": "a"}), "not text"),
    ],
    ids=["bomb", "cut", "zip password", "office password", "other archive"],
)
def test_unreadable_files_say_why(body, cause):
    with pytest.raises(FetchError, match=cause):
        outfetch.read(body)


@pytest.mark.parametrize("kind", FILES)
def test_damage_gives_a_document_or_our_own_error(kind):
    chance, refused = random.Random(0), 0
    for _ in range(150):
        body = bytearray(FILES[kind][0])
        for _ in range(chance.randint(1, 3)):
            body[chance.randrange(50, len(body))] = chance.randrange(256)
        try:
            read_here(bytes(body), None, None, "markdown")
        except FetchError:
            refused += 1
    assert 0 < refused < 150


def test_without_the_converter_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    monkeypatch.delitem(sys.modules, "outfetch.convert.formats.office.reader", raising=False)
    with pytest.raises(FetchError, match="firecrawl-anydoc"):
        importlib.import_module("outfetch.convert.formats.office.reader")
