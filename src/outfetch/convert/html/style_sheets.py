"""Look rules up in a page's own `<style>` elements.

A framework's sheet has thousands of rules, of which a few matter here. So sheets are searched, and never parsed whole.
Only a rule of tags, classes and ids outside any condition is taken to apply: the others need a browser to weigh them.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import TypeVar

from outfetch.convert.html.dom import Element
from outfetch.convert.html.dom_helpers import Classes, elements, select_tagged

T = TypeVar("T")

_COMMENT = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/|\Z)")
_CONDITION = re.compile(r"@(?!layer|media (?:only )?(?:screen|all) ?\{)[\w-][^{};@]*+\{")
_PLAIN_SELECTOR = re.compile(r"([a-z0-9]*)([.#][A-Za-z_][\w-]*)", re.ASCII)
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*+", re.ASCII)
_CLASS = re.compile(r"\.([\w-]+)")
_COMPOUND = rf"(?=[a-z.#])(?:[a-z][a-z0-9]*+)?+(?:{_NAME.pattern}){{0,3}}+"
_NESTED_SELECTOR = re.compile(rf"{_COMPOUND}(?:(?:\s*+>\s*+|\s++){_COMPOUND}){{0,3}}", re.ASCII)
# A script takes these off the page as it starts.
_PASSING_STATE = re.compile(r"no-?js|no-?script|js-?(?:off|disabled)|load|pending|cloak", re.IGNORECASE)
_SHOWS = re.compile(r"display:(?!none)|visibility:visible|opacity:1|animation")
_LAYOUT = re.compile(
    r"(?<![\w-])(display|float|list-style(?:-type)?|(?:margin|padding)(?:-left|-right|-inline(?:-start|-end)?)?)"
    r":([^;]{1,30})"
)
_MAX_NAMES = 20
# Each nested selector costs a search of the page. Past a few, together they may visit this many elements.
_FEW_SELECTORS = 6
_MAX_VISITS = 500_000
# Each name that is looked up costs a search of the sheets. Past this many characters in all, a name has no rules.
_MAX_SEARCHED_CHARS = 200_000_000


class StyleSheets:
    """The CSS of `sheets`, as it applies to the elements of `body`."""

    def __init__(self, sheets: list[Element], body: Element) -> None:
        self._body = body
        css = "}".join([sheet.text for sheet in sheets if not sheet.closest("noscript,[media=print]")])
        self._css = _COMMENT.sub("", css).replace(": ", ":").replace(" :", ":")
        self._plain = _without_conditions(self._css)
        # Names keep their case. In ASCII, a letter in lower case cannot change the offsets.
        self._lower = (
            self._plain if self._plain.isascii() else self._plain.encode("ascii", "replace").decode()
        ).lower()
        self._room = _MAX_SEARCHED_CHARS
        self._declared: dict[str, str] = {}
        self._shown: dict[str, bool] = {}

    @cached_property
    def classes(self) -> Classes:
        """The body's elements by class, as they were when this was first asked for."""
        return Classes(self._body)

    def index_again(self) -> None:
        """Have `classes` take in the elements that were added to the body."""
        vars(self).pop("classes", None)
        vars(self).pop("_class_names", None)

    def matching(self, clue: re.Pattern[str], effect: Callable[[str], T | None]) -> Iterator[tuple[Element, str, T]]:
        """Each element under a rule that has an `effect`, with the selector that names it, and the effect.

        `effect` is given the declarations of those rules alone in which `clue` finds something, in lower case.
        """
        effects: dict[str, dict[str, T]] = {}
        nested: dict[str, T] = {}
        end = 0
        while found := clue.search(self._lower, end):
            selectors, declarations, end = _rule_at(self._plain, found.start())
            used = self._naming_own_classes(selectors)
            if used and (result := effect(declarations.lower())):
                for selector in used:
                    if plain := _PLAIN_SELECTOR.fullmatch(selector):
                        effects.setdefault(plain[2], {})[plain[1]] = result
                    elif _NESTED_SELECTOR.fullmatch(selector) and not _PASSING_STATE.search(selector):
                        nested[selector] = result
        most = _MAX_VISITS // (len(self._body.select("*")) + 1) if len(nested) > _FEW_SELECTORS else 0
        for selector, result in islice(nested.items(), max(most, _FEW_SELECTORS)):
            for element in select_tagged(self._body, selector):
                if element.closest("body") not in (None, element):
                    yield element, selector, result
        if not effects:
            return
        named = self.classes.named({name[1:] for name in effects if name[0] == "."})
        if any(name[0] == "#" for name in effects):
            named += [each for each in self._body.select("[id]") if f"#{each.attr('id')}" in effects]
        for element in named:
            for name in _names(element):
                if (by_tag := effects.get(name)) and (result := by_tag.get(element.tag) or by_tag.get("")):
                    yield element, name, result

    def _naming_own_classes(self, selectors: str) -> list[str]:
        """Those in a list of selectors that name a class or an id, and no class that the page lacks."""
        own = self._class_names
        return [
            each for each in _split(selectors) if own.issuperset(_CLASS.findall(each)) and ("." in each or "#" in each)
        ]

    @cached_property
    def _class_names(self) -> frozenset[str]:
        outer = elements((self._body, *self._body.ancestors))
        return self.classes.names.union(*[(each.attr("class") or "").split() for each in outer])

    def shows(self, selector: str) -> bool:
        """Whether any rule, under any condition, shows something by the last `.class` or `#id` in `selector`."""
        name = _NAME.findall(selector)[-1]
        if name not in self._shown:
            rules = self._rules_naming(name, self._css)
            self._shown[name] = any(_SHOWS.search("".join(declarations.split())) for _, declarations in rules)
        return self._shown[name]

    def declared(self, element: Element) -> str:
        """The layout that an element's classes declare, and then its `style`, in lower case and without spaces."""
        parts = [self._declared_for(name) for name in _names(element)[:_MAX_NAMES]] if self._plain else []
        if style := element.attr("style"):
            parts.append(_layout(style))
        return ";".join(parts)

    def _declared_for(self, name: str) -> str:
        if name not in self._declared:
            text = ";".join(
                declarations
                for selectors, declarations in self._rules_naming(name, self._plain)
                if any(name == each for _, each in _plain_selectors(selectors))
            )
            self._declared[name] = _layout(text)
        return self._declared[name]

    def _rules_naming(self, name: str, css: str) -> Iterator[tuple[str, str]]:
        self._room -= len(css)
        end = 0
        while self._room > 0 and (at := css.find(name, end)) >= 0:
            end = at + len(name)
            self._room -= 1000  # A rule takes as long to read as this many characters take to search.
            if not (css[end : end + 1].isalnum() or css.startswith(("-", "_"), end)):
                selectors, declarations, end = _rule_at(css, at)
                self._room -= 100 * (len(selectors) + len(declarations))
                yield selectors, declarations


def _layout(declarations: str) -> str:
    """The last value of each property that parts words or numbers a list, which is short whatever the rules."""
    values = dict(_LAYOUT.findall("".join(declarations.lower().split())))
    return ";".join([f"{name}:{value}" for name, value in values.items()])


def _rule_at(css: str, at: int) -> tuple[str, str, int]:
    """The selectors and declarations of the rule around an offset, and the offset after it."""
    end = css.find("}", at)
    end = len(css) if end < 0 else end
    prelude, _, declarations = css[css.rfind("}", 0, at) + 1 : end].rpartition("{")
    return prelude.rpartition("{")[2].rpartition(";")[2], declarations, end + 1


def _plain_selectors(selectors: str) -> list[tuple[str, str]]:
    """The tag, which may be empty, and the `.class` or `#id` of each plain selector in a list."""
    return [(found[1], found[2]) for each in _split(selectors) if (found := _PLAIN_SELECTOR.fullmatch(each))]


def _split(selectors: str) -> list[str]:
    if "(" in selectors:  # Its commas may be those of `:not(a, .b, c)`.
        selectors = re.sub(r"\([^()]*\)", "()", selectors)
    return [each.strip() for each in selectors.split(",")]


def _names(element: Element) -> list[str]:
    names = [f".{name}" for name in (element.attr("class") or "").split()]
    return [f"#{identifier}", *names] if (identifier := element.attr("id")) else names


def _without_conditions(css: str) -> str:
    """`css` without its `@media`, `@supports` and `@keyframes` blocks, and the like."""
    parts = []
    end = 0
    while found := _CONDITION.search(css, end):
        parts.append(css[end : found.start()])
        depth, end = 1, found.end()
        while depth > 0:
            close = css.find("}", end)
            if close < 0:
                return "".join(parts)
            depth += css.count("{", end, close) - 1
            end = close + 1
    return "".join([*parts, css[end:]])
