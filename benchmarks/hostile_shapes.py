"""Hostile bodies, by shape and size: long, deep, wide and repeated, for each construct that outfetch reads.

A shape is a template in which `«unit»` stands for `unit` repeated. The repeats share the size equally, and `§` in a
unit is the repeat's number.
"""

import json
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

HTML, MARKDOWN, RSS = "text/html; charset=utf-8", "text/markdown", "application/rss+xml"


class Shape(NamedTuple):
    content_type: str
    template: str

    def body(self, size: int) -> bytes:
        share = size // self.template.count("«")

        def repeated(match: re.Match[str]) -> str:
            unit = match[1]
            if "§" not in unit:
                return unit * (share // len(unit.encode()))
            numbers = range(share // len(unit.replace("§", "0000").encode()))
            return "".join([unit.replace("§", str(number)) for number in numbers])

        return re.sub("«(.*?)»", repeated, self.template, flags=re.DOTALL).encode()


# Enough classes and prose that the extraction model runs.
_ARTICLE = "".join(f"<p class=p{n}>The harbour office opens at nine, and dues are paid there.</p>" for n in range(32))
_TAGS = """a abbr article aside b blockquote br button caption code dd details dialog div dl dt em figcaption figure
    font footer form h1 h2 header hr iframe img input label li main math nav noscript ol option p picture pre q rt ruby
    s section select span strong sub summary sup svg table td template textarea th time tr ul video"""
_ATTRIBUTES = """a:href a:title a:name a:rel base:href code:class div:class div:id div:role div:style div:hidden
    div:aria-label div:aria-hidden div:itemprop div:lang html:lang h2:id iframe:src img:alt img:src img:srcset
    img:data-src img:width math:alttext ol:start li:value pre:class td:colspan td:rowspan time:datetime"""
_VALUES = ("a", " ", "a ", "1", "(", "a-", "color:red;", "/..", "a, ", "[", "潮")
_TEXTS = (*"`*_[]()<>\\|#-~$&!.1 \n\t潮\u200b", "a ", "a", "A. ", "[a](", "![", "1. ", "By ", "http://a", "2031-", "` ")
_TEXT_HOLDERS = ("p", "h2", "pre", "code", "title", "a href=/a", "table><tr><th>a<th>b<tr><td>a<td", "b", "math><mi")
_STYLES = ("a{", ".a,", "/*", "{", "}", " ", ".c§{display:none}", "@media{", "a:b;", "(")
_METAS = ("name=author", "property=og:title", "property=article:published_time", "http-equiv=refresh", "name=generator")
_MARKDOWN_PLACES = ("%s", "# %s", "%s\n===", "```\n%s", "---\ntitle: %s\n---\n", "[a](%s)")
_FEED_FIELDS = ("title", "link", "description", "pubDate", "author", "guid")
_FEED_TEXTS = ("a", " ", "&", "&a", "<![CDATA[", "&lt;p&gt;a", "<b>", "<b/>", "`", "\n\n", "(")
_LD_FIELDS = ("articleBody", "headline", "author", "datePublished", "description")

_HTML_MIXES = (
    "«<ul><li><a href=/§a>The first of the entries §</a><li><a href=/§b>b.txt</a><li><a href=/§c>c</a> §</ul>»",
    "<meta property=product:price:amount content=5><h1>A</h1>«<div><a href=/§>Kettle</a><p>$§ in stock</div>»",
    "<title>Index of /</title><pre>«<a href=§>a..&gt;</a> 04-Mar-2031 10:20 1\n»",
    "<base href='https://example.com/«a»/'>«<p><a href=§>a</a>»",
    "<base href='https://example.com/" + "a" * 1900 + "/'>«<p><a href=§>a</a>»",
    "<p><a href='/«a»'>«<p>a»",
    "<p><b class='«a »'>«<p>a»",
    "<p><b style='«color:red;»'>«<p>a»",
    "<p>«<b a=§>»«<p>a»",
    "<div class='«a »'>«<p hidden>a</p>»",
    "<div id='«a»' class='«b§ »'>«<p>a</p>»",
    "<div style='«color:red;»'>«<p style='color:red'>a</p>»",
    "<style>«.c§{display:none}»</style>«<p class=c§>a»",
    "<title>«a »</title>«<h1>a a</h1>»",
    "<p «a§=1 »>a",
    "<table><tr><td rowspan=60000>«a »«<tr><td>a»",
    "<table><tr><th colspan=1000>«a »<tr>«<td>a»",
    "<table><tr>«<td>a»«<tr><td>a»",
    "<table>«<tr><td colspan=1000 rowspan=1000>a»",
    "<table>«<tr><td>a<td>b»",
    "«<table><tr><td>a<td>»",
    "«<ul><li>a»",
    "«<blockquote>»«<p>a»",
    "«<ul><li>»<pre>«a\n»",
    "«<blockquote>»<pre>«\n»a",
    "«<div>»«<p>a</p>»",
    "«<div hidden>»«<p>a</p>»",
    "«<div class=comment>a»",
    "«<dl><dt id=§>a<dd>»",
    "<dl>«<dt id=§>a</dt>»<dd>a",
    "«<h2 id=§>a</h2>»",
    "«<h2>same</h2>»",
    "«<a id=§></a>»<p>a",
    "«<p><a href=#§ id=§>a</a>»",
    "«<p class=c§>a»",
    "«<article class=post><a rel=author>a</a><time>2031-05-01</time><p>a</article>»",
    "«<template id=B:§></template><div hidden id=S:§>a</div>»",
    "<math>«<mfrac><mi>a</mi>»",
    "«<span class=katex><math><mi>a</mi></math>»",
    "«<script type=math/tex>a</script>»",
    "<pre>«<span class=line>§</span>\n»",
    "<frameset>«<frame src=§>»",
    "«<meta name=author content=a§>»",
    "«<!--»",
    "«<»",
    "«&#»",
)
_LD_MIXES = (
    "«[»",
    '«{"@graph":»',
    '[«{"@type":"Article","articleBody":"a §"},»1]',
    '{"@type":"FAQPage","mainEntity":[«{"@type":"Question","name":"§","acceptedAnswer":{"text":"a"}},»1]}',
    '{"@type":"Recipe","recipeInstructions":[«"a §",»1]}',
    '{"@type":"Article","author":[«{"name":"a§"},»1]}',
    '{"@graph":[{"@id":"a","name":"«a»"},{"@type":"Article","author":[«{"@id":"a"},»1]}]}',
    '{"@type":"Product","offers":{"price":«1»}}',
)
_FEED_MIXES = (
    "«<item/>»",
    "«<item>»",
    "«<item><title>a</title><description>a</description></item>»",
    "<item><link>https://example.com/«a»/</link><description>«&lt;a href=§&gt;a&lt;/a&gt;»</description></item>",
    "«<item><link>https://example.com/" + "a" * 1900 + "/</link><description>" + "&lt;a href=a&gt;a" * 99
    + "</description></item>»",
    "<item xmlns='«a»'><description>«<b/>»</description></item>",
    "<item><title>" * 90 + "«a »" + "</title></item>" * 90,
    "<item><description>" * 90 + "«<b>a</b>»" + "</description></item>" * 90,
    "<item «a§='1' »/>",
)  # fmt: skip
_MARKDOWN_MIXES = ("«# a\n»", "«# §\n»", "«a\n=\n»", "«```\n»", "«> »a", "«- »a", "«[a]: /b\n»", "# «[»«](a)»")


def listed() -> Iterator[Shape]:
    for tag in _TAGS.split():
        yield Shape(HTML, f"{_ARTICLE}«<{tag}>a»")
        yield Shape(HTML, f"{_ARTICLE}«<{tag}>a</{tag}>»")
    for pair in _ATTRIBUTES.split():
        tag, name = pair.split(":")
        for value in _VALUES:
            context = "<table><tr><th>a<th>b<tr><td>a" if tag == "td" else ""
            yield Shape(HTML, f"{_ARTICLE}{context}<{tag} {name}='«{value}»!'>a")
    for text in _TEXTS:
        for holder in _TEXT_HOLDERS:
            yield Shape(HTML, f"<{holder}>a«{text.replace('<', '&lt;')}»a")
        for place in _MARKDOWN_PLACES:
            yield Shape(MARKDOWN, place % f"«{text}»a`")
    for style in _STYLES:
        yield Shape(HTML, f"<style>«{style}»</style>{_ARTICLE}")
    for meta in _METAS:
        for value in _VALUES:
            yield Shape(HTML, f"<meta {meta} content='«{value}»!'><p>a")
    for field in _FEED_FIELDS:
        for text in _FEED_TEXTS:
            yield Shape(RSS, f"<rss><channel><item><{field}>«{text}»</{field}></item></channel></rss>")
    script = "<p>a<script type=application/ld+json>%s</script>"
    for field in _LD_FIELDS:
        for text in ("a", " ", "<p>a", "<b>", "1", "a, "):
            yield Shape(HTML, script % json.dumps({"@type": "Article", field: f"«{text}»"}, ensure_ascii=False))
    yield from (Shape(HTML, script % mix) for mix in _LD_MIXES)
    yield from (Shape(HTML, f"{mix}{article}") for mix in _HTML_MIXES for article in ("", _ARTICLE))
    yield from (Shape(RSS, f"<rss><channel>{mix}</channel></rss>") for mix in _FEED_MIXES)
    yield from (Shape(MARKDOWN, mix) for mix in _MARKDOWN_MIXES)
    for content_type in ("text/html", "text/plain", "text/xml"):  # With no charset, which must then be guessed.
        yield from (Shape(content_type, f"«{unit}»") for unit in ("<meta ", "<!a>", "<?xml ", "é", "\U000e0041a"))


def mixed(seed: int, count: int) -> Iterator[Shape]:
    """Random pages of two or three repeats, since the worst costs multiply one construct by another."""
    chance = random.Random(seed)
    tags, attributes = _TAGS.split(), _ATTRIBUTES.split()

    def element() -> str:
        if chance.random() < 0.5:
            return f"<{chance.choice(tags)}>"
        tag, name = chance.choice(attributes).split(":")
        return f"<{tag} {name}='{chance.choice(('§', 'a', '2', 'display:none', 'comment', '#§'))}'>"

    def part() -> str:
        if chance.random() < 0.3:
            tag, name = chance.choice(attributes).split(":")
            return f"<{chance.choice((tag, 'b', 'a'))} {name}='«{chance.choice(_VALUES)}»'>"
        unit = "".join(element() for _ in range(chance.randint(1, 3))) + chance.choice(("a", "", "a b. ", " "))
        return f"«{unit}{chance.choice(('', f'</{chance.choice(tags)}>'))}»"

    for _ in range(count):
        yield Shape(HTML, chance.choice(("", _ARTICLE)) + "".join(part() for _ in range(chance.randint(2, 3))))


def label(shape: Shape) -> str:
    template = re.sub(r"(.{1,40}?)\1{9,}", r"\1…", shape.template.replace(_ARTICLE, "{article}"))
    return f"{shape.content_type.partition(';')[0]} {template!r}"
