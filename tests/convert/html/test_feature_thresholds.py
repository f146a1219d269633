"""The rules for pagers, challenges and meaning held in markup, just inside and just outside their thresholds."""

import json

from outfetch.convert.html.challenges import is_challenge
from outfetch.convert.html.page_numbers import Address, Relation
from outfetch.convert.html.reader import visible_page
from tests.thresholds import URL, edge, read, text

LEAD = f"<p>{text('Lead', 100)}</p>"
TICK = "M0 55 L36 100 L100 0"


def full(html):
    return read(html, format="full").content


def cell(html):
    return full(f"<table><tr><th>Plan<th>Backups<tr><td>Basic<td>{html}</table>")


def has_product(html):
    return visible_page(html, URL).about.product is not None


class TestPageNumbers:
    @edge(holds=999, fails=1000)
    def test_a_small_p_is_a_page(self, n, expected):
        assert (Address(f"https://example.com/list?p={n}").page == n) is expected

    @edge(holds=19, fails=20)
    def test_at_the_root_it_must_be_smaller(self, n, expected):
        assert (Address(f"https://example.com/?p={n}").page == n) is expected

    @edge(holds=1234, fails=123)
    def test_a_long_number_is_an_id_that_survives_a_change_of_words(self, n, expected):
        relation = Address(f"https://example.com/t/{n}?page=2").relation_to(Address(f"https://example.com/a/b/{n}"))
        assert (relation is Relation.CONTINUES) is expected


class TestPager:
    @staticmethod
    def is_followed(html):
        return read(LEAD + html).next_page == f"{URL}?pg=2"

    @edge(holds=24, fails=25)
    def test_a_short_label_says_next(self, n, expected):
        assert self.is_followed(f"<a href=?pg=2>{'Next'.ljust(n, '.')}</a>") is expected

    @edge(holds=149, fails=150)
    def test_a_row_of_numbers_has_few_nodes(self, n, expected):
        assert self.is_followed(f"<div class=pager><b>1</b><a href=?pg=2>2</a>{'<i></i>' * (n - 4)}</div>") is expected

    @edge(holds=2, fails=3)
    def test_a_number_has_few_wrappers_in_its_row(self, n, expected):
        assert self.is_followed(f"<div class=pager><b>1</b>{'<span>' * n}<a href=?pg=2>2</a></div>") is expected


class TestChallenges:
    WIDGET = "<div class=captcha></div>"

    @edge(holds=300, fails=301)
    def test_a_test_between_small_menus_is_a_challenge(self, n, expected):
        assert is_challenge("Wait", n, "", self.WIDGET) is expected

    @edge(holds=8, fails=9)
    def test_a_test_beside_few_links_is_a_challenge(self, n, expected):
        assert is_challenge("Wait", 0, "", self.WIDGET + "<a href=/x>x</a>" * n) is expected


class TestIcons:
    @edge(holds=60, fails=61)
    def test_a_short_text_for_screen_readers_names_an_icon(self, n, expected):
        assert ("Probe" in cell(f"<span class=sr-only>{text('Probe', n)}</span>")) is expected

    @edge(holds=190, fails=210)
    def test_an_icon_is_named_in_a_short_cell(self, n, expected):
        assert ("Probe" in cell(f"<svg aria-label=Probe></svg> {text('Kept', n)}")) is expected

    @edge(holds=19, fails=20)
    def test_a_picture_with_a_short_name_is_a_tick(self, n, expected):
        assert ("✓" in cell(f"<img src=/{'tick-'.ljust(n, 'a')}.png>")) is expected

    @edge(holds=1500, fails=1501)
    def test_a_short_path_is_read_as_a_shape(self, n, expected):
        assert ("✓" in cell(f"<svg><path d='{TICK.ljust(n)}'/></svg>")) is expected

    @edge(holds=6, fails=7)
    def test_the_first_paths_are_read(self, n, expected):
        assert ("✓" in cell(f"<svg>{'<path d=M0,0 />' * (n - 1)}<path d='{TICK}'/></svg>")) is expected

    @edge(holds=15, fails=25)
    def test_a_ticks_line_strays_little_from_its_strokes(self, n, expected):
        bent = f"M0 55 L36 100 L{68 + n * 0.84} {50 + n * 0.54} L100 0"
        assert ("✓" in cell(f"<svg><path d='{bent}'/></svg>")) is expected

    @edge(holds=77, fails=86)
    def test_a_tick_starts_near_half_its_height(self, n, expected):
        assert ("✓" in cell(f"<svg><path d='M0 {n} L36 100 L100 0'/></svg>")) is expected


class TestOffers:
    @edge(holds=2, fails=3)
    def test_a_page_that_declares_few_products_has_one(self, n, expected):
        items = json.dumps([{"@type": "Product", "name": f"Set {each}", "offers": {"price": 12}} for each in range(n)])
        assert has_product(f"<script type=application/ld+json>{items}</script>") is expected

    @edge(holds=4, fails=5)
    def test_a_page_that_marks_few_prices_has_a_product(self, n, expected):
        assert has_product("<meta itemprop=price content=12>" * n) is expected


class TestStyledText:
    @edge(holds=40, fails=41)
    def test_a_short_former_price_is_struck(self, n, expected):
        assert ("~~" in full(f"<span class=old-price>{text('$12', n)}</span>")) is expected

    @edge(holds=8, fails=9)
    def test_cents_join_a_number_a_few_pieces_before_them(self, n, expected):
        assert (".99" in full(f"<p>$19{'<span></span>' * (n - 1)}<sup>99</sup></p>")) is expected

    @edge(holds=300, fails=301)
    def test_a_short_struck_box_strikes_its_blocks(self, n, expected):
        assert ("~~" in full(f"<del><p>{text('Probe', n)}</p></del>")) is expected

    @edge(holds=9, fails=10)
    def test_a_grids_rows_have_few_wrappers(self, n, expected):
        rows = "<div role=row><div role=cell>Tide</div><div role=cell>High</div></div>" * 2
        assert ("|" in full(f"<div role=grid>{'<div>' * n}{rows}")) is expected

    @edge(holds=3999, fails=4000)
    def test_roman_numerals_go_as_far_as_they_can_be_written(self, n, expected):
        assert full(f"<ol type=I start={n}><li>Probe</ol>").startswith("MMM") is expected


class TestUnseenText:
    @edge(holds=60, fails=59)
    def test_a_short_article_that_a_script_would_reveal_is_shown(self, n, expected):
        head = "<title>Tides</title><script src=/site.js></script><h1>Tides</h1>"
        assert ("Probe" in full(f"{head}<article hidden>{text('Probe', n)}</article>")) is expected
