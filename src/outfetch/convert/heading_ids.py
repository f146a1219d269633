"""A heading's words without its markup, and the fragment that names it."""

import re
from collections.abc import Iterable

from outfetch.convert.document import Heading

_TARGET = r"\((?:[^ ()]|\([^ ()]{0,200}\)){0,2000}\)"
_MARKUP = re.compile(
    rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|(?P<ticks>`{{1,5}})(?P<code>[^`].{{0,300}}?)(?P=ticks)"
    rf"|!\[[^\[\]]{{0,300}}\]{_TARGET}|\[(?P<label>(?:[^\[\]]|\[[^\[\]]{{0,100}}\]){{0,300}})\]{_TARGET}"
    r"|\*+(?=\S)|(?<=\S)\*+|~~"
)
_NOT_IN_SLUG = re.compile(r"[^\w -]")


def plain_title(markdown: str) -> str:
    if "[" in markdown or "*" in markdown or "`" in markdown or "\\" in markdown or "~" in markdown:
        return _MARKUP.sub(_words, markdown).strip()
    return markdown


def _words(match: re.Match[str]) -> str:
    return match["escaped"] or match["code"] or _MARKUP.sub(_words, match["label"] or "")


def slugs(headings: Iterable[Heading]) -> dict[str, int]:
    """As GitHub makes them: a repeated title gets -1, -2 and so on."""
    counts: dict[str, int] = {}
    anchors: dict[str, int] = {}
    for heading in headings:
        slug = _NOT_IN_SLUG.sub("", heading.title.lower()).replace(" ", "-")
        counts[slug] = repeats = counts.get(slug, -1) + 1
        anchors.setdefault(f"{slug}-{repeats}" if repeats else slug, heading.start)
    return anchors
