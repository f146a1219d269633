"""A PDF that takes longer than a call has, with OCR and without."""

import itertools
import re
import sys
from functools import partial

import pytest

import outfetch
from outfetch.convert import run
from outfetch.convert.formats.pdf import ocr, pages
from outfetch.convert.formats.pdf.fonts import Font
from outfetch.convert.formats.pdf.lines import Line, Word
from outfetch.convert.formats.pdf.page import Page
from outfetch.convert.formats.pdf.reader import read_pdf
from outfetch.convert.scope import OCR_MEMORY_BYTES, NeedsOcr, Scope, named_page
from outfetch.errors import FetchError
from outfetch.workers import pool
from testnet.http import Reply
from tests.convert.formats.pdfs import SCAN, drawn, make_pdf

BOOK = make_pdf([drawn((60, 400, f"Leaf {number}")) for number in range(1, 31)])
SCANS = make_pdf([SCAN, drawn((60, 400, "Typed")), SCAN, SCAN])


def pages_in(content):
    return [int(number) for number in re.findall(r"\[Page (\d+)\]", content)]


@pytest.fixture
def clock(monkeypatch):
    """One on which a page takes a second."""
    monkeypatch.setattr(pages, "monotonic", partial(next, itertools.count()))


@pytest.fixture
def scripted_ocr(monkeypatch):
    """It has time for two pages."""
    done = []

    def recognise(pdf, index, stop):
        done.append(index)
        return Page(792, [Line([Word(f"Scan{index + 1}", 60, 90, 400, 10, Font(), 0)])]) if len(done) < 3 else None

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognise", recognise)


@pytest.mark.parametrize(("fragment", "page"), [("page=7", 7), ("zoom=50&page=7", 7), ("page=0", 1), ("subpage=7", 1)])
def test_the_page_that_a_fragment_names(fragment, page):
    assert named_page(fragment) == page


def test_the_pages_that_were_read_come_back_with_the_way_on(clock):
    document = read_pdf(BOOK, "markdown", Scope(ends=15))
    read = pages_in(document.content)
    assert read == list(range(1, len(read) + 1))
    assert document.cut
    assert f"Not read: pages {len(read) + 1}-30. To go on, add #page={len(read) + 1} " in document.notes[0]


def test_reading_starts_at_the_page_that_was_named(clock):
    document = read_pdf(BOOK, "markdown", Scope(25, ends=30))
    assert pages_in(document.content)[0] == 1
    assert document.content[document.anchors["page=25"] :].startswith("[Page 25]\n\nLeaf 25\n\n[Page 26]")
    assert "precede" in document.notes[0]


def test_with_time_enough_the_first_page_makes_no_difference():
    assert read_pdf(BOOK, "markdown", Scope(25)) == read_pdf(BOOK, "markdown")


async def test_following_the_notes_gives_every_page(server, monkeypatch):
    async def out_of_time(function, *arguments, **options):
        return function(*arguments[:-1], arguments[-1]._replace(ends=0))

    monkeypatch.setattr(pool, "run_in_worker", out_of_time)
    server.routes["/a.pdf"] = Reply(make_pdf(["one", "two", "three"]), content_type="application/pdf")
    async with outfetch.Fetcher() as fetcher:
        replies = [await fetcher.fetch(server.url("/a.pdf"))]
        while way_on := re.search(r"To go on, add (#page=\d+)", " ".join(replies[-1].notes)):
            replies.append(await fetcher.fetch(server.url("/a.pdf") + way_on[1]))
    assert [reply.content.split()[-1] for reply in replies] == ["one", "two", "three"]
    assert replies[0].truncated


def test_ocr_reads_the_scans_that_fit_and_every_typed_page(scripted_ocr):
    document = read_pdf(SCANS, "markdown", Scope(ocr=True))
    assert document.content == "[Page 1]\n\nScan1\n\n[Page 2]\n\nTyped\n\n[Page 3]\n\nScan3"
    assert "To go on, add #page=4" in document.notes[0]
    assert document.notes[1].startswith("Read by OCR")
    assert "pages 1, 3." in document.notes[1]


def test_the_note_on_a_font_stays_if_ocr_does_not_know_the_script(scripted_ocr):
    document = read_pdf(make_pdf([b"BT /U 10 Tf 60 600 Td <" + b"0410" * 40 + b"> Tj ET"]), "markdown", Scope(ocr=True))
    assert document.notes[0].startswith("A font has no Unicode map")


def test_a_broken_install_of_ocr_costs_only_the_scans(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr("os.environ", {})
    document = read_pdf(SCANS, "markdown", Scope(ocr=True))
    assert "Typed" in document.content
    assert "OCR could not be loaded" in document.notes[0]


def test_only_a_scan_asks_for_a_larger_worker(scripted_ocr, monkeypatch):
    sizes = []

    def call(function, *arguments, memory=0, **options):
        sizes.append(memory)
        return function(*arguments)

    monkeypatch.setattr(pool, "call_in_worker", call)
    assert "Leaf 30" in run.read(BOOK).content
    assert "Scan1" in run.read(SCANS).content
    assert sizes == [0, 0, OCR_MEMORY_BYTES]
    with pytest.raises(NeedsOcr):
        read_pdf(SCANS, "markdown")


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(FetchError, match=r'format="image" with #page=1.*outfetch\[ocr\]'):
        read_pdf(make_pdf([SCAN]), "markdown")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the child's memory limit")
async def test_a_larger_worker_serves_only_its_own_job():
    import resource

    limit = partial(pool.run_in_worker, resource.getrlimit, resource.RLIMIT_DATA, size=0)
    caps = [await limit(), await limit(memory=OCR_MEMORY_BYTES), await limit()]
    assert [cap for cap, _ in caps] == [pool.MEMORY_BYTES, OCR_MEMORY_BYTES, pool.MEMORY_BYTES]
