import pytest

TEX = r"\frac{a_1}{b} * c"
DRAWING = "<span class=katex-html aria-hidden=true>ba1∗c</span>"
ENCODED = "%5Cfrac%7Ba_1%7D%7Bb%7D%20*%20c"

INLINE = {
    "KaTeX": f"<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi>"
    f"<annotation encoding=application/x-tex>{TEX}</annotation></semantics></math></span>{DRAWING}</span>",
    "KaTeX, sanitised": f"<span class=katex><span class=katex-mathml>\n a\n \n b\n \n {TEX}\n </span>{DRAWING}</span>",
    "data-math": f"<span class=math-inline data-math='{TEX}'><span class=katex>{DRAWING}</span></span>",
    "data-tex": f"<span class=ztext-math data-tex='{TEX}'>drawn</span>",
    "data-formula": f"<span data-formula='{TEX}'><svg></svg></span>",
    "MathJax 2": f"<span class=MathJax_Preview>x</span><span class=MathJax><nobr>x</nobr><math><mi>x</mi></math></span>"
    f"<script type=math/tex>{TEX}</script>",
    "MathJax 4": f"<mjx-container><svg><g data-mml-node=math data-latex='{TEX}'></g></svg></mjx-container>",
    "MediaWiki": f"<span class=mwe-math-element><span style='display:none'><math alttext='{{\\displaystyle {TEX}}}'>"
    "<mi>x</mi></math></span><img class=mwe-math-fallback-image-inline src=/math/1 alt=x></span>",
    "LaTeXML": "<math alttext='\\frac{a_1}%\n{b} * c'><mi>x</mi></math>",
    "Sphinx": rf"<span class='math notranslate'>\({TEX}\)</span>",
    "Sphinx, picture": f"<img class=math src=1.png alt='{TEX}'>",
    "pandoc": f"<span class='math inline'>{TEX}</span>",
    "Arithmatex": rf"<span class=arithmatex>\({TEX}\)</span>",
    "GitHub": f"<math-renderer class=js-inline-math>${TEX}$</math-renderer>",
    "Doxygen": f"<img class=formulaInl src=form_1.png alt='${TEX}$'>",
    "WordPress": f"<img class=latex src='//s0.example.org/latex.php?latex={ENCODED}&bg=fff' alt='{TEX}'>",
    "an equation service": f"<img src='//example.org/equation?tex={ENCODED}' alt='[公式]'>",
    "CodeCogs": f"<img src='//latex.example.org/gif.latex?{ENCODED.replace('%20', '&amp;space;')}'>",
    "a picture with no class": f"<img src=1.gif height=20 alt='{TEX}'>",
    "a linked picture": f"<a href=/tex.php><img class=texrender src=1.gif title='{TEX}'></a>",
    "a picture that shortens its text": f"<!-- MATH ${TEX}$ --><img src=1.gif alt='$a...c$'>",
    "a switch in data-tex": f"<img src=1.svg data-tex=inline alt='${TEX}$'>",
    "an object": f"<object data=/math/1.svg>{TEX}</object>",
    "MathJax's SVG": f"<svg aria-labelledby=MathJax-SVG-1-Title><title>{TEX}</title></svg>",
    "JATS": "<span class=inline-formula><img src=1.gif alt='equation M1'><tex-math>"
    f"\\documentclass{{minimal}}\\begin{{document}}$${TEX}$$\\end{{document}}</tex-math></span>",
    "Quill": f"<span class=ql-formula data-value='{TEX}'><span class=katex>{DRAWING}</span></span>",
    "Discourse": f"<span class=math>{TEX}</span>",
    "GitLab": f"<code class='code math'>{TEX}</code>",
    "KaTeX, sanitised to a line": f"<span class=katex><span class=katex-mathml>a1b∗c{TEX}</span>{DRAWING}</span>",
    "a shortcode": f"[latex]{TEX}[/latex]",
    "bare": f"${TEX}$",
}


@pytest.mark.parametrize("name", INLINE)
def test_a_formula_is_its_tex(written, name):
    assert written(f"<p>So {INLINE[name]} holds.") == f"So ${TEX}$ holds."


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (rf"<div class=math><span class=eqno>(1)</span>\[{TEX}\]</div>", f"$${TEX}$$\n\n(1)"),
        (f"<div class=math><p><img src=1.png alt='{TEX}'></p></div>", f"$${TEX}$$"),
        (f"<section data-formula='{TEX}' data-formula-type=block-equation><svg></svg></section>", f"$${TEX}$$"),
        (r"<p>\begin{align}a &= \{b\}_i \\ c\end{align}", r"\begin{align}a &= \{b\}_i \\ c\end{align}"),
        ("<p><math><mover><mi>x</mi><mo>^</mo></mover><mi>sin</mi><mi>y</mi></math>", r"$\hat{x}\sin y$"),
        (
            "<p><mjx-container><svg><g data-mml-node=math><g data-mml-node=msubsup>"
            "<g data-mml-node=mi><use data-c=1D465 /></g>"
            "<g data-mml-node=mn transform='translate(6,363)'><use data-c=32 /></g>"
            "<g data-mml-node=mi transform='translate(6,-247)'><use data-c=1D456 /></g></g></g></svg></mjx-container>",
            "$x_i^2$",
        ),
        (
            "<p><mjx-container><mjx-math><mjx-msub><mjx-mi><mjx-c class='mjx-c1D465 TEX-I'></mjx-c></mjx-mi>"
            "<mjx-script><mjx-mn><mjx-c class=mjx-c32></mjx-c></mjx-mn></mjx-script>"
            "</mjx-msub></mjx-math></mjx-container>",
            "$x_2$",
        ),
        (
            "<p><span class=katex><span class=katex-html><span class=mfrac><span class=vlist><span>d</span>"
            "<span class=frac-line></span><span>w</span></span></span></span></span>",
            r"$\frac{w}{d}$",
        ),
        (r"<p>$$<br>a*b \\<br>c*d<br>$$", "$$\na*b \\\\\nc*d\n$$"),
        ("<p>$$x<em>{i} + y</em>{j}$$", "$$x_{i} + y_{j}$$"),
        ("<table><tr><td><math alttext='|a|' display=block></math><td>(1)</table>", "$$|a|$$ (1)"),
        ("<p><math alttext='x squared plus one'><msup><mi>x</mi><mn>2</mn></msup></math>", "$x^2$"),
        ("<p><img data-mathml='«math»«msqrt»«mi»x«/mi»«/msqrt»«/math»' src=1.png>", r"$\sqrt{x}$"),
        (
            "<p><mml:math><mml:mi>α</mml:mi><mml:mo>∈</mml:mo><mml:mi mathvariant=bold>R</mml:mi></mml:math>",
            r"$\alpha \in \mathbf{R}$",
        ),
        ("<p><span class=math>Algebra for all</span>", "Algebra for all"),
        (r"<p><img alt='C:\Users\ann' src=/a.png>", r"![C:\Users\ann](https://example.com/a.png)"),
        ("<p>x<sub>max</sub>y 2<sup>1</sup>3 H<sub>2</sub>O", "x_(max)y 2^(1)3 H_2O"),
        ("<p>10<span style='vertical-align:super'>4</span> 10<span class=subscript>2</span>", "10^4 10_2"),
        ("<p><code>2<sup>32</sup></code><pre>x<sub>1</sub></pre>", "`2^32`\n\n```\nx_1\n```"),
        ("<p>Total: <span data-formula='price*count'>12</span>", "Total: 12"),
        ("<div class=math-section data-math=on><p>Algebra</p></div>", "Algebra"),
        ("<p><img class=formula-1 alt='A red car' src=/c.png>", "![A red car](https://example.com/c.png)"),
        (
            "<p>10<sup>-4</sup> 101<sub>2</sub> x<sub>i+1</sub> Ca<sup>2+</sup> e<sup>x<sup>2</sup></sup>"
            " A<sup>®</sup>",
            "10^-4 101_2 x_(i+1) Ca^(2+) e^(x^2) A®",
        ),
    ],
)
def test_other_maths(written, html, markdown):
    assert written(html) == markdown
