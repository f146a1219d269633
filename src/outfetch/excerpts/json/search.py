"""Finds the values of a JSON text that match a query, each under its pointer.

A value is scored by the rare words in it and in its key, and for less by those in the objects around it.
"""

import heapq
import json
import math
import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from outfetch.convert.characters import without_tags
from outfetch.excerpts.find.best_passages import DEFAULT_CHARS, GAP, BestPassages
from outfetch.excerpts.json.structure import child_pointer
from outfetch.excerpts.occurrences import Occurrence, main_terms, occurrences
from outfetch.excerpts.paging import Budget

_MAX_MATCHES = 50
_MAX_VALUE_CHARS = 600
_MAX_RECORD_CHARS = 1500
_MAX_POINTER_CHARS = 2000
_NEARBY = 0.6
_WEAK = 0.6

_TOKEN = re.compile(r'(?P<key>"(?:[^"\\]++|\\.)*+")\s*+:|"(?:[^"\\]++|\\.?)*+"?|[][{}]|[^][{}\s,:"]++', re.DOTALL)
# A surrogate pair, a run of escapes that are one character each, or a short escape.
_ESCAPES = re.compile(
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r'|u[0-9a-fA-F]{4}(?:\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4})*+|["\\/bfnrt])'
)
_ESCAPE_CHARS = 6


@dataclass(slots=True, eq=False)
class _Node:
    """A value that matches, or an object or array that may hold one."""

    parent: "_Node | None"
    key: str
    """As it is written, in quotes; or an array's index."""
    start: int
    end: int
    own: list[Occurrence]
    inner: set[int] = field(default_factory=set)
    """The terms that its direct members hold."""
    members: int = 0


class _Match(NamedTuple):
    score: float
    node: _Node


def best_values(text: str, query: str, budget: Budget, start: int = 0, *, lines: bool = False) -> BestPassages:
    """If `lines`, the text is JSON Lines, in which each record is given once, under its line's number."""
    budget = replace(budget, chars=budget.chars or DEFAULT_CHARS)
    found = [each for each in _occurrences(text, query) if each.offset >= start]
    nodes = list(_matching_nodes(text, found))
    worths = _worths(nodes)
    best = heapq.nlargest(_MAX_MATCHES + 1, (_Match(_score(node, worths), node) for node in nodes), key=_first_best)
    strong = [match.node for match in best if match.score >= _WEAK * best[0].score]
    weak = bool(strong) and _is_weak(strong[0], query, worths.keys())
    entries: list[str] = []
    shown: set[_Node] = set()
    used = 0.0
    for node in strong[:_MAX_MATCHES]:
        if not (entry := (_record_entry if lines else _entry)(text, node, shown)):
            continue
        used += budget.share(entry + GAP)
        if used > 1:
            entries = entries or [entry[: max(budget.reach(entry), 1)]]
            return BestPassages(GAP.join(entries), more=True, weak=weak)
        entries.append(entry)
    return BestPassages(GAP.join(entries), more=len(strong) > _MAX_MATCHES, weak=weak)


def _occurrences(text: str, query: str) -> list[Occurrence]:
    """Where the query's words stand once the escapes are decoded, at their offsets in `text`."""
    # Where each run of escapes starts and ends, decoded and as written.
    decoded, written = [0], [0]

    def decode(escapes: re.Match[str]) -> str:
        characters: str = json.loads(f'"{escapes[0]}"')
        start = decoded[-1] + escapes.start() - written[-1]
        decoded.extend((start, start + len(characters)))
        written.extend(escapes.span())
        return characters

    def as_written(offset: int) -> int:
        edge = bisect_right(decoded, offset) - 1
        return written[edge] + (offset - decoded[edge]) * (_ESCAPE_CHARS if edge % 2 else 1)

    return [each._replace(offset=as_written(each.offset)) for each in occurrences(_ESCAPES.sub(decode, text), query)]


def _matching_nodes(text: str, found: list[Occurrence]) -> Iterator[_Node]:
    """The values in which, or in whose key, an occurrence lies."""
    waiting = found[::-1]
    parent: _Node | None = None
    key = ""
    for token in _TOKEN.finditer(text):
        if token["key"]:
            key = token["key"]
        elif token[0] in ("]", "}"):
            if parent:
                parent.end, parent = token.end(), parent.parent
        else:
            own = []
            while waiting and waiting[-1].offset < token.end():
                own.append(waiting.pop())
            opens = token[0] in ("[", "{")
            if parent:
                key, parent.members = key or str(parent.members), parent.members + 1
            if own or opens:
                node = _Node(parent, key, token.start(), len(text) if opens else token.end(), own)
                if own and parent:
                    parent.inner.update(each.term for each in own)
                if own:
                    yield node
                parent = node if opens else parent
            key = ""


def _worths(nodes: list[_Node]) -> dict[int, float]:
    """What each term is worth: more, the fewer values hold it."""
    holders: dict[int, int] = {}
    for node in nodes:
        for term in {each.term for each in node.own}:
            holders[term] = holders.get(term, 0) + 1
    return {term: math.log(2 + len(nodes) / count) for term, count in holders.items()}


def _score(node: _Node, worths: dict[int, float]) -> float:
    strengths: dict[int, float] = {}
    if parent := node.parent:
        # The members of an object describe one thing, and those of an array do not.
        siblings = parent.inner if node.key.startswith('"') else ()
        strengths = dict.fromkeys([*siblings, *(each.term for each in parent.own)], _NEARBY)
    for each in node.own:
        strengths[each.term] = max(strengths.get(each.term, 0), each.strength)
    return sum(worths[term] * strength for term, strength in strengths.items())


def _first_best(match: _Match) -> tuple[float, int]:
    return match.score, -match.node.start


def _is_weak(best: _Node, query: str, found: Container[int]) -> bool:
    """Whether the best value, with the objects around it, has under half of the words, or a number is not `found`."""
    terms, held = main_terms(query), {each.term for each in best.own}
    if any(term.is_number and number not in found for number, term in enumerate(terms)):
        return True
    node = best
    while node.parent:
        held |= {each.term for each in node.parent.own} | (node.parent.inner if node.key.startswith('"') else set())
        node = node.parent
    asked = {part for term in terms for part in term.parts}
    return 2 * len({part for number in held for part in terms[number].parts}) < len(asked)


def _record_entry(text: str, node: _Node, shown: set[_Node]) -> str:
    """The record that holds a value, or "" if it has been shown. Of a long record, the value alone."""
    record = node
    while record.parent:
        record = record.parent
    if record in shown:
        return ""
    line = text.count("\n", 0, record.start) + 1
    if record.end - record.start > _MAX_RECORD_CHARS:
        return _entry(text, node, shown, f"line {line} ")
    shown.add(record)
    return without_tags(f"[offset {record.start}] line {line}\n{text[record.start : record.end]}")


def _entry(text: str, node: _Node, shown: set[_Node], place: str = "") -> str:
    """The value under its offset and pointer, then the object that holds it, if that is short and not shown yet."""
    focus = max(node.own, key=lambda each: each.strength).offset
    first = max(node.start, min(focus - _MAX_VALUE_CHARS // 4, node.end - _MAX_VALUE_CHARS))
    last = min(node.end, first + _MAX_VALUE_CHARS)
    value = "…" * (first > node.start) + text[first:last] + "…" * (last < node.end)
    entry = f"[offset {first}] {place}#{_pointer(node)}\n{value}"
    parent = node.parent
    if parent and parent not in shown and node.key.startswith('"') and parent.end - parent.start <= _MAX_VALUE_CHARS:
        shown.add(parent)
        compact = re.sub(r"\n\s*", " ", text[parent.start : parent.end])
        entry += f"\nin #{_pointer(parent)} {compact}"
    return without_tags(entry)


def _pointer(node: _Node) -> str:
    steps = []
    while node.parent:
        steps.append(child_pointer("", _decoded(node.key)))
        node = node.parent
    return "".join(reversed(steps))[:_MAX_POINTER_CHARS]


def _decoded(key: str) -> str:
    try:
        return str(json.loads(key, strict=False))
    except ValueError:
        return key.strip('"')
