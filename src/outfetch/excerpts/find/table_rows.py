"""Decides what a reply may take from each table: the rows that match, or the whole of one that the query names."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from outfetch.convert.document import Document
from outfetch.excerpts.find.ranking import Ranking
from outfetch.excerpts.find.tables import Table
from outfetch.excerpts.find.terms import Term, parse
from outfetch.excerpts.paging import Budget

# A table is named when its head and headings have this share of the query's words,
NAMED = 0.66
# and it scores this share of what the page's best passage does.
PROMINENT = 0.6
# What a table that is named but does not fit shows of itself.
FIRST_ROWS = 3
# A table this small is given whole on a slight sign, such as the name of a column.
SMALL_CHARS = 4000
# The count that a word has from a heading, or from the sentence before.
_NEARBY = 0.4
_MAX_KINDS = 200
_LABEL_SHARE = 0.05
_TABLE_WORDS = frozenset(("table", "tables", "表", "格"))


def with_rows_chosen(document: Document, ranking: Ranking, budget: Budget) -> tuple[Ranking, bool]:
    """Leaves a score only to the rows worth giving. The head of a table that is given whole spans all of it.

    Also says whether a table was asked for as a whole, and is not given so.
    """
    rows: dict[int, list[int]] = defaultdict(list)
    for index, passage in enumerate(ranking.passages):
        if passage.head is not None:
            rows[passage.head].append(index)
    if not rows:
        return ranking, False
    held: dict[int, set[int]] = defaultdict(set)
    for number, each in enumerate(ranking.evidence):
        for index in each.within:
            held[index].add(number)
    passages, scores = list(ranking.passages), dict(ranking.scores)
    best = max(scores.values())
    is_cut = False
    for head, members in rows.items():
        own = {row: frozenset(held[row]) for row in members if row in held}
        top = max(scores.get(index, 0) for index in (head, *members))
        kept = _fullest(own)
        table = passages[head].table
        if table and top >= PROMINENT * best and _is_about_head(ranking, head, own):
            scores[head] = top
            is_wanted = _is_wanted_whole(document, ranking, head, table, own)
            if is_wanted and budget.share(document.content[table.start : table.end]) <= 1 - _LABEL_SHARE:
                passages[head], kept = passages[head]._replace(end=table.end), set()
            elif is_wanted or not kept:
                kept = kept or set(members[:FIRST_ROWS])
                scores |= {row: top for row in kept if row not in own}
                is_cut = is_cut or top == best
        elif not kept:
            # No row has a word itself. A few show what the table holds, or match by a part of a word.
            kept = set(sorted(members, key=lambda row: -scores.get(row, 0))[:FIRST_ROWS])
        for row in members:
            if row not in kept:
                scores.pop(row, None)
    return replace(ranking, passages=passages, scores=scores), is_cut


def _fullest(terms: dict[int, frozenset[int]]) -> set[int]:
    """The rows that no other row outdoes, by having all their terms and more."""
    kinds = sorted(set(terms.values()), key=len, reverse=True)[:_MAX_KINDS]
    fullest = {kind for kind in kinds if not any(kind < other for other in kinds)}
    return {row for row, kind in terms.items() if kind in fullest}


def _is_about_head(ranking: Ranking, head: int, own: dict[int, frozenset[int]]) -> bool:
    """Whether the query's words stand in or above a table's head, and no row adds one."""
    words = {number: each for number, each in enumerate(ranking.evidence) if not _is_table_word(each.term)}
    in_head = {number for number, each in words.items() if each.around.get(head, 0) >= _NEARBY}
    if (words.keys() - in_head) & set().union(*own.values()):
        return False
    asked = _parts(each.term for each in words.values())
    return len(_parts(words[number].term for number in in_head)) >= NAMED * len(asked)


def _is_wanted_whole(
    document: Document, ranking: Ranking, head: int, table: Table, own: dict[int, frozenset[int]]
) -> bool:
    """A long table must be named by its heading or caption. If that has a word in passing, rows that have it win."""
    terms = [each.term for each in ranking.evidence]
    names = [heading.title for heading in ranking.passages[head].path[-1:]]
    names += document.content[table.start : table.header].split("\n")
    if table.end - table.header <= SMALL_CHARS:
        names.append(document.content[table.header : table.body])
        return any(term.is_in(name) for term in terms for name in names)
    has_full_row = any(len(held) == len(terms) for held in own.values())
    for name in names:
        said = _parts(term for term in terms if term.is_in(name))
        if said and (not has_full_row or 2 * len(said) >= len(_parts(parse(name)))):
            return True
    return False


def _is_table_word(term: Term) -> bool:
    return bool(term.parts) and _TABLE_WORDS.issuperset(term.parts)


def _parts(terms: Iterable[Term]) -> set[str]:
    return {part for term in terms for part in term.parts}
