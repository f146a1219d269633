"""Each post's fields: its author, date, votes, accepted mark and parent, in the markup of the sites that have them."""

import random
import re
from html import escape

import pytest

import outfetch

TITLE = "Why does the lower lock gate leak at the sill?"
TEXTS = {
    "ana": "The lower gate of our lock leaks whenever the pound above is full, and we have already changed the seal.",
    "bo": "Rake the sill before anything else. A single stone will hold the gate open by a finger.",
    "cy": "This worked.",
    "di": "Not for us: the heel post had rotted, and no raking could have helped with that.",
    "ed": "Check the paddles too, since one that does not seat looks just like a leaking gate.",
}
# Each reply's author, and the replies to it.
TREE = {"bo": {"cy": {"di": {}}}, "ed": {}}
REPLIES = [
    ("bo · 2031-05-02", TEXTS["bo"]),
    ("cy · 2031-05-02 · reply to bo", TEXTS["cy"]),
    ("di · 2031-05-02 · reply to cy", TEXTS["di"]),
    ("ed · 2031-05-02", TEXTS["ed"]),
]
TIME = '<time datetime="2031-05-02T09:10:00Z">3 days ago</time>'
SIDE = "<div class=sidebar><p>Be patient with beginners, and remember that everyone here once flooded a pound.</div>"


def read(body, url="https://example.com/t/gate/7", head="", format="markdown"):
    html = f"<title>{TITLE} | Canals</title>{head}<body>{body}"
    return outfetch.read(html.encode(), "text/html; charset=utf-8", url, format=format)


def posts(document):
    """Each byline, with the first line under it."""
    return re.findall(r"^\*\*(.+)\*\*\n\n(?!\*\*)(.+)", document.content, re.MULTILINE)


def bylines(document):
    return re.findall(r"^\*\*(.+)\*\*$", document.content, re.MULTILINE)


def post(name, *, before="", after="", classes="", author=None, date=TIME, text=None):
    author = f'<a href="/users/{name}">{name}</a>' if author is None else author
    return (
        f'<div class="post {classes}">{before}<div class=head>{author} {date}</div>'
        f"<div class=text><p>{text or TEXTS[name]}</div>{after}</div>"
    )


def thread(*each):
    return f"<h1>{TITLE}</h1><div id=posts>{''.join(each)}</div>{SIDE}"


def nested(template, tree=TREE, depth=0):
    return "".join(
        template.format(
            name=name,
            text=TEXTS[name],
            time=TIME,
            depth=depth,
            px=depth * 40,
            replies=nested(template, more, depth + 1),
        )
        for name, more in tree.items()
    )


NESTINGS = {
    "boxes in boxes": """<div class="thing comment"><div class=entry><p class=tagline><a href=# class=expand>[–]</a>
        <a class=author href=/user/{name}>{name}</a> {time}</p><form class=usertext><div class=md><p>{text}</div></form>
        <ul class=buttons><li><a href=#>reply</a></ul></div><div class=child><div class=listing>{replies}</div>
        </div></div>""",
    "lists in lists": """<li class=comment><article><footer class=comment-meta><div class=comment-author>
        <b class=fn>{name}</b> <span class=says>says:</span></div><div class=comment-metadata><a href=#c>{time}
        </a></div>
        </footer><div class=comment-content><p>{text}</div></article><ol class=children>{replies}</ol></li>""",
    "custom elements": """<site-comment author={name} depth={depth}><div slot=commentMeta class="flex items-center">
        <div class="flex flex-row"><a class=truncate href=/user/{name}/>{name}</a></div><span>•</span>
        <a href=/c>{time}</a></div><div class="md text-14" slot=comment><div class=py-0><p>{text}</div></div>
        <site-actions slot=actionRow><button>Reply</button></site-actions>{replies}</site-comment>""",
    "a box of replies after the post": """<article class=comment><div class=meta><a href=/user/{name}>{name}</a> {time}
        </div><div class=text><p>{text}</div></article><div class=indented>{replies}</div>""",
    "an indent attribute": """<table><tr class="athing comtr"><td><table><tr><td class=ind indent={depth}>
        <td class=default><div><span class=comhead><a href="user?id={name}" class=hnuser>{name}</a>
        <span class=age title="2031-05-02T09:10:00 1935479400"><a href="item?id=1">3 days ago</a></span> |
        <a href=#1>parent</a> | <a href=#2>next</a></span></div><br><div class=comment><div class="commtext c00">{text}
        </div><div class=reply><p><a href="reply?id=1">reply</a></div></div></table></table>{replies}""",
    "a margin": """<div class=note style="margin-left: {px}px"><div class=meta><a href=/u/{name}>{name}</a> {time}</div>
        <div class=text><p>{text}</div></div>{replies}""",
}


@pytest.mark.parametrize("name", NESTINGS)
def test_a_reply_names_its_parent_and_is_not_indented(name):
    document = read(f"<h1>{TITLE}</h1><div id=all>{nested(NESTINGS[name])}</div>{SIDE}")
    assert (posts(document), document.notes) == (REPLIES, ())


@pytest.mark.parametrize("name", NESTINGS)
@pytest.mark.parametrize("seed", range(8))
def test_any_tree_of_replies_keeps_its_parents(name, seed):
    chance = random.Random(seed)
    parents, trees = {}, {None: {}}
    for author in TEXTS:
        parents[author] = None if author == "ed" else chance.choice(list(trees))
        trees[author] = trees[parents[author]][author] = {}
    document = read(f"<h1>{TITLE}</h1><div id=all>{nested(NESTINGS[name], trees[None])}</div>")
    wanted = {
        (f"{each} · 2031-05-02" + (f" · reply to {to}" if to else ""), TEXTS[each]) for each, to in parents.items()
    }
    assert set(posts(document)) == wanted


OPENINGS = {
    "boxes in boxes": f"""<div class="thing link"><div class=midcol><div class="score dislikes">41</div>
        <div class="score unvoted">42</div><div class="score likes">43</div></div><div class=entry><p class=title>
        <a href=/x>{TITLE}</a> (self.canals)<p class=tagline>submitted {TIME} by
        <a class=author href=/user/ana>ana</a></p>
        <form class=usertext><div class=md><p>{TEXTS["ana"]}</div></form></div></div>""",
    "custom elements": f"""<site-post author=ana score=42><div class=flex><div class=credit>
        <a href=/r/canals>r/canals</a>
        • {TIME}</div><div class=flex-row><a class=author-name href=/user/ana/>ana</a></div></div><h1>{TITLE}</h1>
        <div slot=text-body><div class="md text-14"><p>{TEXTS["ana"]}</div></div></site-post>""",
    "an indent attribute": f"""<table class=fatitem><tr class=athing><td class=title><td class=title>
        <span class=titleline>
        <a href="item?id=1">{TITLE}</a></span><tr><td><td class=subtext><span class=subline><span class=score>42 points
        </span> by <a href="user?id=ana" class=hnuser>ana</a> <span class=age title="2031-05-02T09:00:00">
        <a href="item?id=1">3 days ago</a></span> | <a href=hide>hide</a> | <a href="item?id=1">4 comments</a></span>
        <tr><td><td><div class=toptext>{TEXTS["ana"]}</div><tr><td><td><form><input type=submit></form></table>""",
}


@pytest.mark.parametrize("name", OPENINGS)
@pytest.mark.parametrize("tree", [TREE, {"bo": {}}, {}], ids=["several replies", "one reply", "no reply"])
def test_the_opening_post_has_a_byline_and_is_nobodys_parent(name, tree):
    document = read(f"<div class=content>{OPENINGS[name]}<div id=all>{nested(NESTINGS[name], tree)}</div></div>")
    replies = REPLIES if tree is TREE else REPLIES[: len(tree)]
    assert posts(document) == [("ana · 2031-05-02 · 42 votes", TEXTS["ana"]), *replies]


@pytest.mark.parametrize("count", [0, 1, 3])
def test_an_opening_post_of_its_own_design(count):
    opening = f"""<div class=box><div class=header><a href=/go/canals>运河</a><h1>{TITLE}</h1><small class=gray>
        <a href=/member/ana>ana</a> ·
        <span title="2031-05-01 09:00:00 +08:00">4 天前</span> · 310 次点击</small></div>
        <div class=cell><div class=topic_content>如题</div></div></div>"""
    reply = """<div id=r_1 class=cell><table><tr><td width=48><img src=/a.png><td><div class=fr>
        <span class=no>1</span></div>
        <strong><a href=/member/{0} class=dark>{0}</a></strong>
        <span class=ago title="2031-05-02 09:00:00 +08:00">3 天前
        </span><div class=sep5></div><div class=reply_content>{1}</div></table></div>"""
    names = ("bo", "cy", "di")[:count]
    document = read(f"{opening}<div class=box>{''.join(reply.format(name, TEXTS[name]) for name in names)}</div>")
    assert posts(document) == [("ana · 2031-05-01", "如题"), *((f"{name} · 2031-05-02", TEXTS[name]) for name in names)]


def test_a_topic_with_no_reply_is_known_by_its_number():
    document = read(thread(post("ana", before="<div><a href=#p7>#1</a></div>")))
    assert document.content == f"# {TITLE}\n\n**ana · 2031-05-02**\n\n{TEXTS['ana']}"


def test_an_issue_whose_classes_are_generated():
    def entry(name, module):
        return f"""<div class={module}-module__container--a1B2c><div class=ActivityHeader-module__header--Zx9Qp>
        <h3 class=sr-only>{name} commented</h3><div class=Box-sc-g0xbh4-0>
        <a class="ActivityHeader-module__AuthorLink--D7Ojk"
        href="https://example.com/{name}">{name}</a></div><div class=ActivityHeader-module__footer--ssKOW><a href=#c>
        <relative-time datetime="2031-05-02T09:10:00Z">on May 2, 2031</relative-time></a></div></div>
        <div class={module}-module__body--xvkt3><div class="Box-sc-g0xbh4-0 markdown-body"><div class="markdown-body
        NewMarkdownViewer-module__safe-html-box--cRsz0"><p>{TEXTS[name]}</div></div></div></div>"""

    page = f"""<h1>{TITLE}</h1><div><span class=prc-StateLabel-Iawzp>Closed as not planned</span></div>
        {entry("ana", "IssueBody")}
        <div class=timeline>{entry("bo", "IssueComment")}{entry("cy", "IssueComment")}</div>"""
    document = read(page, "https://example.com/canal/locks/issues/7")
    assert posts(document) == [(f"{name} · 2031-05-02", TEXTS[name]) for name in ("ana", "bo", "cy")]
    assert "Closed as not planned" in document.content


@pytest.mark.parametrize(
    "extra",
    [
        '<div class=reactions><a href="/users/zed">zed</a></div>',
        '<div class=notice>Last edited by <a class=username href="/users/zed">zed</a> on May 3, 2031</div>',
        '<div class=card><div>edited May 3, 2031</div><div class=head><a href="/users/zed">zed</a></div></div>',
        '<blockquote><div class=head><a href="/users/zed">zed</a> May 1, 2031</div></blockquote>',
    ],
)
@pytest.mark.parametrize("side", ["before", "after"])
def test_another_name_in_a_post_is_not_its_author(extra, side):
    document = read(thread(post("ana"), post("bo", **{side: extra}), post("di")))
    assert bylines(document) == [f"{name} · 2031-05-02" for name in ("ana", "bo", "di")]


@pytest.mark.parametrize(
    ("author", "date", "byline"),
    [
        ("<span>[deleted]</span>", TIME, "[deleted] · 2031-05-02"),
        ('<a href="/users/8">8128</a>', TIME, "8128 · 2031-05-02"),
        ("", TIME, "2031-05-02"),
        ("", "", "(unsigned)"),
    ],
)
def test_a_post_unlike_the_others_has_its_own_line(author, date, byline):
    document = read(thread(post("ana"), post("bo", author=author, date=date), post("di"), post("ed")), format="text")
    assert f"\n\n{byline}\n\n{TEXTS['bo']}" in document.content


@pytest.mark.parametrize(
    ("dates", "wanted"),
    [
        (("Fri May 02, 2031 9:10 am", "3. Mai 2031, 10:00"), ["2031-05-02", "2031-05-03"]),
        (("02/05/2031 09:10", "25/05/2031 10:00"), ["2031-05-02", "2031-05-25"]),
        (("02/05/2031 09:10", "03/05/2031 10:00"), ["02/05/2031", "03/05/2031"]),
        (("2 days ago", "an hour ago"), ["2 days ago", "an hour ago"]),
    ],
)
def test_a_date_is_written_as_a_calendar_date_only_if_that_is_sure(dates, wanted):
    document = read(thread(post("ana", date=dates[0]), post("bo", date=dates[1])))
    assert [line.split(" · ")[1] for line in bylines(document)] == wanted


@pytest.mark.parametrize(
    ("markup", "votes"),
    [
        ("<div class=vote-count>-7</div>", " · -7 votes"),
        ("<div class=votes><button>▲</button><div>1</div><button>▼</button></div>", " · 1 vote"),
        ("<div class=actions><span aria-label='1.2k Upvotes'>1.2k</span> <a href=#>Reply</a></div>", " · 1.2k votes"),
        ("<div><span>31</span> <span>votes</span></div>", " · 31 votes"),
        ("<div class=user-info><div class=reputation-score>2,255</div></div>", ""),
        ("<div class=profile>2,255 points</div>", ""),
        ("<div class=number>3</div>", ""),
    ],
)
def test_votes_are_the_posts_and_not_its_authors(markup, votes):
    document = read(thread(post("ana"), post("bo", before=markup), post("di")))
    assert bylines(document)[1] == f"bo · 2031-05-02{votes}"


def accepted(document):
    return [line.split(" · ")[0] for line in bylines(document) if " · accepted" in line]


@pytest.mark.parametrize(
    "mark",
    [
        {"classes": "accepted-answer"},
        {"classes": "message--solution"},
        {"classes": '" itemprop="acceptedAnswer'},
        {"before": "<div class=badge>✓ Best answer</div>"},
        {"after": "<div class=badge>最佳答案</div>"},
    ],
)
def test_the_accepted_answer_is_marked(mark):
    assert accepted(read(thread(post("ana"), post("bo"), post("di", **mark)))) == ["di"]


@pytest.mark.parametrize(
    "mark",
    [
        {"classes": "not-accepted"},
        {"classes": "has-accepted-answer"},
        {"classes": "unaccepted"},
        {"before": '<div class="accepted-answer-indicator d-none">Accepted</div>'},
        {"after": "<div><button>Best answer</button></div>"},
        {"before": "<div class=user-stats><div>1</div><div>Solution</div></div>"},
        {"text": "Solution"},
    ],
)
def test_nothing_else_is_marked_accepted(mark):
    document = read(thread(post("ana"), post("bo", **mark)))
    assert (len(bylines(document)), accepted(document)) == (2, [])


@pytest.mark.parametrize(("generator", "wanted"), [("Discourse 3.4", ["bo"]), ("Drupal 9", [])])
def test_only_forum_software_is_believed_about_its_accepted_answer(generator, wanted):
    data = f'{{"@type":"QAPage","mainEntity":{{"acceptedAnswer":{{"@type":"Answer","text":"<p>{TEXTS["bo"]}"}}}}}}'
    head = f'<meta name=generator content="{generator}"><script type="application/ld+json">{data}</script>'
    assert accepted(read(thread(post("ana"), post("bo"), post("di")), head=head)) == wanted


def comments(*names):
    each = (
        f"""<li class=comment><div class=comment-score>3</div><div class=comment-body>
        <span class=comment-copy>{TEXTS[name]}
        </span><div>– <a class=comment-user href=/users/{name}>{name}</a></div> May 4, 2031 at 9:00</div>"""
        for name in names
    )
    return f"<div class=comments><ul>{''.join(each)}</ul><a href=#>Show 5 more comments</a></div>"


@pytest.mark.parametrize("names", [("cy",), ("cy", "di", "ed")])
def test_comments_on_a_post_stand_under_their_own_names(names):
    document = read(thread(post("ana"), post("bo", after=comments(*names))))
    assert bylines(document) == ["ana · 2031-05-02", "bo · 2031-05-02"]
    wanted = [f"*{name} · 2031-05-04 · 3 votes · reply to bo*\n\n{TEXTS[name]}" for name in names]
    assert "\n\n".join([TEXTS["bo"], *wanted, "(5 more comments not shown)"]) in document.content


def test_a_comment_that_ends_with_its_name_stays_as_it_is():
    comment = '<ul class=comments><li>Broken since 9.0 – <a href="/users/cy">cy</a> May 4, 2031 at 9:00</ul>'
    document = read(thread(post("ana", after=comment), post("bo")), None)
    assert bylines(document) == ["ana · 2031-05-02", "bo · 2031-05-02"]
    assert "- Broken since 9.0 – [cy](/users/cy) May 4, 2031 at 9:00" in document.content


@pytest.mark.parametrize(
    ("comment", "wanted"),
    [
        (
            """<div class=pstl><div class=psta><a href=space-uid-7.html>{0}</a></div>
            <div class=psti>{1} <span class=xg1>发表于 2031-5-4 09:00</span></div></div>""",
            "{0} · reply to bo\n\n{1} 发表于 2031-5-4 09:00",
        ),
        (
            """<div class=item><div><a class=j_user_card href=/u/{0}>{0}</a>: <span>{1}</span>
            <div><span>2031-5-4 09:00</span> <a href=#>回复</a></div></div></div>""",
            "{0}: {1}",
        ),
    ],
    ids=["its date follows its text", "its name opens its text"],
)
def test_a_short_comment_keeps_its_name(comment, wanted):
    said = {"小林": "同问", "阿德": "有用，谢谢"}
    after = f"<div id=comment_7>{''.join(comment.format(*each) for each in said.items())}</div>"
    content = read(thread(post("ana"), post("bo", after=after), post("di")), format="text").content
    assert "\n\n".join([TEXTS["bo"], *(wanted.format(*each) for each in said.items()), "di · "]) in content


def test_a_stated_parent_is_named():
    stated = '<div class=context>In reply to <a href="/users/ana">ana</a></div>'
    button = "<div><a href=#r>Reply to bo</a></div>"
    document = read(thread(post("ana"), post("bo", after=button), post("di", before=stated)))
    assert bylines(document) == ["ana · 2031-05-02", "bo · 2031-05-02", "di · 2031-05-02 · reply to ana"]


def test_a_post_in_a_wrapper_of_its_own_replies_to_nobody():
    document = read(thread(post("ana"), post("bo"), f"<div class=highlight><div>{post('di')}</div></div>", post("ed")))
    assert "reply to" not in document.content and len(bylines(document)) == 4


def test_a_reply_with_a_body_unlike_the_others_is_a_post():
    staff = (
        f'<section class=staff><div><a href="/users/di">di</a> {TIME}</div><div class=official><p>{TEXTS["ana"]}!</div>'
    )
    document = read(thread(post("ana"), post("bo"), f"{staff}</section>", post("ed")))
    assert bylines(document) == [f"{name} · 2031-05-02" for name in ("ana", "bo", "di", "ed")]


def test_a_comment_in_a_review_keeps_the_code_that_it_is_about():
    code = "<div class=file><a href=/f>src/gate.py</a></div><pre>sill.rake()</pre>"
    document = read(thread(post("ana"), post("bo", before=code), post("di")), format="text")
    assert f"bo · 2031-05-02\n\nsrc/gate.py\n\nsill.rake()\n\n{TEXTS['bo']}" in document.content


def test_a_threads_state_is_kept_and_its_other_events_are_not_posts():
    def event(text):
        return f'<div class=event><a class=author href="/users/ed">ed</a> {text} {TIME}</div>'

    page = thread(post("ana"), event("added the bug label"), post("bo"), event("closed this as completed"))
    document = read(page.replace("</h1>", "</h1><div class=state>Closed</div>"))
    assert bylines(document) == ["ana · 2031-05-02", "bo · 2031-05-02"]
    assert f"{TITLE}\n\nClosed\n\n**ana" in document.content and "closed this as completed" in document.content


def test_a_body_with_no_box_of_its_own_keeps_its_lists():
    each = (
        f"<div class=post><div class=card><a href=/users/{name}>{name}</a> {TIME}</div><p>{TEXTS[name]}"
        f"<ul><li><a href=/{name}>The manual of {name}</a></ul><p>That is all from {name}.</div>"
        for name in ("ana", "bo", "di")
    )
    document = read(thread(*each))
    assert len(posts(document)) == document.content.count("The manual of") == 3


def test_a_name_cannot_add_markup():
    name = escape("**x** [a](b)")
    document = read(thread(post("ana"), post("bo", author=f"<a href=/users/1>{name}</a>"), post("di")))
    assert "[a](b)" not in document.content and "**x**" not in document.content
