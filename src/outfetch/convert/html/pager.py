"""Finds the address at which a thread, a list or a long article goes on.

"Next" also leads to a manual's next chapter and a blog's next post. So a link counts only if its address continues the
page's own, or if it stands in a row of page numbers, after the current one.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import class_of, elements, select_tagged, short_text
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.page_numbers import Address, Relation
from outfetch.convert.html.parsing import Head
from outfetch.errors import FetchError
from outfetch.urls.url import parse_url

_ARROWS = " \t\r\n\xa0[]()<>«»‹›←→⟩❯▶►⇒＞….:|"
_FORWARD = frozenset((">", "›", "→", "»", "⟩", "❯", "▶", "►", "＞", ">>", "››"))
# These name a page, where "next" alone may be a post or a chapter.
_NEXT_PAGE = frozenset(
    "next page,下一页,下一頁,下页,下頁,后页,後頁,次のページ,次のページへ,次ページ,다음 페이지,nächste seite,"  # noqa: SIM905
    "page suivante,página siguiente,próxima página,pagina successiva,volgende pagina,следующая страница,"
    "następna strona,sonraki sayfa,nästa sida,trang sau,halaman berikutnya,الصفحة التالية".split(",")
)
_NEXT = _NEXT_PAGE | frozenset(
    "next,go to next page,more,older,older posts,older entries,load more,show more,more results,weiter,nächste,vor,"  # noqa: SIM905
    "suivant,suivante,siguiente,próxima,próximo,seguinte,successiva,successivo,avanti,volgende,nästa,neste,næste,"
    "seuraava,następna,następny,dalej,další,ďalej,következő,următoarea,înainte,sonraki,ileri,επόμενη,επόμενο,далее,"
    "дальше,следующая,след,вперёд,вперед,далі,наступна,следваща,sljedeća,التالي,بعدی,הבא,अगला,পরবর্তী,ถัดไป,tiếp,sau,"
    "berikutnya,selanjutnya,seterusnya,次へ,次,다음,更多,加载更多".split(",")
)
_COUNTED_NEXT = re.compile(r"(?:next|older|weitere|nächste|次の|以前の|下|后|更早) ?\d")
_NAMED_NEXT = "a[class*=next i],a[aria-label*=next i],a[title*=next i]"
_PAGE_NUMBER = re.compile(r"page[=/-]\d")
_PLACE = re.compile(r"\d|=")
_PAGER_NAME = re.compile(r"pagin|pager|paging|page[-_]?(?:nav|link|num|list|bar)|\bpages?\b|\bpgs?\b")
_CURRENT_NAME = re.compile(r"current|active|selected|\b(?:cur|on|now)\b")
_OTHER_SERIES = re.compile(r"calendar|carousel|slide|gallery|swatch|size|chapter|lesson|step|episode")
_MAX_LABEL_CHARS = 24
_MAX_CANDIDATES = 60
_MAX_PAGER_NODES = 150
_MAX_WRAPPERS = 3


def next_page(body: Element, head: Head, url: str | None, *, is_manual: bool, is_article: bool) -> str | None:
    """The absolute address of the page after this one, on the same site, or None.

    Beside an article, a pager may be that of a list of other articles, so its address must match more closely.
    """
    page = _Page(url, head)
    named, numbered = _labelled_links(body)
    declared = (head.next_links + select_tagged(body, "a[rel~=next i]"))[:_MAX_CANDIDATES]
    for link in declared + named[:_MAX_CANDIDATES]:
        target, relations = page.follow(link)
        if Relation.NEXT_NUMBER in relations:
            return target
        label = _label(link)
        is_plain = link in declared or label in _NEXT_PAGE
        if Relation.CONTINUES in relations and (is_plain or not (is_article or _may_skip(link))):
            return target
        is_page = label in _NEXT_PAGE or (link in declared and (not label or label in _NEXT))
        is_raised = Relation.RAISED in relations and label in _NEXT_PAGE
        if (is_raised or (Relation.SUFFIXED in relations and is_page)) and not is_manual:
            return target

    sure = {Relation.NEXT_NUMBER} if is_article else {Relation.NEXT_NUMBER, Relation.CONTINUES}
    for link in _after_current_number(numbered, page):
        target, relations = page.follow(link)
        if relations & sure or (relations & {Relation.SUFFIXED, Relation.RAISED, Relation.RELATED} and not is_manual):
            return target

    # The link is an icon, or in a language that is not known.
    holders = head.styles.classes.containing("next")
    icons = [each if each.tag == "a" else each.select_one("a") for each in holders[:_MAX_CANDIDATES]]
    for link in filter(None, icons):
        target, relations = page.follow(link)
        if relations & sure:
            return target
    if is_article or is_manual:
        return None
    to_pages = select_tagged(body, "a[href*=page]")
    with_numbers = [each for each in to_pages if _PAGE_NUMBER.search(each.attr("href") or "")]
    for link in with_numbers[:_MAX_CANDIDATES]:
        target, relations = page.follow(link)
        if Relation.NEXT_NUMBER in relations:
            return target
    return None


class _Page:
    """The page's own address, as it was fetched and as the page gives it."""

    def __init__(self, url: str | None, head: Head) -> None:
        is_other = head.canonical not in ("", url)
        self._stated = Links(url, head.base).absolute(head.canonical) if is_other else ""
        self._url = (url or self._stated).partition("#")[0]
        self._links = Links(self._url, head.base)

    @cached_property
    def _addresses(self) -> list[Address]:
        addresses = [each for each in map(_address, dict.fromkeys((self._url, self._stated))) if each]
        # The canonical address of every page may be that of the first, and may be on another site.
        for fetched, stated in pairwise(addresses):
            stated.site, stated.offset, stated.cursor = fetched.site, fetched.offset, fetched.cursor
            stated.page = fetched.page or stated.page
        return addresses

    def follow(self, link: Element) -> tuple[str, set[Relation]]:
        """A link's absolute address, and what that is to each of the page's."""
        href = (link.attr("href") or "").partition("#")[0]
        href = self._links.absolute(href) if _PLACE.search(href) else ""
        if href in ("", self._url) or link.attr("aria-disabled") == "true" or link.has_class("disabled"):
            return "", set()
        try:
            target = parse_url(href).resource if href.lower().startswith(("http://", "https://")) else ""
        except FetchError:
            return "", set()
        address = _address(target)
        return target, {address.relation_to(own) for own in self._addresses} if address else set()


def _address(url: str) -> Address | None:
    try:
        return Address(url) if url.startswith(("http://", "https://")) else None
    except ValueError:
        return None


def _labelled_links(body: Element) -> tuple[list[Element], list[Element]]:
    """The links that say "next", with arrows last since they may mean "last", and those that are a number."""
    named, arrows, numbered = [], [], []
    # This sees every link of the page, so most are ruled out by a few quick tests.
    for link in select_tagged(body, "a"):
        text = link.text.strip()
        if len(text) > _MAX_LABEL_CHARS:
            continue
        text = text or (link.attr("aria-label") or link.attr("title") or "-")[:_MAX_LABEL_CHARS]
        label = (text if text.isalpha() else text.strip(_ARROWS)).lower()
        if label in _NEXT:
            named.append(link)
        elif not label:
            arrows += [link] if text in _FORWARD else []
        elif label[-1].isdecimal() or label[-1] in "页頁件条條":
            if _COUNTED_NEXT.match(label):
                named.append(link)
            elif _number(label) is not None:
                numbered.append(link)
    return named + arrows, numbered


def _label(link: Element) -> str:
    return " ".join((link.text.strip() or link.attr("aria-label") or "").split()).strip(_ARROWS).lower()


def _may_skip(link: Element) -> bool:
    """A doubled arrow may lead to the last page, so only the very next number will do."""
    return link.text.strip() in ("»", ">>", "››") and not link.matches(_NAMED_NEXT)


def _number(label: str) -> int | None:
    digits = label.removeprefix("page").strip(_ARROWS + ",第页頁")
    return int(digits) if digits.isdecimal() and len(digits) < 6 else None


def _after_current_number(numbered: list[Element], page: _Page) -> Iterator[Element]:
    """In each row of page numbers, the link whose number is one more than the current page's."""
    seen = set()
    for link in [each for each in numbered if not (each.attr("href") or "#").startswith("#")][:_MAX_CANDIDATES]:
        for row in elements(islice(link.ancestors, _MAX_WRAPPERS)):
            if row in seen:
                break
            numbers = _numbers_in(row)
            if len(numbers) == 1:
                continue
            seen.add(row)
            names = " ".join(
                [f"{class_of(each)} {each.attr('id')}" for each in (row, *elements(islice(row.ancestors, 2)))]
            )
            if numbers and not _OTHER_SERIES.search(names):
                yield from _after_current(numbers, page, is_named=bool(_PAGER_NAME.search(names.lower())))
            break


def _numbers_in(row: Element) -> list[tuple[int, Element]]:
    """Each number that stands alone in a short row, and the element that holds it."""
    nodes = list(islice(row.descendants, _MAX_PAGER_NODES))
    if len(nodes) == _MAX_PAGER_NODES or short_text(row, 200) is None:
        return []
    texts = [node for node in nodes if type(node) is Text]
    found = [(_number(text.data.strip().lower()), text.parent) for text in texts]
    return [(number, holder) for number, holder in found if number is not None and type(holder) is Element]


def _after_current(numbers: list[tuple[int, Element]], page: _Page, *, is_named: bool) -> Iterator[Element]:
    if not is_named and numbers[0][0] != 1:
        return
    for (number, holder), (following, next_holder) in pairwise(numbers):
        link = next_holder.closest("a")
        if following == number + 1 and link is not None and _is_current(holder, page):
            if is_named or page.follow(link)[1] - {Relation.OTHER, Relation.RELATED, Relation.RAISED}:
                yield link
            return


def _is_current(holder: Element, page: _Page) -> bool:
    link = holder.closest("a")
    if link is None or not (link.attr("href") or "").strip("#") or link.attr("aria-current") not in (None, "false"):
        return True
    marks = (link, *elements(islice(link.ancestors, 1)))
    return any(_CURRENT_NAME.search(class_of(each)) for each in marks if each.tag in ("a", "li", "span"))
