"""The rules for unseen text, Markdown and metadata, just inside and just outside their thresholds."""

import json

from tests.thresholds import edge, read, text

LEAD = f"<p>{text('Lead', 100)}</p>"
HEADLINE = "<title>The harbour wall</title><h1>The harbour wall</h1>"


def full(html):
    return read(html, format="full").content


class TestUnseenText:
    @staticmethod
    def questions(count, size):
        return f"<h3>{text('Why', size - 1)}?</h3><div hidden>Probe</div>" * count

    @edge(holds=3, fails=2)
    def test_several_hidden_answers_are_shown(self, n, expected):
        assert ("Probe" in full(self.questions(n, 30))) is expected

    @edge(holds=190, fails=210)
    def test_hidden_answers_to_short_questions_are_shown(self, n, expected):
        assert ("Probe" in full(self.questions(3, n))) is expected

    @edge(holds=500, fails=499)
    def test_a_hidden_article_of_some_length_is_shown(self, n, expected):
        assert ("Probe" in full(f"{LEAD}<div hidden><article>{text('Probe', n)}</article></div>")) is expected

    @edge(holds=3, fails=2)
    def test_hidden_text_of_several_paragraphs_is_an_article(self, n, expected):
        paragraphs = f"<p>{text('Probe', 400)}</p>" * n
        assert ("Probe" in full(f"{LEAD}<div hidden>{paragraphs}</div>")) is expected

    @edge(holds=20, fails=19)
    def test_a_hidden_list_of_many_links_is_the_content(self, n, expected):
        links = f"<a href=/other>{text('Probe', 40)}</a>" * n
        assert ("Probe" in full(f"{LEAD}<div hidden>{links}</div>")) is expected

    @edge(holds=3, fails=4)
    def test_an_article_in_a_few_hidden_wrappers_is_shown(self, n, expected):
        assert ("Probe" in full(f"{LEAD}{'<div hidden>' * n}<article>{text('Probe', 600)}")) is expected


class TestMarkdown:
    @edge(holds=32, fails=33)
    def test_a_small_image_is_an_icon(self, n, expected):
        assert ("a.png" not in full(f"<p>See <img src=a.png alt=Plan width={n}></p>")) is expected

    @edge(holds=40, fails=41)
    def test_a_short_superscript_is_marked(self, n, expected):
        assert ("^" in full(f"<p>x<sup>{'n' * n}</sup></p>")) is expected

    @edge(holds=80, fails=81)
    def test_a_short_cell_is_repeated_down_its_span(self, n, expected):
        table = f"<table><tr><th>A<th>B<tr><td rowspan=2>{text('Probe', n)}<td>1<tr><td>2</table>"
        assert (full(table).count("Probe") == 2) is expected

    @edge(holds=599, fails=600)
    def test_a_table_of_short_cells_is_data(self, n, expected):
        assert ("| 1 |" in full(f"<table><tr><td>{text('Cell', n)}<td>1<tr><td>b<td>2</table>")) is expected

    @edge(holds=60, fails=61)
    def test_a_short_name_for_screen_readers_stands_for_an_icon(self, n, expected):
        cell = f"<svg></svg><span class=sr-only>{text('Probe', n)}</span>"
        assert ("Probe" in full(f"<table><tr><th>A<th>B<tr><td>a<td>{cell}</table>")) is expected

    @edge(holds=180, fails=220)
    def test_an_icon_in_a_short_cell_is_named(self, n, expected):
        cell = f"<svg aria-label=Supported></svg> {text('Cell', n)}"
        assert ("Supported" in full(f"<table><tr><th>A<th>B<tr><td>a<td>{cell}</table>")) is expected

    @edge(holds=80, fails=81)
    def test_a_short_tab_labels_its_panel(self, n, expected):
        tabs = f"<button role=tab>{text('Probe', n)}</button><button role=tab>Other</button>"
        panels = "<div role=tabpanel><p>One</p></div><div role=tabpanel hidden><p>Two</p></div>"
        assert ("**Probe" in full(f"<div><div role=tablist>{tabs}</div>{panels}</div>")) is expected

    @edge(holds=80, fails=81)
    def test_a_short_toolbar_over_a_listing_goes(self, n, expected):
        html = f"<div><div class=toolbar>{text('Probe', n)}</div><pre>lift()</pre></div>"
        assert ("Probe" not in full(html)) is expected

    @edge(holds=80, fails=81)
    def test_a_toolbar_goes_beyond_a_short_caption(self, n, expected):
        html = f"<div><div class=toolbar>Probe</div><div>{text('Caption', n)}</div><pre>lift()</pre></div>"
        assert ("Probe" not in full(html)) is expected

    def test_a_toolbar_goes_beyond_wrappers(self):
        assert "Probe" not in full(f"<div><div class=toolbar>Probe</div>{'<div>' * 9}<pre>lift()</pre>")

    @edge(holds=80, fails=81)
    def test_a_short_heading_labels_the_listings_of_its_column(self, n, expected):
        row = "<tr><td><pre>a\nb</pre><td><pre>c\nd</pre>"
        assert (full(f"<table><tr><th>{text('Probe', n)}<th>After{row * 2}</table>").count("Probe") == 2) is expected

    @edge(holds=60, fails=100)
    def test_a_box_named_code_is_a_listing_if_it_has_the_punctuation(self, n, expected):
        assert ("```" in full(f"<div class=code>{text('Lift', n)}<br>stones = 4</div>")) is expected

    @edge(holds=3, fails=4)
    def test_a_few_characters_marked_as_maths_are_a_formula(self, n, expected):
        assert ("$" in full(f"<p>Take <span class=math>{'2' * (n - 1)}x</span></p>")) is expected

    @edge(holds=12, fails=13)
    def test_a_picture_in_a_small_card_of_links_is_a_thumbnail(self, n, expected):
        lines = "<p><a href=/a>Walls</a></p><p><a href=/b>Quays</a></p>" + "<p>Line</p>" * (n - 2)
        assert ("a.png" not in full(f"{LEAD}<div><div><img src=a.png alt=Plan></div>{lines}</div>")) is expected

    @edge(holds=13, fails=12)
    def test_a_marks_attribute_is_its_note_if_it_is_longer_than_a_label(self, n, expected):
        assert ("Probe" in full(f'<p>Stones<sup class=footnote title="{text("Probe", n)}">1</sup></p>')) is expected

    @edge(holds=30, fails=31)
    def test_a_footnotes_mark_may_be_a_short_name(self, n, expected):
        mark = f"<sup class=footnote-ref><a href=#note>{'n' * n}</a></sup>"
        assert ("[^" in full(f"<p>Stones{mark}</p><div class=footnotes><p id=note>Granite.</p></div>")) is expected

    @edge(holds=39, fails=40)
    def test_a_body_in_json_ld_is_added_unless_the_page_shows_its_end(self, n, expected):
        body = text("Probe", 300) + "z" * 60
        data = json.dumps({"@type": "Article", "articleBody": body})
        html = f"<script type=application/ld+json>{data}</script><p>{body[-n:]}</p>"
        assert ("Probe" in read(html).content) is expected


class TestMetadata:
    @staticmethod
    def lines(size):
        return f"<div>{text('Line', 20)}</div>" * (size // 20)

    @edge(holds=480, fails=520)
    def test_a_date_soon_after_the_headline_counts(self, n, expected):
        assert (read(f"{HEADLINE}{self.lines(n)}<div>4 March 2025</div>").published == "2025-03-04") is expected

    @edge(holds=100, fails=140)
    def test_a_date_just_before_the_headline_counts(self, n, expected):
        html = f"<title>The harbour wall</title><div>4 March 2025</div>{self.lines(n)}<h1>The harbour wall</h1>"
        assert (read(html).published == "2025-03-04") is expected

    @edge(holds=160, fails=161)
    def test_a_date_in_a_short_line_counts(self, n, expected):
        assert (read(f"{HEADLINE}<div>{text('4 March 2025', n)}</div>").published == "2025-03-04") is expected

    @edge(holds=20, fails=21)
    def test_a_short_linked_heading_is_no_teaser_that_ends_the_byline(self, n, expected):
        html = f"{HEADLINE}<h3><a href=/other>{text('Desk', n)}</a></h3><div>4 March 2025</div>"
        assert (read(html).published == "2025-03-04") is expected

    @edge(holds=60, fails=61)
    def test_a_short_credit_is_a_name(self, n, expected):
        name = "Coast D".ljust(n, "e")
        assert (read(f"{HEADLINE}<div class=author>{name}</div>").author == name) is expected

    @edge(holds=5, fails=6)
    def test_a_credit_of_few_words_is_a_name(self, n, expected):
        name = " ".join(["Coast"] * n)
        assert (read(f"{HEADLINE}<div class=author>{name}</div>").author == name) is expected

    @edge(holds=4, fails=5)
    def test_a_tail_of_few_words_is_cut_from_the_title(self, n, expected):
        title = read(f"<title>Wall | {' '.join(['Quay'] * n)}</title>{LEAD}").title
        assert (title == "Wall") is expected

    @edge(holds=33, fails=34)
    def test_a_tail_of_few_bytes_is_cut_from_the_title(self, n, expected):
        assert (read(f"<title>Wall | {'Q' * n}</title>{LEAD}").title == "Wall") is expected

    @edge(holds=7, fails=5)
    def test_a_headline_that_is_worded_like_the_title_replaces_it(self, n, expected):
        headline = "abcdefghijkl"[:n].ljust(12, "z")
        assert (read(f"<title>abcdefghijklmn</title><h1>{headline}</h1>{LEAD}").title == headline) is expected

    @edge(holds=300, fails=400)
    def test_the_opening_of_a_paragraph_tells_the_language(self, n, expected):
        assert (read(f"<p>{'1' * n}{'潮水' * 200}</p>").language == "zh") is expected
