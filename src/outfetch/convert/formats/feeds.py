"""RSS and Atom as a list of entries."""

import re
from html import escape as escape_html
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from outfetch.convert.characters import one_line
from outfetch.convert.detect_html import is_html
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import MAX_TITLE_CHARS, described
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.inline import escape, link
from outfetch.convert.html.reader import fragment_text

MAX_ENTRIES = 10_000
MAX_GROWTH = 8
BROKEN = "The feed is cut or malformed; the entries before the fault are listed."

_EXCERPT_CHARS = 600
_MAX_DEPTH = 200
_ATOM_TEXTS = ("title", "subtitle", "summary", "content")
_PLAIN_TYPES = ("text", "plain", "text/plain")
# Feeds are often pasted together by hand, with HTML's entities and bare ampersands.
_LOOSE_TEXT = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\d+;|#x[0-9a-fA-F]+;)(\w+;)?", re.DOTALL)
_BLANK_LINE = re.compile(r"\n\s*\n")
_BLOCK_END = re.compile(r"</(?:p|div|a|li|pre|td)>|<br ?/?>", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_feed(source: str, url: str | None, format: Format, content_type: str) -> Document | None:
    """None if `source` is no feed after all."""
    feed = _Feed(source)
    if (channel := feed.channel) is None or not (feed.entries or feed.is_whole):
        return None
    plain, links = format == "text", Links(url)
    title = _line(_field(channel, "title"))
    page = _Page(plain)
    page.add_heading(1, title, title if plain else escape(title))
    page.add(_text(_field(channel, "description", "subtitle"), url, plain))
    notes = [] if feed.is_whole else [BROKEN]
    for count, entry in enumerate(feed.entries):
        if count == MAX_ENTRIES or page.length > MAX_GROWTH * len(source):
            notes.append(f"The feed was cut after {count:,} of its {len(feed.entries):,} entries.")
            break
        name = _line(_field(entry, "title")) or _line(_media(entry, "title")) or "Untitled"
        target = links.target(_target(entry))
        page.add_heading(2, name, name if plain else link(escape(name), target) if target else escape(name))
        facts = [_field(entry, "pubDate", "published", "date", "updated"), _field(entry, "creator", "author")]
        details = [*map(_line, facts), target if plain else "", links.target(_enclosure(entry))]
        page.add(" · ".join(filter(None, details)))
        caption = _text(_media(entry, "description"), target or url, plain)
        if format == "full":
            text = _text(_field(entry, "encoded", "content", "description", "summary"), target or url, plain)
            page.add(text)
            page.add("" if caption in text else caption)
        else:
            text = _text(_field(entry, "description", "summary", "encoded", "content"), target or url, plain)
            page.add(_excerpt(text or caption))
    return described(
        Document("\n\n".join(page.chunks), "", content_type, tuple(notes), tuple(page.headings)),
        title=title,
        site=title,
        author=_line(_field(channel, "creator", "author")),
        date=_line(_field(channel, "pubDate", "published", "date", "updated", "lastBuildDate")),
        language=_line(_field(channel, "language")) or channel.get("xml:lang", ""),
    )


class _Page:
    def __init__(self, plain: bool) -> None:
        self._plain = plain
        self.chunks: list[str] = []
        self.headings: list[Heading] = []
        self.length = 0

    def add(self, text: str) -> None:
        if text:
            self.chunks.append(text)
            self.length += len(text) + 2

    def add_heading(self, level: int, title: str, text: str) -> None:
        if text:
            self.headings.append(Heading(level, title[:MAX_TITLE_CHARS], self.length))
            self.add(text if self._plain else f"{'#' * level} {text}")


class _Feed:
    """The channel, the complete entries, and whether the XML was sound to its end.

    Namespaces are not resolved: feeds often fail to declare them, and a long one would be copied into every tag.
    turbohtml's feed parser is not used, because its records have no enclosure, nor the feed's author or language.
    """

    def __init__(self, source: str) -> None:
        self.channel: Element | None = None
        self.entries: list[Element] = []
        self._builder = TreeBuilder()
        self._depth = self._open_entries = 0
        self._media_prefixes = {"media"}
        parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._builder.data
        try:
            # Only HTML's named entities survive this, so that none declared by the feed can be expanded.
            parser.Parse(_LOOSE_TEXT.sub(_repaired, _CONTROLS.sub("", source.lstrip())), True)
        except expat.ExpatError:
            self.is_whole = False
        else:
            self.is_whole = True

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise expat.ExpatError
        self._media_prefixes |= {key[6:] for key, value in attributes.items() if _is_media_namespace(key, value)}
        prefix, _, local = name.rpartition(":")
        # Media RSS has a title, a description and a content of its own.
        element = self._builder.start(f"media:{local}" if prefix in self._media_prefixes else local, attributes)
        # In Atom and Media RSS a text is plain unless it says otherwise. RSS does not say.
        in_atom = self.channel is not None and self.channel.tag == "feed" and local in _ATOM_TEXTS
        if in_atom or element.tag in ("media:title", "media:description"):
            element.attrib.setdefault("type", "text")
        self._open_entries += element.tag in ("item", "entry")
        if self.channel is None and element.tag in ("channel", "feed"):
            self.channel = element

    def _end(self, name: str) -> None:
        self._depth -= 1
        element = self._builder.end(name)
        if element.tag in ("item", "entry"):
            self._open_entries -= 1
            if not self._open_entries:  # One inside another would be read once for each.
                self.entries.append(element)


def _repaired(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    return escape_html(html5.get(match[1] or "", match[0]))


def _field(parent: Element, *names: str) -> Element | None:
    fields = (field for name in names for field in parent.findall(name))
    return next((field for field in fields if len(field) or (field.text or "").strip()), None)


def _media(entry: Element, name: str) -> Element | None:
    """A field of Media RSS, which may stand in a group or a content."""
    return next((field for field in entry.iter(f"media:{name}") if (field.text or "").strip()), None)


def _is_media_namespace(attribute: str, value: str) -> bool:
    return attribute.startswith("xmlns:") and "search.yahoo.com/mrss" in value


def _holds_html(field: Element, text: str) -> bool:
    """By the field's type, or where it states none, by its text."""
    if kind := field.get("type", "").strip().lower():
        return kind not in _PLAIN_TYPES
    return is_html(text, labelled=True) or bool(_BLOCK_END.search(text))


def _line(field: Element | None) -> str:
    if field is None:
        return ""
    text = field.findtext("name") or "".join(field.itertext())
    # The tags of an XHTML title are gone already, and a title that names a tag seldom closes it.
    is_markup = field.get("type") == "html" or (("</" in text or "&#" in text) and _holds_html(field, text))
    return one_line(fragment_text(text, None, plain=True) if is_markup and not len(field) else text)


def _text(field: Element | None, url: str | None, plain: bool) -> str:
    if field is None:
        return ""
    html = field.text or ""
    if len(field):
        html = escape_html(html) if field.get("type") == "xhtml" else html
        html += "".join(tostring(child, encoding="unicode", method="html") for child in field)
    elif not _holds_html(field, html):
        html = _BLANK_LINE.sub("<p>", escape_html(html.strip())).replace("\n", "<br>")
    return fragment_text(html, url, plain=plain)


def _target(entry: Element) -> str:
    for field in entry.findall("link"):
        if field.get("rel", "alternate") == "alternate" and (href := field.get("href") or field.text):
            return one_line(href)
    identifier = one_line(entry.findtext("guid") or entry.findtext("id") or "")
    return identifier if identifier.startswith(("http://", "https://")) else ""


def _enclosure(entry: Element) -> str:
    """A podcast's episode."""
    fields = [*entry.findall("enclosure"), *(each for each in entry.findall("link") if each.get("rel") == "enclosure")]
    files = (
        each.get("url") or each.get("href", "") for each in fields if not each.get("type", "").startswith("image/")
    )
    return next(files, "")


def _excerpt(text: str) -> str:
    """Whole paragraphs, and no part of a listing. `format="full"` has the rest."""
    end = text.find("\n\n", _EXCERPT_CHARS)
    if end < 0:
        return text
    if text.count("```", 0, end) % 2:
        end = text.rfind("```", 0, end)
    return f"{text[:end].rstrip()}\n\n…"
