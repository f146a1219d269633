"""Reads what a page declares that it sells: the product's name, its prices and whether it can be had."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outfetch.convert.html.dom import Element, Tree
from outfetch.convert.html.metadata.meta_tags import Declared, Item, texts_of

IN_STOCK, OUT_OF_STOCK, DISCONTINUED = "in stock", "out of stock", "discontinued"

# The values of schema.org and Open Graph, with their letters alone.
_AVAILABILITY = {
    "instock": IN_STOCK,
    "onlineonly": IN_STOCK,
    "limitedavailability": IN_STOCK,
    "instoreonly": "in stores only",
    "outofstock": OUT_OF_STOCK,
    "soldout": OUT_OF_STOCK,
    "oos": OUT_OF_STOCK,
    "discontinued": DISCONTINUED,
    "preorder": "pre-order",
    "presale": "pre-order",
    "backorder": "on back order",
}
_AMOUNT = re.compile(r"(\d{1,9})(?:\.(\d{1,2})\d*)?")
_MAX_OFFERS = 30
_MAX_PRODUCTS = 2
_MAX_MARKED_PRICES = 4


class Product(NamedTuple):
    """What the page declares. It may be out of date, so what the page shows comes first."""

    name: str
    prices: list[str]
    """Such as "64.50" or "12", one for each price that its variants have."""
    currency: str
    availability: str
    """Empty if it is not declared, or differs between the variants."""


class _Offer(NamedTuple):
    price: str
    currency: str
    availability: str


def find_product(tree: Tree, declared: Declared) -> Product | None:
    """The one product that the page is about. A page that declares many is a listing."""
    items = [item for item in declared.items if "offers" in item or "hasVariant" in item]
    names = list(dict.fromkeys(texts_of([item.get("name") for item in items])))
    if len({name[:12] for name in names}) > _MAX_PRODUCTS:
        return None
    offers = [offer for item in items for offer in _in_json(item, 0)][:_MAX_OFFERS]
    offers = offers or (declared.has_microdata and _in_microdata(tree)) or _in_meta(declared)
    if not offers:
        return None
    prices = list(dict.fromkeys(filter(None, [_amount(offer.price) for offer in offers])))
    states = {_state(offer.availability) for offer in offers if offer.availability}
    currencies = {offer.currency.upper() for offer in offers if offer.currency}
    return Product(
        names[0] if names else "",
        prices if len(currencies) < 2 else [],
        currencies.pop()[:3] if currencies else "",
        states.pop() if len(states) == 1 else "",
    )


def _in_json(item: Item, depth: int) -> Iterator[_Offer]:
    for key in ("offers", "hasVariant", "priceSpecification") if depth < 3 else ():
        value = item.get(key)
        for part in value[:_MAX_OFFERS] if isinstance(value, list) else [value]:
            if isinstance(part, dict) and "priceType" not in part:  # That marks a list price, which nobody pays.
                currency, availability = _text(part, "priceCurrency"), _text(part, "availability")
                for price in [_text(part, name) for name in ("price", "lowPrice", "highPrice") if name in part] or [""]:
                    yield _Offer(price, currency, availability)
                yield from _in_json(part, depth + 1)


def _text(item: Item, key: str) -> str:
    value = item.get(key)
    return "".join(texts_of([str(value)])) if isinstance(value, str | int | float) else ""


def _in_microdata(tree: Tree) -> list[_Offer]:
    prices = tree.select("[itemprop=price]")
    if not 0 < len(prices) <= _MAX_MARKED_PRICES or len({each.closest("[itemtype$=Product]") for each in prices}) > 1:
        return []
    currency, state = (_value(tree.select_one(f"[itemprop={name}]")) for name in ("priceCurrency", "availability"))
    return [_Offer(price.attr("content") or "", currency, state) for price in prices]


def _value(element: Element | None) -> str:
    return "" if element is None else element.attr("content") or element.attr("href") or ""


def _in_meta(declared: Declared) -> list[_Offer]:
    price, currency, state = (
        declared.first(f"product:{name}", f"og:{name}") for name in ("price:amount", "price:currency", "availability")
    )
    return [_Offer(price, currency, state)] if price else []


def _amount(price: str) -> str:
    """Only the standard's own form is read: "1.299" and "1,299" mean different things in different shops."""
    found = _AMOUNT.fullmatch(price.strip())
    if not found or not float(found[0]) or len(found[0].partition(".")[2]) == 3:
        return ""
    cents = (found[2] or "").ljust(2, "0")
    return str(int(found[1])) + ("" if cents == "00" else f".{cents}")


def _state(value: str) -> str:
    return _AVAILABILITY.get("".join(filter(str.isalpha, value.rpartition("/")[2].lower())), "")
