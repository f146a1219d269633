"""Fit the extraction model.

python -m benchmarks.extraction_fit wcxb-dev.jsonl.xz multilingual-dev.jsonl.xz records-dev.jsonl.xz
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from catboost import CatBoost, Pool
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.extraction_data import UNSPACED, Sample, arguments, load, magic_articles, words
from benchmarks.extraction_labels import label_blocks
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.block_stats import SHAPES, Measures
from outfetch.convert.html.extract.features import box_words, describe
from outfetch.convert.html.extract.model import MAX_TREES, SHIPPED, TREE_DEPTH, UNIT, Lexicon
from outfetch.convert.html.extract.selection import trim
from outfetch.convert.html.extract.tokens import text_words
from outfetch.convert.html.reader import visible_page

CREDIT = (
    "Fitted on WCXB, the Web Content Extraction Benchmark (Murrough Foley, 2026; CC-BY-4.0), the test pages of "
    "flairNLP/fundus (MIT), immortal-autumn/Chinese-Web-Content-Extraction-Dataset (MIT) and the articles of "
    "opendatalab/magic-html (Apache-2.0)."
)
TREES = min(150, MAX_TREES)
INNER_FOLDS = 4
# A word must be used by this many sites, so that no weight is a rule for one of them.
MIN_SITES_FOR_NAME, MIN_SITES_FOR_TEXT, MIN_SITES_FOR_HINT = 12, 40, 8
MIN_WEIGHT = 4
MAX_BLOCK_WEIGHT = 0.15
# Each page is also shown as one from elsewhere would look: with its words unread, or with no name or hint known either.
UNREAD_WEIGHT = 0.4
# There are few Chinese and Japanese pages.
UNSPACED_WEIGHT = 3


def _aliases() -> dict[str, str]:
    lines = Path(__file__).with_name("extraction_aliases.txt").read_text(encoding="utf-8").splitlines()
    pairs = [line.split(": ") for line in lines if not line.startswith("#")]
    return {alias: english for english, aliases in pairs for alias in aliases.split()}


ALIASES = _aliases()


def _english(word: str) -> str:
    return ALIASES.get(word, word)


class Example:
    """A page as the extractor sees it, with a label and a weight for each block."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        page = visible_page(sample.html, sample.url)
        self.page_type = page.page_type
        self.layout = Layout(trim(page.body, page.page_type).body)
        self.measures = Measures(self.layout, self.page_type.title)
        blocks, content = [words(text) for text in self.measures.texts], words(sample.main_content)
        self.labels = np.array(label_blocks(blocks, content))
        self.word_counts = np.array([len(block) for block in blocks])
        self.content_words = len(content)
        self.box_words = [box_words(box.tag, box.names) for box in self.layout.boxes[:-1]]
        self.text_words = [[_english(word.decode()) for word in text_words(text)] for text in self.measures.texts]
        self.hints = self.page_type.words.union(*self.box_words)

    def weights(self, probabilities: np.ndarray | None = None) -> np.ndarray:
        """What a mistake on each block would cost the page's F1, given a first guess at what will be kept."""
        if probabilities is None:
            scale = 0.75 * self.content_words + 0.25 * min(self.word_counts.sum(), 4 * self.content_words) + 25
            return np.minimum((self.word_counts + 1) / scale, MAX_BLOCK_WEIGHT)
        kept = self.word_counts * (probabilities > 0.45)
        both = kept.sum() + self.content_words + 50
        f1 = 0.4 + (kept * self.labels).sum() / both
        cost = self.labels * (2 - f1) + (1 - self.labels) * f1
        # The labels are noisy. A block whose label the first guess finds absurd counts for less.
        agreement = self.labels * probabilities + (1 - self.labels) * (1 - probabilities)
        return np.minimum((self.word_counts + 1) * 2 / both, MAX_BLOCK_WEIGHT) * cost * np.sqrt(agreement)


def examples_of(samples: Iterable[Sample]) -> list[Example]:
    examples = (Example(sample) for sample in samples if sample.main_content)
    return [example for example in examples if example.layout.blocks]


def fit(examples: list[Example]) -> dict[str, Any]:
    fitter = _LexiconFitter(examples)
    # The trees must learn how far to trust the lexicon on a site that it has not seen.
    folds = np.array([zlib.crc32(f"inner {each.sample.site}".encode()) % INNER_FOLDS for each in examples])
    lexicons = [fitter.fit(folds != fold) for fold in range(INNER_FOLDS)]
    tables = [
        table for fold, words in enumerate(lexicons) for table in _tables(compress(examples, folds == fold), words)
    ]
    return {"credit": CREDIT, **fitter.fit(folds >= 0), "trees": _fit_trees(tables)}


class _Table(NamedTuple):
    example: Example
    features: dict[str, np.ndarray]
    weight: float


def _tables(examples: Iterable[Example], words: dict[str, Any]) -> Iterator[_Table]:
    lexicon = Lexicon(words)
    signs = {word: weight for word, weight in words["text"].items() if not word.isalpha()}
    tags = {name: weight for name, weight in words["names"].items() if name.startswith("<")}
    hints = {hint: row for hint, row in words["hints"].items() if not hint or hint.startswith("<")}
    unread, unnamed = Lexicon(words | {"text": signs}), Lexicon(words | {"text": signs, "names": tags, "hints": hints})
    for number, example in enumerate(examples):
        weight = UNSPACED_WEIGHT if example.sample.group.endswith(UNSPACED) else 1
        yield _Table(example, _features(example, lexicon), weight)
        is_unnamed = number % 2 and example.sample.type in ("article", "forum", "documentation")
        yield _Table(example, _features(example, unnamed if is_unnamed else unread), weight * UNREAD_WEIGHT)


def _fit_trees(tables: list[_Table]) -> list[Any]:
    names = list(tables[0].features)
    matrix = np.vstack([np.column_stack([table.features[name] for name in names]) for table in tables])
    labels = np.concatenate([table.example.labels for table in tables])
    first = _boost(matrix, labels, np.concatenate([each.example.weights() * each.weight for each in tables]), 60, 0.25)
    ends = np.cumsum([len(table.example.labels) for table in tables])
    guesses = np.split(first.predict(matrix, prediction_type="Probability", thread_count=1)[:, 1], ends[:-1])
    weights = [table.example.weights(guess) * table.weight for table, guess in zip(tables, guesses, strict=True)]
    return _export(_boost(matrix, labels, np.concatenate(weights), TREES, 0.2), names)


class _LexiconFitter:
    """Logistic regressions that mirror how `features.describe` adds up the weights of words."""

    def __init__(self, examples: list[Example]) -> None:
        sites = [example.sample.site for example in examples]
        self._names = _vocabulary(sites, (set().union(*each.box_words) for each in examples), MIN_SITES_FOR_NAME)
        self._text = _vocabulary(sites, (set().union(*each.text_words) for each in examples), MIN_SITES_FOR_TEXT)
        self._hints = _vocabulary(sites, (each.hints for each in examples), MIN_SITES_FOR_HINT)
        self._blocks = sparse.vstack([self._rows(example) for example in examples]).tocsr()
        self._labels = np.concatenate([example.labels for example in examples]) > 0.5
        self._weights = np.concatenate([example.weights() for example in examples])
        self._block_counts = [len(example.labels) for example in examples]
        # There are far more names than other hints, and each says less.
        self._hint_scales = np.array([1.0 if ":" in hint else 0.3 for hint in self._hints])
        self._pages = _counts([each.hints for each in examples], self._hints).sign() @ sparse.diags(self._hint_scales)
        self._types = np.array([example.sample.type for example in examples])

    def fit(self, pages: np.ndarray) -> dict[str, Any]:
        rows = np.repeat(pages, self._block_counts)
        blocks = LogisticRegression(C=3, max_iter=300).fit(self._blocks[rows], self._labels[rows], self._weights[rows])
        names, text, shapes = np.split(blocks.coef_[0], np.cumsum([len(self._names), len(self._text)]))
        kinds = LogisticRegression(max_iter=300).fit(self._pages[pages], self._types[pages])
        hints = zip(self._hints, _whole(kinds.coef_.T * self._hint_scales[:, None]), strict=True)
        weights = _significant(self._text, text)
        return {
            "names": _significant(self._names, names),
            "text": weights | {alias: weights[word] for alias, word in ALIASES.items() if word in weights},
            "shapes": _whole(2 * shapes + blocks.intercept_[0]),
            "kinds": kinds.classes_.tolist(),
            "hints": {"": _whole(kinds.intercept_)}
            | {hint: row for hint, row in hints if max(map(abs, row)) >= MIN_WEIGHT},
        }

    def _rows(self, example: Example) -> Any:
        offsets, count = example.measures.offsets, len(example.labels)
        boxes = example.layout.boxes[:-1]
        lengths = [box.end - box.start for box in boxes]
        say = [1 - (offsets[box.end] - offsets[box.start]) / offsets[-1] for box in boxes]
        held = [index for box in boxes for index in range(box.start, box.end)]
        around = sparse.csc_matrix((np.repeat(say, lengths), held, np.cumsum([0, *lengths])), (count, len(boxes)))
        shapes = sparse.csr_matrix((np.full(count, 2.0), (range(count), example.measures.shapes())), (count, SHAPES))
        names = around @ _counts(example.box_words, self._names)
        return sparse.hstack([names, _counts(example.text_words, self._text), shapes])


def _vocabulary(sites: list[str], pages: Iterable[set[str]], min_sites: int) -> dict[str, int]:
    users = defaultdict(set)
    for site, page in zip(sites, pages, strict=True):
        for word in page:
            users[word].add(site)
    return {word: index for index, word in enumerate(sorted(word for word in users if len(users[word]) >= min_sites))}


def _counts(rows: Sequence[Any], vocabulary: dict[str, int]) -> Any:
    """A row for each collection of words, scaled by the root of its length."""
    known = [sorted(vocabulary[word] for word in row if word in vocabulary) for row in rows]
    lengths = [len(row) for row in known]
    values = np.repeat([(len(row) or 1) ** -0.5 for row in rows], lengths)
    columns = [column for row in known for column in row]
    return sparse.csr_matrix((values, columns, np.cumsum([0, *lengths])), (len(rows), len(vocabulary)))


def _whole(weights: np.ndarray) -> Any:
    return np.rint(weights * UNIT).astype(int).tolist()


def _significant(vocabulary: dict[str, int], weights: np.ndarray) -> dict[str, int]:
    return {word: weight for word, weight in zip(vocabulary, _whole(weights), strict=True) if abs(weight) >= MIN_WEIGHT}


def _features(example: Example, lexicon: Lexicon) -> dict[str, np.ndarray]:
    return {
        name: np.array(values, np.float32)[owners or slice(None)]
        for features, owners in describe(example.layout, example.measures, example.page_type.words, lexicon)
        for name, values in features.items()
    }


def _boost(matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray, trees: int, rate: float) -> CatBoost:
    # Most blocks are a few words of a long page. A sample of those, weighted up, teaches as much in half the time.
    odds = np.minimum(weights / weights.mean(), 1)
    rows = np.random.default_rng(0).random(len(odds)) < odds
    weights = weights[rows] / odds[rows]
    settings = {"iterations": trees, "learning_rate": rate, "depth": TREE_DEPTH, "border_count": 32, "rsm": 0.3}
    quiet = {"thread_count": 1, "verbose": 0, "allow_writing_files": False}
    booster = CatBoost({"loss_function": "CrossEntropy", "l2_leaf_reg": 30, **settings, **quiet})
    return booster.fit(Pool(matrix[rows], labels[rows], weight=weights / weights.mean()))


def _export(booster: CatBoost, names: list[str]) -> list[Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "trees.json")
        booster.save_model(str(path), format="json")
        saved = json.loads(path.read_bytes())
    trees = []
    for tree in saved["oblivious_trees"]:
        # A tree that found too few questions repeats one, which changes none of its answers.
        splits = (tree["splits"] + tree["splits"][:1] * TREE_DEPTH)[:TREE_DEPTH]
        leaves = (_whole(np.clip(tree["leaf_values"], -1.98, 1.98)) * 2**TREE_DEPTH)[: 2**TREE_DEPTH]
        questions: dict[str, float] = {}
        for split in splits:
            name = names[split["float_feature_index"]]
            while name in questions:
                name += "'"
            questions[name] = float(f"{split['border']:.4g}")
        trees.append([questions, leaves])
    return trees


def dumps(model: dict[str, Any]) -> str:
    """JSON with one word or one tree on each line."""
    sections = []
    for key, value in model.items():
        if isinstance(value, dict):
            lines = ",\n".join(f"{_compact(word)}:{_compact(weight)}" for word, weight in value.items())
            sections.append(f'"{key}": {{\n{lines}\n}}')
        elif key == "trees":
            sections.append(f'"{key}": [\n' + ",\n".join(map(_compact, value)) + "\n]")
        else:
            sections.append(f'"{key}": {_compact(value)}')
    return "{\n" + ",\n".join(sections) + "\n}\n"


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("records", type=Path, help="the path of records-dev.jsonl.xz")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="default: the package's own model.json")
    given = parser.parse_args()
    model = fit(examples_of(load(given.pages, given.multilingual) + magic_articles(given.records)))
    given.output.write_text(dumps(model), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
