"""Scores PDF tables in many styles. Tables from real web pages are printed by Chromium, and read back.

python -m testnet python -m benchmarks.pdf_tables FOLDER PAGES.jsonl.xz...

Each line of PAGES has a page's `html`. The PDFs are kept in FOLDER, and printed only if they are not there yet.
"""

import argparse
import html
import json
import lzma
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import turbohtml

from benchmarks.pdfs import Grid, f1, markdown_tables, neighbours, reader

STYLES = {
    "grid": "td, th {border: 1px solid}",
    "row rules": "td, th {border-bottom: 1px solid}",
    "three rules": "table {border-block: 2px solid} th {border-bottom: 1px solid}",
    "column rules": "table, th {border: 1px solid} td {border-inline: 1px solid}",
    "stripes": "tr:nth-child(odd) {background: #ddd}",
    "no rules": "",
}
PROSE = (
    "<p>The figures below were gathered over the course of the year, and they are given as they were reported to us. "
    "Where one is missing, nobody had an answer by the time that this went to press, and we chose not to guess.</p>"
)


def real_tables(paths: list[Path]) -> Iterator[Grid]:
    """The first two plain tables of each page that fit a sheet of paper."""
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for source in (json.loads(line)["html"] for line in lines if "<table" in line):
                tables = turbohtml.parse(source).select("table:not(:has(table, [colspan], [rowspan], pre))")
                grids = [
                    [[" ".join(cell.text.split()) for cell in row.select("th,td")] for row in table.select("tr")[:16]]
                    for table in tables
                ]
                yield from list(filter(fits, grids))[:2]


def fits(grid: Grid) -> bool:
    cells = [cell for row in grid for cell in row]
    if len(grid) < 3 or len(set(map(len, grid))) > 1 or not 2 <= len(grid[0]) <= 9:
        return False
    return max(map(len, cells)) < 200 and cells.count("") * 4 < len(cells) and not re.search(r"\S{30}", " ".join(cells))


def sheet(grid: Grid, chance: random.Random) -> str:
    def cell(text: str, tag: str) -> str:
        align = numbers if re.fullmatch(r"[\W\d]+", text) else "left"
        return f'<{tag} style="text-align: {align}; {spacing}">{html.escape(text)}</{tag}>'

    numbers = chance.choice(("right", "right", "center", "left"))
    spacing = f"padding: {chance.choice((0, 1, 2, 4))}px {chance.choice((5, 7, 10))}px; "
    spacing += f"vertical-align: {chance.choice(('top', 'top', 'middle', 'bottom'))}"
    rows = ("".join(cell(text, "td" if number else "th") for text in row) for number, row in enumerate(grid))
    font = f"{chance.choice((8, 9, 10))}pt {chance.choice(('serif', 'sans-serif'))}"
    table = f'<table style="border-collapse: collapse"><tr>{"<tr>".join(rows)}</table>'
    return f'<div style="break-after: page; font: {font}">{PROSE}{table}{PROSE}</div>'


def print_pdf(source: str, pdf: Path, browser: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (page := Path(folder, "page.html")).write_text(source, encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", f"--user-data-dir={folder}/profile"]
        subprocess.run([browser, *flags, f"--print-to-pdf={pdf}", page.as_uri()], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", nargs="*", type=Path)
    parser.add_argument("--browser", default="chromium")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    if not (listed := args.folder / "tables.json").exists():
        listed.write_text(json.dumps(list({str(grid): grid for grid in real_tables(args.pages)}.values())))
    tables = json.loads(listed.read_text())
    for number, (name, style) in enumerate(STYLES.items()):
        share, chance = tables[number % 3 :: 3], random.Random(number)
        if not (pdf := args.folder.resolve() / f"{name}.pdf").exists():
            sheets = "".join(sheet(grid, chance) for grid in share)
            print_pdf(f'<!doctype html><meta charset="utf-8"><style>{style}</style>{sheets}', pdf, args.browser)
        found = markdown_tables(reader.read_pdf(pdf.read_bytes(), "markdown").content)
        print(f"{name:14} {len(share)} tables, F1 {f1(neighbours(share), neighbours(found)):.3f}", flush=True)


if __name__ == "__main__":
    main()
