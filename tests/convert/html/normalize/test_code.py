"""The same three lines, as each highlighter marks them up."""

import pytest

CODE = "if a:\n\n    b = 2"
LINES = CODE.split("\n")


def each(template):
    return "".join(template.format(n=number, line=line) for number, line in enumerate(LINES, 1))


def spaced(template):
    return each(template).replace("    ", "&nbsp;" * 4)


LISTINGS = {
    "Pygments, inline": "<pre>" + each("<span class=linenos>{n}</span>{line}\n"),
    "Pygments, no classes": "<pre>" + each("<span style='padding-left: 5px'>{n}</span>{line}\n"),
    "Pygments, table": f"<table><tr><td><div><pre>1\n2\n3</pre></div><td><div><pre>{CODE}</pre></table>",
    "Chroma": "<pre><code>" + each("<span class=line><span class=ln>{n}</span><span class=cl>{line}\n</span></span>"),
    "Chroma, no classes": "<pre>"
    + each("<span style='display:flex'><span style='user-select:none'>{n}</span><span>{line}\n</span></span>"),
    "Rouge": f"<pre><code><table><tr><td class=rouge-gutter><pre>1\n2\n3\n</pre><td><pre>{CODE}</pre></table>",
    "Hexo": "<figure class=highlight><table><tr><td class=gutter><pre>1<br>2<br>3<br></pre><td class=code><pre>"
    + each("<span class=line>{line}</span><br>")
    + "</pre></table></figure>",
    "Shiki": "<pre><code>" + each("<span class=line>{line}</span>\n"),
    "Shiki, two themes": f"<div><pre class=vp-code-dark>{CODE}</pre><pre class=vp-code-light>{CODE}</pre></div>",
    "Docusaurus": "<pre><code>" + each("<span class='token-line'>{line}<br></span>"),
    "GitBook": "<pre><code>"
    + each("<span class=highlight-line><span class=highlight-line-content>{line}</span></span>"),
    "Expressive Code": "<pre><code>"
    + each("<div class=ec-line><div class=gutter><div class=ln>{n}</div></div><div class=code>{line}</div></div>"),
    "VuePress": f"<div><pre>{CODE}</pre><div class=line-numbers-wrapper>"
    + each("<span class=line-number>{n}</span><br>")
    + "</div></div>",
    "highlight.js, list": "<pre><code><ol class=hljs-ln>"
    + each("<li><div class=hljs-ln-numbers><div class='hljs-ln-line hljs-ln-n'></div></div><div>{line}</div></li>"),
    "prettify": f"<pre><code>{CODE}\n</code><ul class=pre-numbering><li>1<li>2<li>3</ul></pre>",
    "a code element a line": "<pre>" + each("<code><span>{line}</span></code>"),
    "rustdoc's source": "<pre>" + each("<a href=#{n} id={n} data-nosnippet>{n}</a>{line}\n"),
    "rustdoc's older source": "<div><pre class=src-line-numbers>"
    + each("<span>{n}</span>\n")
    + f"</pre><pre>{CODE}</pre>",
    "javadoc's source": "<pre>" + each("<span class=source-line-no>00{n}</span><span>{line}</span>\n"),
    "Doxygen": "<div class=fragment>" + each("<div class=line><span class=lineno>  {n}</span>{line}</div>\n"),
    "a gist": "<table class='highlight tab-size'>"
    + each("<tr>\n <td class=blob-num data-line-number={n}></td>\n <td class=blob-code>{line}</td>\n</tr>")
    + "</table>",
    "SyntaxHighlighter": "<div class=syntaxhighlighter><table><tr><td class=gutter>"
    + each("<div class=line>{n}</div>")
    + "<td class=code><div class=container>"
    + spaced("<div class=line><code>{line}</code></div>")
    + "</div></table></div>",
    "CodeMirror 5": "<div class=CodeMirror-code>"
    + each("<div><div class=CodeMirror-linenumber>{n}</div><pre class=CodeMirror-line>{line}</pre></div>"),
    "CodeMirror 6": "<div class=cm-content>" + each("<div class=cm-line>{line}<br></div>"),
    "lines in a plain box": "<div>" + each("<div class=code-line>{line}</div>") + "</div>",
    "pasted from an editor": "<div style='font-family:monospace;white-space:pre'>" + each("<div>{line}</div>"),
    "a box with breaks": "<div class=code>" + spaced("{line}<br>\n"),
    "a box with newlines": f"<div class=code-block>{CODE}</div>",
    "code with breaks": "<div class=phpcode><code>" + spaced("{line}<br>"),
    "code alone": f"<div><code>{CODE}</code></div>",
    "SyntaxHighlighter, in tokens": "<div class=syntaxhighlighter><div class=toolbar><a href=#>?</a></div><table><tr>"
    "<td class=code>" + spaced("<div class=line><code></code><code>{line}</code></div>") + "</table></div>",
    "SyntaxHighlighter 2": "<div class=syntaxhighlighter><div class=bar>view source</div><div class=lines>"
    + spaced("<div class=line><table><tr><td class=number><code>{n}</code><td><code>{line}</code></table></div>"),
    "dp.SyntaxHighlighter": "<div class=dp-highlighter><div class=bar>[text] view plain copy</div><ol>"
    + spaced("<li>{line}</li>"),
    "Enlighter": "<div class=enlighter-code><div class=enlighter>"
    + each("<div><div>{line}</div></div>")
    + f"</div><div class=enlighter-raw>{CODE}</div></div><pre class=enlighter-origin>{CODE}</pre>",
    "GeSHi": "<div style='font-family:monospace'><ol>" + spaced("<li><div>{line}</div></li>"),
    "Discuz": "<div class=blockcode><div><ol>" + spaced("<li>{line}<br>\n</li>") + "</ol></div><em>复制代码</em></div>",
    "phpBB 2": "<table><tr><td class=code>" + spaced("{line}\n<br>\n") + "</table>",
    "phpBB 3": "<dl class=codebox><dt>Code: <a href=#>Select all</a><dd><code>" + spaced("{line}<br>"),
    "Trac": "<table class=code><thead><tr><th>Line<th><tbody>" + each("<tr><th><a href=#L{n}>{n}</a><td>{line}"),
    "Gitea": "<table>" + each("<tr><td class=lines-num><td class=lines-code><code>{line}\n</code>"),
    "Zola": "<pre><code><table>" + each("<tr><td>{n}<td><span>{line}\n</span>"),
    "numbers in a colour": "<pre>" + each("<span style='color:teal'> {n}</span> {line}\n"),
    "a pre a line": "<div class=csharpcode>" + each("<pre><span class=lnum>  {n}:  </span>{line}</pre>\n"),
    "Quill": "<div class=ql-code-block-container>" + each("<div class=ql-code-block>{line}</div>"),
    "Twoslash": f"<pre><code><span class=twoslash-popup-container><code>a: int</code></span>{CODE}</code></pre>",
    "paragraphs in a typewriter's font": spaced("<p style='font-family:Courier New'>{line}</p>"),
    "paragraphs of a class": spaced("<p class=Code>{line}</p>\n"),
    "a font": "<p><font face='Courier New'>" + spaced("{line}<br>"),
    "code on each line": "<p>" + spaced("<code>{line}</code><br>"),
    "a text area": f"<textarea name=code>{CODE}</textarea>",
    "a Copy button": f"<div><pre>{CODE}</pre><div><span>复制代码</span></div></div>",
}


@pytest.mark.parametrize("name", LISTINGS)
def test_code_keeps_its_lines_and_nothing_else(written, name):
    assert written(LISTINGS[name]) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    "html",
    [
        "<div><div class=example-header><span>python</span></div><pre>a</pre></div>",
        "<div><div><span>Python</span><button>Copy code</button></div><div><pre>a</pre></div></div>",
        "<pre><div><div>python<button>Copy</button></div><div><code class=language-python>a</code></div></div></pre>",
        "<pre><div class=header><span>python</span><span>复制代码</span></div><code>a</code></pre>",
        "<div class=language-python><button class=copy></button><span class=lang>python</span><pre>a</pre></div>",
        "<div class=code-block data-lang=python>a</div>",
    ],
)
def test_a_header_bar_becomes_the_fences_language(written, html):
    assert written(html) == "```python\na\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<div><div class=title>app.py</div><pre>a</pre></div>", "app.py\n\n```\na\n```"),
        ("<pre><div>app.py</div><code>a</code></pre>", "app.py\n\n```\na\n```"),
        ("<div><pre>count(3)</pre><pre>1\n2\n3</pre></div>", "```\ncount(3)\n```\n\n```\n1\n2\n3\n```"),
        ("<pre><span class=line><span class=hljs-number>1</span> + 2</span></pre>", "```\n1 + 2\n```"),
        ("<pre><code class=line-numbers>42</code></pre>", "```\n42\n```"),
        ("<pre><span style='user-select:none'>$ </span>ls</pre>", "```\n$ ls\n```"),
        ("<div class=highlight>Open on Sundays\nand holidays</div>", "Open on Sundays and holidays"),
        ("<div class=language-en data-lang=en>Open on Sundays</div>", "Open on Sundays"),
        ("<div class=promo-code>SPRING10</div>", "SPRING10"),
        ("<p style='font-family:courier'>Dear Ann,</p><p style='font-family:courier'>Come.</p>", "Dear Ann,\n\nCome."),
        ("<pre><b class=mi>1</b> oak\n<b class=mi>2</b> elm</pre>", "```\n1 oak\n2 elm\n```"),
        ("<pre><b>1</b> oak\nand\n<b>2</b> elm</pre>", "```\n1 oak\nand\n2 elm\n```"),
        ("<p>Python</p><pre>a</pre>", "Python\n\n```\na\n```"),
        ("<div><div class=toolbar>src/app.py</div><pre>a</pre></div>", "src/app.py\n\n```\na\n```"),
        ("<p>Run <code>git\nlog</code> now", "Run `git log` now"),
        (
            "<pre>npm i <a class=__cf_email__ data-cfemail=107150213e20>[email protected]</a></pre>",
            "```\nnpm i a@1.0\n```",
        ),
    ],
)
def test_what_only_looks_like_decoration_or_code(written, html, markdown):
    assert written(html) == markdown
