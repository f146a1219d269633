"""How often `find` holds the answer, how long its reply is, when it calls a match weak, and what it costs.

    python -m benchmarks.find PATH/wcxb-dev.jsonl.xz [--misses]

The pages are from WCXB (Murrough Foley, 2026, CC-BY-4.0). The questions in find_questions.tsv are model-labelled: a
model was shown passages drawn at random from every depth of a page, asked for their facts in its own words, and quoted
a few words of each as the answer. The `tuning` batch was written before the ranking was tuned, and the
other tuning batches along the way. The ranking and the synonyms were shaped on those, so only `held-out`, on other
pages, estimates how unseen questions fare. An answer that extraction dropped counts as a miss.

A model wrote the keywords in find_keywords.tsv from the questions alone, as an agent would before it sees the page. The
page's own words are three drawn at random from the answer's paragraph. Both were used to choose the thresholds.
"""

import html
import random
import re
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks import corpus
from outfetch.convert.run import read
from outfetch.excerpts.excerpt import Query, excerpt_of
from outfetch.excerpts.find.stemming import STOP_WORDS

BUDGET = 4000
QUESTIONS = Path(__file__).with_name("find_questions.tsv")


def load_questions():
    """Batch, page id, question and answer."""
    return [line.split("\t") for line in QUESTIONS.read_text(encoding="utf-8").splitlines()[1:]]


def load_keywords():
    """By question."""
    lines = QUESTIONS.with_name("find_keywords.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split("\t") for line in lines)


def is_weak(reply):
    """Whether it says that the match is weak, or that there is none."""
    return not reply.content or any("weak match" in note for note in reply.notes)


def letters(text):
    """The text without its markup, spacing or case, so that an answer is recognised however it was converted."""
    return re.sub(r"[\W_]+", "", re.sub(r"\]\([^)\s]*(?: \"[^\"]*\")?\)", "", text).lower())


def convert(page):
    return read(page["html"].encode(), "text/html; charset=utf-8", page["url"])


def report_replies(name, replies):
    """`replies` holds each reply with its answer."""
    hits = [reply for reply, answer in replies if letters(answer) in letters(reply.content)]
    weak, weak_hits = sum(is_weak(reply) for reply, _ in replies), sum(map(is_weak, hits))
    print(
        f"{name}: {len(hits)} of {len(replies)} answered, in a median of "
        f"{statistics.median(len(reply.content) for reply, _ in replies):.0f} characters; "
        f"called weak: {weak_hits} of those, and {weak - weak_hits} of the {len(replies) - len(hits)} others"
    )


def own_words(document, answer, rng):
    paragraph = next((line for line in document.content.split("\n") if letters(answer) in letters(line)), "")
    words = re.findall(r"[A-Za-z]{4,}", re.sub(r"\]\([^)]*\)", "", paragraph))
    words = list(dict.fromkeys(word for word in words if word.lower() not in STOP_WORDS))
    return " ".join(rng.sample(words, 3)) if len(words) >= 3 else None


def report_default_replies(questions, documents):
    """As a tool gives them with no max_chars, on the right page and on another."""
    keywords, rng, replies = load_keywords(), random.Random(1), defaultdict(list)
    for _, id, question, answer in questions:
        right, wrong = documents[id], documents[rng.choice(sorted(documents.keys() - {id}))]
        for name, document, words in (
            ("questions", right, question),
            ("keywords", right, keywords.get(question)),
            ("the page's own words", right, own_words(right, answer, rng)),
            ("questions, wrong page", wrong, question),
            ("keywords, wrong page", wrong, keywords.get(question)),
        ):
            if words:
                replies[name].append((excerpt_of(document, Query(find=words, brief=True)), answer))
    for name, each in sorted(replies.items()):
        report_replies(name, each)


def report_accuracy(questions, documents, show_misses):
    batches = defaultdict(list)
    for batch, id, question, answer in questions:
        document = documents[id]
        found = excerpt_of(document, Query(find=question, max_chars=BUDGET)).content
        assert len(found) <= BUDGET
        hits = [letters(answer) in letters(text) for text in (found, document.content[:BUDGET], document.content)]
        batches[batch].append(hits)
        if show_misses and not hits[0] and batch != "held-out":
            print(f"miss: {batch} {id} {question!r}{'' if hits[2] else ' (not extracted)'}")
    for batch, rows in batches.items():
        found, first, whole = (f"{sum(column)} ({statistics.mean(column):.1%})" for column in zip(*rows, strict=True))
        print(f"{batch}: {len(rows)} questions; find {found}; first {BUDGET} characters {first}; whole page {whole}")


def milliseconds(work):
    times = []
    for _ in range(5):
        re.purge()  # A new query compiles new patterns.
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times) * 1000


def report_cost(name, page, questions):
    document = convert(page)
    converting = milliseconds(partial(convert, page))
    finding = [milliseconds(partial(excerpt_of, document, Query(find=words, max_chars=BUDGET))) for words in questions]
    typical, slowest = statistics.median(finding), max(finding)
    print(
        f"{name}: {len(page['html'].encode()) / 1e6:.2f} MB, {len(document.content)} characters; "
        f"convert {converting:.1f} ms; find median {typical:.1f} ms ({typical / converting:.2f}x), "
        f"slowest {slowest:.1f} ms ({slowest / converting:.2f}x)"
    )


def all_text_page(pages):
    """1 MB with hardly any markup, the worst case for `find`: the most text for the least conversion."""
    body = ""
    for page in pages.values():
        if len(body.encode()) >= 1_000_000:
            break
        lines = filter(str.strip, page["main_content"].splitlines())
        body += f"<h2>{html.escape(page['title'])}</h2>" + "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    return {"html": f"<title>Collected</title><article>{body}</article>", "url": "https://example.com/"}


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--misses", action="store_true", help="list the tuning questions that were missed")
    arguments = parser.parse_args()

    questions = load_questions()
    asked = {id for _, id, _, _ in questions}
    everything = corpus.load(arguments.pages)
    pages = {page["id"]: page for page in everything if page["id"] in asked}
    large = [page for page in everything if 900_000 < len(page["html"].encode()) < 1_200_000]

    documents = {id: convert(page) for id, page in pages.items()}
    report_accuracy(questions, documents, arguments.misses)
    report_default_replies(questions, documents)
    sample = [question for _, _, question, _ in questions[::10]]
    wordiest = max(large, key=lambda page: len(page["main_content"] or ""))
    report_cost(f"page {wordiest['id']}", wordiest, sample)
    report_cost("all text", all_text_page(pages), sample)


if __name__ == "__main__":
    main()
