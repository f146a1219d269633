"""The part of a document that a caller asked for: a window, a section, or the passages that match."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from outfetch.convert.document import FORMATS, Document, Format, Heading
from outfetch.errors import UsageError
from outfetch.excerpts.fragments import locate, section
from outfetch.excerpts.outline import outline
from outfetch.excerpts.paging import Budget, window_end
from outfetch.text import shorten

if TYPE_CHECKING:
    from outfetch.excerpts.find.best_passages import BestPassages

MAX_FIND_CHARS = 2000
MAX_PROMPT_CHARS = 20_000
MAX_PAGES = 1000


@dataclass(frozen=True, slots=True)
class Query:
    """The arguments of one call.

    With `find` or `prompt`, `start` leaves out what precedes it. With both, `find` picks what the model is sent of a
    page that is too long for it.
    """

    format: Format = "markdown"
    start: int = 0
    max_chars: int | None = None
    find: str | None = None
    prompt: str | None = None
    max_utf8_bytes: int | None = None
    max_utf16_units: int | None = None
    render: str | None = None
    """`auto`, `always` or `off` for this call. None leaves it to the setting."""
    fresh: bool = False
    max_pages: int | None = None
    copy: str = ""
    """Where callers share a cache, the id of this read. A no-store page serves no read with another id."""
    brief: bool = False
    """Whether `find` leaves out weaker passages that would fit, since the reader pays for each."""

    def __post_init__(self) -> None:
        spelled = self.format.strip().lower() if isinstance(self.format, str) else self.format
        if spelled not in FORMATS:
            raise UsageError(f"format must be one of {', '.join(FORMATS)}, not {_shown(self.format)}.")
        object.__setattr__(self, "format", spelled)
        _check_count("start", self.start, 0, "Use 0 for the beginning, or the next offset of the previous reply.")
        for name in ("max_chars", "max_utf8_bytes", "max_utf16_units"):
            if getattr(self, name) is not None:
                _check_count(name, getattr(self, name), 1, "Leave it out for the default size.")
        object.__setattr__(self, "find", _words("find", self.find, MAX_FIND_CHARS))
        object.__setattr__(self, "prompt", _words("prompt", self.prompt, MAX_PROMPT_CHARS))
        if self.format == "image" and (self.find or self.prompt or self.max_pages):
            raise UsageError('format "image" gives one picture, so it takes no find, prompt or max_pages.')
        if not isinstance(self.fresh, bool):
            raise UsageError(f"fresh must be true or false, not {_shown(self.fresh)}.")
        if self.max_pages is not None:
            _check_count("max_pages", self.max_pages, 1, "Leave it out to read one page.")
            if self.max_pages > MAX_PAGES:
                raise UsageError(f"max_pages is {self.max_pages}, and the limit is {MAX_PAGES}. Give a smaller number.")

    @property
    def budget(self) -> Budget:
        return Budget(self.max_chars, self.max_utf8_bytes, self.max_utf16_units)


@dataclass(frozen=True, slots=True)
class Excerpt:
    content: str
    truncated: bool
    """Whether a window or an answer was cut."""
    total_chars: int
    """Of the whole document."""
    next_start: int | None = None
    """Where to read on, after a window that was cut or after a section."""
    outline: list[Heading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """About this excerpt; the document has notes of its own."""
    start: int | None = None
    """Where `content` starts in the document. None if it is not one stretch of it, as with `find`."""


def excerpt_of(document: Document, query: Query, fragment: str = "", *, redirected: bool = False) -> Excerpt:
    """Takes the part that `query` asks for. `fragment` is percent-encoded; if `redirected`, a server chose it."""
    if query.start and query.start >= len(document.content):
        return past_the_end(document, query)
    if query.find:
        return _matches(document, query, query.find)
    if not fragment:
        return window(document, query, query.start)

    # The note leaves out a fragment that a server chose, since no note quotes a server.
    name = "the section that the redirect names" if redirected else fragment_name(fragment)
    # After a redirect the caller asked for the whole page, so the fragment only says where to start.
    span = None if redirected else section(document, fragment)
    if span and (excerpt := _section_excerpt(document, query, span, f"the section {name}")):
        return excerpt
    if query.start:
        return window(document, query, query.start)
    start = locate(document, fragment)
    if start is None or (start and start >= len(document.content)):
        notes = [] if redirected else [f"{name} was not found in the content, so this starts at the top."]
        return window(document, query, 0, notes)
    way_back = "fetch the final URL without its fragment" if redirected else "leave the fragment off the URL"
    notes = [f"This starts at {name}, offset {start}. To read what precedes it, {way_back}."] if start else []
    return window(document, query, start, notes)


def window(document: Document, query: Query, start: int, notes: list[str] | None = None) -> Excerpt:
    """As much as fits from `start` on. A first window that is cut has the outline of what follows it."""
    total = len(document.content)
    end = window_end(document.content, start, query.budget)
    if end == total:
        return Excerpt(document.content[start:], False, total, notes=notes or [], start=start)
    headings, thinned = ([], []) if query.start else outline_from(document.headings, end, query)
    return Excerpt(document.content[start:end], True, total, end, headings, (notes or []) + thinned, start)


def span_window(document: Document, query: Query, span: tuple[int, int], name: str) -> Excerpt | None:
    """A window that stays within `span`, which the note calls `name`. None if `query.start` lies outside it."""
    first, last = span
    start, total = query.start or first, len(document.content)
    if not first <= start < last:
        return None
    fits = query.budget.reach(document.content, start) >= last
    end = last if fits else window_end(document.content, start, query.budget)
    note = f"This is {name}: characters {first} to {last} of {total}."
    if end < last:
        return Excerpt(document.content[start:end], True, total, end, notes=[note], start=start)
    if last < total:
        note += f" To read what follows it, pass start={last}."
    return Excerpt(document.content[start:last], False, total, notes=[note], start=start)


def past_the_end(document: Document, query: Query) -> Excerpt:
    total = len(document.content)
    return Excerpt(
        "", False, total, notes=[f"Nothing remains at offset {query.start}: the page has {total} characters."]
    )


def fragment_name(fragment: str) -> str:
    return "#" + shorten(unquote(fragment))


def outline_from(headings: Sequence[Heading], start: int, query: Query) -> tuple[list[Heading], list[str]]:
    """The outline of the headings from `start` on, and a note if it leaves some out."""
    remaining = [heading for heading in headings if heading.start >= start]
    shown = outline(remaining, query.max_chars)
    thinned = len(shown) < len(remaining)
    return shown, [f"The outline shows {len(shown)} of {len(remaining)} entries."] if thinned else []


def matches_excerpt(document: Document, query: Query, found: "BestPassages") -> Excerpt:
    """The reply to `find`, given its matches."""
    text, total = found.text, len(document.content)
    scope = f" from offset {query.start} on" if query.start else ""
    if not text:
        note = f'No passage{scope} matches "{shorten(query.find or "")}". Try other words, in the language of the page.'
        headings, thinned = outline_from(document.headings, query.start, query)
        return Excerpt("", False, total, None, headings, [note, *thinned])
    read_on = "To read on from one, pass its offset as start, without find."
    if found.weak:
        # The outline shows the page's own words, and is kept short because the passages may still answer.
        headings = outline([heading for heading in document.headings if heading.start >= query.start], 1)
        note = (
            f"This is a weak match: these passages{scope} have only some of the words. {read_on} If they do not "
            f"answer, try other keywords that the page would use{', or a section of the outline' * bool(headings)}."
        )
        return Excerpt(text, False, total, None, headings, [note])
    notes = [f"These are the passages{scope} that best match, best first. {read_on}"]
    if found.table_cut:
        notes.append("The table has more rows than these: read on from its offset, or find a row by its words.")
    elif found.more:
        notes.append("More passages match than fit here: use more specific words.")
    elif query.brief:
        notes[0] += " For weaker ones too, pass max_chars."
    return Excerpt(text, False, total, notes=notes)


def _section_excerpt(document: Document, query: Query, span: tuple[int, int], name: str) -> Excerpt | None:
    """A section alone, and where to read on. None if it is the whole page, or if `query.start` lies outside it."""
    first, last = span
    if last >= len(document.content.rstrip()):
        last = len(document.content)
    if (first, last) == (0, len(document.content)) or not (
        excerpt := span_window(document, query, (first, last), name)
    ):
        return None
    if excerpt.next_start is None:
        return replace(excerpt, next_start=last if last < excerpt.total_chars else None)
    headings, thinned = ([], []) if query.start else outline_from(document.headings, excerpt.next_start, query)
    return replace(excerpt, outline=headings, notes=[*excerpt.notes, *thinned])


def _matches(document: Document, query: Query, words: str) -> Excerpt:
    from outfetch.excerpts.find.best_passages import best_first

    return matches_excerpt(document, query, best_first(document, words, query.budget, query.start, brief=query.brief))


def _check_count(name: str, value: object, least: int, advice: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {_shown(value)}. {advice}")


def _words(name: str, value: object, limit: int) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise UsageError(f"{name} must be text, not {_shown(value)}.")
    if len(value) > limit:
        raise UsageError(f"{name} has {len(value)} characters, and the limit is {limit}. Shorten it.")
    # Bytes that a shell could not decode arrive as lone surrogates, which nothing downstream can encode.
    return value.encode(errors="replace").decode().strip() or None


def _shown(value: object) -> str:
    return shorten(repr(value), 40)
