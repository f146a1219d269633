"""Score the title, author and date of labelled articles, beside trafilatura.

    python -m benchmarks.metadata wcxb-dev.jsonl.xz multilingual-dev.jsonl.xz wcxb-dev-bylines.jsonl

A field is scored on the pages that have a label for it. It is right if it equals the label apart from case, white
space and the style of quotation marks. Authors are compared as a set of names, and dates by their day. The rules were
tuned on half of the sites, and the rest are held out.
"""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import trafilatura

import outfetch
from benchmarks import corpus
from benchmarks.extraction_data import arguments, load

FIELDS = ("title", "author", "published")
# The Chinese labels part two people by a space.
BETWEEN_NAMES = re.compile(r"[,;、]| and | & |(?<=[\u4e00-\u9fff]{2}) (?=[\u4e00-\u9fff]{2})")
QUOTES = str.maketrans("‘’“”„«»", "''" + '"' * 5)


def normal(field, value):
    if isinstance(value, list):
        value = ", ".join(value)
    text = unicodedata.normalize("NFKC", value or "").translate(QUOTES).casefold()
    if field == "author":
        return {"".join(name.split()) for name in BETWEEN_NAMES.split(text)} - {""}
    return text[:10] if field == "published" else "".join(text.split())


def ours(sample):
    document = outfetch.read(sample.html.encode(), "text/html; charset=utf-8", sample.url)
    return {field: getattr(document, field) for field in FIELDS}


def peer(sample):
    found = trafilatura.extract_metadata(sample.html, sample.url)
    return dict(zip(FIELDS, (found.title, found.author, found.date), strict=True))


def main():
    parser = arguments(__doc__)
    parser.add_argument("bylines", type=Path, help="the path of wcxb-dev-bylines.jsonl")
    parser.add_argument("--tuning", action="store_true", help="score the tuning half alone, and print its misses")
    given = parser.parse_args()
    labels = defaultdict(dict)
    bylines = map(json.loads, given.bylines.read_text(encoding="utf-8").splitlines())
    for row in (*corpus.load(given.pages), *corpus.load(given.multilingual), *bylines):
        labels[row["id"]] |= {field: row[field] for field in FIELDS if row.get(field)}

    counts = defaultdict(Counter)
    for sample in load(given.pages, given.multilingual):
        if sample.is_held_out == given.tuning:
            continue
        for name, read in (
            {"outfetch": ours}.items() if given.tuning else {"outfetch": ours, "trafilatura": peer}.items()
        ):
            found = read(sample)
            for field, label in labels[sample.id].items():
                is_right = normal(field, found[field]) == normal(field, label)
                for group in (sample.group, "all"):
                    counts[group, name].update(
                        {field: 1, (field, "right"): is_right, (field, "given"): bool(found[field])}
                    )
                if given.tuning and not is_right:
                    print(f"{field} {sample.id} {sample.type}: {found[field]!r}, labelled {label!r}")

    print(f"{'':<32}{'title':>14}{'author':>14}{'date':>14}{'of those given':>16}")
    for (group, name), count in sorted(counts.items()):
        shares = [(count[field, "right"], count[field]) for field in FIELDS]
        shares.append((count["published", "right"], count["published", "given"]))
        print(f"{group:<20}{name:<12}" + "".join(f"{right / total:>7.0%} of {total:<3}" for right, total in shares))


if __name__ == "__main__":
    main()
