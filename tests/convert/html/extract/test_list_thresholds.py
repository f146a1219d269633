"""The rules for records, lists and products, just inside and just outside their thresholds.

Each rule is given its scores and the page's kind, so fitting the model again moves no test here.
"""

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
