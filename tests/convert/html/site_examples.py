"""An example for each row of the table of site markup: a page, and what reading it has or lacks thanks to the row."""

from typing import NamedTuple


class Example(NamedTuple):
    html: str
    has: str = ""
    lacks: str = ""
    url: str = "https://example.com/x/y"
    format: str = "full"


EXAMPLES = {}


def examples(rule, template, rows, **expected):
    """One example a row: `template` with the row's value for each `@@`. In a list, each row is its own value."""
    for name, value in rows.items() if isinstance(rows, dict) else zip(rows, rows, strict=True):
        fields = {key: text.replace("@@", value) for key, text in expected.items()}
        EXAMPLES[rule, name] = Example(template.replace("@@", value), **fields)


def classes(names):
    """Rows that are class selectors, each with its class."""
    return {f".{name}": name for name in names.split()}


def paragraphs(subject, count):
    return "".join(
        f"<p>On day {day} the {subject} rose through the morning, and the keeper wrote its height in the harbour's log "
        "before the boats went out to the banks beyond the light.</p>"
        for day in range(count)
    )


LEAD = "<p>The keeper posts the water level beside the gate each morning.</p>"
STORY = f"<h1>Tides of the estuary</h1>{paragraphs('tide', 6)}"
MANUAL = "<meta name=generator content=Sphinx>"
MAIN = {"format": "markdown"}

# The page's type

GENERATORS = (
    "antora asciidoc bookdown dartdoc docbook docfx docusaurus docutils dokuwiki doxygen exdoc gi-docgen gitbook groff "
    "gtk-doc hevea honkit javadoc latex2html makeinfo mdbook mediawiki mkdocs odoc pandoc pdoc publican pydoctor "
    "quarto rspress rustdoc sphinx starlight tex4ht texi2 vitepress vuepress zensical"
)
examples(
    "MANUAL_GENERATORS",
    f'<meta name=generator content="@@ 2.1">{STORY}',
    {name: name.title() for name in GENERATORS.split()} | {r"\bdaps\b": "DAPS", r"\bdita\b": "DITA-OT"},
    has="type: manual",
    **MAIN,
)
examples(
    "MANUAL_STYLE_SHEETS",
    f'<link rel=stylesheet href="/v2/@@">{STORY}',
    {
        r"(?:^|/)_static/\w": "_static/basic.css",
        r"ocean\.css": "ocean.css",
        "css/chrome[.-]": "css/chrome.css",
        r"scribble\.css": "scribble.css",
        **{name: f"{name}.css" for name in ("doxygen", "linuwial", "typedoc", "dokka", "documenter")},
    },
    has="type: manual",
    **MAIN,
)
examples(
    "DOCUMENTATION_URLS",
    STORY,
    {
        "readthedocs": "tides.readthedocs.io/en/",
        "perldoc": "perldoc.perl.org/perlre",
        "hexdocs": "hexdocs.pm/tides",
        "[/.-]javadocs?[/.]": "example.com/javadoc/a",
        "[/.-]rdocs?[/.]": "example.com/rdoc/a",
    },
    url="https://@@",
    has="type: documentation",
    **MAIN,
)


def thread(name="<b>{}</b>", body="", after=""):
    """With names that are only bold, it is read as a thread only if something else suggests one."""
    posts = (
        f"<div class=entry><div class=top>{name.format(who)} <span>2026-03-0{day} 10:15</span></div>"
        f"<div class=text>{paragraphs(f'tide at the pier of {who}', 2)}{body}</div>{after}</div>"
        for day, who in enumerate(("ana", "bo", "cy"), 1)
    )
    return f"<h1>Tides of the estuary</h1>{''.join(posts)}"


AS_THREAD = {"has": "**bo · 2026-03-02**", **MAIN}
IN_FORUM = {"url": "https://example.com/forum/1", **MAIN}
examples(
    "FORUM_GENERATORS",
    f'<meta name=generator content="@@ 3">{thread()}',
    ["discourse", "discuz", "flarum", "mybb", "nodebb", "phpbb", "phpwind", "vbulletin", "woltlab"],
    **AS_THREAD,
)
examples("FORUM_TITLES", f"<title>Tides - @@</title>{thread()}", ["powered by discuz", "贴吧", "知恵袋"], **AS_THREAD)
examples(
    "THREAD_URLS",
    thread(),
    {
        r"[/.]tieba(?:[/.?]|-?\d)": "tieba.baidu.com/p/1",
        r"[/.]zhidao(?:[/.?]|-?\d)": "zhidao.baidu.com/1",
        "[?&;]tid=": "example.com/index.php?tid=1",
        r"read\.php": "example.com/read.php?2,132",
        r"read\.cgi": "example.com/test/read.cgi/sea/1",
        r"/item\?id=": "example.com/item?id=1",
        r"/pulls/\d": "example.com/pulls/1",
        r"/merge_requests/\d": "example.com/merge_requests/1",
        r"show_bug\.cgi": "example.com/show_bug.cgi?id=1",
        **{name: f"example.com/?mod={name}" for name in ("viewtopic", "viewthread", "showtopic", "showthread")},
        **{name: f"example.com{name}1" for name in ("/t/", "/q/", "/pull/", "/comments/")},
    },
    url="https://@@",
    **AS_THREAD,
)

# What is not the main content

examples(
    "MANUAL_MENUS",
    f"{MANUAL}<div class=@@><a href=a.html>Previous chapter</a></div>{STORY}",
    ["navheader", "navfooter", "navpath", "navbox", "sphinxsidebar"],
    lacks="Previous chapter",
    **MAIN,
)
examples("MANUAL_FOOTERS", f"{MANUAL}{STORY}<div class=@@>Chapter 2</div>", ["navfooter"], lacks="Chapter 2", **MAIN)
examples(
    "SIDEBAR_NOTES",
    f"{MANUAL}<div class=sect1>{STORY}<div class=sidebar><a href=a.html>See the tables</a></div>{LEAD}</div>",
    [":is(.section,.sect1,.sect2,.chapter) > div.sidebar"],
    has="See the tables",
    **MAIN,
)
examples(
    "SIDE_BOXES",
    f"<div>{STORY}<div class=@@><a href=/a><b>Ten</b></a> boats for you</div>{paragraphs('river', 6)}</div>",
    ["adsbygoogle", "bdsharebuttonbox", "outbrain", "respond", "sharedaddy", "taboola"],
    lacks="boats for you",
    **MAIN,
)
examples(
    "CLOSED_MENUS",
    f"<article>{STORY}<div class='@@'>{paragraphs('newest', 2)}</div>{paragraphs('river', 6)}</article>",
    {".ui.dropdown": "ui dropdown", ".ui.modal": "ui g-modal-confirm modal", ".dropdown-menu": "dropdown-menu"},
    lacks="newest",
    **MAIN,
)
examples(
    "RELEASE_LINKS",
    f"<div>{''.join(f'<div><a href=/x/y/{name}.py>{name}.py</a></div>' for name in 'abc')}</div>"
    f"<article>{STORY}</article><aside><div><a href=@@>v4.2</a></div></aside>",
    {'a[href*="/releases/tag/"]': "/a/b/releases/tag/v4.2"},
    has="v4.2",
    **MAIN,
)
examples(
    "CONSENT_PANELS",
    f"<article>{STORY}{paragraphs('river', 20)}<div id=@@>{paragraphs('tracker', 3)}</div></article>",
    ["cookiebot", "onetrust"],
    lacks="tracker",
    **MAIN,
)
examples(
    "HEADING_CONTROLS",
    f"<h2>Tides<span class=@@>control</span></h2>{LEAD}",
    {"editsection": "mw-editsection", "notable-traits": "notable-traits"},
    lacks="control",
)
examples(
    "AD_FRAMES",
    f'{LEAD}<iframe src="https://@@"></iframe>',
    {
        "doubleclick": "g.doubleclick.net/a",
        "safeframe": "example.net/safeframe/1",
        "syndication": "tpc.googlesyndication.com/a",
        "tagmanager": "www.googletagmanager.com/ns.html",
        "plugins/(?:like|share|follow)": "www.facebook.com/plugins/like.php",
    },
    lacks="Embedded",
)

# Threads

examples(
    "POST_ATTACHMENTS",
    thread(after="<div class=@@><a href=/file>chart.zip</a></div>"),
    ["attachbox", "pattl"],
    has="chart.zip",
    **IN_FORUM,
)
examples("THREAD_MARKUP", f"<div class=@@>{thread()}</div>", classes("lemmy-site comments_subtree"), **AS_THREAD)
examples(
    "POST_BODIES",
    f"<h1>Tides</h1><div><div><a href=/u/bo>bo</a> 2026-03-02</div><div class=@@>{paragraphs('tide', 2)}</div></div>",
    {rf"{name}\b": name for name in ("commtext", "t_f", "cooked", "note-body")},
    has=AS_THREAD["has"],
    **IN_FORUM,
)
examples(
    "REPLY_INDENTS",
    thread(after="<table><tr><td class=ind><img width=0></table>").replace("width=0", "width=40").replace("40", "0", 1),
    ["td.ind > img"],
    has="reply to ana",
    **IN_FORUM,
)
examples(
    "MERELY_TOP_ANSWERS",
    'class="entry AnswerItem" itemprop=acceptedAnswer'.join(thread().rsplit("class=entry", 1)),
    [".AnswerItem"],
    lacks="accepted",
    **IN_FORUM,
)
examples("QUOTE_CONTROLS", thread(body="<div>@@</div>"), ["Click to expand..."], lacks="expand", **IN_FORUM)
examples(
    "PROFILE_URLS",
    thread('<a href="/@@">{}</a>'),
    {
        "/space[/.?-]": "space-uid-7.html",
        "action=profile": "index.php?action=profile",
        "memberlist": "memberlist.php",
        "showuser": "index.php?showuser=7",
    },
    **AS_THREAD,
)

# Hidden text

examples("HIDING_CLASSES", f"{LEAD}<p class=@@>Unseen</p>", ["d-none", "is-hidden", "tw-hidden"], lacks="Unseen")
examples("SCREEN_READER_CLASSES", f"{LEAD}<p class=@@>Unseen</p>", ["gl-sr-only", "screen-reader-text"], lacks="Unseen")
examples(
    "HIDDEN_NOTES",
    '<p>High water<sup><a href="#n1">1</a></sup> is at noon.</p><div id=n1 class=@@>By the harbour clock.</div>',
    classes("d-none"),
    has="[^1]: By the harbour clock.",
)
TABLE = "<table><tr><th>Port<th>Open<tr><td>Hull<td>{}</table>"
examples(
    "ICON_NAMES",
    TABLE.format("<i title=Icon></i><span class=@@ style=display:none>Yes</span>"),
    classes("a-offscreen show-for-sr"),
    has="| Hull | Yes |",
)
examples(
    "ICON_SETS",
    TABLE.format("<i class=@@-check></i>"),
    {rf"\b{name}-": name for name in ("bi", "fa", "lucide", "mdi", "ri", "ti")},
    has="| Hull | ✓ |",
)
examples(
    "FADING_IN",
    f'{LEAD}<p @@ style="opacity:0">Fades in</p>',
    {"[data-w-id]": "data-w-id=a1", ".elementor-invisible": "class=elementor-invisible", ".wow": "class=wow"},
    has="Fades in",
)
examples(
    "PANEL_TARGETS",
    f'{LEAD}<button @@="#low">Low</button><div id=low hidden>At six</div>',
    ["data-bs-target"],
    has="At six",
)
examples(
    "TAB_ROWS",
    f'{LEAD}<ul class=@@><li><a href="#a">High</a><li><a href="#b">Low</a></ul>'
    "<div id=a>At noon</div><div id=b hidden>At six</div>",
    ["nav-pills"],
    has="**Low**\n\nAt six",
)
examples(
    "STREAMED_IDS",
    f'<template id="B:0"></template>{LEAD}<div hidden id="S:0">Streamed</div>',
    [r"\w*[SP]:[0-9a-f]+"],
    has="Streamed",
)
examples("EMPTY_DATES", "<p>On <abbr class=timeago title=2026-03-04T10:00></abbr>", ["timeago"], has="On 2026-03-04")
examples(
    "ENCODED_ADDRESSES", "<p>To <span class=@@ data-cfemail=01604163>[hidden]</span>", ["__cf_email__"], has="To a@b"
)
examples("LAZY_IMAGES", f"{LEAD}<img alt=Pier src=/blank.gif @@=/pier.jpg>", ["data-actualsrc"], has="/pier.jpg")
examples(
    "EMBEDS",
    f"{LEAD}@@",
    {
        "[pdfsrc]": "<div pdfsrc=/tides.pdf></div>",
        'script[src^="https://gist."]': '<script src="https://gist.github.com/ana/1.js"></script>',
    },
    has="[Embedded ",
)

# Code. The words have no punctuation, so that only a row can tell that they are a listing.

DIVS, ITEMS = "<div class=line>high</div><div class=line>low</div>", "<ol><li>high<li>low</ol>"
ROWS = "<tr><td class=line>high<tr><td class=line>low"
FENCED = "```\nhigh\nlow\n```"
HOLDERS = {
    **{
        f".{name}": f"<div class={name}>{DIVS}</div>"
        for name in (
            *("ace_text-layer", "cm-content", "CodeMirror-code", "crayon-pre", "lstlisting", "ltx_listing"),
            *("ql-code-block-container", "react-code-lines", "urvanov-syntax-highlighter-pre", "view-lines"),
        )
    },
    ".blockcode > div > ol": f"<div class=blockcode><div>{ITEMS}</div></div>",
    ".dp-highlighter > ol": f"<div class=dp-highlighter>{ITEMS}</div>",
    ".enlighter-code > .enlighter": f"<div class=enlighter-code><div class=enlighter>{DIVS}</div></div>",
    ".SCodeFlow > table": f"<blockquote class=SCodeFlow><table>{ROWS}</table></blockquote>",
    ".syntaxhighlighter > .lines": f"<div class=syntaxhighlighter><div class=lines>{DIVS}</div></div>",
    ".syntaxhighlighter td.code": f"<div class=syntaxhighlighter><table><tr><td class=code>{DIVS}</table></div>",
    "div.csharpcode": f"<div class=csharpcode>{DIVS}</div>",
    "div.fragment:has(> div.line)": f"<div class=fragment>{DIVS}</div>",
    "table.highlight:has([class*=code],[class*=line])": f"<table class=highlight>{ROWS}</table>",
}
examples("LINE_HOLDERS", f"{LEAD}@@", HOLDERS, has="```")
examples(
    "LINE_HOLDER_WRAPPERS",
    f"{LEAD}@@",
    {
        "blockquote.SCodeFlow": HOLDERS[".SCodeFlow > table"],
        "div.blockcode": HOLDERS[".blockcode > div > ol"],
        "div.dp-highlighter": HOLDERS[".dp-highlighter > ol"],
        "div.syntaxhighlighter": HOLDERS[".syntaxhighlighter > .lines"],
    },
    has="```",
)
ASSIGNMENTS = f"{LEAD}<div class=@@>a = 1<br>b = 2</div>"
examples("CODE_CANDIDATES", ASSIGNMENTS, ["hljs", "literallayout", "prettyprint"], has="```\na = 1\nb = 2\n```")
examples(
    "CODE_CANDIDATES",
    f"{LEAD}@@",
    {
        "ace_text": HOLDERS[".ace_text-layer"],
        "enlighter": HOLDERS[".enlighter-code > .enlighter"],
        "fragment": HOLDERS["div.fragment:has(> div.line)"],
        **{name: HOLDERS[f".{name}"] for name in ("cm-content", "crayon-pre", "view-lines")},
    },
    has=FENCED,
)
examples(
    "CODE_BOXES",
    ASSIGNMENTS,
    ["codecolorer", "hljs", "literallayout", "prettyprint", "programlisting"],
    has="```\na = 1",
)
examples(
    "CODE_LINES",
    f"{LEAD}<table><tr><td class=@@>high<tr><td class=@@>low</table>",
    {r"blob-code\b": "blob-code", r"lines-code\b": "lines-code"},
    has=FENCED,
)
examples(
    "CODE_TEXTAREAS", f"{LEAD}<textarea name=code>a = 1\nb = 2</textarea>", ["textarea[name=code]"], has="```\na = 1"
)
examples(
    "BLOCK_CODE",
    f"{LEAD}@@",
    {
        ".bbc_code": "<div><code class=bbc_code>high</code></div>",
        ".codeblock code": "<div class=codeblock><code>high</code></div>",
        ".codebox code": "<div class=codebox><code>high</code></div>",
    },
    has="```\nhigh\n```",
)
examples("INLINE_CODE", f"{LEAD}<p><code class=literal>high\nlow</code></p>", [".literal"], has="`high low`")
examples("SIGNATURES", "<dl><dt class=sig>tide(<em>port</em>)<dd>Its height.</dl>", ["dt.sig"], has="`tide(port)`")
examples("LISTING_TOOLTIPS", f"<div class=fragment>{DIVS}<div class=ttc>Tip</div></div>", [".ttc"], lacks="Tip")
examples("PRE_TOOLTIPS", "<pre><span class=@@>Tip</span>high</pre>", classes("twoslash-popup-container"), lacks="Tip")
examples(
    "LISTING_COPIES",
    f"{LEAD}<div><pre>high</pre><div class=@@>second</div></div>",
    classes("enlighter-origin enlighter-raw"),
    lacks="second",
)
examples(
    "LINE_NUMBERS",
    "<pre><span class=@@>7</span>high<br><span class=@@>8</span>low</pre>",
    {
        r"blob-nums?\b": "blob-num",
        r"crayon-nums?\b": "crayon-num",
        r"\blnr\b": "lnr",
        r"\blnt\b": "lnt",
    },
    has=FENCED,
)
examples(
    "LINE_NUMBER_CELLS",
    "<table><tr><td class=lntd><pre>7</pre><td class=lntd><pre>high</pre></table>",
    [".lntd"],
    lacks="7",
)
examples(
    "NUMBER_TOKENS",
    "<pre><span class=@@>1</span> high\n<span class=@@>2</span> low</pre>",
    classes("cm-number dv hljs-number lit m mi nu0 pl-c1 token"),
    has="1 high\n2 low",
)
examples(
    "LANGUAGE_PREFIXES",
    '<pre class="@@ruby">high</pre>',
    {
        r"\bbrush: ?": "brush: ",
        r"\bhighlight-source-": "highlight-source-",
        r"\bsourcecode ": "sourceCode ",
        r"\bsrc src-": "src src-",
        r"^hljs (?=\w+$)": "hljs ",
    },
    has="```ruby\n",
)
examples(
    "TOOLBAR_WORDS",
    f"{LEAD}<div><div>@@</div><pre>high</pre></div>",
    {r"\bcontent_copy\b": "content_copy", "登录后": "登录后复制", "解读": "代码解读"},
    has="morning.\n\n```",
)

examples(
    "EDITOR_PARTS",
    f"{LEAD}<div class=@@><p>xxxxxxxxxx</p></div>",
    {"codemirror-measure": "CodeMirror-measure", "margin-view-overlays": "margin-view-overlays"},
    lacks="xxxxxxxxxx",
)
GITWEB_FILE = "<div class=page_body><div class=pre>high</div><div class=pre>low</div></div>"
examples("CODE_CANDIDATES", f"{LEAD}@@", {"page_body": GITWEB_FILE}, has=FENCED)
examples("LINE_HOLDERS", f"{LEAD}@@", {"div.page_body:has(> div.pre)": GITWEB_FILE}, has=FENCED)

# Diffs

examples(
    "DIFF_MARKERS",
    f"{LEAD}<table class=code><tr><td>1<td><span @@>high</span><tr><td>2<td>low</table>",
    {name: f"{name}=+" for name in ("data-code-marker", "data-type-marker")} | {"data-line-type": "data-line-type=add"},
    has="```diff\n+high\n low\n```",
)
GITLAB_DIFF = (
    "<div class=diff-grid><div><div class='line_content left-side'>gate</div>"
    "<div class='line_content right-side'>gate</div></div><div><div class='line_content left-side old'>high</div>"
    "<div class='line_content right-side new'>low</div></div></div>"
)
GITWEB_DIFF = (
    "<div class=patch><div class=ctx><div class=old><div class='diff ctx'> gate</div></div>"
    "<div class=new><div class='diff ctx'> gate</div></div></div><div><div class=old><div class='diff rem'>-high</div>"
    "</div><div class=new><div class='diff add'>+low</div></div></div></div>"
)
for rule, gitlab, gitweb in (
    ("DIFF_BOXES", ".diff-grid", "div.patch"),
    ("DIFF_LINES", "div.line_content", ".patch div.diff"),
    ("DIFF_COPIES", ".line_content:is(.right-side:not(.new),.empty-cell)", ".ctx > .new"),
):
    examples(rule, f"{LEAD}@@", {gitlab: GITLAB_DIFF, gitweb: GITWEB_DIFF}, has="```diff\n gate\n-high\n+low\n```")

# Formulas

MATHML = "<math><annotation encoding=application/x-tex>x^2</annotation></math>"
examples(
    "TEX_TAGS", "<p>So <@@>x^2</@@>.", ["d-math", "embed-katex", "math-renderer", "mathjax", "tex-math"], has="$x^2$"
)
examples(
    "TEX_ELEMENTS",
    '<p>So <span class="@@">high water</span>.',
    {**classes("katex-eq wp-katex-eq"), ".math.display": "math display", ".math.inline": "math inline"},
    has="$high water$",
)
examples("FORMULA_CANDIDATES", "<p>So <span class=@@>x^2</span>.", ["mjpage"], has="$x^2$")
examples(
    "FORMULA_CLASSES",
    "<p>So <span class=@@>x^2</span>.",
    ["arithmatex", "formuladsp", "formulainl", "katex", "mathjax", "mathquill", "mjpage"],
    has="$x^2$",
)
DRAWINGS = (
    "katex katex--display katex--inline katex-display MathJax MathJax_CHTML MathJax_Display MathJax_SVG mjx-chtml"
)
examples(
    "FORMULA_DRAWINGS",
    f"<p>So <span class=@@>{MATHML}<span>drawn</span></span>.",
    classes(f"{DRAWINGS} mwe-math-element"),
    lacks="drawn",
)
examples("FORMULA_DRAWINGS", f"<p>So <@@>{MATHML}<span>drawn</span></@@>.", ["mjx-container"], has="So $x^2$.")
examples(
    "DISPLAYED_FORMULAS",
    '<p>So <span data-tex="x^2" @@></span>.',
    {"[data-eeimg='2']": "data-eeimg=2", "[data-formula-type*=block]": "data-formula-type=block-equation"},
    has="$$x^2$$",
)
examples(
    "FORMULA_IMAGES",
    "<p>So <img class=mwe-math-fallback src=/1.svg alt='mass flow'>.",
    ["[class^=mwe-math]"],
    has="$mass flow$",
)
examples("FORMULA_SERVICES", '<p>So <img src="/chart?@@&chl=x%5E2">.', ["cht=tx"], has="$x^2$")
examples(
    "FORMULA_QUERIES",
    '<p>So <img src="https://@@?x%5E2">.',
    {r"latex\.[\w.]{1,30}/(?:eq|\w+\.image)": "latex.codecogs.com/svg.image", r"tex\.cgi": "example.com/mimetex.cgi"},
    has="$x^2$",
)
examples(
    "FORMULAS_IN_JSON",
    """<div class=latex data-component-name=LatexBlockToDOM data-attrs='{"persistentExpression":"x^2"}'></div>""",
    ["[data-component-name=LatexBlockToDOM]"],
    has="$$x^2$$",
)
examples("EQUATION_NUMBERS", r"<div class=math><span class=eqno>(1)</span>\[x^2\]</div>", [".eqno"], has="$$x^2$$")
examples(
    "TEX_WRAPPERS",
    r"<p>So <span class=filter_mathjaxloader_equation><span class=nolink>\(x^2\)</span></span>.",
    [".nolink"],
    has="$x^2$",
)

# Footnotes

CITING = '<p>High water<sup><a href="#n1">1</a></sup> is at noon.</p>'
examples("NOTE_ID_PREFIXES", f"{CITING}<p id=@@n1>By the clock.</p>", ["user-content-"], has="water[^1]")
examples(
    "NOTE_MARKS", '<p>High water<a href="#_@@1">1</a>.</p><p id=_@@1>By the clock.</p>', ["edn", "ftn"], has="water[^1]"
)
examples(
    "NOTE_BACKLINKS",
    f'{CITING}<p id=n1>By the clock. <a class=@@ href="#r1">Return</a>',
    classes("reversefootnote"),
    lacks="Return",
)
examples(
    "NOTE_NUMBERS",
    f'{CITING}<p id=n1><a class=@@ href="#r1">One</a> By the clock.',
    classes("footnote-number"),
    has="[^1]: By the clock.",
)
NOTED = {"has": "water^[By the harbour clock]"}
examples(
    "INLINE_NOTES",
    "<p>High water@@ is at noon.",
    {
        "d-footnote": "<d-footnote>By the harbour clock</d-footnote>",
        "sup[data-text]": '<sup data-text="By the harbour clock">[1]</sup>',
    },
    **NOTED,
)
examples(
    "POPUP_NOTES",
    "<p>High water<span>[1]</span><span class=@@ hidden>By the harbour clock</span> is at noon.",
    ["refbody"],
    has="^[By the harbour clock]",
)
examples(
    "NOTE_ATTRIBUTES",
    '<p>High water<span class=footnote @@="By the harbour clock">1</span> is at noon.',
    ["data-bigfoot-footnote", "data-bs-content"],
    **NOTED,
)

# Title, author and date

examples(
    "TITLE_CONTROLS", f"<h1>Tides<a class=@@ href=/a>Link</a></h1>{LEAD}", classes("headerlink"), has="title: Tides\n"
)
examples(
    "AUTHOR_META",
    f'<meta name=@@ content="Ana Ruiz">{LEAD}',
    ["parsely-author", "sailthru.author", "byl"],
    has="author: Ana Ruiz",
)
examples("FALSE_AUTHORS", f'<meta name=author content="@@! Team">{LEAD}', ["Discuz"], has="author: None")
DATED = {"has": "published: 2026-03-04"}
META_DATE = f'<meta name="@@" content="2026-03-04">{LEAD}'
examples(
    "PUBLISHED_META",
    META_DATE,
    {"apub:time": "apub:time", "weibo: ?article:create_at": "weibo: article:create_at"},
    **DATED,
)
examples("DATE_META", META_DATE, {r"ms\.date": "ms.date", r"sailthru\.date": "sailthru.date"}, **DATED)
examples(
    "SCRIPTED_DATES",
    f"<meta property=og:type content=article>{LEAD}<script>var @@ = '2026-03-04 10:15';</script>",
    ["createTime"],
    **DATED,
)
examples(
    "POSTER_URLS",
    f"<div data-author=ana>{LEAD}</div>",
    {
        "showthread": "showthread.php",
        "viewthread": "viewthread.php",
        "viewtopic": "viewtopic.php",
        "/t[/-]": "t/tides/1",
    },
    url="https://example.com/@@",
    has="author: ana",
)
examples(
    "POSTERS",
    f"@@{LEAD}",
    {
        ".authi > a.xw1": "<div class=authi><a class=xw1>ana</a></div>",
        ".poster h4": "<div class=poster><h4>ana</h4></div>",
        ".postleft dt > strong": "<dl class=postleft><dt><strong>ana</strong></dl>",
        ".postprofile a:is(.username,.username-coloured)": "<p class=postprofile><a class=username-coloured>ana</a>",
        "a.bigusername": "<a class=bigusername>ana</a>",
    },
    url="https://example.com/threads/1",
    has="author: ana",
)

# Pages that are not the content

CHALLENGE, NEEDS_SCRIPT = "This is a bot challenge", "The page needs JavaScript"
examples(
    "CHALLENGE_TEXTS",
    "<p>@@</p>",
    {
        "checking if the site connection": "Checking if the site connection is secure",
        "enable javascript and cookies to continue": "Enable JavaScript and cookies to continue",
        "performing security verification": "Performing security verification",
        "press (?:&|and) hold to": "Press &amp; Hold to confirm",
        "unusual traffic from your": "We have detected unusual traffic from your network.",
        "当前环境(?:存在)?异常": "当前环境异常",
    },
    has=CHALLENGE,
)
examples(
    "CHALLENGE_TITLES",
    "<title>@@</title><p>One step more.",
    {name: name.title() for name in ("attention required", "just a moment", "pardon our interruption", "robot check")},
    has=CHALLENGE,
)
examples(
    "CHALLENGE_SCRIPTS",
    '<script>load("@@")</script>',
    {r"captcha-delivery\.com": "ct.captcha-delivery.com"}
    | {name: name for name in ("_cf_chl_opt", "_Incapsula_Resource", "awsWafCookie", "cf-turnstile", "px-captcha")},
    has=CHALLENGE,
)
DATA = "<script type=application/json>{}</script>"
examples("APP_ROOT_IDS", f"<p>Tides</p><div id=@@></div>{DATA}", ["__next", "__nuxt"], has=NEEDS_SCRIPT)
examples("APP_ROOT_TAGS", f"<p>Tides</p><app-root></app-root>{DATA}", ["<app-root"], has=NEEDS_SCRIPT)
examples(
    "PASSIVE_SCRIPTS",
    f'{LEAD}<script src="https://@@.example/a.js"></script>',
    {r"hm\.baidu": "hm.baidu"} | {name: name for name in ("gtag", "mathjax", "matomo", "plausible", "tagmanager")},
    lacks=NEEDS_SCRIPT,
)
examples(
    "PASSIVE_FRAMES",
    f'{LEAD}<iframe src="https://@@.example/1"></iframe>',
    ["tagmanager", "vimeo", "youtube"],
    lacks=NEEDS_SCRIPT,
)
