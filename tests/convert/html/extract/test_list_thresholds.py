"""The rules for records, lists and products, just inside and just outside their thresholds.

Each rule is given its scores and the page's kind, so fitting the model again moves no test here.
"""

import pytest

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.entries import find_lists
from outfetch.convert.html.extract.file_lists import starts_with_file_name
from outfetch.convert.html.extract.listings import settle_lists
from outfetch.convert.html.extract.products import has_price_under_title, keep_product
from outfetch.convert.html.extract.records import find_runs
from outfetch.convert.html.extract.subject import Subject, find_subject
from outfetch.convert.html.metadata.offers import Product
from outfetch.convert.html.reader import visible_page
from tests.thresholds import URL, edge, text

TITLE = "The harbour wall"
HEADLINE = f"<h1>{TITLE}</h1>"
STORY = f"<div>{HEADLINE}<p>{text('First', 500)}</p><p>{text('Last', 500)}</p></div>"
UNKNOWN = Subject(False, False, False, False, False, host="example.com", folder="", search="")
ITEM = UNKNOWN._replace(is_item=True)


def measured(html, title=TITLE):
    layout = Layout(visible_page(html, URL).body)
    return layout, Measures(layout, title)


def lists_in(layout, measures):
    return find_lists(layout, measures, set(range(len(layout.blocks))))


def is_list(html):
    return bool(lists_in(*measured(html)))


def lines(count, opening="Line"):
    return "".join(f"<div>{opening} {'x' * number}</div>" for number in range(count))


def link(number, size=40, opening="Entry"):
    return f"<a href=/other/{opening}{number}>{text(f'{opening} {number}', size)}</a>"


def items(entry, count=3):
    """A list whose items `entry` gives by their number."""
    return f"<ul>{''.join(f'<li>{entry(number)}</li>' for number in range(count))}</ul>"


def probes(count=3, size=40):
    return items(lambda number: link(number, size, "Probe"), count)


def has_probe(keep, measures):
    return any(is_kept and "Probe" in each for is_kept, each in zip(keep, measures.texts, strict=True))


def probe_stays(html, subject, score):
    """Whether a probe with this score is kept once the lists are settled. Every other block scores 1."""
    layout, measures = measured(html)
    scores = [score if "Probe" in each else 1.0 for each in measures.texts]
    keep = [each > 0.3 for each in scores]
    settle_lists(keep, lists_in(layout, measures), scores, layout, measures, subject)
    return has_probe(keep, measures)


class TestRecords:
    @edge(holds=7, fails=8)
    def test_like_boxes_with_few_other_kinds_between_them_are_a_run(self, n, expected):
        others = "".join(f"<p class={'x' * (number + 1)}>Other</p>" for number in range(n))
        assert bool(find_runs(measured(f"<div>One</div>{others}<div>Two</div>")[0])) is expected

    @edge(holds=40, fails=41)
    def test_a_heading_takes_a_bounded_number_of_siblings_into_its_record(self, n, expected):
        run = find_runs(measured(f"<h2>Term</h2>{'<p>Sense</p>' * (n - 1)}" * 2)[0])[0]
        assert (len(run.records[0].boxes) == n) is expected

    @edge(holds=6, fails=5)
    def test_boxes_that_differ_only_far_down_are_alike(self, n, expected):
        first, second = (
            f"<div>{'<p>Same</p>' * n}{''.join(f'<p class={name * size}>Own</p>' for size in range(1, 9))}</div>"
            for name in "ab"
        )
        runs = find_runs(measured(first + second)[0])
        assert any(run.parent.tag == "body" for run in runs) is expected


class TestEntries:
    @edge(holds=3, fails=2)
    def test_several_links_are_a_list(self, n, expected):
        assert is_list(items(link, n)) is expected

    @edge(holds=7, fails=6)
    def test_most_entries_of_a_list_lead_to_different_pages(self, n, expected):
        assert is_list(items(lambda number: link(number % n), 10)) is expected

    @edge(holds=30, fails=31)
    def test_an_entry_has_few_blocks(self, n, expected):
        assert is_list(items(lambda number: link(number) + lines(n - 1))) is expected

    @edge(holds=1200, fails=1201)
    def test_an_entry_has_little_text(self, n, expected):
        assert is_list(items(lambda number: f"{link(number)}<p>{text('Summary', n - 40)}</p>")) is expected

    @edge(holds=11, fails=12)
    def test_an_entrys_title_stands_near_its_start(self, n, expected):
        assert is_list(items(lambda number: lines(n) + link(number))) is expected

    @edge(holds=32, fails=28)
    def test_much_of_an_entrys_title_is_a_link(self, n, expected):
        assert is_list(items(lambda number: f"{link(number, n)} {text('and', 99 - n)}")) is expected

    @edge(holds=23, fails=24)
    def test_short_links_are_a_menu(self, n, expected):
        (found,) = lists_in(*measured(items(lambda number: link(number, n))))
        assert found.is_bare is expected

    @edge(holds=51, fails=50)
    def test_long_links_in_one_block_are_a_list(self, n, expected):
        assert is_list("<br>".join(link(number, n) for number in range(4))) is expected

    @edge(holds=15, fails=16)
    def test_a_table_is_a_list_by_its_first_rows(self, n, expected):
        rows = "".join(f"<tr><th>Row<td>{link(number) if number >= n else 'None'}" for number in range(60))
        assert is_list(f"<table>{rows}</table>") is expected

    @edge(holds=58, fails=60)
    def test_a_files_name_is_short(self, n, expected):
        assert starts_with_file_name(f"{'a' * n}.c") is expected


class TestFates:
    @edge(holds=451, fails=450)
    def test_long_entries_after_an_article_are_no_teasers(self, n, expected):
        assert probe_stays(STORY + probes(size=n), ITEM, 1) is expected

    @edge(holds=0.55, fails=0.45)
    def test_likely_entries_inside_the_article_are_no_teasers(self, n, expected):
        assert probe_stays(f"<article>{STORY}{probes()}</article>", ITEM, n) is expected

    @edge(holds=0.035, fails=0.025)
    def test_a_front_page_keeps_a_list_unless_the_model_is_sure(self, n, expected):
        subject = UNKNOWN._replace(is_front_page=True)
        assert probe_stays(STORY + probes(4, 100), subject, n) is expected

    @edge(holds=101, fails=100)
    def test_an_index_keeps_a_list_that_is_large_beside_its_largest(self, n, expected):
        html = HEADLINE + items(lambda number: link(number, 400)) + probes(size=n)
        assert probe_stays(html, UNKNOWN._replace(is_index=True), 0.1) is expected

    @edge(holds=10, fails=9)
    def test_a_likely_index_keeps_a_list_of_many_entries(self, n, expected):
        assert probe_stays(STORY + probes(n), UNKNOWN._replace(may_be_index=True), 0.1) is expected

    @edge(holds=450, fails=400)
    def test_a_list_stays_if_much_of_the_text_follows_it(self, n, expected):
        assert probe_stays(f"{STORY}{probes()}<p>{text('More', n)}</p>", ITEM, 1) is expected

    @edge(holds=0.82, fails=0.78)
    def test_a_line_after_the_teasers_stays_if_the_model_is_certain(self, n, expected):
        assert probe_stays(f"{STORY}{items(link)}<p>Probe</p>", ITEM, n) is expected


class TestLoneEntries:
    SEARCH = UNKNOWN._replace(search="entry")

    def kept(self, html):
        layout, measures = measured(html + lines(10))
        keep = [False] * len(layout.blocks)
        settle_lists(keep, [], [0.0] * len(keep), layout, measures, self.SEARCH)
        return has_probe(keep, measures)

    @edge(holds=6, fails=7)
    def test_the_only_result_keeps_its_small_box(self, n, expected):
        assert self.kept(f"<div>{link(1)}{lines(n - 1, 'Probe')}</div>") is expected

    @edge(holds=3, fails=4)
    def test_it_keeps_a_date_that_soon_follows(self, n, expected):
        assert self.kept(f"{link(1)}{lines(n - 1)}<p>Probe 2025</p>") is expected


class TestSubject:
    @staticmethod
    def subject(html=HEADLINE, title=TITLE, **kinds):
        kinds = {"listing": 0, "collection": 0, "product": 0} | kinds
        return find_subject(visible_page(html, URL).page_type, kinds, *measured(html, title))

    @edge(holds=0.55, fails=0.45)
    def test_a_likely_listing_is_an_index(self, n, expected):
        assert self.subject(listing=n).is_index is expected

    @edge(holds=0.17, fails=0.13)
    def test_a_possible_listing_may_be_one(self, n, expected):
        assert self.subject(listing=n).may_be_index is expected

    @edge(holds=30, fails=29)
    def test_a_long_title_over_a_text_makes_an_item(self, n, expected):
        title = text("Wall", n)
        assert self.subject(f"<h1>{title}</h1><p>{text('Lead', 200)}</p>", title).is_item is expected

    @edge(holds=4, fails=5)
    def test_that_text_soon_follows_the_title(self, n, expected):
        html = f"<article>{HEADLINE}{lines(n)}<p>{text('Lead', 200)}</p></article>"
        assert self.subject(html).is_item is expected


class TestProducts:
    @staticmethod
    def kept(html, prices=()):
        layout, measures = measured(HEADLINE + html + lines(10))
        keep = [False] * len(layout.blocks)
        keep_product(keep, Product("", list(prices), "", ""), [], layout, measures)
        return has_probe(keep, measures)

    @edge(holds=120, fails=121)
    def test_a_short_line_tells_of_the_stock(self, n, expected):
        assert self.kept(f"<p>{text('Probe in stock', n)}</p>") is expected

    @edge(holds=40, fails=41)
    def test_a_bare_price_is_short(self, n, expected):
        assert self.kept(f"<p>{'Probe $12 '.ljust(n, '*')}</p>") is expected

    @edge(holds=14, fails=15)
    def test_a_bare_price_has_few_letters(self, n, expected):
        assert self.kept(f"<p>{'Probe'.ljust(n, 's')} $12</p>") is expected

    @edge(holds=38, fails=39)
    def test_the_price_stands_near_the_name(self, n, expected):
        assert self.kept(f"{lines(n)}<p>Probe $12</p>") is expected

    @edge(holds=5, fails=6)
    def test_a_price_keeps_the_labels_in_its_small_box(self, n, expected):
        assert self.kept(f"<div><p>$12</p>{lines(n - 1, 'Probe')}</div>") is expected

    @edge(holds=8, fails=9)
    def test_the_first_declared_prices_are_sought(self, n, expected):
        assert self.kept("<p>Probe, which is sold here for $12</p>", ["99"] * (n - 1) + ["12"]) is expected

    @edge(holds=6, fails=7)
    def test_few_prices_under_a_title_are_its_own(self, n, expected):
        assert has_price_under_title(*measured(HEADLINE + "<p>$12</p>" * n)) is expected


def kept(html, subject, score):
    """The texts that are kept once the lists are settled. `score` gives each text's."""
    layout, measures = measured(html)
    scores = list(map(score, measures.texts))
    keep = [each > 0.3 for each in scores]
    settle_lists(keep, lists_in(layout, measures), scores, layout, measures, subject)
    return " ".join(each for is_kept, each in zip(keep, measures.texts, strict=True) if is_kept)


def cards(count, opening="Probe", size=40, name="card"):
    rows = [
        f"<div class={name}><h3>{link(each, size, opening)}</h3><div>{each} May</div></div>" for each in range(count)
    ]
    return f"<div class=grid>{''.join(rows)}</div>"


INDEX = UNKNOWN._replace(is_index=True, may_be_index=True)
FRONT_PAGE = INDEX._replace(is_front_page=True)


class TestListsThatTheModelMisses:
    def test_a_list_after_the_title_of_an_index_needs_no_score(self):
        assert probe_stays(f"{HEADLINE}{cards(6, 'Entry', name='post')}<hr><div>{probes(5)}</div>", INDEX, 0)

    @pytest.mark.parametrize(("name", "expected"), [("card", True), ("offer", False)])
    @pytest.mark.parametrize("count", [1, 2])
    def test_too_few_cards_for_a_run_are_kept_if_they_look_like_the_entries(self, count, name, expected):
        html = f"{HEADLINE}{cards(6, 'Entry')}<section>{cards(count, name=name)}</section>"
        content = kept(html, INDEX, lambda each: 0.9 * each.startswith("Entry"))
        assert (content.count("Probe"), content.count("May")) == (count * expected, 6 + count * expected)

    @pytest.mark.parametrize(("between", "score", "expected"), [(7, 0.16, True), (8, 0.16, False), (7, 0.14, False)])
    def test_short_links_right_under_the_title_of_an_index_are_its_parts(self, between, score, expected):
        assert probe_stays(f"{HEADLINE}{lines(between)}{probes(5, 12)}{cards(6, 'Entry')}", INDEX, score) is expected

    @pytest.mark.parametrize(("after", "expected"), [(cards(6, "Last"), True), ("", False)], ids=["between", "after"])
    def test_a_labelled_list_between_main_lists_is_a_section(self, after, expected):
        html = f"{HEADLINE}{cards(6, 'Entry')}<h2>More from the coast</h2>{probes(5)}{after}"
        assert probe_stays(html, INDEX, 0) is expected

    @pytest.mark.parametrize(("is_first", "expected"), [(True, True), (False, False)])
    def test_a_lead_story_needs_only_the_heading_of_the_entries_after_it(self, is_first, expected):
        parts = [f"<section class=hero><h3>{link(0, 40, 'Probe')}</h3></section>", cards(6, "Entry")]
        assert probe_stays(HEADLINE + "".join(parts if is_first else parts[::-1]), INDEX, 0) is expected

    def test_a_card_is_named_by_its_highest_heading(self):
        layout, measures = measured(items(lambda each: f"<h3>{link(each, 12, 'Topic')}</h3><h2>{link(each)}</h2>"))
        assert [entry.href for entry in lists_in(layout, measures)[0].entries] == [f"/other/Entry{n}" for n in range(3)]

    @pytest.mark.parametrize(("folder", "expected"), [("/other/", True), ("/kettle/", False)])
    def test_a_product_keeps_the_variants_that_lead_below_it(self, folder, expected):
        html = f"{HEADLINE}{probes()}<p>{text('First', 500)}</p>"
        assert probe_stays(html, ITEM._replace(is_product=True, folder=folder), 0.1) is expected

    def test_the_lines_of_one_link_stay_together(self):
        issue = f"<a href=/issue><div>Probe</div><p>{text('Long', 2000)}</p></a>"
        assert probe_stays(f"{HEADLINE}{cards(6, 'Entry')}<section>{issue}</section>", INDEX, 0)

    @pytest.mark.parametrize(
        ("item", "expected"),
        [
            ("<a href=/{0}><div>Probe {0}</div><div>{0} trails</div></a>", True),
            ("<a href=/{0}><img src=a.png><div>Probe {0}</div></a>", True),
            ("<a href=/{0}.jpg><img src=a.png><div>Probe {0}</div></a>", False),
            ("<a href=/{0}><div>Probe {0}</div></a>", False),
        ],
    )
    def test_short_cards_are_no_menu(self, item, expected):
        assert probe_stays(HEADLINE + items(item.format, 6), INDEX, 0.1) is expected

    @pytest.mark.parametrize(("subject", "expected"), [(FRONT_PAGE, True), (INDEX, False)])
    def test_a_front_page_keeps_its_side_lists(self, subject, expected):
        assert probe_stays(f"{HEADLINE}{cards(9, 'Entry')}<aside>{probes(5)}</aside>", subject, 0.1) is expected

    @edge(holds=5, fails=4)
    def test_several_entries_in_a_side_box_are_the_content_of_a_page_with_no_text(self, n, expected):
        labels = lines(30)
        assert probe_stays(f"{HEADLINE}<div>{labels}</div><aside>{probes(n)}</aside>", UNKNOWN, 0.1) is expected

    @edge(holds=10, fails=9)
    def test_many_headlines_under_an_introduction_are_an_archive(self, n, expected):
        assert ("Probe" in kept(STORY + cards(n, size=70), UNKNOWN, lambda each: len(each) > 400)) is expected

    @edge(holds=45, fails=44)
    def test_an_archive_is_half_the_size_of_its_introduction(self, n, expected):
        assert ("Probe" in kept(STORY + cards(10, size=n), UNKNOWN, lambda each: len(each) > 400)) is expected

    @pytest.mark.parametrize(
        ("introduction", "entry", "expected"),
        [(100, 101, True), (100, 100, False), (299, 150, True), (300, 150, False)],
    )
    def test_a_dated_page_that_is_little_but_sure_lists_is_an_index(self, introduction, entry, expected):
        opening = f"<div>{HEADLINE}<p>{text('First', introduction)}</p></div>"
        main = items(lambda number: link(number, entry), 10)
        html = f"{opening}<div>{probes(5, 80)}</div><hr>{main}"
        assert probe_stays(html, ITEM._replace(may_be_index=True), 0.1) is expected


class TestTeasersBesideABriefArticle:
    @pytest.mark.parametrize(
        ("home", "other", "size", "expected"),
        [
            ("news.example.com", "auto.example.com", 250, False),
            ("news.example.com", "auto.example.com", 251, True),
            ("news.example.com.cn", "example.com.cn", 40, False),
            ("news.example.com.cn", "other.com.cn", 40, True),
        ],
    )
    def test_headlines_from_the_other_hosts_of_its_site_go(self, home, other, size, expected):
        html = STORY + probes(size=size).replace("href=", f"href=https://{other}")
        assert probe_stays(html, ITEM._replace(host=home), 0.4) is expected

    def test_a_side_list_goes_from_an_article_with_no_text(self):
        html = f"{HEADLINE}<div>{lines(30)}</div><aside>{probes()}</aside>"
        assert not probe_stays(html, ITEM, 0.9)

    @pytest.mark.parametrize(("size", "score", "expected"), [(99, 0.5, False), (100, 0.5, True), (99, 0.51, True)])
    def test_doubted_teasers_go_from_the_box_of_a_text_half_their_size(self, size, score, expected):
        html = f"{HEADLINE}<div><p>{text('First', size)}</p>{probes(5)}</div>"
        assert probe_stays(html, ITEM, score) is expected


@pytest.mark.parametrize("price", ["131 990 тг.", "270,00 Kn", "₦4,500", "HKD 88", "1.299 RSD"])
def test_a_price_is_known_in_many_currencies(price):
    assert has_price_under_title(*measured(f"<div>{HEADLINE}<div>{price}</div></div>"))
