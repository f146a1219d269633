"""The labelled pages, and their score.

The English pages come from WCXB, the Web Content Extraction Benchmark (Murrough Foley, 2026; CC-BY-4.0). A model
drafted its labels and its authors reviewed them. The others are the test pages of flairNLP/fundus (MIT), labelled by
its parsers, immortal-autumn/Chinese-Web-Content-Extraction-Dataset (MIT), labelled by its author, and the articles of
opendatalab/magic-html (Apache-2.0), labelled by its authors.
"""

import re
import zlib
from argparse import ArgumentParser
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import corpus

FOLDS = 4
ENGLISH = "WCXB"
UNSPACED = "Chinese, Japanese"
MAGIC = "magic-html"

_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_IMAGE = re.compile(rf"!\[(?:[^\[\]]|\[[^\[\]]*\])*\]{_TARGET}")
_LINK_TARGET = re.compile(rf"\]{_TARGET}")
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_HAN_AND_KANA}]+)|([^\W{_HAN_AND_KANA}]+)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


@dataclass(frozen=True)
class Sample:
    id: str
    url: str
    type: str
    html: str
    main_content: str
    group: str
    """The row of the results that the page counts in."""

    @property
    def site(self) -> str:
        """Pages with no address count as one site, since any two of them may share one."""
        labels = (urlsplit(self.url).hostname or "example.cn").split(".")
        is_national = len(labels) > 2 and labels[-2] in ("co", "com", "org", "gov", "ac", "net", "edu")
        return ".".join(labels[-3 if is_national else -2 :])

    @property
    def fold(self) -> int:
        """All of a site's pages share a fold, so no page is scored by a model that has seen its site."""
        return zlib.crc32(self.site.encode()) % FOLDS

    @property
    def is_held_out(self) -> bool:
        """Half of the sites are kept from whoever tunes the rules."""
        return self.fold >= FOLDS // 2


def arguments(description: str) -> ArgumentParser:
    parser = corpus.arguments(description)
    parser.add_argument("multilingual", type=Path, help="the path of multilingual-dev.jsonl.xz")
    return parser


def load(*paths: Path) -> list[Sample]:
    return [
        Sample(row["id"], _real_url(row), row["type"], row["html"], row["main_content"] or "", _group(row))
        for path in paths
        for row in corpus.load(path)
    ]


def magic_articles(path: Path) -> list[Sample]:
    """That file's other pages are forums, shops and listings."""
    return [
        Sample(row["id"], row["url"], row["type"], row["html"], text, f"{MAGIC}: {_script(text)}")
        for row in corpus.load(path)
        if row["type"] == "article" and (text := row.get("main_content"))
    ]


def _script(text: str) -> str:
    opening = text[:2000]
    return UNSPACED if len(re.findall(f"[{_HAN_AND_KANA}]", opening)) * 5 > len(opening) else "other"


def _real_url(row: dict[str, str]) -> str:
    """The Chinese set's addresses are made up, and would teach the model that a front page is an article."""
    return "" if row["id"].startswith("zh-") else row["url"]


def _group(row: dict[str, str]) -> str:
    if "region" not in row:
        return ENGLISH
    return UNSPACED if row["region"] in ("cn", "tw", "jp") else "Other news"


def words(text: str) -> list[str]:
    """Chinese and Japanese have no spaces, so each overlapping pair of their characters counts as a word."""
    found = []
    for run, word in _WORD.findall(text.lower()):
        found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))] if run else [word]
    return found


def without_markup(markdown: str) -> str:
    return _ESCAPE.sub(r"\1", _LINK_TARGET.sub("]", _IMAGE.sub("", markdown)))


def score(markdown: str, main_content: str) -> tuple[float, float]:
    """F1 and recall over bags of words."""
    found, wanted = Counter(words(without_markup(markdown))), Counter(words(main_content))
    if not wanted:
        return 0.0, 0.0
    shared = (found & wanted).total()
    return 2 * shared / (found.total() + wanted.total()), shared / wanted.total()
