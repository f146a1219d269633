"""Small tools that the rewriting passes share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, repeat

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Node, Text

VERBATIM_TAG = "outfetch-verbatim"
"""An element whose text is already Markdown, and is written as it is."""
NOTE_TAG = "outfetch-note"
"""A footnote that stands inside its sentence."""
LABEL_CLASS = "outfetch-label"
"""A paragraph that names what follows it, such as a tab's panel."""
HIDDEN = '[hidden],[style*="display:none"],[style*="display: none"],.hidden,' + site_markup.HIDDEN_NOTES.selector

# `short_text` reads this many extra text nodes, since white space between tags makes nodes that add no words.
_SPARE_PIECES = 20
_FIRST_NODES = 30


class Classes:
    """An index of a page's elements by `class`. Building it costs about as much as one `[class*=...]` selector."""

    def __init__(self, body: Element) -> None:
        self._elements = body.select("[class]")
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, names in enumerate(map(Element.attr, self._elements, repeat("class"))):
            self._places[names or ""].append(place)
        self._distinct = list(self._places)
        self._all = "\0".join(self._distinct).lower()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(" ".join(self._distinct).split())

    def has(self, *parts: str) -> bool:
        """Whether any `class` has one of the lower-case `parts`."""
        return any(part in self._all for part in parts)

    def containing(self, *parts: str, unless: str = "", where: Callable[[str], object] | None = None) -> list[Element]:
        """The elements whose `class` has one of the lower-case `parts`, other than inside `unless`. In page order.

        `where` is a further test, which is made once for each distinct `class`.
        """
        text = self._all.replace(unless, " ") if unless else self._all
        found = set()
        for part in parts:
            index = start = 0
            while (at := text.find(part, start)) >= 0:
                index += text.count("\0", start, at)
                found.add(self._distinct[index])
                start = at + 1
        if not found:
            return []
        return self._with(set(filter(where, found)) if where else found)

    def named(self, names: set[str]) -> list[Element]:
        """The elements that have one of these classes."""
        return self._with({each for each in self._distinct if not names.isdisjoint(each.split())} if names else set())

    def _with(self, found: set[str]) -> list[Element]:
        return [self._elements[place] for place in sorted([place for each in found for place in self._places[each]])]


def select_tagged(body: Element, *selectors: str) -> list[Element]:
    """What `body.select` gives for each selector in turn, and faster for one that ends in a tag's name.

    Asked of the whole tree, turbohtml answers such a selector from an index, in a tenth of the time. After a change to
    the tree it builds the index anew, which takes about as long as one search without it.
    """
    root = body.parent
    if root is None or root.parent is None:
        return [each for selector in selectors for each in body.select(selector)]
    head = next(elements(root))
    found = []
    for selector in selectors:
        if everywhere := root.parent.select(selector):
            found += everywhere[len(head.select(selector)) :]
    return found


def class_of(element: Element) -> str:
    """The start of an element's `class`, in lower case."""
    return (element.attr("class") or "")[:500].lower()


def is_same_kind(one: Element, other: Element) -> bool:
    return one.tag == other.tag and class_of(one).split()[:1] == class_of(other).split()[:1]


def elements(nodes: Iterable[Node]) -> Iterator[Element]:
    return (node for node in nodes if type(node) is Element)


def short_text(element: Element, limit: int) -> str | None:
    """An element's words on one line, or None if they pass `limit` characters. It reads little further than that."""
    most = limit + _SPARE_PIECES
    pieces = list(islice(element.strings, most))
    text = " ".join("".join(pieces).split(None, limit))
    return text if len(text) <= limit and len(pieces) < most else None


def first_texts(element: Element) -> list[Text]:
    """The first few pieces of an element's text that are not blank."""
    return [node for node in islice(element.descendants, _FIRST_NODES) if type(node) is Text and node.data.strip()]


def reveal(element: Element) -> None:
    """Take away what would hide an element."""
    for name in ("hidden", "style", "class"):
        element.attrs.pop(name, None)


def label(text: str) -> Element:
    return Element("p", {"class": LABEL_CLASS}, [Element("b", None, [Text(text)])])


def verbatim(text: str, identifier: str | None = None) -> Element:
    return Element(VERBATIM_TAG, {"id": identifier} if identifier else None, [Text(text)])
