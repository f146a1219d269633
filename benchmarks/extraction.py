"""Score and time outfetch beside trafilatura.

    python -m benchmarks.extraction wcxb-dev.jsonl.xz multilingual-dev.jsonl.xz records-dev.jsonl.xz

Each page is read by a model that was fitted without the page's site, so a run first fits one for each fold.
Pages whose label is empty are left out. The last fold has a column of its own, so that its sites can be kept from
whoever tunes the rules.
"""

import gc
import json
import re
import time
from collections import defaultdict
from itertools import compress
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import trafilatura

import outfetch
from benchmarks.extraction_data import ENGLISH, FOLDS, Sample, arguments, load, magic_articles, score
from outfetch.convert.html.extract import selection
from outfetch.convert.html.extract.model import Model

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def fold_models(samples: list[Sample], folder: Path | None) -> list[Model]:
    paths = [folder / f"fold{fold}.json" for fold in range(FOLDS)] if folder else []
    if paths and all(path.exists() for path in paths):
        return [Model(json.loads(path.read_bytes())) for path in paths]
    from benchmarks.extraction_fit import dumps, examples_of, fit

    examples = examples_of(samples)
    fitted = [fit([example for example in examples if example.sample.fold != fold]) for fold in range(FOLDS)]
    for path, model in zip(paths, fitted, strict=False):
        path.write_text(dumps(model), encoding="utf-8")
    return [Model(model) for model in fitted]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("records", type=Path, help="the path of records-dev.jsonl.xz")
    parser.add_argument("--folds", type=Path, help="a folder that keeps the folds' models between runs")
    parser.add_argument("--peer-every", type=int, default=4, metavar="N", help="run trafilatura on every Nth page")
    given = parser.parse_args()
    samples = [sample for sample in load(given.pages, given.multilingual) if sample.main_content]
    samples += magic_articles(given.records)
    models = fold_models(samples, given.folds)
    # Neither extractor should pay for the collector's walks through the data set.
    gc.collect()
    gc.freeze()

    scores, paired = defaultdict(list), defaultdict(list)
    for number, sample in enumerate(samples):
        body = sample.html.encode()
        with patch.object(selection, "shipped", lambda sample=sample: models[sample.fold]):
            started = time.process_time()
            ours = outfetch.read(body, "text/html; charset=utf-8", sample.url).content
        seconds = time.process_time() - started
        f1, recall = score(ours, sample.main_content)
        rows = (f"{ENGLISH}: {sample.type}", f"{ENGLISH}, all") if sample.group == ENGLISH else (sample.group,)
        peer = _peer(sample) if number % given.peer_every == 0 else None
        for row in rows:
            scores[row].append((f1, recall < 0.5, sample.fold == FOLDS - 1))
            if peer:
                paired[row].append((f1, seconds, *peer))

    beside = "beside trafilatura: pages, F1, its F1, ms, its ms, ratio"
    print(f"{'':<30}{'pages':>6}{'F1':>7}{'last fold':>9}{'lost':>5} | {beside}")
    for row in sorted(scores):
        f1s, lost, in_last_fold = zip(*scores[row], strict=True)
        our_f1s, our_times, their_f1s, their_times = zip(*paired[row], strict=True)
        ms, their_ms = median(our_times) * 1000, median(their_times) * 1000
        print(
            f"{row:<30}{len(f1s):>6}{mean(f1s):>7.3f}{mean(compress(f1s, in_last_fold)):>9.3f}{sum(lost):>5} |"
            f"{len(our_f1s):>5}{mean(our_f1s):>7.3f}"
            f"{mean(their_f1s):>7.3f}{ms:>6.1f}{their_ms:>6.1f}{ms / their_ms:>7.3f}"
        )


def _peer(sample: Sample) -> tuple[float, float]:
    """trafilatura's F1 and time for the same work: Markdown with links, and the page's metadata."""
    started = time.process_time()
    content = trafilatura.extract(
        sample.html, url=sample.url, output_format="markdown", include_links=True, with_metadata=True
    )
    seconds = time.process_time() - started
    return score(_FRONT_MATTER.sub("", content or ""), sample.main_content)[0], seconds


if __name__ == "__main__":
    main()
