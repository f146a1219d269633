"""Faults that users of web fetchers meet."""

import outfetch
from outfetch.convert.html import blocked_pages
from tests.convert.formats.pdfs import make_pdf

URL = "https://example.com/x/y"


def read(html):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", URL)


def test_gb2312_selects_the_wider_codec():
    assert outfetch.read("<p>镕</p>".encode("gbk"), "text/html; charset=gb2312").content == "镕"


def test_shift_jis_in_meta_selects_the_wider_codec():
    assert outfetch.read('<meta charset="shift_jis"><p>①番</p>'.encode("cp932"), "text/html").content == "①番"


def test_scripts_and_styles_take_no_room():
    page = f"<script>{'let a=1;' * 60_000}</script><style>{'a{color:red}' * 35_000}</style><p>Tide table</p>"
    assert read(page).content == "Tide table"


def test_streamed_content_is_kept():
    page = '<template id="B:0"></template>Wait…<div hidden id="S:0"><p>Harbour hours</p></div>'
    assert read(page).content == "Harbour hours"


def test_streamed_content_replaces_its_fallback():
    page = '<!--$?--><template id="B:0"></template>Wait…<!--/$--><p>End</p><div hidden id="S:0"><p>Hours</p></div>'
    assert read(page).content == "Hours\n\nEnd"


def test_a_page_inside_a_form():
    assert read("<body><form><h1>Permits</h1><p>Apply by May.</p></form>").content == "# Permits\n\nApply by May."


def test_unclosed_tags():
    document = read("<head><title>T</title><body><nav><img src=x></nav><p>One<p>Two")
    assert (document.title, document.content) == ("T", "One\n\nTwo")


def test_base_element():
    assert read('<base href="/v2/"><a href="faq">FAQ</a>').content == "[FAQ](https://example.com/v2/faq)"


def test_highlighted_code_with_backticks():
    page = '<pre><code class="language-py"><span>if</span> x:\n    <span>y</span> = 1\n```\n</code></pre>'
    assert read(page).content == "````py\nif x:\n    y = 1\n```\n````"


def test_table_with_spans_and_blocks():
    page = """<table><tr><th>Port<th colspan=2>Tides
        <tr><td rowspan=2>Leith<td>high<br>low<td><ul><li>a<li>b</ul>
        <tr><td>x | y<td>z</table>"""
    assert read(page).content.splitlines() == [
        "| Port | Tides | Tides |",
        "| --- | --- | --- |",
        "| Leith | high<br>low | - a<br>- b |",
        "| Leith | x \\| y | z |",
    ]


def test_pdf_under_a_vague_type():
    document = outfetch.read(make_pdf(["Berth fees"]), "application/octet-stream")
    assert (document.content, document.content_type) == ("[Page 1]\n\nBerth fees", "application/pdf")


def test_challenge_is_not_content():
    document = read("<h1>example.com</h1><p>Please verify you are a human to continue.</p>")
    assert (document.content, document.notes) == ("", (blocked_pages.CHALLENGE,))


def test_article_with_a_captcha_on_its_comment_form():
    article = "".join(f"<p>Paragraph {number} tells how the harbour wall was rebuilt.</p>" for number in range(40))
    form = '<form><p>Prove you are human</p><script src="https://example.com/recaptcha/api.js"></script></form>'
    document = read(f"<article><h1>The wall</h1>{article}</article>{form}")
    assert "Paragraph 39" in document.content
    assert document.notes == ()


def test_empty_application_shell():
    document = read('<div id="app"></div><script src="app.js"></script>')
    assert (document.content, document.notes) == ("", (blocked_pages.NEEDS_JAVASCRIPT,))
