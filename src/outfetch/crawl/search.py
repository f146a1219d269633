"""Ranks the passages of the pages that a crawl has read, and words the reply."""

import math
from collections import Counter
from dataclasses import replace

from outfetch.crawl.crawler import CrawledPage
from outfetch.crawl.frontier import is_side_page, wants_release_notes
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.excerpts.find.many_pages import Source, best_of_pages
from outfetch.text import shorten
from outfetch.workers.offload import offload

DEFAULT_CHARS = 6000
# This bounds the time and the memory of ranking. Past it, the pages that match least are left out.
MAX_RANKED_CHARS = 8_000_000
# The bonus for a passage on the page that matches best as a whole, and the factor for one in release notes.
BEST_PAGE = 0.2
SIDE_PAGE = 0.78

_READ_ON = "To read on from one, pass its URL, and its offset as start, without find and max_pages."
_WEAK = (
    f"This is a weak match: these passages have only some of the words. {_READ_ON} If they do not answer, try other "
    'keywords that the site would use, or list its pages with format "links".'
)


async def search(pages: list[CrawledPage], query: Query) -> Excerpt:
    words = query.find or ""
    total = sum(len(page.fetched.document.content) for page in pages)
    sources: list[Source] = []
    size = 0
    for source in best_first(pages, words):
        if size + len(source.document.content) <= MAX_RANKED_CHARS or not sources:
            size += len(source.document.content)
            sources.append(source)
    budget = replace(query.budget, chars=query.max_chars or DEFAULT_CHARS)
    found = await offload(best_of_pages, sources, words, budget, size=size)
    if not found.text:
        notes = [f'No passage matches "{shorten(words)}". Try other words, in the language of the site.']
    elif found.weak:
        notes = [_WEAK]
    else:
        notes = [f"These are the passages that best match, best first. {_READ_ON}"]
        notes += ["More passages match than fit here: use more specific words."] * found.more
    if len(sources) < len(pages):
        notes.append(f"The {len(pages) - len(sources)} pages that match least were too much text to search as well.")
    return Excerpt(found.text, False, total, notes=notes)


def best_first(pages: list[CrawledPage], words: str) -> list[Source]:
    """Sorts pages by the query's words that each has, so that their order of arrival changes nothing."""
    holders = Counter(term for page in pages for term, _ in page.hits)
    scores = [sum(worth * math.log(1 + len(pages) / holders[term]) for term, worth in page.hits) for page in pages]
    best = max(scores, default=0) or 1
    release_notes = bool(pages) and wants_release_notes(pages[0].fetched.url.target, words)
    sources = []
    for page, score in zip(pages, scores, strict=True):
        url = page.fetched.url
        prior = (1 + BEST_PAGE * score / best) * (SIDE_PAGE if is_side_page(url.target, release_notes) else 1)
        sources.append(Source(url.resource, page.fetched.document, prior))
    return sorted(sources, key=lambda source: (-source.prior, source.url))
