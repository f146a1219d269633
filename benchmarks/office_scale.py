"""The time and memory that large office files take, and whether they grow in step with the file.

python -m benchmarks.office_scale FOLDER [--rows 20000 200000]

The files are written to FOLDER once. A row has an id, a name, a date, a price and a share, each with its format. In a
text document it is a paragraph, or a row of one table. Each file is read in a process of its own. "parse" is the time
that Python's XML parser takes just to pass over the file, and is the peer.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from xml.etree.ElementTree import iterparse

from tests.convert.formats import offices

FORMATS = ("000000", "General", "yyyy\\-mm\\-dd", '#,##0.00 "kg"', "0.0%")


def rows(count: int) -> Iterator[tuple[tuple[object, ...], tuple[str, ...]]]:
    """The values of each, and what they show."""
    chance = random.Random(0)
    for number in range(count):
        day, weight, share = chance.randrange(40_000, 48_000), chance.randrange(10**6) / 100, chance.random()
        name, shown_day = f"Boat {chance.randrange(10**4)}", str(date(1899, 12, 30) + timedelta(day))
        yield (number, name, day, weight, share), (f"{number:06}", name, shown_day, f"{weight:,.2f} kg", f"{share:.1%}")


def xlsx(count: int) -> bytes:
    cells = (
        offices.row(number, *zip(values, range(5), strict=True)) for number, (values, _) in enumerate(rows(count), 1)
    )
    return offices.xlsx({"Log": "".join(cells)}, formats=FORMATS)


def ods(count: int) -> bytes:
    cell = '<table:table-cell table:style-name="ce1" office:value-type="float" office:value="{}">'
    cell += "<text:p>{}</text:p></table:table-cell>"
    lines = (f"<table:table-row>{''.join(map(cell.format, *row))}</table:table-row>" for row in rows(count))
    return offices.opendocument("spreadsheet", f'<table:table table:name="Log">{"".join(lines)}</table:table>')


def docx(count: int) -> bytes:
    runs = (offices.run(shown[0], "<w:b/>") + offices.run(" " + " ".join(shown[1:])) for _, shown in rows(count))
    return offices.docx("".join(f"<w:p>{each}</w:p>" for each in runs))


def docx_table(count: int) -> bytes:
    cells = ("".join(f"<w:tc><w:p>{offices.run(text)}</w:p></w:tc>" for text in shown) for _, shown in rows(count))
    return offices.docx(f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in cells)}</w:tbl>")


def measure(path: str) -> None:
    from outfetch.convert.formats.office.reader import read_office

    started = time.process_time()
    document = read_office(Path(path).read_bytes(), "markdown")
    seconds = time.process_time() - started
    # On Linux, a child's own figure starts from its parent's.
    status = Path("/proc/self/status")
    peak = (
        int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
        if status.exists()
        else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    )
    started = time.process_time()
    with zipfile.ZipFile(path) as archive:
        for _, element in iterparse(archive.open(max(archive.infolist(), key=lambda entry: entry.file_size))):
            element.clear()
    print(f"{seconds:7.2f}{seconds / (time.process_time() - started):9.1f}{peak:9.0f}{len(document.content):12,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", nargs="+", type=int, default=(20_000, 200_000))
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    print("               rows  CPU s  x parse  peak MB  characters")
    for write in (xlsx, ods, docx, docx_table):
        for count in args.rows:
            if not (path := args.folder / f"{write.__name__}-{count}").exists():
                path.write_bytes(write(count))
            print(f"{write.__name__:11}{count:8}", end="", flush=True)
            program = "import gc, sys, benchmarks.office_scale as it; gc.disable(); it.measure(sys.argv[1])"
            subprocess.run([sys.executable, "-c", program, path], check=True)


if __name__ == "__main__":
    main()
