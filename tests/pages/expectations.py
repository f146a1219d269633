"""Rewrites the expected Markdown of every page in this folder: python -m tests.pages.expectations

A page is NAME.html, in UTF-8, and its first line is its address: <!-- https://example.com/path -->. NAME.md records
what outfetch makes of it, faults included, so that any change to reading shows as a diff.
"""

import re
from pathlib import Path

import outfetch

FOLDER = Path(__file__).parent
PAGES = sorted(FOLDER.glob("*.html"))
COMMAND = "python -m tests.pages.expectations"
FIELDS = ("title", "author", "published", "site", "language", "refresh_url", "next_page")


def text_of(path):
    """The same text whatever line ends a checkout gave it, and with or without a BOM."""
    return path.read_text(encoding="utf-8-sig")


def reading_of(page):
    first_line, _, html = text_of(page).partition("\n")
    address = re.fullmatch(r"<!--\s*(https?://\S+)\s*-->", first_line.strip())
    if not address:
        raise ValueError(f"The first line of {page.name} must be its address: <!-- https://example.com/path -->")
    document = outfetch.read(html.encode(), "text/html; charset=utf-8", address[1])
    fields = [f"{name}: {value}" for name in FIELDS if (value := getattr(document, name))]
    notes = [f"note: {note}" for note in document.notes]
    return "\n".join(["---", *fields, *notes, "---", "", document.content]).rstrip("\n") + "\n"


def rewrite():
    for page in PAGES:
        expectation, reading = page.with_suffix(".md"), reading_of(page)
        if not expectation.exists() or text_of(expectation) != reading:
            expectation.write_text(reading, encoding="utf-8", newline="\n")
            print(f"Rewrote {expectation.name}")


if __name__ == "__main__":
    rewrite()
