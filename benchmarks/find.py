"""How often `find` puts the answer within 4,000 characters, and what it costs beside converting the page.

    python -m benchmarks.find PATH/wcxb-dev.jsonl.xz [--misses]

The pages are from WCXB (Murrough Foley, 2026, CC-BY-4.0). The questions in find_questions.tsv are model-labelled: a
model was shown passages drawn at random from every depth of a page, asked for their facts in its own words, and quoted
a few words of each as the answer. The `tuning` batch was written before the ranking was tuned, and the
other tuning batches along the way. The ranking and the synonyms were shaped on those, so only `held-out`, on other
pages, estimates how unseen questions fare. An answer that extraction dropped counts as a miss.
"""

import html
import re
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks import corpus
from outfetch.convert.run import read
from outfetch.excerpts.excerpt import Query, excerpt_of

BUDGET = 4000
QUESTIONS = Path(__file__).with_name("find_questions.tsv")


def load_questions():
    """Batch, page id, question and answer."""
    return [line.split("\t") for line in QUESTIONS.read_text(encoding="utf-8").splitlines()[1:]]


def letters(text):
    """The text without its markup, spacing or case, so that an answer is recognised however it was converted."""
    return re.sub(r"[\W_]+", "", re.sub(r"\]\([^)\s]*(?: \"[^\"]*\")?\)", "", text).lower())


def convert(page):
    return read(page["html"].encode(), "text/html; charset=utf-8", page["url"])


def report_accuracy(questions, pages, show_misses):
    documents = {id: convert(pages[id]) for id in {id for _, id, _, _ in questions}}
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

    report_accuracy(questions, pages, arguments.misses)
    sample = [question for _, _, question, _ in questions[::10]]
    wordiest = max(large, key=lambda page: len(page["main_content"] or ""))
    report_cost(f"page {wordiest['id']}", wordiest, sample)
    report_cost("all text", all_text_page(pages), sample)


if __name__ == "__main__":
    main()
