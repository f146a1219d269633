"""Choose a page's main content."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from outfetch.convert.html.blocks import Byline, Layout
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.always_keep import keep_essentials
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.cleanup import drop_closing_lines, drop_leftovers
from outfetch.convert.html.extract.features import describe, page_kinds
from outfetch.convert.html.extract.landmarks import remove_navigation, trusted_main
from outfetch.convert.html.extract.listings import page_lists, settle_lists
from outfetch.convert.html.extract.manuals import fill_reference, manual_content, marked_main
from outfetch.convert.html.extract.model import shipped
from outfetch.convert.html.extract.page_type import PageType
from outfetch.convert.html.extract.posts.thread import find_thread
from outfetch.convert.html.extract.products import declared_facts, keep_product
from outfetch.convert.html.extract.regions import whole_regions
from outfetch.convert.html.extract.sidebars import closed_menus, discount_surroundings
from outfetch.convert.html.extract.subject import Subject, find_subject
from outfetch.convert.html.trace import Trace

# The model was fitted on large pages. A page under either of these sizes is treated as one region, and mostly kept.
_FEW_BLOCKS = 20
_SMALL_PAGE_SIZE = 600
_MAX_MODEL_BLOCKS = 60_000
# The threshold is lowered by this much, since losing content is worse than keeping a menu.
_BENEFIT_OF_DOUBT = 0.06
# A page that does not suggest a thread is not searched for one if a single box holds this much of its text, both
# in bytes and as a share.
_MAX_POST_SIZE = 2500
_MAX_POST_SHARE = 1 / 3


class Trimmed(NamedTuple):
    """A page after its menus, and anything outside its `<main>`, were removed."""

    body: Element
    """What is left to choose from."""
    removed: Sequence[Element] = ()
    """All that was taken away."""
    surroundings: Element | None = None
    """What stood around `<main>`, less the menus, if the page was narrowed to it."""

    def removed_chars(self) -> int:
        return sum([len(text) for element in self.removed for text in element.stripped_strings])


@dataclass(frozen=True)
class Choice:
    """Which blocks of a layout are the main content."""

    keep: list[bool]
    bylines: Mapping[int, Byline] = field(default_factory=dict)
    """The author and date of each post of a thread, by the index of its first block."""
    explained: Container[int] = ()
    """Dropped blocks that need no note, such as a poster's profile and buttons."""
    product_facts: str = ""
    """HTML for the price and availability that the page declares, and does not show."""


def trim(body: Element, page_type: PageType) -> Trimmed:
    """Take away what the page itself declares not to be its content."""
    main = marked_main(body) if page_type.is_manual else trusted_main(body)
    navigation = remove_navigation(body, keep_contents=page_type.is_manual)
    if main is None:
        return Trimmed(body, navigation)
    # Moving `main` into a new element would copy all of it. Wrapping leaves it in its tree.
    return Trimmed(main.wrap(Element("body")).extract(), [*navigation, body], body)


def choose(layout: Layout, page_type: PageType, trace: Trace | None = None) -> Choice:
    count = len(layout.blocks)
    if not count:
        return Choice([], product_facts=declared_facts(page_type.about.product) if page_type.about.product else "")
    if page_type.is_directory:
        if trace:
            trace.page_type = "listing"
            trace.marked([True] * count, "whole-page")
        return Choice([True] * count)
    measures = Measures(layout, page_type.title)
    if page_type.is_manual or count > _MAX_MODEL_BLOCKS:
        keep = manual_content(layout, measures)
        if trace:
            trace.page_type = "application" if page_type.is_app else "manual" if page_type.is_manual else "whole"
            trace.marked(keep, "whole-page", dropped_by="manual-menu")
        return Choice(keep, explained=range(count))
    model = shipped()
    scopes = describe(layout, measures, page_type.words, model.lexicon)
    subject = find_subject(page_type, page_kinds(scopes), layout, measures)
    return decide(layout, measures, page_type, model.probabilities(scopes, count), subject, trace)


def decide(
    layout: Layout,
    measures: Measures,
    page_type: PageType,
    probabilities: list[float],
    subject: Subject,
    trace: Trace | None = None,
) -> Choice:
    """Turn the model's `probabilities` into a choice, by the rules in their order."""
    closed = closed_menus(layout, measures)
    lowered = discount_surroundings(probabilities, closed, layout, measures, is_thread=bool(page_type.is_thread))
    least = _best_threshold(lowered, measures.sizes) - _BENEFIT_OF_DOUBT
    votes = [probability >= least for probability in lowered]
    is_small = len(probabilities) <= _FEW_BLOCKS or measures.offsets[-1] <= _SMALL_PAGE_SIZE
    keep = whole_regions(votes, lowered, layout, measures, whole_page=is_small)
    if trace:
        trace.scores = probabilities
        trace.marked([probability >= least for probability in probabilities], "model")
        trace.marked(votes, "sidebar")
        trace.marked(keep, "region", dropped_by="boilerplate")
    keep_essentials(keep, lowered, layout, measures)
    if trace:
        trace.marked(keep, "always-keep")
    drop_leftovers(keep, layout, measures)
    if trace:
        trace.marked(keep, "cleanup")
    is_open = page_type.is_thread is None and not subject.is_product and not subject.search
    is_article = measures.longest_text >= max(_MAX_POST_SIZE, measures.offsets[-1] * _MAX_POST_SHARE)
    may_be_thread = page_type.is_thread or (is_open and not is_article)
    if may_be_thread and (thread := find_thread(layout, measures, probabilities, keep, page_type)):
        if trace:
            trace.page_type = "thread"
            trace.marked(thread.keep, "thread")
        return Choice(*thread)
    lists = page_lists(keep, closed, layout, measures, subject)
    is_listing = settle_lists(keep, lists, probabilities, layout, measures, subject)
    if trace:
        trace.page_type = "product" if subject.is_product else "listing" if is_listing else "general"
        trace.marked(keep, "list", dropped_by="teasers")
    for index in closed:  # A region or a list around them may have brought them back.
        keep[index] = False
    if subject.is_item and not subject.is_product and not is_listing:
        drop_closing_lines(keep, layout)
    if trace:
        trace.marked(keep, "cleanup")
    facts = keep_product(keep, page_type.about.product, lists, layout, measures) if subject.is_product else ""
    if trace:
        trace.marked(keep, "product")
    if not any(keep):
        keep = [True] * len(keep)
        if trace:
            trace.marked(keep, "nothing-chosen")
    elif page_type.is_documentation:
        fill_reference(keep, layout, measures)
        if trace:
            trace.page_type = "documentation"
            trace.marked(keep, "documentation")
    teasers = {index for each in lists if subject.is_item for index in each.blocks}
    return Choice(keep, explained=teasers, product_facts=facts)


def _best_threshold(probabilities: list[float], sizes: list[int]) -> float:
    """The threshold that maximises the expected F1, which is half of that F1. It is lower when the model is unsure."""
    expected = sum([probability * size for probability, size in zip(probabilities, sizes, strict=True)])
    found = kept = score = 0.0
    for probability, size in sorted(zip(probabilities, sizes, strict=True), reverse=True):
        if probability < score:
            break
        found += probability * size
        kept += size
        score = found / (kept + expected)
    return score
