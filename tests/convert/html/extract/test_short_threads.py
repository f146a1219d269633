"""Threads with few posts, or posts of a few words, where profiles and buttons are most of the text."""

import pytest

from tests.convert.html.extract.test_posts import TEXTS, TIME, TITLE, bylines, post, posts, read, thread
from tests.thresholds import edge, text

NAMES = ("ana", "bo", "cy", "di")
PLAIN_URL = "https://example.com/7"
PROFILE = "<dl class=postprofile><dt><a href=/users/{name}>{name}</a><dd class=job>Keeper of the lock of {name}</dl>"
DESIGNS = {
    "a profile": f"<div class=row>{PROFILE}<p>{TIME}</p><div class=content>{{text}}</div></div>",
    "facts": f"""<div class=row><div><a href=/users/{{name}}>{{name}}</a> {TIME}</div>
        <div class=small>Location: the lock of {{name}}</div><div class=inner>{{text}}</div></div>""",
    "a body that is named for a user": f"""<div class=row><div><a href=/users/{{name}}>{{name}}</a> {TIME}</div>
        <div class=RichText--user>{{text}}</div></div>""",
    "a named body": f"""<div class=row><div><a href=/users/{{name}}>{{name}}</a> {TIME}</div>
        <div class=mood>{{name}} is afloat</div><div id=post_message_7>{{text}}</div></div>""",
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    "texts",
    [("闸门漏水", "换密封条", "清理门槛", "已经好了"), ("闸门漏水", "谢谢分享", "谢谢分享", "谢谢分享")],
    ids=["short", "alike"],
)
def test_posts_of_a_few_words_are_kept(design, texts):
    rows = [DESIGNS[design].format(name=name, text=words) for name, words in zip(NAMES, texts, strict=True)]
    wanted = [(f"{name} · 2031-05-02", words) for name, words in zip(NAMES, texts, strict=True)]
    assert posts(read(thread(*rows))) == wanted


@pytest.mark.parametrize("words", ["2031-6-1 见", "<i>本帖最后由 ana 于 2031-5-9 09:00 编辑</i><br>闸门漏水"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_date_in_a_short_post_is_its_text(words, count):
    rows = [
        f"<div class=row><div><a href=/users/{name}>{name}</a> 2031-5-2</div><div class=post-text>{words}</div></div>"
        for name in NAMES[:count]
    ]
    document = read(thread(*rows))
    assert bylines(document) == [f"{name} · 2031-05-02" for name in NAMES[:count]]
    assert document.content.count(words[-2:]) == count


@pytest.mark.parametrize("words", ["3&nbsp;天前", "昨天&nbsp;10:13", "May&nbsp;2,&nbsp;2031", "an&nbsp;hour&nbsp;ago"])
def test_a_date_may_have_spaces_that_do_not_break(words):
    date = f'<div><span title="2031-5-2 10:13">{words}</span></div>'
    assert bylines(read(thread(post("ana", date=date), post("bo", date=date)))) == [
        "ana · 2031-05-02",
        "bo · 2031-05-02",
    ]


def question(count, size):
    replies = "".join(post(name, text=f"Ask {name}.") for name in NAMES[1:])
    opening = f"<h1>{TITLE}</h1><div><p>{text('Opening', size - len(TITLE))}</div>"
    return read(f"{opening}<div id=comments><div class=count>{count}</div>{replies}</div>", PLAIN_URL)


@pytest.mark.parametrize(
    ("count", "expected"), [("3 Replies", True), ("3 条回复", True), ("回答（3）", True), ("3 comments", False)]
)
def test_a_count_of_replies_tells_a_question_from_an_article(count, expected):
    assert ("**bo · 2031-05-02**" in question(count, 600).content) == expected


@edge(holds=990, fails=1000)
def test_a_question_is_short(n, expected):
    assert ("**bo · 2031-05-02**" in question("3 Replies", n).content) == expected


def test_a_postscript_belongs_to_the_only_post():
    head = f"<div><a href=/users/ana>ana</a> {TIME}</div>"
    texts = (
        "<div class=cell><div class=markdown-body>闸门漏水</div></div>"
        "<div><span>附言 · 2 天前</span><div class=topic_content>已经好了</div></div>"
    )
    document = read(f"<div><h1>{TITLE}</h1>{head}{texts}</div>")
    assert posts(document) == [("ana · 2031-05-02", "闸门漏水")]
    assert "已经好了" in document.content


def test_the_only_post_may_have_a_name_with_no_link():
    card = "<div><div>May 2, 2031</div><div class=PostUserName>ana</div></div>"
    document = read(thread(f"<div>{card}<div class=PostContent><p>{TEXTS['ana']}</div></div>"))
    assert posts(document) == [("ana · 2031-05-02", TEXTS["ana"])]


def test_the_only_post_loses_its_buttons_though_no_name_is_marked():
    buttons = "".join(f"<div class=action>{label}</div>" for label in ("Like", "Save", "Report"))
    document = read(f"<div><h1>{TITLE}</h1><div>May 2, 2031</div><div><p>{TEXTS['ana']}</div>{buttons}</div>")
    assert document.content.strip() == f"# {TITLE}\n\n**2031-05-02**\n\n{TEXTS['ana']}"


def test_menus_between_a_title_and_its_repetition_go():
    menus = f"<div><p>{text('Choose', 200)}</div><div>{TITLE}</div>"
    document = read(f"<h1>Canals</h1><h1>{TITLE}</h1>{menus}<div>{post('ana')}{post('bo')}</div>")
    assert document.content.startswith(f"# {TITLE}\n\n**ana · 2031-05-02**")


def test_a_title_in_a_box_like_a_body_is_no_post():
    rows = [post(name, text=f"{TEXTS[name]}</p><ul><li>{name} has tried it</ul>") for name in NAMES]
    document = read(f"<div><div class=post><div class=text><h1>{TITLE}</h1></div></div>{''.join(rows)}</div>")
    assert document.content.startswith(f"# {TITLE}\n\n**ana · 2031-05-02**")


def test_an_event_that_says_only_closed_is_kept():
    event = "<div class=event><b>bo</b> closed · 3 days ago</div>"
    assert "**bo** closed · 3 days ago" in read(thread(post("ana"), post("bo"), event)).content


def test_a_reply_whose_date_is_beside_its_name_has_it_at_any_depth():
    def reply(name, inner=""):
        line = f"<a href=/users/{name}>{name}</a> - 2 years ago"
        return f"<div class=comment>{line}<div class=text><p>{TEXTS[name]}</div>{inner}</div>"

    document = read(thread(reply("ana", reply("bo", reply("cy") + reply("di"))), reply("ed")))
    assert [line.split(" · ")[1:2] for line in bylines(document)] == [["2 years ago"]] * 5


def test_the_form_for_a_reply_goes():
    form = f"<form><p>{text('Rules', 300)}<p>{text('More rules', 300)}</form>"
    assert "ules" not in read(thread(post("ana"), post("bo")) + form).content


@pytest.mark.parametrize(
    ("more", "wanted"),
    [
        ("| <a href=#>Show <b>3</b> more comments</a>", "(3 more comments not shown)"),
        ("We need 2 more items.", "We need 2 more items."),
        ("<button>12 hidden items</button>", "(12 more items not shown)"),
        ("<a href=/t/gate/7/all>3 more replies</a>", "[3 more replies](https://example.com/t/gate/7/all)"),
    ],
)
def test_a_button_for_more_posts_becomes_a_statement_and_a_link_stays(more, wanted):
    assert f"\n\n{wanted}\n\n" in read(thread(post("ana", after=f"<div>{more}</div>"), post("bo"))).content
