"""Read HTML as a document: parse it, remove what is unseen, choose the main content and write it."""

from dataclasses import dataclass
from itertools import compress

from outfetch.convert.document import Document, Format
from outfetch.convert.html import blocked_pages
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.challenges import is_challenge
from outfetch.convert.html.directory_index import rewrite_directory_index
from outfetch.convert.html.dom import Element, parse
from outfetch.convert.html.extract.omitted_note import omission_notes
from outfetch.convert.html.extract.page_type import PageType, detect_page_type
from outfetch.convert.html.extract.selection import Choice, Trimmed, choose, trim
from outfetch.convert.html.json_ld import missing_from
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.writer import Writer
from outfetch.convert.html.metadata.describe import Metadata, describe
from outfetch.convert.html.normalize.diffs import keep_diffs
from outfetch.convert.html.normalize.footnotes import Footnotes
from outfetch.convert.html.normalize.prepare import prepare
from outfetch.convert.html.pager import next_page
from outfetch.convert.html.parsing import Head, parse_page, within_limit, xhtml_as_html
from outfetch.convert.html.trace import Trace
from outfetch.convert.html.visibility import place_templates, remove_unseen

MAX_TITLE_CHARS = 300
_SMALL_APP_CHARS = 1500


@dataclass(frozen=True)
class VisiblePage:
    """A page with its unseen text removed, and what was learnt of it before that."""

    body: Element
    head: Head
    about: Metadata
    footnotes: Footnotes
    page_type: PageType
    next_page: str | None


def read_html(
    source: str, url: str | None, format: Format, *, is_xhtml: bool = False, trace: Trace | None = None
) -> Document:
    if is_xhtml or source.startswith("<?xml"):
        source = xhtml_as_html(source)
    source, notes = within_limit(source)
    page = visible_page(source, url, trace)
    head, about = page.head, page.about
    layout, choice, trimmed = _select(page, format, trace)
    if trimmed.removed and _is_all_menu(layout, trimmed, head):
        layout, choice, trimmed = _select(visible_page(source, url, trace), "full", trace)
        if trace:
            trace.page_type = "menu"

    links = Links(url, head.base)
    writer = Writer(links, format == "text", len(source), head.styles)
    writer.write(layout, choice.keep, choice.bylines)
    partial = bool(trimmed.removed) or not all(choice.keep)
    if partial:
        notes += omission_notes(layout, choice, trimmed.surroundings, is_manual=page.page_type.is_manual)
    title = about.title or next((heading.title for heading in writer.headings), "")

    refresh_url = None
    # A page this short may be a teaser, an application's empty shell, a bot challenge or a redirect.
    if sum([len(block.text) for block in compress(layout.blocks, choice.keep)]) < blocked_pages.MAX_CHARS:
        text = " ".join([block.text for block in layout.blocks])
        if head.json_ld:
            added = _write_whole(writer, missing_from(text, head.json_ld))
            if trace:
                trace.added("json-ld", added)
        if len(text) < blocked_pages.MAX_CHARS:
            refresh_url = _refresh_target(source, text, url, links) if head.refreshes else None
            around = trimmed.removed_chars()
            # A manual's page is static, so a short one is not waiting for a script.
            is_complete = bool(refresh_url) or (page.page_type.is_manual and bool(text))
            found = blocked_pages.CHALLENGE if is_challenge(text, around, head.title, source) else None
            found = found or blocked_pages.find(text, around, head, source, is_complete=is_complete)
            notes += [found] if found else [] if writer.content or refresh_url else [blocked_pages.NO_TEXT]
            if blocked_pages.CHALLENGE in notes and format != "full" and blocked_pages.says_nothing_else(text):
                writer, partial = Writer(links, True, 0), bool(text or around)
                if trace:
                    trace.page_type = "challenge"
                    trace.marked([False] * len(layout.blocks), "challenge")
    if choice.product_facts and blocked_pages.CHALLENGE not in notes:
        added = _write_whole(writer, choice.product_facts)
        if trace:
            trace.added("product", added)
    return Document(
        writer.content,
        title[:MAX_TITLE_CHARS],
        "text/html",
        (*notes, *writer.notes),
        tuple(writer.headings),
        writer.anchors,
        refresh_url,
        author=about.author,
        published=about.published,
        site=about.site,
        language=about.language,
        anchor_ends=writer.anchor_ends,
        partial=partial,
        next_page=page.next_page,
        needs_script=blocked_pages.NEEDS_JAVASCRIPT in notes,
    )


def fragment_text(html: str, url: str | None, *, plain: bool) -> str:
    """All that is visible in a piece of HTML, such as a feed's entry."""
    writer = Writer(Links(url), plain, len(html))
    _write_whole(writer, html)
    return writer.content


def visible_page(source: str, url: str | None, trace: Trace | None = None) -> VisiblePage:
    tree, body, head = parse_page(source)
    place_templates(body)
    if trace:
        trace.start(body)
    is_directory = rewrite_directory_index(body, head.title)
    footnotes = prepare(body, len(source), head.styles)
    if trace:
        trace.tree_changed("rewrite", body)
    about = describe(tree, head.styles.classes, url)
    page_type = detect_page_type(tree, head, url or "", about, is_directory=is_directory)
    following = next_page(body, head, url, is_manual=page_type.is_manual, is_article=page_type.is_thread is False)
    remove_unseen(body, head.styles, has_script=head.has_script, is_rendered=bool(head.rendered))
    if trace:
        trace.tree_changed("hidden", body)
    return VisiblePage(body, head, about, footnotes, page_type, following)


def _select(page: VisiblePage, format: Format, trace: Trace | None) -> tuple[Layout, Choice, Trimmed]:
    trimmed = Trimmed(page.body) if format == "full" else trim(page.body, page.page_type)
    layout = Layout(trimmed.body)
    if trace:
        trace.tree_changed("navigation", trimmed.body, trimmed.surroundings)
        trace.tree_changed("outside-main", trimmed.body)
        trace.laid_out(layout)
    if format == "full":
        choice = Choice([True] * len(layout.blocks))
        if trace:
            trace.page_type = "whole"
            trace.marked(choice.keep, "whole-page")
        return layout, choice, trimmed
    choice = choose(layout, page.page_type, trace)
    page.footnotes.keep(layout, choice.keep)
    if trace:
        trace.marked(choice.keep, "footnote")
    keep_diffs(layout, choice.keep)
    if trace:
        trace.marked(choice.keep, "always-keep")
    return layout, choice, trimmed


def _is_all_menu(layout: Layout, trimmed: Trimmed, head: Head) -> bool:
    """Whether to keep the menus: nothing else is left and no script will add text, or the page is a small app."""
    if head.rendered == "app":
        return trimmed.removed_chars() + sum([len(block.text) for block in layout.blocks]) < _SMALL_APP_CHARS
    return not layout.blocks and not head.has_script


def _write_whole(writer: Writer, html: str) -> Layout:
    """Write all that is visible in `html`, and return its blocks."""
    # JSON can spell half of a surrogate pair, which no encoding can write.
    source = within_limit(html.encode(errors="replace").decode())[0]
    _, body, head = parse_page(source)
    place_templates(body)
    prepare(body, len(source), head.styles)
    remove_unseen(body, head.styles)
    layout = Layout(body)
    writer.write(layout, [True] * len(layout.blocks))
    return layout


def _refresh_target(source: str, text: str, url: str | None, links: Links) -> str | None:
    try:
        # The prepared tree has lost a `<meta>` that stood in the body.
        refresh = parse(source, positions=False).meta_refresh()
    except ValueError:
        return None
    if not refresh or not blocked_pages.only_redirects(text, refresh[0]):
        return None
    target = links.absolute(refresh[1])
    return target if target and target.partition("#")[0] != (url or "").partition("#")[0] else None
