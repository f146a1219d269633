"""Reads XML a piece at a time, so that memory does not grow with the file.

Names lose their namespaces, which differ between versions of a format: `w:val` is `val`. Only the attributes that
name a relationship keep a prefix, as in `r:id`, since an element may have an `id` too.
"""

from collections import deque
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers.expat import errors

_CHUNK_BYTES = 32_768


class Tree:
    """A document that is parsed as its elements are asked for. Those with a tag in `large` are never held whole."""

    def __init__(self, source: IO[bytes], large: Collection[str] = ()) -> None:
        self._source, self._large = source, large
        builder = TreeBuilder()
        # The root grows under this, where it can be seen before it ends. Parse events would double the time.
        self._top = builder.start("", {})
        self._parser = XMLParser(target=builder)
        self._unfinished = {self._top}
        while not len(self._top):
            self._feed()
        self.root = self._top[0]
        _rename(self.root)

    def whole(self) -> Element:
        while self._unfinished:
            self._feed()
        return renamed(self.root)

    def children(self, parent: Element, *, rename: bool = True) -> Iterator[Element]:
        """The way to read the root or a large element, which may be empty or partial, and is emptied as it is read."""
        return self._taken(parent, rename) if parent is self.root or parent.tag in self._large else iter(parent)

    def _taken(self, parent: Element, rename: bool) -> Iterator[Element]:
        while len(parent) or parent in self._unfinished:
            if not (batch := parent[:]):
                self._feed()
            for child in batch:
                if is_large := local_name(child.tag) in self._large:
                    _rename(child)
                    yield child
                    deque(self._taken(child, False), maxlen=0)  # What the caller left of it.
                while child in self._unfinished:
                    self._feed()
                if not is_large:
                    yield renamed(child) if rename else child
            del parent[: len(batch)]

    def _feed(self) -> None:
        self._unfinished = set()
        if not (chunk := self._source.read(_CHUNK_BYTES)):
            self._parser.close()
            return
        try:
            self._parser.feed(chunk)
        except ParseError as error:
            if error.code == errors.codes[errors.XML_ERROR_NO_MEMORY]:
                raise MemoryError from None  # The file may be sound, and the worker's error names its limit.
            raise
        # Only an element with nothing after it can still grow.
        last = [self._top]
        while last:
            self._unfinished.add(last[0])
            last = last[0][-1:]


def renamed(element: Element) -> Element:
    """`element`, with no namespaces in it."""
    for each in element.iter():
        _rename(each)
    return element


def _rename(element: Element) -> None:
    element.tag = local_name(element.tag)
    if attributes := element.items():
        element.attrib = {_attribute_name(name): value for name, value in attributes}


@lru_cache(maxsize=4096)
def local_name(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=4096)
def _attribute_name(name: str) -> str:
    return f"r:{local_name(name)}" if "/relationships}" in name else local_name(name)


def child(element: Element, path: str) -> Element:
    """The first element at `path`, or an empty one."""
    found = element.find(path)
    return Element("") if found is None else found


def value(element: Element, path: str, name: str = "val") -> str:
    """An attribute of the first element at `path`, or ""."""
    found = element.find(path)
    return "" if found is None else found.get(name, "")


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text else default
    except ValueError:
        return default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")
