"""Recognise a list of files, which is content wherever it stands, and find the release that a repository names."""

import re
from itertools import islice
from urllib.parse import unquote

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.dom import Element
from outfetch.convert.html.dom_helpers import elements
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.entries import LABEL_SIZE, MOST, EntryList, link_in
from outfetch.convert.html.extract.subject import host_of

# A name with an extension, which a number's decimals are not, or a folder.
_FILE_NAME = re.compile(r"(?:[\w-]*+(?:\.[\w+-]++)++(?<![.\d]\d)|[\w.-]++/|README|LICEN[CS]E)(?: |$)")
_MAX_NAME_CHARS = 60


def starts_with_file_name(text: str) -> bool:
    return bool(_FILE_NAME.match(text, 0, _MAX_NAME_CHARS))


def is_file_list(each: EntryList) -> bool:
    """Whether each entry starts with a link whose text is the end of its address, and some are names of files."""
    names = []
    for number, entry in enumerate(each.entries, 1):
        for link in entry.element.select("a[href]")[:2] or [entry.link]:
            name, path = link.text.strip().rstrip("@"), unquote(link.attr("href") or "").partition("?")[0]
            is_host = name.removeprefix("www.") == host_of(path)
            if name.strip("/") and f"/{path}".rstrip("/").endswith(f"/{name}".rstrip("/")) and not is_host:
                names.append(name)
                break
        if number - len(names) > max(len(each.entries) * (1 - MOST), 1):
            return False
    return any(map(starts_with_file_name, names))


def drop_repeated_names(table: Element) -> None:
    """A table of files may have its first column twice, for narrow screens and for wide ones."""
    rows = [list(islice(elements(row), 2)) for row in table.select("tr")]
    copies = [row[0] for row in rows if len(row) == 2 and row[0].text.split() == row[1].text.split() != []]
    for cell in copies if len(copies) > len(rows) * MOST else ():
        cell.extract()


def keep_release(keep: list[bool], layout: Layout, measures: Measures) -> None:
    """Keep the link to the latest release, and the label over it."""
    if (link := layout.boxes[-1].element.select_one(site_markup.RELEASE_LINKS.selector)) is None:
        return
    for index, block in enumerate(layout.blocks):
        if block.link_chars and not measures.prose[index] and link_in(block) == link:
            keep[index] = True
            if index and measures.sizes[index - 1] < LABEL_SIZE:
                keep[index - 1] = True
