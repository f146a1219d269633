"""Threads in the shapes that common forum software gives them."""

import re

import pytest

import outfetch

TEXTS = {
    "en": (
        "The lower gate of our lock leaks at the sill whenever the pound above is full. What should we look at first?",
        "Same here.",
        "Rake the sill before anything else. A single stone will hold the gate open by a finger, and that is enough.",
        "It was a bicycle. Thank you both, the pound has held its level for a week since we pulled it out.",
    ),
    "zh": (
        "我们船闸的下闸门在上游水位高的时候总是从门槛漏水，换过一次止水橡胶也没有用，请问应该先检查哪里？",
        "同问，帮顶。",
        "先把门槛清理一遍再说。只要有一块小石头卡在那里，闸门就关不严，漏水量比想象的大得多。",
        "原来是一辆自行车卡在下面。捞出来以后水位已经稳定一个星期了，谢谢两位。",
    ),
    "ja": (
        "上流の水位が高いときに、下流側の閘門の敷居から必ず水が漏れます。最初にどこを点検すればよいでしょうか。",
        "うちも同じです。",
        "まず敷居を掃除してください。小石が一つ挟まっているだけで門は閉まりきらず、かなりの水が漏れます。",
        "自転車が挟まっていました。引き上げてから一週間、水位は安定しています。ありがとうございました。",
    ),
    "de": (
        "Das untere Tor unserer Schleuse leckt an der Schwelle, sobald die obere Haltung voll ist. Wo fangen wir an?",
        "Bei uns auch.",
        "Zuerst die Schwelle räumen. Ein einziger Stein hält das Tor einen Finger breit offen, und das genügt schon.",
        "Es war ein Fahrrad. Danke euch beiden, seit einer Woche bleibt der Wasserstand jetzt, wo er sein soll.",
    ),
    "ru": (
        "Нижние ворота нашего шлюза текут у порога, как только верхний бьеф полон. С чего начать проверку?",
        "У нас тоже.",
        "Сначала очистите порог. Один камень не даёт воротам закрыться, и этого вполне достаточно для течи.",
        "Это был велосипед. Спасибо вам обоим, уровень воды держится уже неделю.",
    ),
}
AUTHORS = ("heron42", "Marlow", "weirdeer", "heron42")

# The address, the language, the wording of a date, and a post's markup.
FORUMS = {
    "discuz": (
        "https://example.com/thread-77-1-1.html",
        "zh",
        "2031-5-{n} 09:1{n}",
        """<div id=post_{n}><table id=pid{n} class=plhin><tr><td class=pls rowspan=2><div class=favatar><div class=pi>
        <div class=authi><a href="space-uid-{n}.html" class=xw1>{author}</a></div></div>
        <p><em><a href=/g>中级会员</a></em>
        <div class=tns><table><tr><th><p>12</p>主题<th><p>340</p>帖子<td><p>900</p>积分</table></div>
        <dl class=pil><dt>注册时间<dd>2020-1-{n}</dl></div><td class=plc><div class=pi>
        <strong><a href="#{n}">{n}楼</a></strong>
        <div class=pti><div class=authi><em id=authorposton{n}>发表于 {date}</em> |
        <a href="?authorid={n}">只看该作者</a></div></div>
        </div><div class=pct><div class=pcb><div class=t_fsz>
        <table><tr><td class=t_f id=postmessage_{n}>{text}</table></div></div>
        </div><tr><td class=plc><div class=sign>PROFILE 海纳百川</div>
        <div class=po><a href=/r>回复</a> <a href=/j>举报</a></div></table></div>""",
    ),
    "tieba": (
        "https://tieba.example.com/p/77",
        "zh",
        "2031-05-0{n} 09:1{n}",
        """<div class="l_post j_l_post"><div class=d_author><ul class=p_author><li class=d_name>
        <a class=p_author_name href="/home/main?un={n}">{author}</a>
        <li class=l_badge><a href=/b>PROFILE 核心吧友</a></ul></div>
        <div class=d_post_content_main><div class=p_content><cc>
        <div id=post_content_{n} class=d_post_content>{text}</div></cc></div>
        <div class=core_reply>
        <div class=post-tail-wrap><a href=#>举报</a>
        <span>{n}楼</span><span>{date}</span></div></div></div></div>""",
    ),
    "v2ex": (
        "https://example.com/t/77",
        "zh",
        "{n} 天前",
        """<div id=r_{n} class=cell><table><tr><td width=48><img src=/a{n}.png class=avatar><td width=10><td>
        <div class=fr><span class=no>{n}</span></div><strong><a href="/member/{author}" class=dark>{author}</a></strong>
        <span class=ago>{date}</span><div class=sep5></div><div class=reply_content>{text}</div></table></div>""",
    ),
    "bulletin board": (
        "https://example.com/test/read.cgi/canal/77/",
        "ja",
        "2031/05/0{n}(木) 09:1{n}:00",
        """<dt>{n} ：<font color=green><b>{author}</b></font>：{date} ID:a{n}Xq<dd>{text}<br><br>""",
    ),
    "phpbb": (
        "https://example.com/viewtopic.php?t=77",
        "de",
        "{n}. Mai 2031, 09:1{n}",
        """<div id=p{n} class="post bg{n}"><div class=inner><dl class=postprofile><dt>
        <a href="./memberlist.php?u={n}" class=username>{author}</a><dd><strong>Beiträge:</strong> 31{n}
        <dd><strong>Registriert:</strong> 3. Jan 2020, 10:00</dl><div class=postbody>
        <h3><a href="#p{n}">Re: Das untere Schleusentor leckt</a></h3>
        <p class=author>von <strong><a href="./memberlist.php?u={n}" class=username>{author}</a></strong> » {date}</p>
        <div class=content>{text}</div>
        <div class=signature>PROFILE Immer eine Handbreit Wasser</div></div></div></div>""",
    ),
    "xenforo": (
        "https://example.com/threads/gate.77/",
        "ru",
        "Четверг в 09:1{n}",
        """<article class="message message--post"><div class=message-user><h4 class=message-name>
        <a href="/members/{n}/" class=username>{author}</a></h4><h5 class=userTitle>PROFILE Участник</h5></div>
        <div class=message-main><header class=message-attribution><ul><li><a href="#post-{n}">
        <time datetime="2031-05-0{n}T09:10:00Z">{date}</time></a><li><a href="#post-{n}">#{n}</a></ul></header>
        <div class=message-content><div class=bbWrapper>{text}</div></div></div></article>""",
    ),
    "issue tracker": (
        "https://example.com/canal/locks/issues/77",
        "en",
        "May {n}, 2031",
        """<div class="timeline-comment comment" id=issuecomment-{n}><div class=timeline-comment-header><h3><strong>
        <a class=author href="/{author}">{author}</a></strong> commented <a href="#issuecomment-{n}">
        <relative-time datetime="2031-05-0{n}T09:10:00Z">{date}</relative-time></a></h3></div>
        <table class=d-block><tr><td class="comment-body markdown-body"><p>{text}</table></div>""",
    ),
    "questions and answers": (
        "https://example.com/questions/77/gate",
        "en",
        "May {n}, 2031 at 9:1{n}",
        """<div class={kind}><div class=votecell><div class=vote-count>{n}</div></div><div class={kind}cell>
        <div class=s-prose><p>{text}</div><div class=post-menu><a href=/s>Share</a> <a href=/e>Improve</a></div>
        <div class=user-info><div class=user-action-time>{kind}ed <span>{date}</span></div>
        <div class=user-details><a href="/users/{n}">{author}</a>
        <div class=flair>PROFILE 1,20{n}</div></div></div></div></div>""",
    ),
    "link aggregator": (
        "https://example.com/item?id=77",
        "en",
        "{n} hours ago",
        """<table class=comment-tree><tr class="athing comtr" id={n}><td><table><tr><td class=ind>
        <td class=default><div><span class=comhead>
        <a href="user?id={author}" class=hnuser>{author}</a> <span class=age><a href="item?id={n}">{date}</a></span> |
        <a href=#>next</a></span></div><br><div class=comment><div class=commtext>{text}</div>
        <div class=reply><p><a href="reply?id={n}">reply</a></div></div></table></table>""",
    ),
}
MENU = "".join(f'<li><a href="/board/{number}">MENU {number}</a>' for number in range(25))


def thread(name, count):
    _, language, date, post = FORUMS[name]
    posts = [
        post.format(n=n, author=AUTHORS[n - 1], date=date.format(n=n), text=text, kind="answer" if n > 1 else "ask")
        for n, text in enumerate(TEXTS[language][:count], 1)
    ]
    title = TEXTS[language][0][:20]
    return f"<title>{title}</title><div id=top><ul>{MENU}</ul></div><h1>{title}</h1><div id=list>{''.join(posts)}</div>"


def read(html, url):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", url)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", FORUMS)
def test_every_post_stands_under_its_author_and_date(name, count):
    url, language, date, _ = FORUMS[name]
    content = read(thread(name, count), url).content
    posts = re.findall(r"^\*\*(\S+) · (.+)\*\*\n\n(.+)", content, re.MULTILINE)
    assert [(author, text) for author, _, text in posts] == list(zip(AUTHORS, TEXTS[language][:count], strict=False))
    is_relative = name in ("v2ex", "link aggregator")
    assert [post[1].split(" · ")[0] for post in posts] == [
        date.format(n=n) if is_relative else f"2031-05-0{n}" for n in range(1, count + 1)
    ]
    assert "MENU" not in content
    assert "PROFILE" not in content


@pytest.mark.parametrize("name", ["discuz", "phpbb", "xenforo", "issue tracker"])
def test_a_thread_is_known_by_its_structure_alone(name):
    content = read(thread(name, 4), "https://example.com/77").content
    assert re.findall(r"^\*\*(\S+) · ", content, re.MULTILINE) == list(AUTHORS)


def test_an_attachment_stays_with_its_post():
    attachment = '<dl class=attachbox><dd><a href="/download?id=3">sill.jpg</a></dl><div class=signature>'
    page = thread("phpbb", 4).replace("<div class=signature>", attachment, 1)
    assert "[sill.jpg](https://example.com/download?id=3)" in read(page, FORUMS["phpbb"][0]).content


def test_a_long_quotation_of_an_earlier_post_is_cut_to_its_opening():
    question, answer, more = TEXTS["de"][0], TEXTS["de"][2], TEXTS["en"][0]
    opening = f"<p>{question}</p><p>{more}</p>"
    page = thread("phpbb", 4).replace(question, opening).replace(answer, f"<blockquote>{opening}</blockquote>{answer}")
    content = read(page, FORUMS["phpbb"][0]).content
    assert content.count(more) == 1
    assert f"2031-05-03**\n\n> {question}\n\n{answer}" in content
