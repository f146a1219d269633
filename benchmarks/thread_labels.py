"""Label the posts of a thread from the page's own data, or from a set's labels.

The `harvest-` pages come from fhgr/harvest (Apache-2.0), labelled by its authors. The others are labelled by their
microdata, or by the selectors below, which a model wrote for sites that nest their replies.
"""

import re
from typing import NamedTuple

from turbohtml import parse

# The post with its replies, then its author's name and its text within that.
NESTED = (
    (".thing.comment", ".entry .author", ".entry .md"),  # Reddit
    ("li.comments_subtree", ".byline a[href^='/~']:not(:has(img))", ".comment_text"),  # Lobsters
    ("li.comment:has(> article)", ".person-listing > span", ".md-div"),  # Lemmy
)
POST_TYPES = ",".join(f'[itemtype$="/{name}"]' for name in ("Question", "Answer", "Comment", "DiscussionForumPosting"))
# What the labels are taken from. Reading a page without it shows what structure alone gives.
DECLARATIONS = re.compile(
    r"""\s(?:item(?:prop|type|scope)|data-(?:author[\w-]*|score))(?:=(?:"[^"]*"|'[^']*'))?(?=[\s/>])""", re.I
)


class Label(NamedTuple):
    kind: str
    """"forum", "answer" for a question or an answer, "comment" for a comment on one, or "nested"."""
    text: str
    author: str | None = None
    date: str | None = None
    votes: str | None = None
    is_accepted: bool = False
    parent: str | None = None


def labels(page: dict) -> list[Label]:
    tree = parse(page["html"].replace("noscript", "div"))
    if "posts" in page:
        names = {link.attr("href"): text for link in reversed(tree.select("a[href]")) if (text := _first_text(link))}
        return [
            Label("forum", post["text"], _harvest_author(post["author"], names))
            for post in page["posts"]
            if post["text"]
        ]
    tree.remove("blockquote,aside.quote,script,style")
    return _nested(tree) or _from_microdata(tree, page["url"])


def _harvest_author(author: str | None, names: dict[str, str]) -> str | None:
    """The set gives a name, or the address of a profile."""
    name = names.get(author) if author and re.search(r"[/?]|^#|^javascript:", author) else author
    return None if name in ("Quote", "Comments Submitted") else name  # The set's labels point at a button there.


def _first_text(element) -> str:
    return next((" ".join(text.split()) for text in element.stripped_strings if len(text) > 1), "")


def _nested(tree) -> list[Label]:
    for post, author, text in NESTED:
        found = []
        for each in tree.select(post):
            if body := _own(each, text, post):
                parent = each.parent.closest(post)
                names = [(name := one and _own(one, author, post)) and name.text for one in (each, parent)]
                name, parent_name = (one and one.strip() for one in names)
                if parent is None or parent_name:
                    found.append(Label("nested", body.text, name, parent=parent_name))
        if found:
            return found
    return []


def _own(post, selector: str, posts: str):
    return next((each for each in post.select(selector) if each.parent.closest(posts) == post), None)


def _from_microdata(tree, url: str) -> list[Label]:
    found = []
    has_answers = tree.select_one('[itemtype$="/Question"] [itemprop=upvoteCount]') is not None
    for item in tree.select(POST_TYPES):
        text, author, date, votes = (
            _own(item, selector, POST_TYPES)
            for selector in (
                "[itemprop=text]",
                "[itemprop=author]",
                "time[itemprop=dateCreated],time[itemprop=datePublished]",
                "[itemprop=upvoteCount]",
            )
        )
        if text is None or not text.text.strip():
            continue
        name = author and author.select_one("[itemprop=name]")
        kind = "forum" if not has_answers else "comment" if item.attr("itemtype").endswith("Comment") else "answer"
        found.append(
            Label(
                kind,
                text.text,
                name and (name.attr("content") or name.text).strip(),
                date and (date.attr("datetime") or "")[:10],
                votes and (votes.attr("content") or votes.text).strip(),
                # Nobody can accept an answer on Zhihu, which calls its first one accepted.
                "acceptedAnswer" in (item.attr("itemprop") or "") and "zhihu.com" not in url,
            )
        )
    return found
