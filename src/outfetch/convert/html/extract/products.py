"""Keep a product's own name, price and availability. They are a few words, so the model often drops them.

What the page shows comes first. The declared price tells which of the shown ones is the product's own, and is written
out only if the page shows none.
"""

import re
from collections.abc import Iterable

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.entries import EntryList
from outfetch.convert.html.metadata.offers import DISCONTINUED, OUT_OF_STOCK, Product

_CURRENCIES = (
    r"[$€£¥￥₹₩₽₺₴₪₫₱฿₸₦₾₼৳元円원]|\b(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|AED|SAR|AUD|CAD|NZD|JPY|CNY"
    r"|RMB|TWD|HKD|SGD|KRW|THB|VND|IDR|MYR|PKR|BRL|MXN|ZAR|EGP|RUB|UAH|KZT|BYN|RSD|HRK"
    r"|Rs|Rp|RM|R|kr|zł|Kč|Ft|lei|Lei|TL|Fr|[Kk]n|KSh|din|руб|р|грн|лв|тг|тенге|сум|đ)(?![^\W\d])"
)
PRICE = re.compile(rf"(?:{_CURRENCIES})\.?\s{{0,2}}\d|\d(?:[.,:]-)?\s{{0,2}}(?:{_CURRENCIES})")
_SOLD_OUT = (
    r"out of stock|sold out|(?:currently|temporarily) unavailable|(?:not|no longer) (?:in stock|available)"
    r"|^unavailable\W*$|discontinued|ausverkauft|nicht (?:mehr )?(?:lieferbar|verfügbar|auf lager|vorrätig)|épuisé"
    r"|rupture de stock|indisponible|agotado|sin stock|no disponible|esgotado|indisponível|esaurito|non disponibile"
    r"|uitverkocht|niet (?:op voorraad|leverbaar)|niedostępn|slut i lager|stokta yok|tükendi|нет в наличии"
    r"|немає в наявності|[无無缺][货貨]|售[罄完]|已下架|在庫(?:切れ|なし)|売り?切れ|品切れ|품절"
)
_AVAILABLE = (
    r"in.stock|only \d+ left|low stock|^availab(?:le\W*$|ility:)|pre-?order|back-?order|lieferbar|auf lager|vorrätig"
    r"|sofort verfügbar|e[nm] (?:stock|estoque)|^disponi?[bív]\w+\W*$|op voorraad|^dostępny|[ip]å? lager|skladem|stokta"
    r"|в наличии|в наявності|[有现現][货貨]|[库庫]存|在庫(?:あり|有)|재고"
)
_STOCK = re.compile(f"(?P<out>{_SOLD_OUT})|{_AVAILABLE}")
_NUMBER = re.compile(r"\d+(?:[.,']\d+)*")
# Cents in an element of their own stand apart, and some languages group digits with spaces.
_SPACED_NUMBER = re.compile(r"\d++(?:[.,'€\s]{1,3}\d++)*")
_NOT_DIGITS = re.compile(r"\D")
_MAX_LINE_SIZE = 120
_MAX_BARE_PRICE_CHARS = 40
_MAX_BARE_PRICE_LETTERS = 14
_MAX_OWN_PRICES = 6
_BLOCKS_NEAR = 40
_MAX_PRICE_BOX_BLOCKS = 5
_MAX_PRICES_SOUGHT = 8


def keep_product(
    keep: list[bool], product: Product | None, lists: list[EntryList], layout: Layout, measures: Measures
) -> str:
    """Mark the product's lines in `keep`, and return HTML for what it declares and does not show.

    `lists` hold other products, whose prices are not this one's.
    """
    product = product or Product("", [], "", "")
    texts, sizes = measures.texts, measures.sizes
    is_other = [False] * len(keep)
    name_at = _name_at(product.name, measures)
    for each in lists:
        if not each.is_bare and not each.start <= name_at < each.end:
            for index in each.blocks:
                is_other[index] = True
    # What stands before the name is more often the basket's total or a banner.
    nearest = sorted(range(len(keep)), key=lambda index: max(index - name_at, (name_at - index) * 3))
    own = [index for index in nearest if not is_other[index]]
    lines = [index for index in own if sizes[index] <= _MAX_LINE_SIZE]
    keep[name_at] |= name_at == measures.title_at or texts[name_at].lower() == product.name.lower()

    declared_at = _declared_price_at(product.prices, own, layout, measures)
    shown_at = next((index for index in lines[:_BLOCKS_NEAR] if index > name_at and _is_bare_price(texts[index])), None)
    prices = [index for index in (declared_at, shown_at) if index is not None]
    for index in prices:
        _keep_price(index, keep, layout, measures)

    around = {index for at in (name_at, *prices) for index in range(at - 3, at + _BLOCKS_NEAR)}
    stock_at = _stock_at([index for index in lines if index in around], product.availability, prices, layout)
    if stock_at is not None:
        keep[stock_at] = True
    return declared_facts(product, price=not prices, availability=stock_at is None)


def has_price_under_title(layout: Layout, measures: Measures) -> bool:
    """Whether the title shares a box with a price, and not with the many prices of a grid of products."""
    title_at, texts = measures.title_at or 0, measures.texts
    near = range(title_at + 1, min(title_at + _BLOCKS_NEAR // 2, len(texts)))
    price_at = next((index for index in near if _is_bare_price(texts[index])), None)
    if price_at is None or not measures.title_is_sure or measures.link_shares[price_at]:
        return False
    box = layout.blocks[price_at].box
    while box.parent and box.start > title_at:
        box = box.parent
    return sum(map(_is_bare_price, texts[box.start : box.end])) <= _MAX_OWN_PRICES


def declared_facts(product: Product, *, price: bool = True, availability: bool = True) -> str:
    """HTML for a product's declared price and availability, which says where they come from."""
    facts = []
    if price and product.prices:
        amounts = dict.fromkeys((min(product.prices, key=float), max(product.prices, key=float)))
        currency = product.currency if product.currency.isalpha() else ""
        facts.append(f"{' to '.join(amounts)} {currency}".strip())
    if availability and product.availability:
        facts.append(product.availability)
    return f"<p>The page's product data says: {', '.join(facts)}.</p>" if facts else ""


def _name_at(name: str, measures: Measures) -> int:
    """The page's title, unless that is not the declared name and another block is."""
    name, title_at = name.lower(), measures.title_at
    if name and not (measures.title_is_sure and measures.levels[title_at or 0] == 1):
        named = [index for index, text in enumerate(measures.texts) if len(text) == len(name) and text.lower() == name]
        if named:
            return min(named, key=lambda index: (measures.levels[index], measures.link_shares[index]))
    return title_at or 0


def _declared_price_at(prices: list[str], indexes: Iterable[int], layout: Layout, measures: Measures) -> int | None:
    """The first block that shows one of `prices` as a price, however it groups the digits."""
    wanted = {price.replace(".", "") + cents for price in prices[:_MAX_PRICES_SOUGHT] for cents in ("", "00")}
    for index in indexes if wanted else ():
        text, block = measures.texts[index], layout.blocks[index]
        if measures.sizes[index] > _MAX_LINE_SIZE and block.nodes:
            continue
        numbers = (*_NUMBER.findall(text), *_SPACED_NUMBER.findall(text))
        if any(_NOT_DIGITS.sub("", number) in wanted for number in numbers) and (
            PRICE.search(text) or "price" in f"{block.box.names} {(block.box.parent or block.box).names}".lower()
        ):
            return index
    return None


def _is_bare_price(text: str) -> bool:
    """A price with a word or two at most, unlike "Free delivery over $50"."""
    if len(text) > _MAX_BARE_PRICE_CHARS or not PRICE.search(text):
        return False
    # An empty basket costs 0.00.
    return sum(map(str.isalpha, text)) <= _MAX_BARE_PRICE_LETTERS and bool(_NOT_DIGITS.sub("", text).strip("0"))


def _keep_price(index: int, keep: list[bool], layout: Layout, measures: Measures) -> None:
    """A price stands in a small box with the price before the discount, and with the labels that tell them apart."""
    box = layout.blocks[index].box
    start, end = index, index + 1
    while box.end - box.start <= _MAX_PRICE_BOX_BLOCKS and measures.size(box.start, box.end) <= _MAX_LINE_SIZE:
        start, end = box.start, box.end
        if box.parent is None:
            break
        box = box.parent
    for each in range(start, end):
        keep[each] |= each == index or (
            measures.link_shares[each] < 0.5 and not _STOCK.search(measures.texts[each].lower())
        )


def _stock_at(indexes: list[int], declared: str, prices: list[int], layout: Layout) -> int | None:
    """The nearest line that tells of the stock.

    Shops hold the other answer ready for a script to show, and mark sizes as sold out. So a line that gainsays the
    declared availability counts only right beside the price, and a badge only if the declaration bears it out.
    """
    for index in indexes:
        block = layout.blocks[index]
        if not (found := _STOCK.search(block.text.lower())):
            continue
        if declared and bool(found["out"]) == (declared in (OUT_OF_STOCK, DISCONTINUED)):
            return index
        is_badge = "badge" in block.box.names or block.box.element.select_one("[class*=badge]")
        if not is_badge and (not declared or any(abs(index - at) <= _MAX_PRICE_BOX_BLOCKS for at in prices)):
            return index
    return None
