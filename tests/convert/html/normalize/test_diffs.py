"""Diffs, in the markup of code hosts, wikis and highlighters."""

import difflib
import random
from html import escape

import pytest

import outfetch

LINES = ((" ", "def limit():"), ("-", "    return 105"), ("+", "    return 98"), (" ", "print(limit())"))
EXPECTED = "```diff\n def limit():\n-    return 105\n+    return 98\n print(limit())\n```"


def unified(wrapper, line, names, lines=LINES):
    """`line` for each line, with the name of its kind. `names` are those of unchanged, removed and added lines."""
    kinds = dict(zip(" -+", names.split(","), strict=True))
    return wrapper.format("".join(line.format(kind=kinds[sign], sign=sign, text=escape(text)) for sign, text in lines))


def split(wrapper, side, names):
    same, removed, added = names.split(",")
    rows = ((same, 0, same, 0), (removed, 1, added, 2), (same, 3, same, 3))
    cells = [
        side.format(kind=left, text=LINES[old][1], side="deleted", n=n)
        + side.format(kind=right, text=LINES[new][1], side="added", n=n)
        for n, (left, old, right, new) in enumerate(rows, 1)
    ]
    return wrapper.format("".join(f"<tr>{row}</tr>\n" for row in cells))


UNIFIED = {
    "a marker in an attribute": (
        "<table class=diff-table>{}</table>",
        "<tr>\n <td class=blob-num data-line-number=1>"
        '</td>\n <td class="blob-code blob-code-{kind}">\n  <button>+</button>'
        '\n  <span data-code-marker="{sign}">{text}</span></td>\n</tr>',
        "context,deletion,addition",
    ),
    "a marker's own cell": (
        "<table class=chroma>{}</table>",
        '<tr class={kind}-code><td class=lines-num><td><span data-type-marker="{sign}"></span>'
        "<td class=lines-code><code>{text}\n</code>\n",
        "same,del,add",
    ),
    "old and new": (
        "<table class=code>{}</table>",
        '<tr class="line_holder {kind}"><td class=old_line>7<td class=new_line>7<td class="line_content {kind}">{text}',
        ",old,new",
    ),
    "the row's class": ("<table class=diff>{}</table>", "<tr class={kind}><td>{text}", "plain,lineRemoved,lineAdded"),
    "a sign's own cell": ("<table class=diff>{}</table>", "<tr><td>4<td>{sign}<td><pre>{text}</pre>", ",,"),
    "boxes": (
        "<div class=diff>{}</div>",
        '<div class="line {kind}"><span class=line-number>3</span><span>{text}</span></div>\n',
        ",removed,added",
    ),
    "a grid of boxes": (
        "<div class=diff-grid>{}</div>",
        '<div class=diff-tr><div class=diff-line-num>3</div><div class="line_content {kind}">{text}</div></div>',
        ",old,new",
    ),
    "a list": ("<div class=diff><ul>{}</ul></div>", "<li class={kind}>{text}</li>", "unchanged,del,ins"),
    "lines of a listing": (
        "<pre class=language-py><code>{}</code></pre>",
        '<span class="line {kind}"><span>{text}</span></span>\n',
        ",diff remove,diff add",
    ),
    "blocks of a listing": (
        "<pre><code>{}</code></pre>",
        '<div class="ec-line {kind}"><div>{text}</div></div>',
        ",del,ins",
    ),
    "lines that end in breaks": (
        "<pre><code>{}</code></pre>",
        '<span class="token-line {kind}">{text}<br></span>',
        ",code-block-diff-remove-line,code-block-diff-add-line",
    ),
    "tags in a listing": ("<pre>{}</pre>", "<{kind}>{text}\n</{kind}>", "span,del,ins"),
    "an attribute in a listing": ("<pre>{}</pre>", '<span data-diff="{sign}">{text}</span>\n', ",,"),
}
SIGNS_IN_TEXT = {
    "boxes in a cell": ("<table class=diff><tr><td>{}</table>", "<div class={kind}>{sign}{text}</div>", "ctx,del,add"),
    "a listing": ("<pre>{}</pre>", "<span class=Diff-{kind}>{sign}{text}</span>\n", "change,delete,insert"),
    "cells": ("<table class=diff>{}</table>", "<tr><td>3<td class={kind}>{sign}{text}", "ctx,del,add"),
}
SPLIT = {
    "named sides": (
        "<table class=diff>{}</table>",
        '<td class=diff-marker><td class="diff-{kind} diff-side-{side}"><div>{text}</div>',
        "context,deletedline,addedline",
    ),
    "changed cells": (
        "<table class=ssdiff>{}</table>",
        "<td class=lineno>{n}<td class={kind}>{text}",
        "ctx,changed,changed",
    ),
    "marked cells": (
        "<table>{}</table>",
        '<td class=blob-num data-line-number={n}><td class="blob-code blob-code-{kind}">{text}',
        "context,deletion,addition",
    ),
}


@pytest.mark.parametrize("view", [*UNIFIED.values(), *SIGNS_IN_TEXT.values()], ids=[*UNIFIED, *SIGNS_IN_TEXT])
def test_a_unified_view(written, view):
    assert written(unified(*view)) == EXPECTED


@pytest.mark.parametrize("name", SPLIT)
def test_a_split_view(written, name):
    assert written(split(*SPLIT[name])) == EXPECTED


def test_a_marker_on_the_changed_lines_alone(written):
    line = "<tr><td class=diff-line-number>3<td><code class='diff-text {}'>{}<div>{}</div></code>"
    kinds = {" ": "", "-": "deletion", "+": "addition"}
    rows = [line.format(kinds[sign], f"<span>{sign}</span>" * (sign != " "), text) for sign, text in LINES]
    assert written(f"<table>{''.join(rows)}</table>") == EXPECTED


def test_a_missing_line_number_is_a_sign(written):
    numbers = {" ": "<th>1<th>1", "-": "<th>2<th>", "+": "<th><th>2"}
    rows = "".join(f"<tr>{numbers[sign]}<td>{text}" for sign, text in LINES)
    assert written(f"<table class=trac-diff>{rows}</table>") == EXPECTED


@pytest.mark.parametrize("name", UNIFIED)
def test_random_diffs_keep_every_sign(written, name):
    chance = random.Random(name)
    for _ in range(10):
        texts = ("- item", "+1", "  x = 1", "++i;", "key: 2", "-- note", "    <b>")
        lines = [(" ", "start()"), ("-", "old()"), *((chance.choice(" +-"), chance.choice(texts)) for _ in range(8))]
        assert written(unified(*UNIFIED[name], lines)).split("\n")[1:-1] == ["".join(line) for line in lines]


def test_a_removed_list_item_keeps_its_dash(written):
    lines = ((" ", "ports:"), ("-", "- 80"))
    for view in UNIFIED.values():
        assert written(unified(*view, lines)) == "```diff\n ports:\n-- 80\n```"


def test_the_table_that_difflib_makes(written):
    old, new = ["a = 1", "b = 2", *"cdefgh", "i = 9"], ["a = 1", "b = 3", *"cdefgh", "", "i = 9"]
    table = difflib.HtmlDiff().make_table(old, new, context=True, numlines=1)
    assert written(table) == "```diff\n a = 1\n-b = 2\n+b = 3\n c\n@@ Line 8 @@\n h\n+\n i = 9\n```"


def test_a_table_whose_cells_are_whole_columns(written):
    code = "def limit():\n<del>    return <del>105</del>\n</del><ins>    return 98\n</ins>print(limit())"
    cells = ("1\n<del>2</del>\n\n3", "1\n\n<ins>2</ins>\n3", " \n-\n+\n", code)
    assert written(f"<table class=diff><tr>{''.join(f'<td><pre>{cell}</pre>' for cell in cells)}</table>") == EXPECTED


def test_a_change_inside_a_line_gives_both_lines(written):
    assert written("<pre>a = <del>1</del><ins>2</ins>\nb</pre>") == "```diff\n-a = 1\n+a = 2\n b\n```"


def test_a_comment_stands_between_the_lines_and_the_file_is_named(written):
    page = (
        "<table class=diff data-path=src/a.py><tr><td colspan=2>@@ -1 +1 @@<tr class=del><td>1<td>a = 1"
        "<tr class=add-comment><td colspan=2><p>Why?</p><tr class=add><td>1<td>a = 2</table>"
    )
    assert written(page) == "```diff\nIndex: src/a.py\n@@ -1 +1 @@\n-a = 1\n```\n\nWhy?\n\n```diff\n+a = 2\n```"


@pytest.mark.parametrize(
    "hidden",
    [
        "<tr class=add hidden><td>2<td>secret",
        "<tr class='add hidden'><td>2<td>secret",
        "<tr class='add x'><td>2<td>secret",
        "<tr class=add><td>2<td>b = 2<span style='display:none'>secret</span>",
        "<thead class=sr-only><tr><th>secret<th>secret",
        "<tbody hidden><tr class=add><td>2<td>secret",
    ],
)
def test_hidden_text_in_a_diff_stays_out(written, hidden):
    text = written(f"<style>tr.x{{display:none}}</style><table class=diff><tr class=del><td>1<td>a = 1{hidden}</table>")
    assert "-a = 1" in text
    assert "secret" not in text


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>Name<th>Change<tr class=added><td>pool<td>Now bounded<tr class=removed>"
        "<td>lock<td>Gone</table>",
        "<table class=diff><tr><td>Barge<td>Yacht<tr><td>Slow<td>Fast</table>",
        "<div class=diffstat><div class=added>3 additions</div><div class=deleted>1 deletion</div></div>",
        "<ul class=changes><li class=added>A pool<li class=removed>The lock</ul>",
        "<pre><span class='token keyword keyword-delete'>delete</span> a.b</pre>",
        "<pre>import os\n<ins>import re</ins></pre>",
    ],
)
def test_what_is_no_diff(written, html):
    assert "```diff" not in written(html, "full")


def test_each_small_diff_of_a_long_page_is_kept():
    menu = "".join(f"<li><a href=/{n}>Section {n}</a>" for n in range(40))
    story = "<p>The limit was too high for the old kettles, which boiled dry before the switch could open.</p>" * 20
    diff = unified(*UNIFIED["the row's class"], (("-", "1.0"), ("+", "1.1")))
    page = f"<h1>Lower the limit</h1><div>{story}</div><ul>{menu}</ul><div class=files>{diff}</div>"
    assert "```diff\n-1.0\n+1.1\n```" in outfetch.read(page.encode(), "text/html").content


def compared(rows):
    """Two files side by side, with each line's number inside its cell."""
    cell = "<td class='source {}'><a href=#l>{:>4}</a> {}</td>\n"
    cells = [cell.format(kind, a, old) + cell.format(kind, b, new) for kind, a, old, b, new in rows]
    return "<table><tbody>" + "".join(f"<tr>{each}</tr>" for each in cells) + "</table>"


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ([("replace", 2, "  go(1)", 2, "  go(2)")], "-  go(1)\n+  go(2)"),
        ([("replace", 2, "  go(1)", 2, "    go(1)")], "-  go(1)\n+    go(1)"),
        ([("changed", 2, "a = 1", 2, "a = 2"), ("changed", 3, "b = 1", "", "")], "-a = 1\n-b = 1\n+a = 2"),
        ([("insert", "", "", 2, ""), ("insert", "", "", 3, "-1")], "+\n+-1"),
        ([("delete", 2, "go()", "", "")], "-go()"),
    ],
)
def test_files_side_by_side_with_the_numbers_in_their_cells(written, rows, lines):
    assert written(compared([("equal", 1, "if up:", 1, "if up:"), *rows])) == f"```diff\n if up:\n{lines}\n```"


def test_a_table_of_counts_that_changed_is_no_diff(written):
    assert "```" not in written(compared([("same", 40, "boats", 40, "boats"), ("changed", 12, "locks", 90, "locks")]))


def test_the_blank_across_from_a_change_is_no_line(written):
    row = "<div><div class='line_content left-side {}'>{}</div><div class='line_content right-side {}'>{}</div></div>"
    rows = [("old", "a", "new", "c"), ("old", "b", "new", "d"), ("empty-cell", "", "new", "e")]
    html = "<div class=diff-grid>" + "".join(row.format(*each) for each in rows) + "</div>"
    assert written(html) == "```diff\n-a\n-b\n+c\n+d\n+e\n```"


@pytest.mark.parametrize(
    "row",
    [
        "<tr><td>{n}<td class={kind}>{old}<td>{n}<td class={kind}>{new}",
        "<tr><td class=diff_number>{n}<td class=diff_{kind}>{old}<td class=diff_{kind}>{new}",
        "<tr class=diff><td>{n}<td class={kind}>{old}<td>{n}<td><td class='{side}' colspan=2>{new}",
    ],
)
def test_other_columns_side_by_side(written, row):
    rows = row.format(n=1, kind="equal", side="", old="a = 1", new="a = 1")
    rows += row.format(n=2, kind="change", side="new", old="b = 1", new="b = 2")
    assert written(f"<table>{rows}</table>") == "```diff\n a = 1\n-b = 1\n+b = 2\n```"


def test_two_rankings_side_by_side_are_no_diff(written):
    assert "```" not in written(
        "<table><tr><td>1<td>Hull<td>1<td class=changed>Goole<tr><td>2<td>Ely<td>2<td>Rye</table>"
    )
