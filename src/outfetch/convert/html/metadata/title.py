"""Parts a page's title from the name of its site, and finds the headline that shows it."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Node, Text, Tree
from outfetch.convert.html.metadata.meta_tags import MAX_VALUE_CHARS, Declared

# Chinese sites put no space around a separator. In other scripts a bare hyphen or underscore joins a word.
_SEPARATOR = re.compile(r"( (?:[-–—·•»«>:/~]|::|--) | ?[|｜] ?|(?<=[^\0-\u2e7f]) ?[-_–]+ ?| ?[-_–]+ ?(?=[^\0-\u2e7f]))")
_COLON = re.compile(": |：")
_SOFTWARE = re.compile(r" ?[-|_] ?[Pp]owered [Bb]y .*")
# What stands where the site's name would: a section, a page number or an unset variable.
_NO_SITE = re.compile(r"^(?:null|undefined|(?:[Pp]age )?\d+)$|^[(（]|(?:频道|专栏|页)$")
_NOT_LETTERS = re.compile(r"[\W_]+")
_CONTROLS = (
    "button,script,style,svg,[hidden],[aria-hidden=true],.sr-only,.visually-hidden,"
    + site_markup.TITLE_CONTROLS.selector
)
_ROOT = re.compile(r"https?://[^/?#]*/?")
_PERMALINK_MARKS = "¶#§🔗 "
_MAX_HEADINGS = 12
_MIN_LIKENESS = 0.4
_MAX_SITE_WORDS = 4
_MAX_SITE_BYTES = 33


class Title(NamedTuple):
    """A page's title, without the name of its site."""

    text: str
    headline: Node | None
    """Where the page shows it."""
    rest: str
    """The part of `<title>` that is likeliest to be the site's name."""


def find_title(tree: Tree, declared: Declared, site_names: list[str], host_names: list[str]) -> Title:
    """`site_names` are what the site declares that it is called, and `host_names` what its address suggests."""
    element = next((each for each in tree.select("title")[:_MAX_HEADINGS] if not each.closest("svg")), None)
    whole = _SOFTWARE.sub("", one_line(element.text[:MAX_VALUE_CHARS])) if element else ""
    sites = {letters(name) for name in site_names + host_names} - {""}
    stated = [values[0] for values in (*declared.meta("og:title"), *declared.stated("headline"))]
    claims = [claim for each in (*stated, whole) if letters(claim := _without_site(each, sites))]
    text, headline = _headline(tree, list(dict.fromkeys(claims)), sites)
    if not claims:
        is_site_name = letters(whole) in map(letters, site_names)
        text = text if text and is_site_name else whole or text
    elif not text:
        text = _main_part(claims[0], has_site=claims[0] == whole)
    elif text not in _leading_parts(claims[0]) and len(stated) > 1 and claims[0] == claims[1] != whole:
        text = claims[0]
    rest = _rest(whole, text)
    return Title(text, headline, "" if _NO_SITE.search(rest) else rest)


def logo_names(tree: Tree, url: str) -> list[str]:
    """The words of a heading that links to the site's front page, when this is another page."""
    root = _ROOT.match(url)
    if root and root.end() == len(url):
        return []
    homes = ("/", root[0], root[0].removesuffix("/")) if root else ("/",)
    links = tree.select("h1 a[href]")[:_MAX_HEADINGS]
    return [_shown_text(link) for link in links if link.attr("href") in homes or link.attr("rel") == "home"]


def _rest(whole: str, title: str) -> str:
    """The last part of `whole` if `title` is its start, or the first if `title` is its end."""
    spelling = letters(title)
    pieces = _SEPARATOR.split(whole)
    if spelling in map(letters, _leading_parts("".join(pieces[:-2]))):
        return pieces[-1] if spelling else ""
    return pieces[0] if spelling and spelling == letters("".join(pieces[2:])) else ""


@lru_cache(maxsize=64)
def letters(text: str) -> str:
    """`text` without what differs between two spellings of a name: case, spaces and punctuation."""
    return _NOT_LETTERS.sub("", text.casefold())


def _without_site(title: str, sites: set[str]) -> str:
    """`title` up to the part that names the site, or after it if it comes first. "" if there is nothing else."""
    pieces = _SEPARATOR.split(title)
    for at in range(2, len(pieces), 2):
        if letters(pieces[at]) in sites or letters("".join(pieces[at:])) in sites:
            return "".join(pieces[: at - 1])
    if letters(pieces[0]) in sites:
        return "".join(pieces[2:])
    # A colon or a space parts a title from a name that is known, and nothing else.
    for gap in _COLON.finditer(title):
        if letters(title[gap.end() :]) in sites:
            return title[: gap.start()]
    start, _, end = title.rpartition(" ")
    return start if not end.isascii() and letters(end) in sites else title


def _headline(tree: Tree, claims: list[str], sites: set[str]) -> tuple[str, Element | None]:
    """The heading that says what one of `claims` says. An `<h1>` may word it differently."""
    spellings = [letters(claim) for claim in claims]
    parts = {letters(part) for claim in claims for part in _leading_parts(claim)}
    tails = {letters(_SEPARATOR.split(claim)[-1]) for claim in claims}
    # Blogger's titles are "Blog: Post".
    after_colon = {letters(claim.partition(": ")[2]) for claim in claims if letters(claim.partition(": ")[0]) in sites}
    best: tuple[float, str, Element | None] = (_MIN_LIKENESS, "", None)
    for heading in tree.select("h1")[:_MAX_HEADINGS]:
        text = _headline_text(heading, claims)
        spelling = letters(text)
        if not spelling or spelling in sites:
            continue
        if spelling in parts:
            score = 1 + len(spelling) / MAX_VALUE_CHARS
        elif spelling in tails and heading.select_one("a"):
            continue  # The site's logo.
        else:
            score = max((_likeness(spelling, each) for each in spellings), default=1.0)
        if score > best[0]:
            best = score, text, heading
    if not best[1] or (best[0] < 1 and letters(best[1]) in tails):
        for heading in tree.select("h2,h3")[: _MAX_HEADINGS * 4]:
            text = one_line(heading.text[:MAX_VALUE_CHARS]).strip(_PERMALINK_MARKS)
            if text and (letters(text) in parts or letters(text) in after_colon):
                return text, heading
    return best[1:]


def _leading_parts(title: str) -> list[str]:
    pieces = _SEPARATOR.split(title)
    return ["".join(pieces[:end]) for end in range(1, min(len(pieces), 12) + 1, 2)]


def _likeness(one: str, other: str) -> float:
    """The share of three-letter runs that two spellings have in common."""
    ours, theirs = ({text[at : at + 3] for at in range(len(text) - 2)} for text in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _headline_text(heading: Element, claims: list[str]) -> str:
    """The text of `heading`, without a kicker, a tag or a count that it holds beside a claimed title."""
    text = _shown_text(heading)
    if len(heading) == 1 and type(heading[0]) is Text:
        return text
    pieces = {letters(piece[:MAX_VALUE_CHARS]) for piece in islice(heading.stripped_strings, _MAX_HEADINGS)} - {""}
    for claim in claims:
        # The claim also has the punctuation that a style sheet puts between the pieces.
        if len(pieces) > 1 and letters(claim) == letters(text):
            return claim
        for part in _leading_parts(claim):
            if len(pieces) > 1 and letters(part) in pieces and len(part) * 2 > len(text):
                return part
    return text


def _shown_text(heading: Element) -> str:
    if len(heading) == 1 and type(heading[0]) is Text:
        return one_line(heading.text[:MAX_VALUE_CHARS])
    return one_line(_text_without_controls(heading)[:MAX_VALUE_CHARS]).strip(_PERMALINK_MARKS)


def _text_without_controls(element: Element) -> str:
    parts = []
    for child in element:
        if type(child) is Text:
            parts.append(child.data)
        elif type(child) is Element and not child.matches(_CONTROLS):
            gap = " " if child.tag in ("br", "div", "p") else ""
            parts.append(f"{gap}{_text_without_controls(child)}{gap}")
    return "".join(parts)


def _main_part(title: str, has_site: bool) -> str:
    """With no headline to go by, drop the short parts at the end, where sites name their section and themselves."""
    pieces = _SEPARATOR.split(title)
    is_short = pieces[-1].count(" ") < _MAX_SITE_WORDS and len(pieces[-1].encode(errors="replace")) <= _MAX_SITE_BYTES
    if has_site and len(pieces) > 1 and is_short:
        del pieces[-2:]
    longest = max(range(0, len(pieces), 2), key=lambda at: len(pieces[at]))
    for at in range(longest + 1, len(pieces), 2):
        # A spaced dash also stands inside many a title.
        if pieces[at] not in (" - ", " – ", " — ", " : ") or max(pieces[at + 1], default="") > "\u2e7f":
            return "".join(pieces[:at])
    return "".join(pieces)
