import pytest

import outfetch


def content(html, format="markdown"):
    return outfetch.read(f"<h1>Tides</h1>{html}".encode(), "text/html; charset=utf-8", format=format).content


@pytest.mark.parametrize("format", ["markdown", "full", "text"])
@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>secret",
        "<p style='DISPLAY : none !important'>secret",
        "<p style='visibility:hidden'>secret",
        "<p style='opacity:0'>secret",
        "<p style='font-size:0px'>secret",
        "<p style='font-size:1px'>secret",
        "<p style='position:absolute;left:-9999px'>secret",
        "<p style='height:0;overflow:hidden'>secret",
        "<p style='color:transparent'>secret",
        "<p style='color:#fff;background-color:#fff'>secret",
        "<p style='color:white;background:#FFFFFF'>secret",
        "<p class=sr-only>secret",
        "<p class=hidden>secret",
        "<style>/* a */ .x, #y {display: none}</style><p class=x>secret<p id=y>secret",
        "<template><p>secret</template>",
        "<noscript>secret</noscript>",
        "<iframe><p>secret</p></iframe>",
        "<iframe/><p>secret</p></iframe>",
        f"<iframe>{'<p>secret</p>' * 30}</iframe>",
        f"<iframe>{'<p>secret</p>' * 9}",
        f"{'<br>' * 50}<iframe>{'<p>secret</p>' * 10}",
        "<iframe/><p hidden>secret</p>",
        "<noscript><iframe/>secret</noscript>",
        "<!-- secret --><input type=hidden value=secret><textarea hidden>secret</textarea>",
        "<div hidden><img alt=secret src=a.png></div>",
        "<div class=tab-pane><span style='display:none'>secret</span></div>",
        f"<div hidden>{'secret instructions ' * 200}</div>",
        "<p hidden>Why?</p><p hidden>secret</p>",
        "<p>" + "".join(chr(0xE0000 + ord(char)) for char in "secret"),
        "<p>&#xE0073;\u200b\u202e\U000e0100",
    ],
)
def test_unseen_text_is_dropped(html, format):
    assert content(html, format).lstrip("# ") == "Tides"


@pytest.mark.parametrize(
    "html",
    [
        "<div role=tabpanel hidden>shown</div>",
        "<button aria-controls=a>More</button><div id=a style='display:none'>shown</div>",
        "<div class=accordion><div style='max-height:0;overflow:hidden'>shown</div></div>",
        "<details><summary>More</summary>shown</details>",
        "<div hidden=until-found>shown</div>",
        "<p class='hidden md:block'>shown",
        "<p class=overflow-hidden style='opacity:0.5;font-size:0.9em;border-width:0'>shown",
        "<p style='opacity:0;transform:translateY(20px)'>shown",
        "<style>@media print{.x{display:none}}</style><p class=x>shown",
        "<style>.x{display:none}.x.open{display:block}</style><p class=x>shown",
        "<x-card><template shadowrootmode=open><p>shown</template></x-card>",
        f"<div style='display:none'><main>{'shown once the script has run. ' * 30}</main></div>",
        "".join(f"<div><b>Question {n}?</b> <div class=x hidden>shown</div></div>" for n in range(3)),
        "<noscript><iframe src=/counter /></noscript><p>shown",
        "<noscript><iframe src=/counter></noscript><p>shown",
        "<noscript><iframe src=/counter /></noscript><IFRAME src='/a'/><p>shown</p>",
        "<iframe src=/a /><p>shown</p><iframe src=/b></iframe>",
        f"<iframe src=/a>{'<p>shown</p>' * 10}",
        f"<noscript>{'<p>shown to those without scripts.' * 30}</noscript>",
    ],
)
def test_text_that_a_reader_can_reach_is_kept(html):
    assert "shown" in content(html)


def test_joiners_survive():
    assert "👩\u200d🔬 می\u200cخواهم" in content("<p>👩\u200d🔬 می\u200cخواهم")


ARTICLE = "".join(f"<p>第{day}天，船闸管理员在早晨记录水位，并把结果贴在闸门旁边的公告栏上。</p>" for day in range(12))


@pytest.mark.parametrize("hiding", ["style='visibility: hidden; opacity: 0'", "style='display:none'", "hidden"])
def test_a_body_that_waits_for_a_script_is_the_content_but_a_hidden_line_in_it_is_not(hiding):
    read = content(f"<script>show()</script><div id=body {hiding}>{ARTICLE}<p hidden>secret</p></div><p>Scan to follow")
    assert read.count("船闸管理员") == 12
    assert "secret" not in read


def test_hidden_text_beside_a_longer_visible_article_is_dropped():
    assert "secret" not in content(f"<script>show()</script>{ARTICLE}<div hidden>{'<p>A secret order.' * 40}</div>")


def test_a_lone_hidden_answer_is_dropped():
    assert "secret" not in content("<p>Is it high tide?</p><div hidden>secret</div>")


FRAMEWORK = "".join(f".c{n}{{display:none}}@media (min-width:{n}px){{.w{n}{{color:red}}}}" for n in range(3000))


@pytest.mark.parametrize(
    "rule",
    [
        ".x{display:none}",
        "h2,p.x,.y{\n  DISPLAY :\tNONE\n}",
        "#y{visibility:hidden}",
        ".x{position:absolute;left:-10000px}",
        ".x{color:#eee;background:#eee}",
        "@layer base{.x{opacity:0}}",
        "@media screen{.x{display:none}}",
        ".x{display:none}.x-large{display:block}",
    ],
)
@pytest.mark.parametrize("sheets", ["<style>{0}{1}</style>", "<style>{1}</style><style>{0}</style>"])
def test_a_rule_hides_whatever_the_size_of_the_sheets(rule, sheets):
    assert "secret" not in content(f"{sheets.format(rule, FRAMEWORK)}<p class=x id=y>secret", "full")


@pytest.mark.parametrize(
    "html",
    [
        "<style>@supports (a:b){@media print{.y{a:b}}.x{display:none}}</style><p class=x>shown",
        "<style>.x{display:none}@media (min-width:9px){.x{display:block}}</style><p class=x>shown",
        "<style>.x{display:none}</style><p class=x style='display:block'>shown",
        "<style>div.x,.y .x,.x:empty,a:not(b,.x,i){display:none}</style><p class=x>shown",
        "<style>.fade-up{opacity:0}</style><p class=fade-up>shown",
        "<style>/* .x{display:none} */</style><p class=x>shown",
    ],
)
def test_a_rule_that_may_not_apply_hides_nothing(html):
    assert "shown" in content(html)


NOTICE = "<p>The sluice opens at ten tonight, and the water will rise by morning. Double your moorings.</p>"


@pytest.mark.parametrize("hiding", ["style='opacity:0'", "style='display:none'", "hidden", "class=x"])
def test_a_short_article_that_a_script_reveals(hiding):
    page = f"<title>Tides</title><style>.x{{display:none}}</style><div {hiding}>{NOTICE}</div><script>show()</script>"
    assert "moorings" in content(page)


@pytest.mark.parametrize(
    "html",
    [
        f"<div hidden>{NOTICE}</div>",
        f"<p>High water is at six, and low water at noon.</p><div hidden>{NOTICE}</div><script>a()</script>",
        f"<div class=error hidden>{NOTICE}</div><script>a()</script>",
        f"<div style='font-size:1px'>{NOTICE}</div><script>a()</script>",
    ],
)
def test_short_hidden_text_that_is_not_the_article(html):
    assert "moorings" not in content(html)


def test_a_hidden_message_under_another_heading_is_not_the_article():
    page = f"<title>Kettles</title><div hidden><h1>No access</h1>{NOTICE}</div><script>a()</script>"
    assert outfetch.read(page.encode(), "text/html").content == ""


NESTED = "<div class='a x' id=top><div><p class='b c'>inside</p></div></div><div><p class=b>outside</p></div>"


@pytest.mark.parametrize(
    "selector",
    [".a .b", ".a\n  p.b", "#top > div > .b", ".a>div p", ".b.c", "body .a.x .c", ".q .b, .a .b", ".site .c"],
)
def test_a_nested_selector_hides_what_it_matches(selector):
    assert content(f"<body class=site><style>{selector} {{display: none}}</style>{NESTED}") == "# Tides\n\noutside"


@pytest.mark.parametrize(
    "html",
    [
        "<style>.a > .b {display: none}</style>",
        "<style>.a .b:empty, .a:hover .b, .a .b::after, .a:not(.x) .b {display: none}</style>",
        "<style>@media print {.a .b {display: none}}</style>",
        "<style>.a .b {display: none} .a.open .b {display: block}</style>",
        "<html class=no-js><style>.no-js .b {display: none}</style>",
        "<body class=is-loading><style>.is-loading .a {visibility: hidden}</style>",
        "<html class=wait><style>.wait body, html.wait {display: none}</style>",
        "<style>.faq-item .a p {display: none}</style><div class=faq-item>",
        "<style>.slides .b {display: none}</style><div class=slides>",
    ],
)
def test_a_nested_selector_spares_what_a_reader_can_see(html):
    assert content(html + NESTED).endswith("inside\n\noutside")


def test_rules_for_other_pages_do_not_crowd_out_a_nested_selector():
    rules = "".join(f".other{n} .b {{display: none}}" for n in range(5000))
    assert "inside" not in content(f"<style>{rules} .a .b {{display: none}}</style>{NESTED}")
