"""Score diffs and next pages: python -m benchmarks.markup DATA [--diffs FOLDER] [--manuals FOLDER...]

Diffs. FOLDER holds pages that real software drew, each NAME.html beside the patch that it shows, NAME.diff. A page is
right if its output has the patch's added and removed lines, each with its sign and no others. White space is ignored.

Next pages. DATA is a folder of *.jsonl.xz files. On a thread or a list, `rel=next` is taken for the label. The page is
read as it is, and again with every `rel` removed, so that only its pager is left. On a manual's page any next page is
false. trafilatura has no such field, so the peer follows `rel=next`. The sites are scored in two halves.
Misses are listed for the first alone, so that the second can be held out from tuning.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl, urljoin, urlsplit

import trafilatura
import turbohtml

import outfetch
from benchmarks import corpus
from benchmarks.extraction_data import FOLDS, Sample

LISTS = ("forum", "thread", "listing", "collection")
REL_NEXT = re.compile(r"""\srel=(?:"[^"<>]*next[^"<>]*"|'[^'<>]*next[^'<>]*'|next)""", re.IGNORECASE)
PAGES_A_MANUAL = 60


def read(html, url):
    return outfetch.read(html.encode(errors="replace"), "text/html; charset=utf-8", url)


def changes(text):
    lines = [
        line for line in text.splitlines() if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))
    ]
    return Counter("".join(line.split()) for line in lines)


def fenced_changes(markdown):
    fences = re.findall(r"^( *)```\w*\n(.*?)^\1```", markdown, re.MULTILINE | re.DOTALL)
    return changes("\n".join(line.removeprefix(margin) for margin, code in fences for line in code.split("\n")))


def score_diffs(folder):
    print("| Page | outfetch | trafilatura |\n|---|---|---|")
    for patch in sorted(folder.glob("*.diff")):
        html, wanted = patch.with_suffix(".html").read_text("utf-8"), changes(patch.read_text("utf-8"))
        ours = fenced_changes(read(html, "https://example.com/").content) == wanted
        # The peer need not fence the lines, and may give other lines that start with a sign.
        peer = not wanted - changes(trafilatura.extract(html, output_format="markdown") or "")
        print(f"| {patch.stem} | {ours} | {peer} |")


def declared_next(html, url):
    tree = turbohtml.parse(html)
    link, base = tree.select_one("[rel~=next i][href]"), tree.select_one("base[href]")
    target = link and urljoin(urljoin(url, base.attr("href") if base else ""), link.attr("href")).partition("#")[0]
    return target if target and target.startswith("http") and target != url else None


def place(url):
    """An address without what differs between two links to one page."""
    parts = urlsplit((url or "").lower())
    return parts.path.rstrip("/"), sorted(pair for pair in parse_qsl(parts.query) if pair[0] not in ("s", "sid"))


def score_next_pages(data):
    counts = {"tuned": Counter(), "held out": Counter()}
    for row in (row for path in sorted(data.glob("*.jsonl.xz")) for row in corpus.load(path)):
        html, url = row["html"], row["url"]
        if row["type"] not in (*LISTS, "documentation") or not (label := declared_next(html, url)):
            continue
        fold = Sample(row["id"], url, row["type"], "", "", "").fold
        count = counts["tuned" if fold < FOLDS // 2 else "held out"]
        if row["type"] == "documentation":
            count.update({"chapters": 1, "chapters taken for pages": read(html, url).next_page is not None})
            continue
        count["lists"] += 1
        for name, source in (("with rel", html), ("without", REL_NEXT.sub("", html))):
            found = read(source, url).next_page
            verdict = "none" if found is None else "right" if place(found) == place(label) else "other"
            count[f"{name}: {verdict}"] += 1
            if verdict != "right" and fold < FOLDS // 2:
                print(f"{row['id']} {name}: {found}, for {label}")
    for name, count in counts.items():
        print(f"{name}: {dict(sorted(count.items()))}")


def score_manuals(folders):
    count = Counter()
    for folder in folders:
        paths = sorted(path for path in folder.rglob("*.html") if path.is_file())
        for path in random.Random(0).sample(paths, min(len(paths), PAGES_A_MANUAL)):
            html, url = path.read_text("utf-8", "replace"), f"https://docs.example.org/{path.name}"
            count.update(pages=1, outfetch=read(html, url).next_page is not None, peer=bool(declared_next(html, url)))
    print(f"False next pages in manuals: {dict(count)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", help="a folder of *.jsonl.xz files")
    parser.add_argument("--diffs", type=Path, metavar="FOLDER")
    parser.add_argument("--manuals", type=Path, nargs="+", metavar="FOLDER")
    given = parser.parse_args()
    for score, argument in ((score_diffs, given.diffs), (score_next_pages, given.data), (score_manuals, given.manuals)):
        if argument:
            score(argument)


if __name__ == "__main__":
    main()
