"""Each rule of extraction, just inside and just outside its threshold.

The model's vote on a block is the `data-vote` of its nearest box, or else 1, so fitting it again moves no test here.
"""

import re

import pytest

from outfetch.convert.html import blocked_pages
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract import selection
from outfetch.convert.html.extract.posts.dates import dates_in
from outfetch.convert.html.reader import visible_page
from tests.thresholds import URL, edge, read, text

TITLE = "<title>The harbour wall</title>"
HEADLINE = "<h1 data-vote=0>The harbour wall</h1>"
# Enough blocks and bytes that the page is not kept whole for being small.
MENU = f"<div data-vote=0>{'<div><a href=/elsewhere>Elsewhere</a></div>' * 70}</div>"
FORUM = "https://example.com/forum/7"
DOCS = "https://example.com/docs/wall"


@pytest.fixture(autouse=True)
def stated_votes(monkeypatch):
    decide = selection.decide

    def decide_by_stated_votes(layout, measures, page_type, _, *arguments, **options):
        voters = [block.box.element.closest("[data-vote]") for block in layout.blocks]
        votes = [1.0 if voter is None else float(voter.attr("data-vote")) for voter in voters]
        return decide(layout, measures, page_type, votes, *arguments, **options)

    monkeypatch.setattr(selection, "decide", decide_by_stated_votes)


def page(*parts, url=URL):
    return read(f"{TITLE}<script src=/site.js></script>{''.join(parts)}{MENU}", url)


def box(inner, vote=1, name="", tag="div"):
    return f'<{tag} class="{name}" data-vote={vote}>{inner}</{tag}>'


def prose(opening, size):
    return f"<p>{text(opening, size)}</p>"


def article(size=1000, opening="Article"):
    return box(prose(opening, size))


def linked(size, share=1, opening="Probe"):
    """A line of `size` bytes, of which `share` is a link."""
    inside = round(size * share)
    rest = f" {text('and', size - inside - 1)}" if inside < size else ""
    return f"<a href=/other>{text(opening, inside)}</a>{rest}"


def between_paragraphs(part, size=600):
    return box(prose("First", size) + part + prose("Last", size))


def has_probe(document):
    return "Probe" in document.content


def has_date(line):
    layout = Layout(visible_page(f"<p>{line}</p>", URL).body)
    return bool(dates_in(layout.blocks, layout.boxes[-1]))


class TestVotes:
    @edge(holds=0.45, fails=0.43)
    def test_a_block_a_little_under_the_cut_is_kept(self, n, expected):
        assert has_probe(page(article(5000), box(text("Probe", 40), n))) is expected

    @edge(holds=20, fails=21)
    def test_a_page_of_few_blocks_is_kept_whole(self, n, expected):
        assert has_probe(read(article() + box("<div>Probe</div>" * (n - 1), 0))) is expected

    @edge(holds=600, fails=601)
    def test_a_page_of_few_bytes_is_kept_whole(self, n, expected):
        assert has_probe(read(article(n - 250) + box("<div>Probe</div>" * 50, 0))) is expected


class TestRegions:
    @edge(holds=390, fails=410)
    def test_a_gap_is_filled_if_most_of_its_box_was_voted_in(self, n, expected):
        assert has_probe(page(between_paragraphs(box(text("Probe", n), 0), size=300))) is expected

    @edge(holds=0.25, fails=0.35)
    def test_an_aside_with_few_links_is_part_of_the_text(self, n, expected):
        assert has_probe(page(between_paragraphs(box(linked(100, n), 0, tag="aside")))) is expected

    @edge(holds=0.11, fails=0.09)
    def test_a_form_stays_unless_it_is_unlikely(self, n, expected):
        assert has_probe(page(between_paragraphs(box("Probe", n, tag="form")))) is expected

    @edge(holds=0.27, fails=0.23)
    def test_a_line_that_opens_like_a_label_stays_unless_it_is_doubtful(self, n, expected):
        assert has_probe(page(between_paragraphs(box("Related: Probe", n)))) is expected

    @edge(holds=61, fails=60)
    def test_links_stay_under_a_line_too_long_for_a_label(self, n, expected):
        assert has_probe(page(between_paragraphs(box(text("Related", n), 0.3) + box(linked(40), 0.3)))) is expected

    @edge(holds=300, fails=299)
    def test_a_long_paragraph_on_copyright_is_no_small_print(self, n, expected):
        assert has_probe(page(between_paragraphs(box(text("All rights reserved: Probe", n), 0)))) is expected


class TestSurroundings:
    @edge(holds=299, fails=300)
    def test_links_stay_after_a_text_too_short_for_an_article(self, n, expected):
        assert has_probe(page(article(n), box(linked(40)))) is expected

    @edge(holds=4, fails=3)
    def test_links_stay_after_prose_that_is_spread_over_many_boxes(self, n, expected):
        boxes = [article(400, f"Part {number}") for number in range(n)]
        assert has_probe(page(*boxes, box(linked(40)))) is expected

    @edge(holds=450, fails=400)
    def test_links_stay_if_much_of_the_article_follows_them(self, n, expected):
        assert has_probe(page(article(), box(linked(40)), article(n, "More"))) is expected

    @edge(holds=0.25, fails=0.35)
    def test_a_line_after_an_article_stays_if_little_of_it_is_a_link(self, n, expected):
        assert has_probe(page(article(), box(linked(80, n)))) is expected

    @edge(holds=501, fails=500)
    def test_many_links_between_title_and_text_are_a_list_of_products(self, n, expected):
        assert has_probe(page(HEADLINE, box(linked(n)), article())) is expected

    @edge(holds=801, fails=800)
    def test_links_that_far_outweigh_the_article_stay(self, n, expected):
        assert has_probe(page(article(400), box(linked(n)))) is expected

    @edge(holds=0.55, fails=0.45)
    def test_a_likely_link_in_the_last_paragraph_survives_its_discount(self, n, expected):
        assert has_probe(page(box(prose("Article", 1000) + box(linked(40), n, tag="p")))) is expected

    @edge(holds=0.62, fails=0.58)
    def test_a_sidebar_that_the_model_believes_in_stays(self, n, expected):
        assert has_probe(page(article(), box(prose("Probe", 100), n, "sidebar"))) is expected

    @edge(holds=900, fails=800)
    def test_a_sidebar_with_much_of_the_text_stays(self, n, expected):
        assert has_probe(page(article(), box(prose("Probe", n), 0.5, "sidebar"))) is expected

    @edge(holds=0.15, fails=0.25)
    def test_a_ranking_with_few_links_is_content(self, n, expected):
        assert has_probe(page(article(), box(linked(80, n), 0.5, "ranking"))) is expected

    @edge(holds=3, fails=4)
    def test_comments_of_few_blocks_stay(self, n, expected):
        comments = "".join(prose(f"Probe {number}", 50) for number in range(n))
        assert has_probe(page(article(), box(comments, name="comments"))) is expected


class TestEssentials:
    @edge(holds=90, fails=89)
    def test_a_lead_of_sentence_length_returns(self, n, expected):
        assert has_probe(page(HEADLINE, box(text("Probe", n), 0.2), article())) is expected

    @edge(holds=0.37, fails=0.43)
    def test_a_lead_with_some_links_returns(self, n, expected):
        assert has_probe(page(HEADLINE, box(linked(200, n), 0.2), article())) is expected

    @edge(holds=0.025, fails=0.015)
    def test_a_lead_returns_unless_the_model_is_sure(self, n, expected):
        assert has_probe(page(HEADLINE, box(text("Probe", 200), n), article())) is expected

    @edge(holds=39, fails=40)
    def test_a_price_near_the_title_returns(self, n, expected):
        options = box("<div>Colour</div>" * (n - 1), 0)
        assert has_probe(page(HEADLINE, options, box("Probe $12", 0.1), article())) is expected

    @edge(holds=59, fails=60)
    def test_a_short_line_with_a_price_returns(self, n, expected):
        assert has_probe(page(HEADLINE, box(text("Probe $12", n), 0.1), article())) is expected

    @edge(holds=1, fails=2)
    def test_a_price_returns_after_few_others(self, n, expected):
        assert has_probe(page(HEADLINE, box("Was $15", 0.1) * n, box("Probe $12", 0.1), article())) is expected

    @edge(holds=3, fails=2)
    def test_a_list_of_key_points_returns(self, n, expected):
        points = box(f"<li>{text('Probe', 40)}</li>" * n, 0.1, tag="ul")
        assert has_probe(page(HEADLINE, points, article())) is expected


class TestLeftovers:
    @pytest.mark.parametrize("control", ["Advertisement", "Read more", "→ →"])
    def test_a_control_goes(self, control):
        assert control not in page(between_paragraphs(box(control))).content

    @edge(holds=61, fails=60)
    def test_a_second_copy_of_a_passage_goes(self, n, expected):
        copies = box(text("Probe", n), name="wide") + box(text("Probe", n), name="narrow")
        assert (page(between_paragraphs(copies)).content.count("Probe") == 1) is expected

    @edge(holds=4, fails=3)
    def test_a_refrain_stays(self, n, expected):
        copies = "".join(box(text("Probe", 80), name=f"verse{number}") for number in range(n))
        assert (page(between_paragraphs(copies)).content.count("Probe") == n) is expected


class TestLandmarks:
    @edge(holds=7, fails=8)
    def test_a_header_with_few_links_is_no_masthead(self, n, expected):
        assert has_probe(page(f"<header><p>Probe</p>{'<a href=/x>x</a>' * n}</header>", article())) is expected

    @edge(holds=19, fails=20)
    def test_text_outside_main_stays_if_few_links_stand_there(self, n, expected):
        html = f"<main>{HEADLINE}{article()}</main>{prose('Probe', 200)}{'<a href=/x>x</a>' * n}"
        assert has_probe(read(html)) is expected


class TestManuals:
    @staticmethod
    def is_kept_whole(html):
        return has_probe(read(html + article() + box("<div>Probe</div>" * 30, 0)))

    @edge(holds=2, fails=1)
    def test_code_and_links_to_sibling_pages_make_a_manual(self, n, expected):
        assert self.is_kept_whole("<code>lift()</code>" + "<a href=next.html>Next</a>" * n) is expected

    @edge(holds=5, fails=4)
    def test_without_code_a_manual_needs_more_such_links(self, n, expected):
        assert self.is_kept_whole("<a href=next.html>Next</a>" * n) is expected

    @edge(holds=5, fails=6)
    def test_without_code_a_manual_has_few_images(self, n, expected):
        head = "<link rel=stylesheet href=book.css><a href=a.html>A</a><a href=b.html>B</a>"
        assert self.is_kept_whole(head + "<img src=a.png>" * n) is expected

    @edge(holds=600, fails=599)
    def test_a_long_footer_is_content(self, n, expected):
        html = f"<meta name=generator content=Sphinx>{HEADLINE}{article()}{box(text('Probe', n), name='footer')}"
        assert has_probe(read(html)) is expected

    @edge(holds=130, fails=100)
    def test_documentation_is_filled_as_far_as_much_of_its_text_reaches(self, n, expected):
        rest = box("<div>Probe</div>" * 200, 0) + article(n, "More")
        assert has_probe(page(box(HEADLINE + article()), rest, url=DOCS)) is expected


class TestOmissions:
    @staticmethod
    def is_noted(*parts):
        return any("left out" in note for note in page(*parts).notes)

    @staticmethod
    def lines(count, size, vote):
        return box("".join(prose(f"Line {vote}.{number}", size) for number in range(count)), vote)

    @staticmethod
    def entries(size):
        return box("".join(f"<div>{linked(size // 10, opening=f'Entry {number}')}</div>" for number in range(10)), 0)

    @edge(holds=400, fails=399)
    def test_paragraphs_that_outweigh_the_content_are_noted(self, n, expected):
        assert self.is_noted(article(300), box(text("Aside", n), 0)) is expected

    @edge(holds=1200, fails=1199)
    def test_paragraphs_beside_a_longer_content_are_not(self, n, expected):
        assert self.is_noted(article(1200), box(text("Aside", n), 0)) is expected

    @edge(holds=500, fails=499)
    def test_a_hole_in_the_content_is_noted(self, n, expected):
        hole = box(linked(n), 0, "share")
        assert self.is_noted(article(2500), hole, article(2500, "More")) is expected

    @edge(holds=3, fails=2)
    def test_several_boxes_with_no_date_are_comments(self, n, expected):
        comments = "".join(box(prose(f"Remark {number}", 100), 0, "comment") for number in range(n))
        assert self.is_noted(article(), comments) is expected

    @edge(holds=3000, fails=2990)
    def test_a_list_that_far_outweighs_an_article_is_noted(self, n, expected):
        assert self.is_noted(article(), self.entries(n)) is expected

    @edge(holds=1210, fails=1190)
    def test_a_shorter_list_is_noted_beside_short_lines(self, n, expected):
        assert self.is_noted(self.lines(60, 50, 1), self.entries(n)) is expected

    @edge(holds=79, fails=80)
    def test_lines_under_a_paragraphs_length_make_no_article(self, n, expected):
        assert self.is_noted(self.lines(20, n, 1), self.entries(1500)) is expected

    @edge(holds=1000, fails=990)
    def test_only_a_long_list_is_noted(self, n, expected):
        assert self.is_noted(article(200), self.entries(n)) is expected


class TestThreads:
    @staticmethod
    def posts(body=lambda name: box(text(name, 400), name="body"), before=lambda name: "", vote=1):
        """Three posts. `body` and `before` give, for an author's name, what follows the date and what precedes it."""
        return "".join(
            box(f"{before(name)}{box(f'<a href=/u/{name}>{name}</a> 2025-03-04', 0, 'meta')}{body(name)}", vote, "post")
            for name in ("ana", "bo", "cy")
        )

    @staticmethod
    def is_thread(*parts, url=FORUM):
        return "**bo · 2025-03-04**" in page(*parts, url=url).content

    @edge(holds=2090, fails=2110)
    def test_a_page_with_no_hint_is_a_thread_if_its_posts_outweigh_the_rest(self, n, expected):
        posts = self.posts(lambda name: box(text(name, 700), name="body"))
        assert self.is_thread(article(n), posts, url=URL) is expected

    @edge(holds=2499, fails=2500)
    def test_a_page_with_no_hint_is_a_thread_if_no_text_is_long(self, n, expected):
        posts = self.posts(lambda name: box(text(name, n if name == "ana" else 400), name="body"))
        assert self.is_thread(posts, url=URL) is expected

    @edge(holds=999, fails=1000)
    def test_many_comments_on_a_short_question_are_a_thread(self, n, expected):
        posts = self.posts(lambda name: box(text(name, 1500), name="body"))
        assert self.is_thread(article(n), box(posts, name="comments"), url=URL) is expected

    @edge(holds=299, fails=300)
    def test_comments_are_a_thread_if_next_to_nothing_precedes_them(self, n, expected):
        assert self.is_thread(article(n), box(self.posts(), name="comments"), url=URL) is expected

    @edge(holds=0.68, fails=0.72)
    def test_a_thread_may_lose_text_that_the_model_is_unsure_of(self, n, expected):
        assert self.is_thread(HEADLINE, self.posts(), box(linked(1000, 0.5), n), url=URL) is expected

    @edge(holds=280, fails=320)
    def test_a_thread_may_lose_a_little_text_that_the_model_is_sure_of(self, n, expected):
        assert self.is_thread(HEADLINE, self.posts(), box(linked(n * 2, 0.5)), url=URL) is expected

    @edge(holds=220, fails=250)
    def test_bodies_that_are_marked_alike_hold_much_of_the_posts(self, n, expected):
        def body(name):
            return box(text(name, 100), name="body") + box(text(f"Also {name}", n), name=name)

        assert self.is_thread(self.posts(body), url=URL) is expected

    @edge(holds=260, fails=300)
    def test_a_line_beside_a_short_body_is_part_of_it(self, n, expected):
        def body(name):
            return box(box(text(name, n), name="body") + box(text(f"Probe {name}", 50), name="extra"), name="main")

        assert has_probe(page(self.posts(body), url=FORUM)) is expected

    @edge(holds=60, fails=59)
    def test_a_remark_under_a_post_stays(self, n, expected):
        def body(name):
            return box(text(name, 600), name="body") + box(text(f"Probe {name}", n), 0, "remark")

        assert has_probe(page(self.posts(body), url=FORUM)) is expected

    @edge(holds=24, fails=25)
    def test_short_headings_do_not_make_posts_teasers(self, n, expected):
        assert self.is_thread(self.posts(before=lambda name: f"<h3>{name.rjust(n, 'x')}</h3>")) is expected

    @pytest.mark.parametrize("prefix", ["Re: ", "AW: Re[2]: ", "Re : ", "回复："])
    def test_a_title_that_replies_repeat_makes_no_teasers(self, prefix):
        prefixes = {"ana": "", "bo": prefix, "cy": prefix * 2}
        assert self.is_thread(self.posts(before=lambda name: f"<h3>{prefixes[name]}{text('Title', 30)}</h3>"))

    @edge(holds=200, fails=201)
    def test_a_short_quotation_stays_whole(self, n, expected):
        said = prose("Opening", 100) + prose("Probe", n - 100)

        def body(name):
            quoted = {"ana": said, "bo": f"<blockquote>{said}</blockquote>", "cy": ""}[name]
            return box(quoted + prose(name, 200), name="body")

        assert (page(self.posts(body), url=FORUM).content.count("Probe") == 2) is expected

    @edge(holds=160, fails=161)
    def test_a_date_counts_in_a_short_line(self, n, expected):
        posts = self.posts().replace(" 2025-03-04", f" 2025-03-04 {text('from', n - len('bo 2025-03-04 '))}")
        assert self.is_thread(posts) is expected

    @edge(holds=40, fails=41)
    def test_a_short_link_to_a_profile_is_a_name(self, n, expected):
        posts = self.posts().replace(">bo<", f">{'b' * n}<")
        assert (f"**{'b' * n} · " in page(posts, url=FORUM).content) is expected

    @edge(holds=4, fails=5)
    def test_a_bare_line_is_the_name_in_a_post_with_few_others(self, n, expected):
        posts = self.posts(before=lambda name: box(name, 0) + box("#1", 0) * (n - 2))
        assert self.is_thread(re.sub("<a .*?</a> ", "", posts)) is expected

    @edge(holds=7, fails=8)
    def test_a_state_stands_near_the_title(self, n, expected):
        state = box("<div>Tag</div>" * (n - 1) + "<div>Merged</div>", 0)
        assert ("Merged" in page(HEADLINE, state, self.posts(), url=FORUM).content) is expected

    @edge(holds=199, fails=200)
    def test_a_short_line_is_a_notice(self, n, expected):
        assert has_probe(page(self.posts(), box(text("Probe: this thread is locked", n), 0), url=FORUM)) is expected

    @edge(holds=9, fails=8)
    def test_a_notice_is_longer_than_a_button(self, n, expected):
        notice = box("帖子已关闭".ljust(n, "。"), 0)
        assert ("已关闭" in page(self.posts(), notice, url=FORUM).content) is expected

    @edge(holds=76, fails=75)
    def test_a_remark_with_few_numbers_is_no_statistic(self, n, expected):
        def body(name):
            return box(text(name, 600), name="body") + box(text(f"Probe {name} 1 2 3 4 5", n), name="remark")

        assert has_probe(page(self.posts(body), url=FORUM)) is expected

    @edge(holds=85, fails=86)
    def test_a_date_counts_in_a_shorter_line_if_that_has_no_link(self, n, expected):
        assert has_date(text("2025-03-04", n)) is expected

    @edge(holds=22, fails=23)
    def test_a_label_right_before_a_date_makes_it_the_accounts(self, n, expected):
        assert has_date(f"{'Joined'.ljust(n - 1, '.')} 2025-03-04") is not expected

    @edge(holds=49, fails=50)
    def test_the_words_of_a_marked_date_are_few(self, n, expected):
        assert has_date(f"<time datetime=2025-03-04>{text('Once', n)}</time>") is expected


class TestObstacles:
    @edge(holds=1199, fails=1200)
    def test_a_short_page_that_asks_to_log_in_is_a_wall(self, n, expected):
        assert (blocked_pages.LOGIN_WALL in read(prose("Log in to continue", n)).notes) is expected

    @edge(holds=199, fails=200)
    def test_a_nearly_empty_page_with_a_script_needs_it(self, n, expected):
        assert read(f"<script src=/app.js></script>{prose('Tides', n)}").needs_script is expected

    @edge(holds=1499, fails=1500)
    def test_a_small_application_keeps_its_menu(self, n, expected):
        assert has_probe(read(f"<html data-rendered=app><nav>Probe</nav>{prose('Tides', n - 5)}")) is expected
