"""Writes related_words.txt, the table of related English words that `find` ships. Run it again if `stem` changes.

    pip install -e ".[fit]"
    python -m benchmarks.find_neighbours PATH/wcxb-dev.jsonl.xz

The model embeds each word alone, and the closest pairs of stems are kept. The pages only say which words are common.
Those that find_questions.tsv asks about are left out, so that the table does not favour their words.
"""

import re
from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks import corpus
from benchmarks.find import load_questions
from outfetch.excerpts.find.related_words import TABLE
from outfetch.excerpts.find.stemming import STOP_WORDS, stem

MODEL = "Xenova/all-MiniLM-L6-v2"
PAIRS = 36_000
LEAST_SIMILARITY = 0.35
# Budget is short, so a pair of common words may be less alike than a pair of rare ones. 100 pages is common enough.
COMMON_BONUS = 0.04
COMMON_PAGES = 100
HEADER = """\
# Stems of related English words, written by benchmarks/find_neighbours.py. Each pair stands once and holds both ways.
# A digit says, in tenths, how alike the line's first stem is to those after the digit.
# Derived from the model sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0), in Xenova's ONNX export, with word counts
# from WCXB (Murrough Foley, 2026, CC-BY-4.0).
"""


def count_pages_by_word(pages):
    asked = {id for _, id, _, _ in load_questions()}
    texts = ((page["main_content"] or "").lower() for page in pages if page["id"] not in asked)
    return Counter(word for text in texts for word in set(re.findall(r"\b[a-z]{3,20}\b", text)))


def embed(words, tokenizer):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    batches = []
    for start in range(0, len(words), 256):
        encodings = [tokenizer.encode(word).ids for word in words[start : start + 256]]
        width = max(map(len, encodings))
        ids = np.array([encoding + [0] * (width - len(encoding)) for encoding in encodings], dtype=np.int64)
        mask = np.sign(ids)
        tokens = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        batches.append((tokens * mask[..., None]).sum(1) / mask.sum(1, keepdims=True))
    return np.vstack(batches)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def spread_out(vectors):
    """Damps the directions that all lone words share. The last few are empty, and would only add noise."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ axes[:, 4:] / variances[4:] ** 0.25)


def closest_pairs(vectors, pages):
    """Index, later index and similarity of the pairs that are most worth their budget."""
    found = []
    for start in range(0, len(vectors), 1000):
        similarity = np.triu(vectors[start : start + 1000] @ vectors.T, start + 1)
        rows, columns = np.nonzero(similarity > LEAST_SIMILARITY)
        found.append((rows + start, columns, similarity[rows, columns]))
    first, second, similarity = map(np.concatenate, zip(*found, strict=True))
    bonus = COMMON_BONUS * np.log(np.minimum(pages, COMMON_PAGES))
    kept = np.argsort(-(similarity + bonus[first] + bonus[second]), kind="stable")[:PAIRS]
    return zip(first[kept], second[kept], similarity[kept], strict=True)


def lines(stems, pairs):
    related = defaultdict(list)
    for first, second, similarity in pairs:
        related[stems[first]].append((min(round(similarity * 10), 9), stems[second]))
    for root, others in sorted(related.items()):
        tiers = groupby(sorted(others, key=lambda other: (-other[0], other[1])), key=lambda other: other[0])
        yield root + "".join(f" {tenths} {' '.join(other for _, other in tier)}" for tenths, tier in tiers) + "\n"


def main():
    counts = count_pages_by_word(corpus.load(corpus.arguments(__doc__).parse_args().pages))

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    known = {word for word in tokenizer.get_vocab() if re.fullmatch("[a-z]{3,}", word)}
    words = sorted((known | {word for word, count in counts.items() if count >= 3}) - STOP_WORDS)
    vectors = dict(zip(words, spread_out(embed(words, tokenizer)), strict=True))

    forms = defaultdict(list)
    for word in words:
        forms[stem(word)].append(word)
    pages = Counter({root: sum(counts[word] for word in group) for root, group in forms.items()})
    stems = [root for root, count in pages.most_common() if count >= 2]
    means = unit(np.array([sum(vectors[word] * (counts[word] + 1) ** 0.5 for word in forms[root]) for root in stems]))
    pairs = closest_pairs(means, np.array([pages[root] for root in stems]))
    TABLE.write_text(HEADER + "".join(lines(stems, pairs)), encoding="ascii", newline="\n")
    print(f"{TABLE.name}: {TABLE.stat().st_size} bytes")


if __name__ == "__main__":
    main()
