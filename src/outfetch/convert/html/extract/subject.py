"""Judge whether a page is about one thing, such as an article or a product, or is an index of many."""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.page_type import PageType
from outfetch.convert.html.extract.products import has_price_under_title

_ADDRESS = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)")
_FRONT_PAGE = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE)
_INDEX_PATH = re.compile(r"/(?:search|releases|tags?|categor(?:y|ies))(?:/[^/]*)?$|/page/\d{1,3}$")
_SEARCH_QUERY = re.compile(r"(?:^|&)(?:q|s|k|query|search|keywords?|wd)=([^&]+)")
_ID_QUERY = re.compile(r"(?:^|&)(?:p|[a-z_]{0,8}id)=\d+(?:&|$)")
_ITEM_PATH = re.compile(r"\d{5}|(?:-[^-/]++){4}$")
_PRODUCT_PATH = re.compile(r"/(?:dp|p|pdp|itm|item|products?|produkte?|produits?|productos?|goods)/[^/]")
_LIST_TYPES = frozenset(("schema:CollectionPage", "schema:ItemList", "schema:SearchResultsPage"))
_SECOND_LEVELS = frozenset(("ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"))
_LIKELY = 0.5
_POSSIBLE = 0.15
# A headline is a sentence, where an index is named in a few words.
_MIN_HEADLINE_SIZE = 30
_BLOCKS_BEFORE_TEXT = 6


class Subject(NamedTuple):
    """What a page's address, metadata and markup suggest. It may be neither an item nor an index."""

    is_item: bool
    is_product: bool
    is_index: bool
    may_be_index: bool
    is_front_page: bool
    host: str
    folder: str
    """The path that the pages below this one start with, or "" on a front page."""
    search: str
    """What was searched for, in lower case."""


def find_subject(page_type: PageType, kinds: dict[str, float], layout: Layout, measures: Measures) -> Subject:
    """`kinds` is the model's probability for each kind of page."""
    address = _ADDRESS.match(page_type.url)
    host, path, query = address.groups() if address else ("", "", "")
    path = path.rstrip("/")
    has_id = bool(_ID_QUERY.search(query))
    has_item_address = has_id or bool(_ITEM_PATH.search(path))
    search = _SEARCH_QUERY.search(query)
    # With no address, the model takes many an article for an index.
    index_probability = kinds["listing"] + kinds["collection"] if address else 0
    is_article = any(word.endswith(("Article", "Posting")) for word in page_type.words)
    is_dated = bool(page_type.about.published)

    # Categories have numbers and long names too, so those count half as much as what the page declares.
    headline_signs = _headline_signs(layout, measures)
    item_signs = is_article + is_dated + (has_item_address + headline_signs) / 2
    is_story = headline_signs > 0 and item_signs >= 1
    is_front_page = bool(address and _FRONT_PAGE.fullmatch(path)) and not has_id and not is_story
    looks_like_index = bool(search or _INDEX_PATH.search(path)) or index_probability > _LIKELY

    # It takes two signs to make a product's page.
    signs = (kinds["product"] > _POSSIBLE) + (kinds["product"] > _LIKELY) + bool(_PRODUCT_PATH.search(path))
    if page_type.about.product:
        signs += 1 if looks_like_index or is_front_page else 2
    elif not _LIST_TYPES.isdisjoint(page_type.words):
        signs -= 1
    may_be_product = signs > 0 or (has_item_address and not is_dated)
    is_product = not is_article and (signs >= 2 or (may_be_product and has_price_under_title(layout, measures)))

    is_index = not is_product and (is_front_page or (looks_like_index and item_signs < 1.5))
    may_be_index = index_probability > _POSSIBLE and not is_article and not (is_product and page_type.about.product)
    return Subject(
        is_item=is_product or (not is_index and item_signs >= (1 if may_be_index else 0.5)),
        is_product=is_product,
        is_index=is_index,
        may_be_index=may_be_index and headline_signs < 2 and not (headline_signs and item_signs >= 1.5),
        is_front_page=is_front_page,
        host=host.lower(),
        folder=path and f"{path}/",
        search=unquote_plus(search[1]).lower().strip() if search else "",
    )


def _headline_signs(layout: Layout, measures: Measures) -> int:
    """For a title over a text: one if it reads as a headline, and one if an `<article>` holds it."""
    at = measures.title_at
    if at is None or not measures.title_is_sure or measures.link_shares[at]:
        return 0
    if not any(measures.prose[at + 1 : at + _BLOCKS_BEFORE_TEXT]):
        return 0
    return (measures.sizes[at] >= _MIN_HEADLINE_SIZE) + (layout.blocks[at].box.element.closest("article") is not None)


def site_of(host: str) -> str:
    """The domain that a host shares with the site's other sections: auto.example.com.cn gives example.com.cn."""
    labels = host.split(".")
    is_national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if is_national else -2 :])


def host_of(href: str) -> str:
    """Without "www.", and "" for a relative address."""
    address = _ADDRESS.match(href)
    return address[1].lower() if address else ""
