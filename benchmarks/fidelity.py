"""How many listings, formulas and footnotes come through exactly: python -m benchmarks.fidelity FOLDER...

Each folder is a generated manual, such as a Debian -doc package. The generator's own markup is the label. A listing
is exact if a fence holds its lines and nothing else, a formula if its TeX is there apart from white space, and a
footnote if its words are.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import turbohtml

import outfetch

LISTINGS = "pre:not(.src-line-numbers,.line-numbers,.linenos pre),div.fragment:has(> .line)"
NOT_CODE = ".lineno,.linenos,.source-line-no,.ttc,button,.eqno,.headerlink"
FORMULAS = "span.math,div.math,img.math,img.formulaInl,img.formulaDsp"
FOOTNOTES = (
    "aside.footnote > p,dl.footnote > dd,div.footnote > p,.footnotes li,.footnote-definition > p,div.footnote > h3 + p"
)
FENCE = re.compile(r"^([ >]*)(?:[-*] |\w+\. )?(`{3,})\S*\n(.*?)\n[ >]*\2$", re.MULTILINE | re.DOTALL)
DELIMITERS = re.compile(r"^(?:\\[(\[]|\$+)|(?:\\[)\]]|\$+)$")


def lines(code):
    """The lines of `code`, with the indentation of each measured from the first's."""
    rows = [row.rstrip() for row in code.replace("\xa0", " ").strip("\n").rstrip().split("\n")]
    while rows and not rows[0]:
        del rows[0]
    margin = min((len(row) - len(row.lstrip(" >")) for row in rows if row.strip(" >")), default=0)
    return tuple(row[margin:] for row in rows)


def squeezed(text):
    return "".join(text.split())


def letters(text):
    return re.sub(r"\]\([^)\s]*\)+|[\W_]", "", text)


def judge(path):
    """Each thing on the page, as its kind, whether it was kept, and its label."""
    body = path.read_bytes()
    content = outfetch.read(body, "text/html; charset=utf-8", f"https://docs.example.org/{path.name}").content
    tree = turbohtml.parse(body.decode(errors="replace"))
    tree.remove(NOT_CODE)
    fences = {lines(match[3]) for match in FENCE.finditer(content)}
    for listing in tree.select(LISTINGS):
        for line_break in listing.select("br"):
            line_break.replace_with(turbohtml.Text("\n"))
        code = listing.text if listing.tag == "pre" else "\n".join(line.text for line in listing.select(".line"))
        if code.strip():
            yield "listings", lines(code) in fences, code
    tight, words = squeezed(content).replace("\\|", "|"), letters(content)
    for formula in tree.select(FORMULAS):
        picture = formula if formula.tag == "img" else formula.select_one("img")
        if tex := squeezed(DELIMITERS.sub("", (picture.attr("alt") or "" if picture else formula.text).strip())):
            yield "formulas", f"${tex}$".replace("\\|", "|") in tight, tex
    for note in tree.select(FOOTNOTES):
        note.remove("sup,[class*=backref]")
        yield "footnotes", letters(note.text) in words, note.text


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=150, help="how many to draw from each folder")
    parser.add_argument("--misses", action="store_true", help="print each thing that was not kept")
    arguments = parser.parse_args()
    kinds = ("listings", "formulas", "footnotes")
    totals = Counter()

    def show(name, counts):
        cells = [f"{counts[kind, True]}/{counts[kind, True] + counts[kind, False]}" for kind in kinds]
        print(f"{name[-40:]:<40}" + "".join(f"{cell:>14}" for cell in cells))

    print(" " * 40 + "".join(f"{kind:>14}" for kind in kinds))
    for folder in arguments.folders:
        paths = sorted(path for path in folder.rglob("*.html") if path.is_file())
        counts = Counter()
        for path in random.Random(0).sample(paths, min(arguments.pages, len(paths))):
            for kind, kept, label in judge(path):
                counts[kind, kept] += 1
                if arguments.misses and not kept:
                    print(f"  {path.relative_to(folder)}: {kind}: {label[:120]!r}")
        show(str(folder), counts)
        totals += counts
    show("all", totals)


if __name__ == "__main__":
    main()
