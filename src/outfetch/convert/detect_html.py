"""Tells HTML from other text, which an HTML parser would cut at its first `<` and join into one line.

Where the signs conflict the answer is text, since HTML that is read as text loses nothing.
"""

import re

# No more than this is looked at.
WINDOW_CHARS = 50_000

_NAMES = """a abbr acronym address applet area article aside audio b base basefont bdi bdo big blink blockquote body br
button canvas caption center cite code col colgroup data datalist dd del details dfn dialog dir div dl dt em embed
fieldset figcaption figure font footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img
input ins kbd label legend li link main map mark marquee math menu meta meter nav nobr noframes noscript object ol
optgroup option output p param picture plaintext pre progress q rp rt ruby s samp script search section select slot
small source span strike strong style sub summary sup svg table tbody td template textarea tfoot th thead time title tr
track tt u ul var video wbr xmp"""
_ELEMENTS = frozenset(_NAMES.split())
_NEED_NO_END = frozenset(("br", "hr", "img", "input", "link", "meta", "p", "li", "dd", "dt", "tr", "td"))

_PROLOGUE = re.compile(r"(?:\s+|<\?xml[^>]*>|<!--.*?-->)*+", re.DOTALL)
_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body|frameset)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][^\s<>/]*+)([^<>]*+>)?", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{2,7}|#x[0-9a-f]{2,6});", re.IGNORECASE)
# JSON, bare or behind a callback or a guard against hijacking.
_JSON = re.compile(
    r"""(?:\)\]\}',?|(?:for ?\(;;\)|while ?\(1\));|(?:/\*\*/ ?)?[\w$.]{1,100}\()?\s*+"""
    r"""(?:\[\s*+)*+(?:\{\s*+["}]|(?<=[\[\s])(?:"|-?[\d.]++\s*+,))|"(?:[^"\\\n]|\\.)*+"\s*+\Z"""
)
# A server may print some JSON ahead of its page. No JSON string holds a line break.
_PAGE_AFTER_JSON = re.compile(r"(?:^|[}\]])<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE | re.MULTILINE)
# What stands before the first tag where source code, data or Markdown only quotes it.
_CODE = re.compile(
    r"""(?:[=(\[,+]|\breturn|\becho|["']:)\s*+[a-z]?["'`][^\n]{0,200}\Z|(?:[=(]|=>|\breturn)\s*+\Z|`|<\?(?:php|=)"""
    r"""|"{3}|'{3}|(?:[{}]|[)"'];)[ \t\r]*+$"""
    r"""|^(?:\#!|\#{1,6}\ |\#include|//|/\*|(?:import|def|function|package)\ |---\r?$)""",
    re.MULTILINE,
)
_MARKDOWN = re.compile(r"^(?:```|#{1,6} \S)|\]\(https?://", re.MULTILINE)
_VERBATIM = re.compile(r"<(?:pre|textarea|script|code)[\s>]", re.IGNORECASE)


def is_page(text: str) -> bool:
    """Whether `text` opens as a whole HTML document does."""
    return bool(_PAGE.match(_after_prologue(text)))


def is_html(text: str, *, labelled: bool) -> bool:
    """Whether `text` is a page or a fragment of one. If it is `labelled` as HTML, weaker signs will do."""
    is_xml = text.lstrip().startswith("<?xml")
    is_cut = len(text) >= WINDOW_CHARS
    text = _after_prologue(text[:WINDOW_CHARS])
    if _PAGE.match(text):
        return True
    if not text or text.startswith("<!--"):  # Nothing but comments, as far as was looked.
        return labelled or not is_xml
    if _JSON.match(text):
        return labelled and bool(_PAGE_AFTER_JSON.search(text))
    # The usual fragment, which is settled without listing its tags.
    opening = _TAG.match(text)
    may_be_markdown = any(sign[0] in text and sign in text for sign in ("```", "# ", "]("))
    if labelled and opening and not (opening[1] or may_be_markdown) and opening[2].lower() in _ELEMENTS - {"svg"}:
        return True
    # A server's warnings or a stray byte may stand before the page, but source code goes on after one that it quotes.
    page = _PAGE.search(text) if labelled else None
    if page and (text.rstrip().lower().endswith("</html>") or not _CODE.search(text[: page.start()])):
        return True
    # Many a README opens with a few lines of HTML.
    if len(_MARKDOWN.findall(text)) >= 2 and not _VERBATIM.search(text):
        return False
    tags = _TAG.findall(text)
    closed = {name.lower() for slash, name, _ in tags if slash}
    opened = [(name.lower(), bool(rest)) for slash, name, rest in tags if not slash]
    if not (first := _TAG.search(text)) or not opened:
        return labelled and bool(_ENTITY.search(text) or closed & _ELEMENTS) and not _CODE.search(text)
    if not first.start():
        root = opened[0][0]
        if root == "svg" and "xmlns" in first[0]:
            return _has_prose_tag(closed)
        if root in _ELEMENTS:
            return labelled or not is_xml
        # Any other root is XML's, unless it is a custom element or most of what it holds is HTML.
        is_custom = labelled and "-" in root and root in closed
        known = sum(name in _ELEMENTS for name, _ in opened)
        return not is_xml and (is_custom or (known * 2 >= len(opened) and _has_prose_tag(closed)))
    lead = text[: first.start()]
    if _CODE.search(lead):
        return False
    real = sum(whole and name in _ELEMENTS and (name in closed or name in _NEED_NO_END) for name, whole in opened)
    strays = sum(not whole or (name not in _ELEMENTS and name not in closed) for name, whole in opened)
    if labelled:
        return real > strays or (is_cut and strays <= 1 and opened[0][0] in _ELEMENTS)
    lines = [line for line in text.splitlines() if line.strip()]
    tagged = sum(bool(_TAG.search(line)) for line in lines)
    return bool(real) and not strays and "\n" not in lead.strip() and tagged * 2 > len(lines)


def _has_prose_tag(names: set[str]) -> bool:
    """XML vocabularies share many of HTML's names, such as `title`, `code` and `link`, but seldom these."""
    return not names.isdisjoint(("p", "div", "span", "a", "li", "td", "h1", "h2", "h3", "script"))


def _after_prologue(text: str) -> str:
    return _PROLOGUE.sub("", text, count=1)
