"""What counts for how much in a ranking. Each set was fitted on the tuning questions of its benchmark."""

from typing import NamedTuple


class Weights(NamedTuple):
    saturation: float
    """BM25's k1. The lower it is, the more it pays to have every word, and the less to repeat one."""
    carried_forward: float
    """What a match is worth to the next passage, beside 1 to its own."""
    in_title: float
    """What a match in a page's title is worth to its passages."""
    compound: float
    """Scales the terms that are made of other terms."""
    relative: float
    """Scales the words that are only near in meaning to the query's."""
    titled: float
    """The gain of a section's opening when its heading and the query say the same."""
    links: float
    """What a passage loses for being all links."""
    listing: float
    """What it loses for being code, whose names match by chance."""
    length: float
    """The power of its length by which a passage's score is divided when the reply is filled."""
    same_section: float
    """What is left of a passage's score for each 1,000 characters of its section that the reply has."""
    full_score: float
    """The score of a passage that has the whole query, as a share of what the query's words are worth."""


ONE_PAGE = Weights(
    saturation=1,
    carried_forward=0.5,
    in_title=0.5,
    compound=1,
    relative=1,
    titled=0.8,
    links=0,
    listing=0,
    length=0.2,
    same_section=1,
    full_score=0.5,
)
# In a whole manual, some passage repeats any two words of a query, and a page's title tells its subject.
MANY_PAGES = Weights(
    saturation=0.7,
    carried_forward=0.27,
    in_title=1,
    compound=0.5,
    relative=1.25,
    titled=0.45,
    links=0.45,
    listing=0.12,
    length=0.15,
    same_section=0.87,
    full_score=0.88,
)
