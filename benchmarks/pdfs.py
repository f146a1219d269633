"""Scores the PDF reader on real files, beside PDFium's plain text.

python -m benchmarks.pdfs FILE.pdf... [--tables FILE.pdf 'GLOB*.html']... [--growth FILE.pdf]

Headings are scored against a file's bookmarks, which are hidden from the reader for that. Tables are scored against
the HTML edition of the same manual, by the pairs of neighbouring cells. Growth is measured on a file's first 50 and
500 pages, each in a process of its own.
"""

import argparse
import gc
import glob
import io
import multiprocessing
import re
import time
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from unittest import mock

import psutil
import pypdfium2
import turbohtml

from outfetch.convert.formats.pdf import reader
from outfetch.convert.formats.pdf.text import letters, ordinary

Grid = list[list[str]]


def words(text: str) -> Counter[str]:
    """Each Chinese or Japanese character counts as a word."""
    return Counter(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", unicodedata.normalize("NFKC", text).lower()))


def kept(truth: Counter, found: Counter) -> float:
    return (truth & found).total() / max(truth.total(), 1)


def f1(truth: Counter, found: Counter) -> float:
    return 2 * (truth & found).total() / max(truth.total() + found.total(), 1)


def titles(lines: list[str]) -> Counter[str]:
    """Without their numbers, which bookmarks often leave out."""
    return Counter(letters(re.sub(r"^(?:Chapter |Appendix )?(?:[A-Z]|\d+)(?:\.\d+)*\.? ", "", line)) for line in lines)


def markdown_headings(content: str) -> list[str]:
    return re.findall(r"(?m)^#{1,6} (.+)", re.sub(r"(?ms)^```.*?^```", "", content))


def markdown_tables(content: str) -> list[Grid]:
    tables = re.findall(r"(?m)(?:^ *\|.*\n?)+", content)
    rows = ([row for row in table.splitlines() if not re.fullmatch(r"[-|: ]+", row)] for table in tables)
    return [[re.split(r"(?<!\\)\|", row)[1:-1] for row in table] for table in rows]


def neighbours(tables: list[Grid]) -> Counter[tuple[str, str, str]]:
    pairs: Counter[tuple[str, str, str]] = Counter()
    for table in tables:
        columns = [[row[x] for row in table if x < len(row)] for x in range(max(map(len, table), default=0))]
        for direction, lines in (("across", table), ("down", columns)):
            for line in lines:
                pairs.update((direction, *pair) for pair in pairwise(filter(None, map(letters, line))))
    return pairs


def timed(body: bytes, format: str):
    started = time.process_time()
    document = reader.read_pdf(body, format)
    return document, time.process_time() - started


def plain_text(body: bytes) -> tuple[str, float]:
    started = time.process_time()
    text = "\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(body))
    return ordinary(text.replace("\x02", "")), time.process_time() - started


def first_pages(path: Path, count: int) -> bytes:
    pdf = pypdfium2.PdfDocument.new()
    pdf.import_pages(pypdfium2.PdfDocument(path), list(range(count)))
    pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def cost(body: bytes) -> str:
    gc.disable()
    seconds = timed(body, "markdown")[1]
    return f"{seconds:.1f} s, {psutil.Process().memory_info().rss >> 20} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--tables", nargs=2, action="append", default=[], metavar=("PDF", "GLOB"))
    parser.add_argument("--growth", type=Path)
    args = parser.parse_args()
    gc.disable()  # As in a worker.
    print("file                         time  words: main, full   headings: found, with bookmarks")
    for path in args.files:
        body = path.read_bytes()
        (plain, plain_seconds), (document, seconds) = plain_text(body), timed(body, "markdown")
        with mock.patch.object(reader, "read_bookmarks", return_value={}):
            full = reader.read_pdf(body, "full")
        truth, bookmarks = words(plain), titles([heading.title for heading in document.headings])
        scores = [kept(truth, words(each.content)) for each in (document, full)]
        scores += [f1(bookmarks, titles(markdown_headings(each.content))) for each in (full, document)]
        print(f"{path.name:28} {seconds / plain_seconds:.1f}×", *(f"{score:9.3f}" for score in scores), flush=True)
    for pdf, pattern in args.tables:
        pages = [turbohtml.parse(Path(name).read_bytes()) for name in glob.glob(pattern)]  # noqa: PTH207
        tables = [table for page in pages for table in page.select("table:has(thead)")]
        truth = neighbours([[[cell.text for cell in row.select("th,td")] for row in t.select("tr")] for t in tables])
        found = neighbours(markdown_tables(reader.read_pdf(Path(pdf).read_bytes(), "markdown").content))
        print(f"{Path(pdf).name}: {len(tables)} tables, F1 {f1(truth, found):.3f}, recall {kept(truth, found):.3f}")
    for count in (50, 500) if args.growth else ():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"{count} pages: {pool.apply(cost, [first_pages(args.growth, count)])}")


if __name__ == "__main__":
    main()
