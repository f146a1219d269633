"""Reads what a page declares for machines, in `<meta>` elements and JSON-LD."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from itertools import islice
from typing import Any

from outfetch.convert.characters import one_line
from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Tree
from outfetch.convert.html.metadata.dates import parse_date

MAX_VALUE_CHARS = 600

Item = dict[str, Any]

_WORK_TYPES = ("Article", "Posting", "Report", "Recipe", "HowTo", "Question", "Review", "Blog", "Episode")
_NESTING_KEYS = ("@graph", "mainEntity")
# The ends of names such as datePublished and publish_time. Apart, each is found many times faster than in one pattern.
_SCRIPTED_DATES = ("ublish(?:ed|_?(?:[tT]ime|[dD]ate))", *site_markup.SCRIPTED_DATES)
_DATE_VALUE = r"""\\?["']? ?[:=] ?\\?["'](\d{4}[-/年]\d\d?[-/月]\d\d?)"""
_MAX_ITEMS = 200
_MAX_VALUES = 50
_MAX_SCRIPTS = 30


class Declared:
    """A page's `<meta>` values by lower-case name, and its JSON-LD items."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._meta: dict[str, list[str]] = {}
        for element in tree.select("meta"):
            name = element.attr("property") or element.attr("name") or element.attr("http-equiv")
            if name and (content := element.attr("content")):
                self._meta.setdefault(name.lower(), []).append(content)
        self.items = _items([script.text for script in tree.select('script[type*="ld+json"]')[:_MAX_SCRIPTS]])
        works = [item for item in self.items if _type(item).endswith(_WORK_TYPES)]
        self.is_article = bool(works) or self.first("og:type") == "article"
        # The items that describe this page itself, the most specific first.
        self._subjects = works[:3] + [item for item in self.items if _type(item).endswith("Page")][:2]

    @cached_property
    def has_microdata(self) -> bool:
        return self._tree.select_one("[itemprop]") is not None

    def meta(self, *names: str) -> Iterator[list[str]]:
        """The values of each of `names` that the page has."""
        for name in names:
            if name in self._meta and (values := texts_of(self._meta[name])):
                yield values

    def meta_like(self, *patterns: re.Pattern[str]) -> Iterator[list[str]]:
        """The values of each name that one of `patterns` matches."""
        for pattern in patterns:
            yield from self.meta(*filter(pattern.fullmatch, self._meta))

    def first(self, *names: str) -> str:
        """The first value of the first of `names` that the page has, or ""."""
        return next(self.meta(*names), [""])[0]

    def stated(self, key: str) -> Iterator[list[str]]:
        """The values of `key` in each item about this page. A person or an organisation is given by name."""
        for item in self._subjects:
            if value := item.get(key):
                values = value[:_MAX_VALUES] if isinstance(value, list) else [value]
                if texts := texts_of([name for each in values for name in self._names(each)]):
                    yield texts

    def date_in_scripts(self) -> str | None:
        """The date that a script will show, if the page's scripts have only one."""
        scripts = "".join([script.text for script in self._tree.select("script:not([src])")])
        found = (match for key in _SCRIPTED_DATES for match in re.finditer(key + _DATE_VALUE, scripts))
        dates = {parse_date(match[1]) for match in islice(found, _MAX_VALUES)}
        return dates.pop() if len(dates) == 1 else None

    def site_names(self) -> list[str]:
        return texts_of([item.get("name") for item in self.items if _type(item) == "WebSite"])

    def _names(self, value: object) -> list[object]:
        if not isinstance(value, dict):
            return [value]
        if "name" not in value and "@id" in value:
            value = next((item for item in self.items if item.get("@id") == value["@id"] and "name" in item), {})
        name = value.get("name")
        return name if isinstance(name, list) else [name]


def _items(scripts: list[str]) -> list[Item]:
    pending: list[object] = []
    for script in scripts:
        try:
            pending.append(json.loads(script.strip().removeprefix("<!--").removesuffix("-->"), strict=False))
        except (ValueError, RecursionError):
            continue
    items = []
    for value in pending:  # It grows as nested items are found.
        if isinstance(value, list):
            pending += value[:_MAX_ITEMS]
        elif isinstance(value, dict):
            items.append(value)
            pending += [value[key] for key in _NESTING_KEYS if key in value]
    return items[:_MAX_ITEMS]


def _type(item: Item) -> str:
    kind = item.get("@type")
    kind = kind[0] if isinstance(kind, list) and kind else kind
    return kind if isinstance(kind, str) else ""


def texts_of(values: list[Any]) -> list[str]:
    return [text for value in values[:_MAX_VALUES] if isinstance(value, str) and (text := _decoded(value))]


def _decoded(value: str) -> str:
    """Templates often escape a value twice, and JSON can spell half of a surrogate pair."""
    value = value[:MAX_VALUE_CHARS]
    if "&" in value and ";" in value:
        value = unescape(value)
    return one_line(value if value.isascii() else value.encode(errors="ignore").decode())
