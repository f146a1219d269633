"""Reads the author and the date from what a page shows: its marked-up byline, and the text around its headline."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Node, Text, Tree
from outfetch.convert.html.dom_helpers import Classes
from outfetch.convert.html.metadata.author_names import clean_names, is_lead_in
from outfetch.convert.html.metadata.cjk import credit_in_article, credit_under_headline, is_editor
from outfetch.convert.html.metadata.dates import find_dates, parse_date
from outfetch.convert.html.metadata.language import is_cjk
from outfetch.convert.html.metadata.meta_tags import Declared
from outfetch.convert.html.metadata.title import Title

_NOT_SHOWN = frozenset(("script", "style", "title", "option", "textarea", "noscript"))
_MAX_NODES = 300
_CHARS_BEFORE = 120
_CHARS_AFTER = 500
_REPEAT_CHARS = 25
_DATELINE_CHARS = 120
_DATELINE = re.compile(r"(?:[^\W\d]{3,10}\.? \d\d?,|\d\d?\.? [^\W\d]{3,10},?) 20\d\d")
_MAX_LINE_CHARS = 160
_MAX_NAME_CHARS = 20
_MAX_CANDIDATES = 8
_MAX_SEARCHED_CHARS = 100_000
# Other people's names and dates stand in these.
_ELSEWHERE = (
    "nav,aside,#comments,.comments,.comment,.comment-list,.commentlist,#sidebar,.sidebar,.widget,"
    ".related,.related-posts,blockquote"
)


class _Markup(NamedTuple):
    """A list of selectors. Only one that starts with a tag is quick, so the others are used if the page needs them."""

    by_tag: str
    microdata: str
    by_class: dict[str, str]
    """Each stands under the part of a class that it needs."""


_AUTHOR_MARKUP = (
    _Markup("a[rel~=author]", "[itemprop]:is([itemprop~=author],[itemprop~=creator])", {"p-author": ".p-author"}),
    _Markup(
        'a[href*="/author"]',
        "",
        {part: f"[class*={part}]" for part in ("uthor", "yline")}
        | {name: f".{name}" for name in ("username", "nickname", "user-name")},
    ),
)
_POSTER_MARKUP = f"[data-author],[data-author-username],.post a.username,{site_markup.POSTERS.selector}"
_NAME_MARKUP = ('[itemprop=name],.fn,a[rel~=author],a[href*="/author"]', "[class*=name i]", "a")
_DATE_MARKUP = _Markup(
    "time[pubdate]",
    "[itemprop]:is([itemprop~=datePublished],[itemprop~=dateCreated])",
    {name: f".{name}" for name in ("published", "dt-published")},
)

# These are compiled when first used: most pages declare their author and date, and a cold start would pay for all.
_UPDATE_WORD = (
    r"(?i)(?:updat|modif|edited|review|revis|aktualis|actualiz|atualiz|aggiorn|mis à jour|join|regist"
    r"|\b(?:last|latest) (?:repl|post|activ|seen|visit|comment)|deadline|expir|(?:member|valid) (?:since|until)"
    r"|更新|修改|修[订訂]|[编編][辑輯][于於]|[注註][册冊]|截止|수정"
    r"|最[新后後近](?:推[荐薦]|回[复覆復帖]|[发發][表帖]|登[录錄入]|[编編][辑輯]|活[动動]))"
)
_ENDS_IN_UPDATE_WORD = rf"{_UPDATE_WORD}[^\d\n]{{0,14}}\n?[^\d\n]{{0,10}}$"
_PUBLISHED = r"(?i)publi|posted|creat|[发發][布佈表]|公開|投稿|입력"
_CJK_DATE_LABEL = r"[发發][布佈表稿帖]|[时時][间間](?=[:：])|日期(?=[:：])|公開日|投稿日|掲載日|입력"
_DATE_LABELS = ("Publi(?:shed|é|cado)", "Posted", "posted (?:@|on)", "Veröffentlicht", "Pubblicato", "Опубликовано")
# A date in a sentence is an event's, unless it opens the sentence as a press release's does.
_SENTENCE = r"(?i)^(?!.{0,35}\d{4}|.*(?:publish|posted|\bby\b))(?=(?:\S+ ){9}).*[\w)]{2}[.!?](?: |$)|\d日[，、]\D{4}"
_AFTER_LABEL = r"[^\d\n]{0,8}\n?[^\n]{0,32}"
_BY = (
    r"(?im)(?:^|[|·•] ?|\d )(?:(?:written|posted|published|words|story|started|article) by"
    r"|by|von|par|por|di|door|av|af|автор"
    r"|(?:authors?|autor(?:in)?|auteur)(?= ?:))\b ?:?\s([^\n|·•]{2,100})"
)


class Byline:
    """Finds the author and date that a page shows."""

    def __init__(self, tree: Tree, classes: Classes, declared: Declared, title: Title, language: str | None) -> None:
        self._tree = tree
        self._classes = classes
        self._declared = declared
        self._title = title.text
        self._headline = title.headline
        self._language = language

    def marked_authors(self, *, anywhere: bool) -> list[str]:
        """From microdata and the classes that themes share.

        Unless `anywhere`, the name must stand near the headline: elsewhere it signs a review or a teaser.
        """
        for markup in _AUTHOR_MARKUP:
            for element in self._own(self._selector(markup)):
                names = _names_in(element)
                if names and (anywhere or any(names[0] in lines for lines in self._around)):
                    return names
        return []

    def first_poster(self) -> list[str]:
        """Who opened a thread, by the markup that forums share."""
        poster = next(self._own(_POSTER_MARKUP), None)
        stated = poster and (poster.attr("data-author") or poster.attr("data-author-username") or poster.text)
        return clean_names([stated or ""])

    def credited_authors(self) -> list[str]:
        """From a "By" near the headline."""
        lines = "\n".join(self._around[::-1])
        credits = (clean_names([match[1]], strict=True) for match in re.finditer(_BY, lines))
        return next(filter(None, credits), [])

    def cjk_authors(self) -> list[str]:
        """From a credit in Chinese, Japanese or Korean."""
        return clean_names([credit_under_headline(self._around[1]) or credit_in_article(self._without_teasers())])

    def is_cjk_editor(self, name: str) -> bool:
        return is_editor(name, self._text)

    def _without_teasers(self) -> str:
        """A link that quotes another article's dateline credits that article's reporter."""
        texts = [link.text.strip() for link in self._tree.select("a[href]")]
        teasers = {_with_single_spaces(text) for text in texts if len(text) > _MAX_NAME_CHARS and "者" in text}
        return "\n".join(filterfalse(teasers.__contains__, self._text.split("\n"))) if teasers else self._text

    def shown_date(self) -> str | None:
        """The date that microdata or a microformat marks, or the first near the headline that is not an update's."""
        marked = [date for each in self._own(self._selector(_DATE_MARKUP)) if (date := self._date_in(each))]
        # A thread's posts run forward in time, and teasers for other articles do not.
        if marked and (marked == sorted(marked) or (marked[0], False) in self._near_dates):
            return marked[0]
        return next((date for date, is_update in self._near_dates if not is_update), None)

    @cached_property
    def _near_dates(self) -> list[tuple[str, bool]]:
        """The dates after the headline and then those before it, each with whether it is an update's."""
        found: list[tuple[str, bool]] = []
        for text in reversed(self._around):
            last = 0
            for date, at in find_dates(text, self._language):
                before = text[max(at - 40, 0) : at]
                # A `<time>` gives its date twice, and only the first follows the label.
                is_repeat = found[-1:] == [(date, True)] and at - last < _REPEAT_CHARS
                last = at
                if re.search(_ENDS_IN_UPDATE_WORD, before) or (is_repeat and not re.search(_PUBLISHED, before)):
                    found.append((date, True))
                elif not re.search(_SENTENCE, text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]):
                    found.append((date, False))
        return found

    def dateline(self) -> str | None:
        """A date with its month in words, on a line of its own right under the headline."""
        for line in _short_lines(self._headline.following, _DATELINE_CHARS) if self._headline else ():
            if _DATELINE.fullmatch(line):
                return parse_date(line)
        return None

    def labelled_date(self) -> str | None:
        """The first date anywhere that is labelled as a publication's."""
        labels: tuple[str, ...] = (_CJK_DATE_LABEL, *_DATE_LABELS)
        if not is_cjk(self._language):
            # Most pages have no label, which is known sooner than their text is put in lines.
            text = body.text if (body := self._tree.select_one("body")) else ""
            labels = tuple(label for label in _DATE_LABELS if re.search(label, text))
        found = (match for label in labels for match in re.finditer(f"(?:{label}){_AFTER_LABEL}", self._text))
        own = (each for each in found if not re.search(_ENDS_IN_UPDATE_WORD, self._line_before(each.start())))
        labelled = (parse_date(match[0], self._language) for match in own)
        return next(filter(None, islice(labelled, _MAX_CANDIDATES)), None) or self._only_date()

    def _line_before(self, at: int) -> str:
        return self._text[max(at - _MAX_NAME_CHARS, 0) : at].rpartition("\n")[2]

    def _only_date(self) -> str | None:
        """The date of a page that has one `<time>` element. A list of posts has many."""
        stamps = list(self._own("time"))
        if len(stamps) != 1 or stamps[0].parent is None:
            return None
        if re.search(_UPDATE_WORD, f"{stamps[0].attr('class')} {stamps[0].parent.text[:_MAX_LINE_CHARS]}"):
            return None
        date = self._date_in(stamps[0])
        return None if (date, True) in self._near_dates else date

    def _date_in(self, element: Element) -> str | None:
        value = element.attr("datetime") or element.attr("content") or element.attr("title") or element.text
        return parse_date(one_line(value[:_MAX_LINE_CHARS]), self._language)

    def _selector(self, markup: _Markup) -> str:
        """`markup`, less what the page does not have."""
        present = [each for part, each in markup.by_class.items() if self._classes.has(part) or part in self._in_head]
        if markup.microdata and self._declared.has_microdata:
            present.append(markup.microdata)
        return ",".join([markup.by_tag, *present])

    @cached_property
    def _in_head(self) -> str:
        """The classes of the head's elements, in lower case."""
        head = self._tree.select_one("head")
        return " ".join([each.attr("class") or "" for each in head.select("[class]")]).lower() if head else ""

    def _own(self, selector: str) -> Iterator[Element]:
        found = self._tree.select(selector)[: _MAX_CANDIDATES * 3]
        own = (each for each in found if each.tag not in ("html", "body") and not each.closest(_ELSEWHERE))
        return islice(own, _MAX_CANDIDATES)

    @cached_property
    def _around(self) -> tuple[str, str]:
        """The short lines before the headline, and those after it."""
        headline = self._headline or self._title_as_text()
        if headline is None:
            return "", ""
        before = _short_lines(headline.preceding, _CHARS_BEFORE)
        inside = headline.iter_elements("time")
        after = [line for line in _short_lines(chain(inside, headline.following), _CHARS_AFTER) if line != self._title]
        return "\n".join(reversed(before)), "\n".join(after)

    def _title_as_text(self) -> Node | None:
        """Older pages set the headline in bold or in a table's cell. A breadcrumb may repeat it further up."""
        start = self._title[:12]
        heading, body = self._tree.select_one("h1"), self._tree.select_one("body")
        if not start or body is None or start not in body.text:
            return heading
        nodes = (node for node in body.descendants if type(node) is Text and start in node.data)
        shown = (node for node in nodes if _is_shown(node) and len(node.data.strip()) < len(self._title) * 2)
        return next(shown, heading)

    @cached_property
    def _text(self) -> str:
        body = self._tree.select_one("body")
        if body is None:
            return ""
        hidden = {element.text.strip() for element in body.iter_elements(("script", "style"))}
        text = "\n".join(filterfalse(hidden.__contains__, body.stripped_strings))[:_MAX_SEARCHED_CHARS]
        return _with_single_spaces(text)


def _with_single_spaces(text: str) -> str:
    return re.sub("  +", " ", text.replace("\t", " ").replace("\xa0", " ").replace("\u3000", " "))


def _is_shown(node: Text) -> bool:
    return not (isinstance(node.parent, Element) and node.parent.tag in _NOT_SHOWN)


def _short_lines(nodes: Iterable[Node], chars: int) -> list[str]:
    """A byline's pieces, and not the sentences of the article, whose dates and names are of other things."""
    lines = []
    for node in islice(nodes, _MAX_NODES):
        if type(node) is Element and node.tag == "time":
            if not node.closest(_ELSEWHERE) and not re.search(_UPDATE_WORD, node.text[:_MAX_NAME_CHARS]):
                lines.append(parse_date((node.attr("datetime") or "")[:_MAX_LINE_CHARS]) or "")
        elif type(node) is Element and node.tag in ("h2", "h3") and _is_teaser(node):
            break
        elif type(node) is Text and not node.data.isspace() and _is_shown(node):
            line = one_line(node.data[: _MAX_LINE_CHARS * 8])
            chars -= min(len(line), _MAX_LINE_CHARS)
            if len(line.encode(errors="replace")) <= _MAX_LINE_CHARS and not line.endswith("。"):
                lines.append(line)
            if chars <= 0:
                break
    return lines


def _is_teaser(heading: Element) -> bool:
    """Whether `heading` leads to another page, so that the credits after it are that page's."""
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    return link is not None and "#" not in (link.attr("href") or "") and len(heading.text.strip()) > _MAX_NAME_CHARS


def _names_in(element: Element) -> list[str]:
    if content := element.attr("content"):
        return clean_names([content])
    for selector in _NAME_MARKUP:
        inner = element.select(selector)[:_MAX_CANDIDATES]
        # Names that stand in one sentence are the authors of one work.
        together = [each for each in inner if each.parent == inner[0].parent]
        if names := [name for each in together for name in _first_names(each)]:
            return list(dict.fromkeys(names))
    return _first_names(element)


def _first_names(element: Element) -> list[str]:
    """A credit starts with the name, or with an avatar's letter or a "By". A role or a date may follow it."""
    pieces = (element.attr("content") or "", *islice(element.stripped_strings, 3))
    credit = next((piece for piece in pieces if len(piece) > 1 and not is_lead_in(piece)), "")
    return clean_names([credit], strict=True)
