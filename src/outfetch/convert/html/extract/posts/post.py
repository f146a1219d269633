"""A post of a thread, and the line that stands over it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from outfetch.convert.byline import byline
from outfetch.convert.html.blocks import Box

UNSIGNED = "(unsigned)"


@dataclass(eq=False, slots=True)
class Post:
    """One post, or one comment on a post. Numbers are indexes of the layout's blocks."""

    box: Box
    """The box of its text, or the first of them."""
    body: range
    """What its author wrote."""
    blocks: range
    """All of it, without the replies that are nested in it."""
    around: list[int] = field(default_factory=list)
    """The blocks that are neither its body nor a comment: its byline, its author's profile, its buttons."""
    comments: list["Post"] = field(default_factory=list)
    author: str | None = None
    date: str | None = None
    votes: str | None = None
    is_accepted: bool = False
    parent: "Post | None" = None
    replies_to: str | None = None
    """The name that the page gives for its parent, which need not be on the page."""
    signed_at: set[int] = field(default_factory=set)
    """The blocks from which its fields were taken."""

    def boxes_around(self) -> Iterator[Box]:
        """The box of its text and those around it, from the inside out, without the page's body."""
        box = self.box
        while box.parent:
            yield box
            box = box.parent

    def own_boxes(self) -> Iterator[Box]:
        """Those that start within it."""
        return takewhile(lambda box: box.start >= self.blocks.start, self.boxes_around())

    def byline(self) -> str:
        """The parts that the page gives. A post with none still gets a line, or it would read as the one before."""
        parent = self.replies_to or (self.parent and (self.parent.author or UNSIGNED))
        author = self.author or (None if self.date else UNSIGNED)
        return byline(author, self.date, self.votes, self.is_accepted, parent or None)
