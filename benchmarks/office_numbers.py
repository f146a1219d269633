"""Every number in our text of an office file, against what LibreOffice displays.

python -m testnet python -m benchmarks.office_numbers FOLDER... --exports FOLDER [--half 0|1] [--worst N]

It needs `soffice`, and the sealed network, since a document may link to pictures on the web. LibreOffice exports each
workbook as CSV with its number formats, and any other file as a PDF. It also saves Microsoft's files again as
OpenDocument and RTF, of which few are published. The exports are kept for the next run.

A number is a run of digits with the marks inside it, such as 1,204.50 or 37:30:00, and its minus or percent sign.
"shown" is the share of the export's distinct numbers that our `full` text has, and "true" the share of ours that the
export has. Both are means over the files. Neither can reach 1: a PDF has page numbers and the scales of charts, and
lacks a chart's data, speaker notes and hidden slides. "words" is "shown" for the words.
"""

import argparse
import csv
import hashlib
import re
import resource
import statistics
import subprocess
import unicodedata
from contextlib import suppress
from pathlib import Path

import pypdfium2

import outfetch
from benchmarks.pdfs import words

SHEETS = ("xlsx", "xls", "xlsb", "ods")
KINDS = ("docx", "doc", "odt", "rtf", "pptx", "ppt", "odp", *SHEETS)
SAVED_AGAIN = {"docx": "odt", "doc": "rtf", "pptx": "odp", "xlsx": "ods"}
# Commas, quotation marks, UTF-8, cells as they are shown, and every sheet.
CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
MAX_BYTES, MAX_EXPORT_BYTES = 500_000, 20_000_000
BATCH = 20
NUMBER = re.compile(r"(?:(?<![\w)%-])-)?\d+(?:[.,:/]\d+)*%?")
# An export has no sign for a superscript, no link targets and no comments. The other marks are ours.
MARKUP = re.compile(
    r"\]\([^ ]*\)|\[\^[\w-]+\]|^\[Slide \d+\]$|^> Comment by .*|^## .*\n(?=\n\|)|[\^_]\(?|[*~\\]", re.MULTILINE
)


def bound() -> None:
    """Test suites hold files whose export is gigabytes long."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_EXPORT_BYTES, MAX_EXPORT_BYTES))


def convert(files: list[Path], to: str, folder: Path) -> None:
    """Export those that were not tried before."""
    folder.mkdir(parents=True, exist_ok=True)
    new = [file for file in files if not (folder / f"{file.stem}.tried").exists()]
    profile = f"-env:UserInstallation={(folder.parent / 'profile').resolve().as_uri()}"
    while batch := new[:BATCH]:
        command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", folder, *batch]
        ended = subprocess.run(["timeout", "--kill-after=5", "180", *command], capture_output=True, preexec_fn=bound)
        if ended.returncode:  # It hung or crashed on the file after the last that it named.
            batch = batch[: max(ended.stdout.count(b"\nconvert ") + 1, 1) + 1]
        for file in batch:
            (folder / f"{file.stem}.tried").touch()
        del new[: len(batch)]


def displayed(file: Path, folder: Path) -> str:
    if file.suffix[1:] in SHEETS:
        sheets = [each for each in folder.iterdir() if each.name.startswith(f"{file.stem}-") and each.suffix == ".csv"]
        texts = [sheet.read_text("utf-8", "replace").replace("\0", "").splitlines(True) for sheet in sheets]
        return "\n".join(" | ".join(row) for lines in texts for row in csv.reader(lines))
    with suppress(FileNotFoundError, pypdfium2.PdfiumError):
        return "\n".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / f"{file.stem}.pdf")
        )
    return ""


def numbers(text: str) -> set[str]:
    return set(NUMBER.findall(unicodedata.normalize("NFKC", text).replace("−", "-")))


def share(wanted: set[str], found: set[str]) -> float | None:
    return len(wanted & found) / len(wanted) if wanted else None


def sample(folders: list[Path], kind: str, half: int | None, most: int) -> list[Path]:
    """Files in an order that their names fix, in two halves: one to work on, and one to report."""
    files = {file.stem: file for folder in folders for file in sorted(folder.rglob(f"*.{kind}"))}
    digests = {hashlib.sha256(stem.encode()).digest(): file for stem, file in files.items()}
    chosen = [file for digest, file in sorted(digests.items()) if half in (None, digest[-1] % 2)]
    return [file for file in chosen if file.stat().st_size <= MAX_BYTES][:most]


def report(kind: str, files: list[Path], folder: Path, worst: int) -> None:
    scores, differences, refused = {}, {}, []
    for file in files:
        if not (truth := displayed(file, folder)).strip(" |\r\n"):
            continue
        try:
            text = MARKUP.sub("", outfetch.read(file.read_bytes(), format="full").content.replace("<br>", " "))
        except outfetch.FetchError as error:
            refused.append(f"{file.name}: {error}")
            continue
        truth = MARKUP.sub("", truth)
        theirs, ours = numbers(truth), numbers(text)
        scores[file] = share(theirs, ours), share(ours, theirs), share(set(words(truth)), set(words(text)))
        differences[file] = f"lacks {sorted(theirs - ours)[:8]} adds {sorted(ours - theirs)[:8]}"
        differences[file] += f" words {sorted(words(truth).keys() - words(text))[:8]}"
    columns = ([each for each in column if each is not None] for column in zip(*scores.values(), strict=True))
    means = "".join(f"{statistics.mean(column):7.3f}" if column else "      -" for column in columns)
    print(f"{kind:6}{len(scores):5}{len(refused):9}{means}", flush=True)
    losses = {file: sum(1 - each for each in row if each is not None) for file, row in scores.items()}
    for file in sorted(filter(losses.get, losses), key=losses.get, reverse=True)[:worst]:
        print(f"    {losses[file]:.2f} {file.name} {differences[file]}")
    for line in refused[:worst]:
        print(f"    {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--exports", type=Path, required=True)
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--most", type=int, default=80, help="files of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--worst", type=int, default=0, help="also list this many files of each kind")
    args = parser.parse_args()
    csv.field_size_limit(2**30)
    print("      files  refused  shown   true  words")
    for kind in args.kinds:
        files = sample(args.folders, kind, args.half, args.most)
        for source in (source for source, target in SAVED_AGAIN.items() if target == kind):
            originals = sample(args.folders, source, args.half, args.most // 2)
            convert(originals, kind, saved := args.exports / f"saved-{kind}")
            copies = (saved / f"{file.stem}.{kind}" for file in originals)
            files += [copy for copy in copies if copy.exists() and all(copy.stem != file.stem for file in files)]
        convert(files, CSV if kind in SHEETS else "pdf", args.exports / kind)
        report(kind, files, args.exports / kind, args.worst)


if __name__ == "__main__":
    main()
