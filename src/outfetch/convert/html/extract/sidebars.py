"""Overrule the model's votes on what stands around an article.

The model knows English pages best. Elsewhere it is unsure of ranking lists, comments and side boxes, and a score near
the threshold keeps half of each. These rules need no words, and they decide for a whole box or for none of it.
"""

from itertools import accumulate, chain
from operator import mul

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import Measures

# A page is an article if its longest run of prose has this size, and this share of all prose, weighted by score.
_MIN_ARTICLE_SIZE = 300
_MIN_ARTICLE_SHARE = 0.3
_BODY_SHARE = 0.7
_LINK_LINE_SHARE = 0.3
# With more bytes of well-scored links than this between the title and the text, treat the page as a product list.
_MAX_LEAD_LINKS_SIZE = 500
_LINK_DISCOUNT = 0.2
_MAX_SIDE_BOX_CHANCE = 0.6
_MAX_SIDE_BOX_SHARE = 0.3
_MIN_COMMENTS_BLOCKS = 4
_MAX_LINKS_TO_PROSE = 2


def closed_menus(layout: Layout, measures: Measures) -> list[int]:
    """The blocks of menus and dialogs that open on a click. One in a table's cell may hold that row's downloads."""
    title_at = -1 if measures.title_at is None else measures.title_at
    closed: list[int] = []
    for box in [box for box in reversed(layout.boxes) if "dropdown" in box.names or "modal" in box.names]:
        if (closed and box.start >= closed[-1]) or box.start <= title_at < box.end:
            continue
        if box.element.matches(site_markup.CLOSED_MENUS.selector) and not box.element.closest("td"):
            closed += reversed(range(box.start, box.end))
    return closed


def discount_surroundings(
    probabilities: list[float], closed: list[int], layout: Layout, measures: Measures, *, is_thread: bool
) -> list[float]:
    """The chances, lowered for `closed` menus, side boxes, comments, and the lines of links around an article."""
    prose = [0, *accumulate(map(mul, probabilities, measures.prose))]
    is_article = measures.longest_text >= max(_MIN_ARTICLE_SIZE, _MIN_ARTICLE_SHARE * prose[-1])
    lowered = probabilities.copy()
    for index in closed:
        lowered[index] = 0.0
    _discount_boxes(lowered, prose, layout, measures, is_thread)
    if measures.title_is_sure and measures.levels[measures.title_at or 0] == 1:
        for index in range(measures.title_at or 0):
            if measures.link_shares[index] > 0.8:
                lowered[index] *= _LINK_DISCOUNT
    if is_article:
        _discount_links(lowered, layout, measures)
    return lowered


def _discount_boxes(
    probabilities: list[float], prose: list[float], layout: Layout, measures: Measures, is_thread: bool
) -> None:
    mass = [0, *accumulate(map(mul, probabilities, measures.sizes))]
    title_at = -1 if measures.title_at is None else measures.title_at
    dropped_from = len(probabilities)
    suspects = set(filter(boilerplate.may_surround, {box.names for box in layout.boxes}))
    for box in [box for box in layout.boxes[-2::-1] if box.names in suspects]:
        start, end = box.start, box.end
        if start >= dropped_from or start <= title_at < end:
            continue
        own = mass[end] - mass[start]
        is_doubted = own < min(_MAX_SIDE_BOX_CHANCE * measures.size(start, end), _MAX_SIDE_BOX_SHARE * mass[-1])
        may_be_comments = not is_thread and end - start >= _MIN_COMMENTS_BLOCKS and prose[start] > _MIN_ARTICLE_SIZE
        if (
            (is_doubted and boilerplate.is_side_box(box, measures))
            or (may_be_comments and boilerplate.is_comments(box, measures))
            or (end - start > 1 and title_at >= 0 and boilerplate.is_consent_box(box, measures))
        ):
            probabilities[start:end] = [0.0] * (end - start)
            dropped_from = start


def _discount_links(probabilities: list[float], layout: Layout, measures: Measures) -> None:
    prose = [0, *accumulate(map(mul, probabilities, measures.prose))]
    body = next(box for box in layout.boxes if prose[box.end] - prose[box.start] >= _BODY_SHARE * prose[-1])
    text = [index for index in range(body.start, body.end) if measures.prose[index] and probabilities[index] > 0.5]
    if not text or prose[-1] < _MIN_ARTICLE_SIZE:
        return
    around = chain(range(text[0]), range(text[-1] + 1, len(probabilities)))
    links = [index for index in around if measures.link_shares[index] > _LINK_LINE_SHARE]
    likely = [index for index in links if probabilities[index] > 0.4]
    lead = range(measures.title_at or 0, text[0])
    if (
        measures.title_at is not None
        and sum([measures.sizes[index] for index in likely if index in lead]) > _MAX_LEAD_LINKS_SIZE
    ):
        return
    if sum([probabilities[index] * measures.sizes[index] for index in likely]) <= _MAX_LINKS_TO_PROSE * prose[-1]:
        for index in links:
            probabilities[index] *= _LINK_DISCOUNT
