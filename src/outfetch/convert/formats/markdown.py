"""Finds the title and the headings of a body that is already Markdown."""

import re

from outfetch.convert.document import Document, Heading
from outfetch.convert.heading_ids import plain_title, slugs

_FRONT_MATTER = re.compile(r"---\r?\n(.{0,4000}?)\n---\r?\n", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE)
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}\.) +)?(`{3,}+(?![^`]*`)|~{3,})")
_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)[ \t\r]*")
_NOT_A_TITLE = re.compile(r"\s*(?:[-*+>|<]|\d+\. |$)| {4}|\t")
_CUSTOM_ID = re.compile(r"\{ ?#([\w-]+) ?\}$")
_MAX_TITLE_CHARS = 300


def read_markdown(source: str, content_type: str, *, plain: bool) -> Document:
    front = _FRONT_MATTER.match(source)
    named = _FRONT_TITLE.search(front[1]) if front else None
    kept = [source[: front.end() - 1]] if front and not plain else []
    offset = len(kept[0]) + 1 if kept else 0
    headings: list[Heading] = []
    anchors: dict[str, int] = {}
    fence = ""
    paragraph: list[tuple[int, str]] = []
    for line in source[front.end() if front else 0 :].split("\n"):
        marker = _FENCE.match(line)
        shown: str | None = line
        if fence:
            if marker and marker[1].startswith(fence) and line.strip() == marker[1]:
                fence, shown = "", None
        elif marker:
            fence, shown, paragraph = marker[1], None, []
        elif atx := _ATX.match(line):
            text = atx[2].rstrip()
            if text.rstrip("#").endswith(" "):
                text = text.rstrip("#").rstrip()
            if custom := _CUSTOM_ID.search(text):
                anchors[custom[1]] = offset
                text = text[: custom.start()].rstrip()
            shown, paragraph = plain_title(text), []
            headings.append(Heading(len(atx[1]), shown, offset))
        elif _UNDERLINE.fullmatch(line):
            if len(paragraph) == 1 and not _NOT_A_TITLE.match(paragraph[0][1]):
                headings.append(Heading(1 if "=" in line else 2, plain_title(paragraph[0][1].strip()), paragraph[0][0]))
            shown, paragraph = None, []
        else:
            paragraph = [*paragraph[:1], (offset, line)] if line.strip() else []
            if plain:
                shown = line[: len(line) - len(line.lstrip())] + plain_title(line.lstrip().removeprefix("> "))
        if not plain:
            shown = line
        if shown is not None:
            kept.append(shown)
            offset += len(shown) + 1
    title = named[1].strip().strip("\"'") if named else next((each.title for each in headings if each.level == 1), "")
    return Document(
        "\n".join(kept), title[:_MAX_TITLE_CHARS], content_type, (), tuple(headings), slugs(headings) | anchors
    )
