"""Measure listings and shops, beside trafilatura.

    python -m benchmarks.extraction_listings wcxb-dev.jsonl.xz records-dev.jsonl.xz

Listings are WCXB's listings and collections. An entry is a link of four words or more whose text stands in the page's
label, and it is kept if the output has its text and its address. A listing has five entries or more, and is whole if
95% of them are kept. The shipped model was fitted on these pages; --folds reads each with a model that was not.

Products are those of scrapinghub/product-extraction-benchmark (MIT), labelled by its authors. A price is kept if the
output has that number. No model has seen them, and no rule was tuned on the held-out sites.
"""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import trafilatura
from turbohtml import parse

import outfetch
from benchmarks import corpus
from benchmarks.extraction_data import FOLDS, Sample, load, without_markup, words
from outfetch.convert.html.extract import selection
from outfetch.convert.html.extract.model import Model, shipped

_NUMBER = re.compile(r"\d(?:[\d.,'\xa0\u202f]| (?=\d{3}\b))*")
_MIN_WORDS, _MIN_ENTRIES, _WHOLE = 4, 5, 0.95


def ours(sample):
    return outfetch.read(sample.html.encode(), "text/html; charset=utf-8", sample.url).content


def peer(sample):
    return trafilatura.extract(sample.html, url=sample.url, output_format="markdown", include_links=True) or ""


READERS = {"outfetch": ours, "trafilatura": peer}


def spaced(text):
    return f" {' '.join(words(text))} "


def labelled_entries(sample):
    """The paths that each entry's text links to."""
    label, entries = spaced(sample.main_content), defaultdict(set)
    for link in parse(sample.html).select("a[href]"):
        text, href = spaced(" ".join(link.stripped_strings)), link.attr("href").strip()
        if len(text.split()) >= _MIN_WORDS and text in label and not href.startswith(("#", "javascript:")):
            entries[text].add(unquote(urlsplit(href).path).strip("./"))
    return entries


def amounts(text):
    """Each number in the text, whichever way it marks decimals and groups digits."""
    found = set()
    for number in _NUMBER.findall(without_markup(text)):
        whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", number.rstrip(".,'\xa0\u202f")).groups("0")
        digits = re.sub(r"\D", "", whole)
        found.add(float(f"{digits}.{cents}"))
        # The labels read Chile's 24.990 pesos as 24.99.
        if re.fullmatch(r"\d+\.\d{3}", whole):
            found.add(float(whole))
    return found


def measure_listings(samples, models):
    counts = defaultdict(Counter)
    for sample in samples:
        if sample.type not in ("listing", "collection") or len(entries := labelled_entries(sample)) < _MIN_ENTRIES:
            continue
        for name, read in READERS.items():
            with patch.object(selection, "shipped", lambda sample=sample: models[sample.fold]):
                content = read(sample)
            text, addresses = spaced(without_markup(content)), unquote(content)
            kept = sum(title in text and any(path in addresses for path in paths) for title, paths in entries.items())
            counts[name].update(pages=1, share=kept / len(entries), whole=kept >= len(entries) * _WHOLE)
    print(f"{'Listings':<28}{'pages':>6}{'entries kept':>14}{'whole':>7}")
    for name, count in counts.items():
        pages = count["pages"]
        print(f"{name:<28}{pages:>6}{count['share'] / pages:>14.0%}{count['whole'] / pages:>7.0%}")


def measure_products(rows):
    counts = defaultdict(Counter)
    for row in rows:
        if not row.get("price"):
            continue
        sample = Sample(row["id"], row["url"], row["type"], row["html"], "", "")
        for name, read in READERS.items():
            content = read(sample)
            is_priced = not amounts(content).isdisjoint(map(float, row["price"]))
            counts["held out" if sample.is_held_out else "tuning", name].update(
                pages=1, priced=is_priced, chars=len(content)
            )
    print(f"{'Products':<28}{'pages':>6}{'price kept':>14}{'characters a page':>19}")
    for (half, name), count in sorted(counts.items()):
        pages = count["pages"]
        print(f"{half:<10}{name:<18}{pages:>6}{count['priced'] / pages:>14.0%}{count['chars'] // pages:>19,}")


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("records", type=Path, help="the path of records-dev.jsonl.xz")
    parser.add_argument("--folds", type=Path, help="the folder in which benchmarks.extraction kept the folds' models")
    given = parser.parse_args()
    models = [
        Model(json.loads((given.folds / f"fold{fold}.json").read_bytes())) if given.folds else shipped()
        for fold in range(FOLDS)
    ]
    measure_listings(load(given.pages), models)
    measure_products(corpus.load(given.records))


if __name__ == "__main__":
    main()
