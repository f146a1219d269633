"""Scores OCR on simulated scans of real pages. It needs the extra `ocr`.

python -m benchmarks.ocr FILE.pdf:PAGE...

A page is drawn at 200 dots an inch, turned by up to a degree, blurred, given noise and saved as a JPEG in a new PDF.
The score is the share of the page's characters, spaces aside, that come back in order, less those that are added.
"""

import argparse
import io
import random
import re
import resource
import time
import unicodedata
from difflib import SequenceMatcher

import numpy
import pypdfium2
from PIL import Image, ImageFilter

from outfetch.convert.formats.pdf.reader import read_pdf
from outfetch.convert.scope import Scope

DOTS = 200


def one_page(path: str, number: int) -> bytes:
    pdf = pypdfium2.PdfDocument.new()
    pdf.import_pages(pypdfium2.PdfDocument(path), [number - 1])
    pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def scan(body: bytes, seed: int, turn: int = 0) -> bytes:
    picture = pypdfium2.PdfDocument(body)[0].render(scale=DOTS / 72).to_pil().convert("L")
    picture = picture.rotate(random.Random(seed).uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
    pixels = numpy.asarray(picture.filter(ImageFilter.GaussianBlur(0.6)).rotate(turn, expand=True)) * 0.85 + 20
    noisy = pixels + numpy.random.default_rng(seed).normal(0, 8, pixels.shape)
    Image.fromarray(noisy.clip(0, 255).astype("uint8")).save(saved := io.BytesIO(), "PDF", resolution=DOTS, quality=60)
    return saved.getvalue()


def characters(content: str) -> str:
    """Without the markup, and with one kind of quotation mark."""
    text = re.sub(r"\[Page \d+\]|\]\([^)\s]*\)|(?m:^#+ |^- |^\|[-|]+$)|[\s|`\[\]•]", "", content)
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("‘’“”", "''\"\""))


def accuracy(truth: str, found: str) -> float:
    edits = SequenceMatcher(None, truth, found, autojunk=False).get_opcodes()
    return 1 - sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal") / len(truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", metavar="FILE.pdf:PAGE")
    parser.add_argument("--turn", type=int, default=0, help="degrees by which each page lies in the scanner")
    args = parser.parse_args()
    for seed, name in enumerate(args.pages):
        path, _, number = name.rpartition(":")
        page = one_page(path, int(number))
        scanned, started = scan(page, seed, args.turn), time.process_time()
        found = characters(read_pdf(scanned, "full", Scope(ocr=True)).content)
        seconds, truth = time.process_time() - started, characters(read_pdf(page, "full").content)
        print(f"{name[-40:]:40} {len(truth):5} characters, {accuracy(truth, found):.3f}, {seconds:.1f} s", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()
