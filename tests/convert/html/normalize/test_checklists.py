"""Ticks and crosses outside tables."""

import pytest

TICK, CROSS = "<i class='fa fa-check'></i>", "<i class='fa fa-times'></i>"
ICONS = [
    (TICK, CROSS),
    ("<svg><polyline points='3,13 9,19 21,6'/></svg>", "<svg><path d='M5 5l14 14M19 5 5 19'/></svg>"),
    ("<svg><title>Included</title></svg>", "<svg aria-label='Not included'></svg>"),
    ("<svg class='lucide lucide-check'></svg>", "<svg class='lucide lucide-x'></svg><span class=sr-only>No</span>"),
    ("<img src=/63f1a2b4c5d6e7f8a9b0c1d2_check.svg alt=icon>", "<img src=/i/x.svg alt=icon>"),
    ("<span class='icon icon-tick'></span>", "<span class='bi bi-x-circle-fill'></span>"),
]
ROWS = [
    "<li>{icon} {text}</li>",
    "<li><span>{icon}</span><span>{text}</span></li>",
    "<div><div>{icon}</div><div><p>{text}</p></div></div>",
    "<div>\n<div>{icon}<b></b>{text}</div>\n</div>",
]


def plan(*icons, row=ROWS[0]):
    rows = [row.format(icon=icon, text=text) for icon, text in zip(icons, ("Mooring", "Power", "Water"), strict=False)]
    return f"<ul class=plan>{''.join(rows)}</ul>"


def items(markdown):
    return [line.removeprefix("- ") for line in markdown.splitlines() if line]


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.parametrize(("tick", "cross"), ICONS)
def test_each_item_starts_with_its_mark(written, row, tick, cross):
    assert items(written(plan(tick, tick, cross, row=row), "full")) == ["✓ Mooring", "✓ Power", "✗ Water"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (plan(TICK, CROSS, row="<li><span>{text}</span>{icon}</li>"), ["✓ Mooring", "✗ Power"]),
        (plan(CROSS, CROSS), ["✗ Mooring", "✗ Power"]),
        (plan(TICK, "<i class='fa fa-minus'></i>"), ["✓ Mooring", "Power"]),
        (plan(TICK, CROSS) + plan(TICK, TICK), ["✓ Mooring", "✗ Power", "✓ Mooring", "✓ Power"]),
        (plan(TICK, f"<span hidden>{TICK}</span>{CROSS}"), ["✓ Mooring", "✗ Power"]),
        ("<ul><li>Mooring<li class=not-included>Power</ul>", ["Mooring", "✗ Power"]),
    ],
)
def test_other_lists_that_tell_items_apart(written, html, expected):
    assert items(written(html)) == expected


@pytest.mark.parametrize(
    "html",
    [
        plan(TICK, TICK),
        plan(CROSS, CROSS, row="<li><span>{text}</span>{icon}</li>"),
        plan(TICK, CROSS, row="<li><button>{icon}</button>{text}</li>"),
        plan(TICK + CROSS, TICK + CROSS),
        plan(TICK, CROSS, row="<li><span>{text}</span><span>{icon}</span><span>5 days</span></li>"),
        plan("<svg class='fa-ship fa-2x'></svg>", "<svg class='X9n9T _8xi'></svg>"),
        "<ul><li class=cross-sell>Mooring<li class=cross-sell>Power</ul>",
    ],
)
def test_bullets_controls_and_doubtful_icons_give_no_mark(written, html):
    markdown = written(html, "full")
    assert "Power" in markdown
    assert not {"✓", "✗"} & set(markdown)


def test_a_size_is_no_cross_in_a_table(written):
    assert "✗" not in written("<table><tr><th>Part<th>Kind<tr><td>Hull<td><i class='fa fa-ship fa-2x'></i></table>")


def test_an_empty_cell_that_a_style_sheet_marks(written):
    html = "<table><tr><th>Part<th>Old<th>New<th>Note<tr><td>Hull<td class=no><td class=yes><td class=checkout></table>"
    assert written(html).endswith("| Hull | ✗ | ✓ |  |")
