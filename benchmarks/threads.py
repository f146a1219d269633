"""Score how threads are read, post by post, beside trafilatura.

    python -m benchmarks.threads wcxb-dev.jsonl.xz records-dev.jsonl.xz

A quarter of the sites are held out: their markup and their misses are not read to change the rules.
`--misses` lists what is wrong on the others. See thread_labels.py for the labels.
"""

import re
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import outfetch
from benchmarks import corpus
from benchmarks.extraction_data import Sample, score, without_markup
from benchmarks.thread_labels import DECLARATIONS, Label, labels

THREAD_TYPES = ("forum", "thread", "qa")
# These fall in the held-out fold, but their markup was read while the rules were designed.
SEEN = (
    "answer.dev", "asgaros.com", "healthunlocked.com", "juraforum.de", "kaspersky.com", "kunena.org", "lobste.rs",
    "lucianne.com", "openstack.org", "paopao.info", "worldofplayers.de", "zhihu.com",
)  # fmt: skip
BYLINE = re.compile(r"^\*\*([^*\n]+)\*\*$", re.MULTILINE)
COMMENT = re.compile(r"^\*([^*\n][^\n]*?) · [^\n]+\*\n\n(.+)", re.MULTILINE)
NO_NAME = re.compile(r"[\d/-]+|[A-Z][a-z]{2} \d\d?|\(unsigned\)|.* ago")
PROBE_LETTERS = 24


def is_held_out(page: dict) -> bool:
    sample = Sample(page["id"], page["url"], "", "", "", "")
    return sample.fold == 0 and sample.site not in SEEN


def letters(text: str) -> str:
    return re.sub(r"(?m)^ *\d+\. |[\W_]", "", text.lower())


def sections(content: str, authors: set[str]) -> list[tuple[list[str], str]]:
    """The parts of each byline, with the letters under it. A bold line of a post's own is no byline."""
    first, *rest = BYLINE.split(without_markup(content))
    found = [([], letters(first))]
    for line, text in zip(rest[::2], rest[1::2], strict=True):
        if (
            " · " in line
            or letters(line) in authors
            or re.fullmatch(r"[\d-]{10}|[A-Z][a-z]{2} \d\d?|\(unsigned\)", line)
        ):
            found.append((line.split(" · "), letters(text)))
        else:
            found[-1] = (found[-1][0], found[-1][1] + letters(line + text))
    return found


def probes(label: Label) -> list[str]:
    """A few stretches of a post's text, from its end, since it may open with a quotation."""
    text = letters(label.text)
    return [text[max(end - PROBE_LETTERS, 0) : end] for end in range(len(text), 0, -max(len(text) // 6, PROBE_LETTERS))]


def section_of(stretches: list[str], found: list[tuple[list[str], str]], start: int) -> int:
    """Later posts quote earlier ones, and short posts repeat, so the search goes on from `start`."""
    hits = [sum(each in text for each in stretches) for _, text in found]
    whole = [at for at, count in enumerate(hits) if count * 2 > len(stretches)]
    return next((at for at in whole if at >= start), whole[-1] if whole else hits.index(max(hits)))


def checks(content: str, wanted: list[Label]) -> Iterator[tuple[str, bool, Label, list[str]]]:
    """Each measure that applies to each post: its name, whether it holds, the label and the byline."""
    found = sections(content, {letters(label.author) for label in wanted if label.author})
    everything = letters(without_markup(content))
    comments = [(letters(name), letters(text)) for name, text in COMMENT.findall(without_markup(content))]
    start = 0
    for label in wanted:
        if not (stretches := probes(label)):
            continue
        is_kept = sum(each in everything for each in stretches) * 2 >= len(stretches)
        yield f"{label.kind}: kept", is_kept, label, []
        if is_kept and label.kind != "comment":
            at = section_of(stretches, found, start)
            start, byline = at + 1, found[at][0]
            yield from ((measure, holds, label, byline) for measure, holds in byline_checks(label, byline))
        elif is_kept and (name := letters(label.author or "")):
            over = [author for author, text in comments if text.startswith(letters(label.text)[:PROBE_LETTERS])]
            yield "comment: with its own name", name in over or stretches[0] + name in everything, label, over


def byline_checks(label: Label, byline: list[str]) -> Iterator[tuple[str, bool]]:
    if label.author:
        is_right = bool(byline) and letters(byline[0]) == letters(label.author)
        yield f"{label.kind}: under the right name", is_right
        yield "all: under no wrong name", is_right or not byline or bool(NO_NAME.fullmatch(byline[0]))
    if label.date:
        yield "all: date", label.date in byline
    if label.kind == "answer":
        if label.votes:
            yield "answer: votes", not {f"{label.votes} vote", f"{label.votes} votes"}.isdisjoint(byline)
        measure = "answer: accepted mark" if label.is_accepted else "answer: no false mark"
        yield measure, ("accepted" in byline) == label.is_accepted
    if label.kind == "nested":
        parents = [letters(part.removeprefix("reply to ")) for part in byline if part.startswith("reply to ")]
        if label.parent:
            yield "nested: names its parent", parents == [letters(label.parent)]
        else:
            yield "nested: no false parent", not parents


def read(html: str, url: str):
    return outfetch.read(html.encode(errors="replace"), "text/html; charset=utf-8", url)


def peer(html: str, url: str) -> str:
    import trafilatura

    return trafilatura.extract(html, url=url, output_format="markdown", include_comments=True) or ""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+", help="the paths of wcxb-dev.jsonl.xz and records-dev.jsonl.xz")
    parser.add_argument("--misses", action="store_true", help="list what is wrong, on the sites that are not held out")
    parser.add_argument("--no-peer", action="store_true", help="do not run trafilatura")
    given = parser.parse_args()
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for page in (page for path in given.pages for page in corpus.load(path) if page["type"] in THREAD_TYPES):
        html, url, wanted = page["html"], page["url"], labels(page)
        document = read(html, url)
        column = "held out" if is_held_out(page) else "tuned on"
        contents = {column: document.content}
        contents["bare"] = (
            read(bare, url).content if wanted and (bare := DECLARATIONS.sub("", html)) != html else document.content
        )
        if not given.no_peer:
            contents["trafilatura"] = peer(html, url)
        is_complete = bool(wanted)
        for name, content in contents.items():
            shown: Counter[str] = Counter()
            for measure, holds, label, byline in checks(content, wanted):
                if name != "trafilatura" or measure.endswith("kept"):
                    results[measure][name].append(holds)
                is_complete &= holds or name != column or not measure.endswith("kept")
                if given.misses and not holds and column != "held out" and name != "trafilatura" and not shown[measure]:
                    shown[measure] += 1
                    print(page["id"], name, measure, label._replace(text=" ".join(label.text.split())[:40])[1:], byline)
            if page.get("main_content") and name != "bare":
                group = "WCXB" if page["id"].isdecimal() else "magic-html"
                results[f"F1: {group} forums"][name].append(score(content, page["main_content"])[0])
        if is_complete:
            has_note = any("left out" in note for note in document.notes)
            results["complete threads with no left-out note"][column].append(not has_note)

    columns = ("tuned on", "held out", "bare", "trafilatura")
    print(f"{'':<42}" + "".join(f"{name:>16}" for name in columns))
    for measure, row in sorted(results.items()):
        cells = (f"{mean(row[name]):.3f} ({len(row[name])})" if row[name] else "" for name in columns)
        print(f"{measure:<42}" + "".join(f"{cell:>16}" for cell in cells))
    print("bare: all pages, without their microdata and data-author or data-score attributes")


if __name__ == "__main__":
    main()
