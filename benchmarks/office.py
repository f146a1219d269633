"""The share of words, table rows and headings that are kept from office files and e-books.

python -m benchmarks.office FOLDER_OR_FILE... [--worst N]

What a file holds is read here straight from its XML. Numbers in a workbook are left out, since a cell's format changes
their digits. A row with several cells of text is kept if one line of a table has all its words.
Each figure is the mean over the files, which are read in the format "full",
since the default leaves out hidden sheets.
"""

import argparse
import re
import statistics
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import outfetch
from benchmarks.pdfs import kept, words
from outfetch.convert.document import Document

# Elements that a word cannot run across.
BREAK = re.compile(r"p|h\d?|t[cdh]|li|d[dt]|div|pre|br|cr|tab|s|si|is|line-break|note.*|caption|title|desc|m[ino]")
# Deleted text, field codes, a second copy of a drawing, a drawing's measures, a phonetic guide, and no text at all.
UNSEEN = {"del", "moveFrom", "instrText", "Fallback", "posOffset", "align", "rPh", "rt", "tracked-changes", "head",
          "style", "script", "timing", "tableStyleId", "pctWidth", "pctHeight", "binary-data", "extLst"}  # fmt: skip
# Excel's own limit. A file made to exhaust memory repeats one far longer string.
MAX_CELL_CHARS = 32_767


@dataclass
class Truth:
    text: str = ""
    rows: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)


def name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def text_of(element: Element) -> str:
    if name(element) in UNSEEN:
        return ""
    text = (element.text or "") + "".join(text_of(child) + (child.tail or "") for child in element)
    return f" {text} " if BREAK.fullmatch(name(element)) else text


def parts(archive: zipfile.ZipFile, pattern: str) -> Iterator[Element]:
    return (fromstring(archive.read(each)) for each in archive.namelist() if re.fullmatch(pattern, each))


def has(element: Element, path: str, pattern: str) -> bool:
    """Whether the element at `path` has an attribute that matches."""
    found = element.find(path)
    return found is not None and any(re.fullmatch(pattern, value) for value in found.attrib.values())


def is_heading(element: Element) -> bool:
    return (
        bool(re.fullmatch("h[1-6]?", name(element)))
        or has(element, "{*}pPr/{*}pStyle", r"Heading\d")
        or has(element, "{*}nvSpPr/{*}nvPr/{*}ph", "title|ctrTitle")
    )


def document_truth(archive: zipfile.ZipFile, pattern: str) -> Truth:
    truth = Truth()
    for root in parts(archive, pattern):
        truth.text += text_of(root)
        rows = (each for each in root.iter() if name(each) in ("tr", "table-row"))
        truth.rows += [text_of(row) for row in rows if sum(bool(text_of(cell).strip()) for cell in row) > 1]
        truth.headings += [text_of(each) for each in root.iter() if is_heading(each)]
    return truth


def workbook_truth(archive: zipfile.ZipFile) -> Truth:
    strings = [text_of(string) for root in parts(archive, r"xl/sharedStrings\.xml") for string in root]
    (links,), (book,) = parts(archive, r"xl/_rels/workbook\.xml\.rels"), parts(archive, r"xl/workbook\.xml")
    targets = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    truth = Truth()
    for sheet in book.iterfind("*/{*}sheet"):
        target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
        rows = [
            [strings[int(value.text or 0)][:MAX_CELL_CHARS] for value in row.iterfind("{*}c[@t='s']/{*}v")]
            + list(map(text_of, row.iterfind("{*}c/{*}is")))
            for root in parts(archive, re.escape(target))
            for row in root.iterfind("{*}sheetData/{*}row")
        ]
        if words(text := " ".join(cell for row in rows for cell in row)):
            truth.text += f" {text}"
            truth.rows += [" ".join(row) for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
            truth.headings.append(sheet.get("name", ""))
    return truth


TRUTHS = {
    ".docx": lambda archive: document_truth(archive, r"word/(?:document|footnotes|endnotes)\.xml"),
    ".pptx": lambda archive: document_truth(archive, r"ppt/slides/[^/]+\.xml"),
    ".xlsx": workbook_truth,
    ".odt": lambda archive: document_truth(archive, r"content\.xml"),
    ".epub": lambda archive: document_truth(archive, r"(?!.*(?:nav|toc|cover)).*\.x?html"),
}


def share_found(wanted: list[str], lines: list[str]) -> float | None:
    """The share of `wanted` whose words all stand in one of `lines`."""
    sets = [each for text in wanted if (each := set(words(text)))]
    holders = defaultdict(set)
    for number, line in enumerate(lines):
        for word in words(line):
            holders[word].add(number)
    return statistics.mean(bool(set.intersection(*(holders[word] for word in each))) for each in sets) if sets else None


def scores(truth: Truth, document: Document) -> tuple[float | None, ...]:
    shown = re.sub(r"[*~]", "", document.content)
    return (
        kept(words(truth.text.replace("*", "")), words(shown)),
        share_found(truth.rows, [line for line in shown.split("\n") if "|" in line]),
        share_found(truth.headings, [heading.title for heading in document.headings]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--worst", type=int, default=0, help="also list this many files of each kind")
    args = parser.parse_args()
    files = [file for path in args.paths for file in (path, *sorted(path.rglob("*")))]
    print("      files  refused  words   rows  headings  median ms")
    for suffix, truth_of in TRUTHS.items():
        results, times, refused = {}, [], 0
        for file in (file for file in files if file.suffix == suffix):
            try:
                started = time.perf_counter()
                document = outfetch.read(file.read_bytes(), format="full")
                times.append(time.perf_counter() - started)
                with zipfile.ZipFile(file) as archive:
                    truth = truth_of(archive)
            except outfetch.FetchError:
                refused += 1
            except (zipfile.BadZipFile, ParseError, LookupError, ValueError):
                pass  # There is nothing to score against.
            else:
                if words(truth.text):
                    results[file] = scores(truth, document)
        if results:
            columns = ([each for each in column if each is not None] for column in zip(*results.values(), strict=True))
            means = "".join(f"{statistics.mean(column):7.3f}" if column else "      -" for column in columns)
            print(f"{suffix[1:]:6}{len(results):5}{refused:9}{means}{statistics.median(times) * 1000:12.1f}")
        ranked = sorted(results, key=lambda file: sum(each - 1 for each in results[file] if each is not None))
        for file in ranked[: args.worst]:
            print("   ", *("   -" if each is None else f"{each:.2f}" for each in results[file]), file.name)


if __name__ == "__main__":
    main()
