"""The flags and the output that `get` and `read` share."""

import argparse
import sys

from outfetch.cli import terminal
from outfetch.convert.document import FORMATS
from outfetch.excerpts.excerpt import Excerpt
from outfetch.results import Page


def add_content_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one line of JSON a result")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        default="markdown",
        help="the main content (default), the whole page, the content without markup, the decoded body, its links, "
        "or with -o a picture",
    )
    parser.add_argument("--start", type=int, default=0, metavar="N", help="the offset to start at, in characters")
    parser.add_argument("--find", metavar="TEXT", help="print only the passages that best match")


def show_content(shown: Page | Excerpt, notes: list[str], next_page: str | None) -> None:
    if shown.content:
        terminal.show(shown.content)
    for note in notes:
        terminal.warn(note)
    if shown.truncated and shown.next_start is not None:
        terminal.warn(f"Cut at {shown.next_start} of {shown.total_chars} characters. Next: --start {shown.next_start}")
    if next_page:
        terminal.warn(f"Next page: {next_page}")
    if shown.outline:
        terminal.warn("Outline, with the offset of each heading:")
    for heading in shown.outline:
        print(terminal.printable(f"{heading.start:9}  {'#' * heading.level} {heading.title}"), file=sys.stderr)
