"""Pages on which another name stands near a post's: an editor's, a commenter's, or a word that is no name at all."""

import re

import pytest

from tests.convert.html.extract.test_posts import TEXTS, TIME, TITLE, bylines, post, posts, read, thread
from tests.thresholds import text

NAMES = ("ana", "bo", "cy", "di")
DAY = "2031-05-02"


def link(name):
    return f"<a href=/users/{name}>{name}</a>"


def signed_texts(document):
    """The name and the first line of each post and comment."""
    return re.findall(r"^\*\*?(\w+) · .+\*\n\n(.+)", document.content, re.MULTILINE)


def test_an_editor_whose_card_comes_first_is_not_the_author():
    def card(name, verb, day):
        return (
            f"<div class=card><div class=who>{link(name)}</div><time datetime={day}T09:00Z>{verb} lately</time></div>"
        )

    cards = {"ana": card("ed", "edited", "2031-06-09") + card("ana", "asked", DAY), "bo": card("bo", "answered", DAY)}
    rows = [f"<div class=row><div class=text><p>{TEXTS[name]}</div><div>{cards[name]}</div></div>" for name in cards]
    assert bylines(read(thread(*rows))) == [f"ana · {DAY}", f"bo · {DAY}"]


@pytest.mark.parametrize("replies_class", ["replies", "more"])
def test_a_post_that_its_replies_outweigh_keeps_its_own_name(replies_class):
    rows, wanted = [], []
    for name in NAMES[:3]:
        said = {f"{name}{n}": text(f"Reply {n} to {name}", 400) for n in range(3)}
        replies = "".join(
            f"<div class=item><div class=who>{link(who)}</div><div class=words>{words}</div><div>{TIME}</div></div>"
            for who, words in said.items()
        )
        own = text(f"Post of {name}", 200)
        rows.append(
            f"<div class=thing><div class=head>{link(name)}</div><div class=description>{own}</div>"
            f"<div class=foot><div class=when>{TIME}</div><div class={replies_class}>{replies}</div></div></div>"
        )
        wanted += [(name, own), *said.items()]
    document = read(thread(*rows))
    assert signed_texts(document) == wanted
    assert ("reply to bo*" in document.content) == (replies_class == "replies")


def test_a_lone_comment_does_not_take_the_date_of_its_post():
    comment = f"<div class=item><div>{link('ed')}</div><div class=content>Thanks</div><div>2031-6-9 10:00</div></div>"
    foot = "<div class=foot><div class=when>2031-5-2 09:00</div><div class=replies>{}</div></div>"
    rows = [post(name, date="", after=foot.format(comment * (name != "di"))) for name in ("ana", "bo", "di")]
    document = read(thread(*rows))
    assert bylines(document) == [f"{name} · {DAY}" for name in ("ana", "bo", "di")]
    assert document.content.count("*ed · 2031-06-09 · reply to") == 2


def test_the_author_of_a_linked_article_did_not_post_it():
    opening = (
        f"<div><h1>{TITLE}</h1><p class=byline>Canal News, <span class=authors>by Ed Weir</span>"
        f"<p class=source><a href=https://example.org/a>Original</a><p>Posted by {link('ana')}, {TIME}"
        f"<p>{TEXTS['ana']}</div>"
    )
    document = read(f"{opening}<div>{post('bo')}{post('di')}</div>")
    assert bylines(document) == [f"{name} · {DAY}" for name in ("ana", "bo", "di")]
    assert TEXTS["ana"] in document.content


def test_teasers_with_a_count_after_their_links_are_not_the_posts():
    teasers = "".join(
        f"<div class=teaser><div class=top><a href=/t/{n}>Another lock in trouble, number {n}</a> 6 replies</div>"
        f"<div class=by>{link(f'ed{n}')} {TIME}</div><div class=excerpt>{text(f'Teaser {n}', 200)}</div></div>"
        for n in range(4)
    )
    document = read(f"{thread(post('ana'), post('bo'), post('di'))}<div>{teasers}</div>")
    assert not [line for line in bylines(document) if line.startswith("ed")]


def test_an_opening_post_does_not_sign_replies_that_were_not_found():
    opening = f"<h1>{TITLE}</h1><div class=by>{link('ana')} {TIME}</div><div class=post-text>{TEXTS['ana']}</div>"
    odd = f"<section><h4>{link('ed')} {TIME}</h4><p>{TEXTS['ed']}</section>"
    document = read(f"<div>{opening}</div>{odd}<div><div>{post('bo')}{post('di')}</div></div>")
    assert TEXTS["ed"] in document.content
    assert "**ana" not in document.content or "**ed" in document.content


def test_a_list_of_services_is_no_thread():
    items = {"免费预约": "随时在线", "律师指导": "专业律师", "一对一沟通": "完美完成"}
    services = "".join(
        f"<div class=item><div class=name>{a}</div><div class=note>{b}</div></div>" for a, b in items.items()
    )
    assert not bylines(read(f"<h1>{TITLE}</h1><div><p>{TEXTS['ana']}</div><div>{services}</div>"))


def test_a_reply_of_a_few_words_is_not_taken_for_the_name():
    said = {f"{name} Ruiz of Leeds": "谢谢分享" if name != "ana" else "闸门漏水" for name in NAMES}
    rows = [
        f"<div class=a><div class=b><div class=c>{name}</div><div class=d>{TIME}</div></div>"
        f"<div><div>{words}</div></div></div>"
        for name, words in said.items()
    ]
    assert not [line for line in bylines(read(thread(*rows))) if line[:4] in said.values()]


def test_a_byline_under_the_title_belongs_to_the_text_under_it():
    opening = f"<div><h1>{TITLE}</h1><div class=by>{link('ana')} {TIME}</div></div>"
    first = f"<div class=post><div class=text><p>{TEXTS['ana']}</div></div>"
    document = read(f"{opening}<div id=posts>{first}{post('bo')}{post('di')}</div>")
    assert bylines(document) == [f"{name} · {DAY}" for name in ("ana", "bo", "di")]


def test_unmarked_names_are_found_under_a_long_opening_post():
    def head(name):
        return f"<div class=flex><div class=medium>{name}</div><div>{TIME}</div></div>"

    opening = f"<h1>{TITLE}</h1><div>{head('ana')}<div class=wide><p>{text('Opening', 2000)}</div></div>"
    rows = "".join(f"<div class=row>{head(name)}<div class=narrow>{TEXTS[name]}</div></div>" for name in ("bo", "di"))
    assert bylines(read(f"{opening}<div>{rows}</div>")) == [f"{name} · {DAY}" for name in ("ana", "bo", "di")]


def test_a_long_post_among_many_does_not_make_the_page_an_article():
    rows = [post(f"ana{n}", text=text(f"Post {n}", 900 if n else 3000)) for n in range(9)]
    assert len(bylines(read(thread(*rows), "https://example.com/7"))) == 9


def test_an_answer_to_a_related_question_keeps_that_question():
    def answer(name, question):
        asked = f"<div class=question-title><a href=/q/{name}>{question}</a></div>" if question else ""
        return post(name).replace("<div class=text>", f"{asked}<div class=text>")

    document = read(thread(answer("ana", ""), answer("bo", "How deep is a sill?"), answer("di", "")))
    assert posts(document)[1] == (f"bo · {DAY}", "[How deep is a sill?](https://example.com/q/bo)")


def test_a_text_that_is_styled_as_a_users_outweighs_the_profile():
    rows = [
        f"<div class=row><div class=side>{link(name)}<div>Keeper of {name}</div></div><div>{TIME}</div>"
        f"<div class=RichText--user>{words}</div></div>"
        for name, words in zip(NAMES, ("闸门还是漏水", "换一个密封条", "先清理门槛吧", "现在已经好了"), strict=True)
    ]
    assert posts(read(thread(*rows)))[1] == (f"bo · {DAY}", "换一个密封条")


def test_a_time_of_day_is_not_the_name_of_a_deleted_account():
    date = "<b>12:16pm</b> On <b>May 2, 2031</b>"
    rows = [post(name, date=date, author="" if name == "cy" else None) for name in NAMES]
    assert bylines(read(thread(*rows))) == [f"ana · {DAY}", f"bo · {DAY}", DAY, f"di · {DAY}"]


def test_a_post_with_no_text_does_not_sign_the_next():
    said = {"ana": TEXTS["ana"], "bo": TEXTS["bo"], "cy": "<img src=a.png>", "di": TEXTS["di"], "ed": TEXTS["ed"]}
    rows = [
        f"<tr><td class=head>{link(name)} {TIME}<tr><td><div class=words>{words}</div>" for name, words in said.items()
    ]
    assert (f"di · {DAY}", TEXTS["di"]) in posts(read(thread(f"<table>{''.join(rows)}</table>")))
