"""What each block of a page says towards a thread: a date, a name, or text that a poster wrote."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, compress
from operator import attrgetter

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Block, Box, Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.page_type import PageType
from outfetch.convert.html.extract.posts.dates import MAX_LINE_CHARS, Dated, find_date
from outfetch.convert.html.extract.posts.names import Name, best_name, is_in_author_box, profile_links
from outfetch.convert.html.extract.posts.patterns import name_test, word_starts
from outfetch.convert.html.extract.records import children

_DIGITS = re.compile(r"[\d#].*")
_NUMBERS = re.compile(r"\d\d*")  # Twice as fast as "\d+", which is tried at every place.
_is_signature = name_test(r"sig(?:nat|(?<!\w...)(?:n|line)?\b)")
_is_quoted = name_test(r"quote(?<!toquote)(?:[-_]?(?:container|content|box|main))?(?![\w-])")
is_body = name_test(
    r"(?:post|message|comment|reply|topic|question|answer|usertext|markdown)[-_]*(?:body|content|text|message)"
    r"(?:wrap)?(?![-_]*[a-z])"
    f"|{word_starts(site_markup.POST_BODIES.pattern)}"
)
_is_profile = name_test(r"profil|author|poster|user[-_]?(?:info|detail|extra|section|title|card|rank)|[^-]-user\b")
# "3 Likes", "Location: Leeds"
_FACT = re.compile(r"[\d.,]+k? ?\w{1,10}$|[\w ]{2,16}[:：].{1,40}$")
_BODY_WEIGHT = 3
_MAX_ECHO_SIZE = 20
_PROFILE_WEIGHT = 0.05
_SITE_NAME = re.compile(r" [-|–·] .*")
_MAX_CHARS_AFTER_DATE = 20
_TITLE_CHARS = 16
_MIN_QUOTED_CHARS = 20


class ThreadPage:
    """A layout, and what is looked up in it for more than one post or field.

    A mark is a block that may be part of a byline: a date or a name.
    """

    def __init__(
        self,
        layout: Layout,
        measures: Measures,
        probabilities: list[float],
        dates: dict[int, Dated],
        page_type: PageType,
    ) -> None:
        self.layout = layout
        self.blocks = blocks = layout.blocks
        self.measures = measures
        self.dates = dates
        self.is_hinted = bool(page_type.is_thread)
        self.title_at, self.title_is_sure = _title(layout, measures, page_type.title)
        self._names: dict[tuple[str, str, int], Name | None] = {}
        self._places: dict[Box, str] = {}
        self._by_names: defaultdict[str, list[Box]] = defaultdict(list)
        for box in layout.boxes:
            self._by_names[box.names].append(box)
        self.signatures = blocks_of(box for box in self.named(_is_signature) if not _is_card(box, dates))
        self.signed_lines = {index for index, block in enumerate(blocks) if len(block.nodes) > 1 and _signs_off(block)}
        """Comments that are one block, which ends with a name and a date."""
        marks = {index for index, block in enumerate(blocks) if _is_name_line(block)} - self.signatures | dates.keys()
        quoted = blocks_of([box for box in layout.boxes if _is_quotation(box)])
        marks -= quoted | self.signed_lines
        self._bodies = self.named(is_body)
        self.written = _written(self._bodies, marks, blocks) - self.signatures
        """The blocks that the markup calls a post's text. Two replies may be the same word, or name a day."""
        self.marks = marks - self.written
        self.said = self._own_sizes(quoted)
        """The size of the text that a poster wrote in each block, so that a profile does not outweigh a short reply."""
        self._marks = [0, *accumulate([index in self.marks for index in range(len(blocks))])]
        self._dates = [0, *accumulate([index in self.marks and index in dates for index in range(len(blocks))])]
        self._mass = [0, *accumulate(self._weights(probabilities))]

    @cached_property
    def children(self) -> dict[Box | None, list[Box]]:
        return children(self.layout)

    def mass(self, start: int, end: int) -> float:
        """The size of what posters wrote in these blocks, weighted by the model's scores."""
        return self._mass[end] - self._mass[start]

    def marks_in(self, start: int, end: int) -> int:
        return self._marks[end] - self._marks[start]

    def dates_in(self, start: int, end: int) -> int:
        return self._dates[end] - self._dates[start]

    def name(self, index: int) -> Name | None:
        block = self.blocks[index]
        key = block.text, block.box.names, block.link_chars  # Every post has the same labels and buttons.
        if key not in self._names:
            self._names[key] = best_name(block)
        return self._names[key]

    def place(self, index: int) -> str:
        """The markup around a block. A field has the same place in every post."""
        box = self.blocks[index].box
        if box not in self._places:
            self._places[box] = f"{kind(box.parent or box)}>{kind(box)}"
        return self._places[box]

    def named(self, is_wanted: Callable[[str], bool]) -> list[Box]:
        """The boxes whose names pass a test, in no order."""
        return [box for names in filter(is_wanted, self._by_names) for box in self._by_names[names]]

    def _weights(self, probabilities: list[float]) -> list[float]:
        """The model scores all comments low, so every block gets a little weight whatever its score.

        Where the posts are a few words each, a profile's lines or a count of likes must not pass for them.
        """
        profiles = blocks_of(box for box in self.named(_is_profile) if not self.dates_in(box.start, box.end))
        bodies = blocks_of(box for box in self._bodies if not self.marks_in(box.start, box.end))
        sizes = self._with_echoes()
        weights = [(probability + 0.1) * size for probability, size in zip(probabilities, sizes, strict=True)]
        for index in compress(range(len(weights)), weights):
            if self.measures.prose[index]:
                continue
            if index in bodies or index in self.written:
                weights[index] *= _BODY_WEIGHT
            elif index in profiles or _FACT.match(self.blocks[index].text):
                weights[index] *= _PROFILE_WEIGHT
        return weights

    def _with_echoes(self) -> list[float]:
        """`said`, and the replies that repeat one another. Unlike a label, each has a box that holds other text too."""
        varied = {block.box.names for block in compress(self.blocks, self.said) if block.box.tag in ("div", "td")}
        varied.discard("")
        sizes = list(self.said)
        for index in [index for index, block in enumerate(self.blocks) if block.box.names in varied]:
            block = self.blocks[index]
            is_echo = not sizes[index] and not block.link_chars and not block.text[0].isdigit()
            if is_echo and index not in self.marks and index not in self.signatures:
                sizes[index] = min(self.measures.sizes[index], _MAX_ECHO_SIZE)
        return sizes

    def _own_sizes(self, quoted: set[int]) -> list[float]:
        """Links, signatures, bylines and whatever stands several times, its numbers aside, count for nothing."""
        measures = self.measures
        forms = [_NUMBERS.sub("", text) if len(text) <= MAX_LINE_CHARS else text for text in measures.texts]
        counts = Counter(
            [form for index, form in enumerate(forms) if index not in quoted or len(form) < _MIN_QUOTED_CHARS]
        )
        unsaid = self.signatures | self.marks | self.signed_lines
        unsaid |= {index for index, form in enumerate(forms) if counts[form] > 1 or not form} - self.written
        return [
            0 if index in unsaid else size * (1 - share)
            for index, (size, share) in enumerate(zip(measures.sizes, measures.link_shares, strict=True))
        ]


def _written(bodies: list[Box], marks: set[int], blocks: list[Block]) -> set[int]:
    """The paragraphs of those boxes that hold no mark, or one unlinked line. The others hold a byline too."""
    places = sorted(marks)
    plain = {
        box
        for box in bodies
        if bisect_left(places, box.start) == bisect_left(places, box.end)
        or (box.end - box.start == 1 and blocks[box.start].box is box and not blocks[box.start].link_chars)
    }
    boxes = (block.box for block in blocks) if plain else ()
    return {index for index, box in enumerate(boxes) if box in plain or (box.tag == "p" and box.parent in plain)}


def _is_name_line(block: Block) -> bool:
    text = block.text
    if len(text) > MAX_LINE_CHARS or (text[0] == "@" and block.link_chars < len(text) - 1):  # "@bo" addresses someone.
        return False
    return is_in_author_box(block) or (block.link_chars * 4 > len(text) and bool(profile_links(block)))


def _signs_off(block: Block) -> bool:
    text = block.text
    dash = max(text.rfind(" – "), text.rfind(" - "), text.rfind(" — "))
    if dash < 1 or len(text) - dash > MAX_LINE_CHARS or not (date := find_date(text, dash)):
        return False
    name = text[dash + 3 : date.start()]
    if not name or len(text) - date.end() > _MAX_CHARS_AFTER_DATE:
        return False
    return "comment" in block.box.names or any(link.text.strip() in name for link in profile_links(block))


def _title(layout: Layout, measures: Measures, title: str) -> tuple[int | None, bool]:
    """Its block, and whether that is sure. A link's title shares a block with tags, under a heading for the forum."""
    found, texts = measures.title_at, measures.texts
    if found == 0:  # It may be the site's name, which the page's title has too.
        tops = (at for at, level in enumerate(measures.levels) if at and level == 1 and len(texts[at]) > _TITLE_CHARS)
        found = next((at for at in tops if title.startswith(texts[at]) and texts[0] not in texts[at]), found)
    opening = title[:_TITLE_CHARS] if len(title) > _TITLE_CHARS * 2 else _SITE_NAME.sub("", title)[:_TITLE_CHARS]
    if found is not None and measures.title_is_sure and len(texts[found]) >= len(opening):
        return found, True
    own = opening if opening.isascii() else _SITE_NAME.sub("", opening)
    if found is not None and len(own.encode()) >= _TITLE_CHARS and own in texts[found]:
        return found, True
    for index, text in enumerate(texts) if opening else ():
        if len(opening) < _TITLE_CHARS:
            if text == opening and "title" in layout.blocks[index].box.names:
                return index, True
        elif text.startswith(opening) and len(text) < len(title) + MAX_LINE_CHARS:
            return index, True
    return found, measures.title_is_sure


def blocks_of(boxes: Iterable[Box]) -> set[int]:
    found: set[int] = set()
    end = 0
    for box in sorted(boxes, key=attrgetter("start")):
        found.update(range(max(box.start, end), box.end))
        end = max(box.end, end)
    return found


def kind(box: Box) -> str:
    """A box's tag and first class, without the numbers that tell one post from another."""
    return _kind(box.tag, box.names)


@lru_cache(maxsize=1024)
def _kind(tag: str, names: str) -> str:
    first = "".join(names.split()[:1])
    # A generated class has digits anywhere, and is the same in every post.
    is_generated = len(_NUMBERS.findall(first.partition("#")[0])) > 1 and first[0] == "_"
    return f"{tag}.{first.partition('#')[0] if is_generated else first[:1] + _DIGITS.sub('', first[1:])}"


def _is_card(box: Box, dates: dict[int, Dated]) -> bool:
    """The card that names a post's author and date is called a signature too."""
    return box.start in dates and box.end - box.start > 1 and box.element.select_one("[class*=user]") is not None


def _is_quotation(box: Box) -> bool:
    return box.tag == "blockquote" or ("uote" in box.names and _is_quoted(box.names))
