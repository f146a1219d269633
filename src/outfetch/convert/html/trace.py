"""Record which step of reading a page dropped or kept each block, for `outfetch read --explain`."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Literal, NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.html.blocks import BLOCK_TAGS, Block, Layout
from outfetch.convert.html.dom import Element, Node, Text

PageType = Literal[
    "general", "listing", "product", "manual", "application", "documentation", "thread", "menu", "challenge", "whole"
]  # fmt: skip
PAGE_TYPES: dict[PageType, str] = {
    "general": "An article or any other ordinary page. A model scores each block, and rules correct it.",
    "listing": "It shows a list of entries that lead to other pages, such as results or files. Each is kept.",
    "product": "It offers one product, whose name, price and availability are kept beside what the model chose.",
    "manual": "A documentation generator made it, or it is built like a manual. All but the navigation is kept.",
    "application": "A script built the page in a browser. All but the navigation is kept.",
    "documentation": "Its address or files suggest documentation. The box around the main text is kept whole.",
    "thread": "It has posts that are marked up alike. Each is kept, under its author, date, votes and parent.",
    "menu": "It has little but menus, so they are kept.",
    "challenge": "It only asks for proof that the visitor is human, so nothing is kept.",
    "whole": "All that is visible is kept, because the format is full or the page has too many blocks to score.",
}

Step = Literal[
    "rewrite", "hidden", "navigation", "outside-main", "whole-page", "manual-menu", "model", "sidebar", "region",
    "boilerplate", "always-keep", "cleanup", "thread", "list", "teasers", "product", "nothing-chosen", "documentation",
    "footnote", "json-ld", "challenge",
]  # fmt: skip
# In the order in which they run.
STEPS: dict[Step, str] = {
    "rewrite": "Removed or replaced as markup was simplified: line numbers, buttons, tab labels, drawn formulas.",
    "hidden": "A visitor does not see it as text: hidden by an attribute or a style, or inside a control or a drawing.",
    "navigation": "The page marks it as a menu, masthead, footer or dialog.",
    "outside-main": "It stands outside the element that the page marks as its main content.",
    "whole-page": "This type of page is kept whole.",
    "manual-menu": "Its box is named as a manual's navigation or footer.",
    "model": "The model's score, from 0 to 1, against a threshold that is set for each page.",
    "sidebar": "The model would keep it, but it is a side box, a comment, a cookie notice or a line of links.",
    "region": "Its score is low, but it stands within or beside kept text.",
    "boilerplate": "It is a label such as 'Related' over a box of links.",
    "always-keep": "It is the title, its lead, a price, a table of data, a diff, or the heading over kept text.",
    "cleanup": "It is a button, an icon, a closed menu, a second copy, a closing line, or a last heading with no text.",
    "thread": "Posts, comments and the state are kept. Bylines become one line; profiles and buttons are dropped.",
    "list": "It belongs to a list of like entries, which is kept as one.",
    "teasers": "It belongs to a list of like entries that is dropped as one, or is a button that each entry has.",
    "product": "It is the product's name, price or availability. What the page declares and does not show is added.",
    "nothing-chosen": "No block was chosen, so all are kept.",
    "documentation": "It is in the same box as the main text of a page of documentation.",
    "footnote": "It is a footnote to kept text.",
    "json-ld": "The page says little, so this was added from its JSON-LD.",
    "challenge": "It is the text of a bot challenge.",
}

_BLOCKS = ",".join(BLOCK_TAGS)


class Decision(NamedTuple):
    """What became of one block."""

    kept: bool
    step: Step
    """The last step that changed whether it is kept."""
    score: float | None
    """The model's, if it was asked."""
    text: str


class Trace:
    """Follows one page through reading, and works out what each step changed by comparing before and after.

    The early steps remove nodes from the tree, and report to `tree_changed`. The later ones mark which blocks of a
    layout to keep, and report to `marked`. Reading makes a trace only when asked to explain.
    """

    def __init__(self) -> None:
        self.page_type: PageType = "general"
        self.scores: Sequence[float] = ()
        self._positions: dict[Node, int] = {}
        self._blocks_of_texts: dict[Text, Element | None] = {}
        self._removed: list[tuple[int, Decision]] = []
        self._blocks: list[Block] = []
        self._marks: dict[int, tuple[bool, Step]] = {}
        self._added: list[Decision] = []

    def start(self, body: Element) -> None:
        """Begin with a freshly parsed page, and forget any earlier one."""
        self._blocks_of_texts = _texts_in(body)
        self._positions = {text: position for position, text in enumerate(self._blocks_of_texts)}
        self._removed, self._marks, self.scores = [], {}, ()

    def tree_changed(self, step: Step, *roots: Element | None) -> None:
        """Credit `step` with removing the text that is no longer under any of `roots`."""
        before, self._blocks_of_texts = self._blocks_of_texts, _texts_in(*filter(None, roots))
        position = 0
        for text in self._blocks_of_texts:  # New text takes the position of the text before it.
            position = self._positions.setdefault(text, position)
        gone = (text for text in before if text not in self._blocks_of_texts)
        for _, group in groupby(gone, before.get):
            texts = list(group)
            if words := one_line(" ".join([text.data for text in texts])):
                self._removed.append((self._positions[texts[0]], Decision(False, step, None, words)))

    def laid_out(self, layout: Layout) -> None:
        self._blocks = layout.blocks

    def marked(self, keep: Sequence[bool], step: Step, *, dropped_by: Step | None = None) -> None:
        """Credit `step` with each mark that is new or changed, or `dropped_by` if the block is now dropped."""
        for index, kept in enumerate(keep):
            if index not in self._marks or self._marks[index][0] != kept:
                self._marks[index] = kept, step if kept else dropped_by or step

    def added(self, step: Step, layout: Layout) -> None:
        """Note blocks that are not in the page's markup, and follow its content."""
        self._added += [Decision(True, step, None, block.text) for block in layout.blocks]

    def decisions(self) -> list[Decision]:
        """One for each block, in the page's order."""
        placed = list(self._removed)
        position = 0
        for index, block in enumerate(self._blocks):
            position = next(self._positions_in(block), position)
            score = round(self.scores[index], 2) if self.scores else None
            placed.append((position, Decision(*self._marks[index], score, one_line(block.text))))
        return [decision for _, decision in sorted(placed, key=lambda pair: pair[0])] + self._added

    def _positions_in(self, block: Block) -> Iterator[int]:
        nodes = chain.from_iterable(chain([node], node.descendants) for node in block.nodes or [block.box.element])
        return (self._positions[node] for node in nodes if node in self._positions)


def _texts_in(*roots: Element) -> dict[Text, Element | None]:
    """Each piece of text that is not blank or a script's source, with the block element around it."""
    texts = (node for root in roots for node in root.descendants if type(node) is Text and node.data.strip())
    return {text: text.closest(_BLOCKS) for text in texts if not text.closest("script,style")}
