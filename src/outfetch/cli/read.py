"""`outfetch read`."""

import argparse
import asyncio
import mimetypes
import re
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from outfetch.cli import terminal
from outfetch.cli.content import add_content_flags, show_content
from outfetch.cli.settings_flags import add_settings_flags
from outfetch.convert import detect_type
from outfetch.convert.document import Document
from outfetch.convert.limits import Readable, limit_for, readable
from outfetch.convert.registry import HTML, OFFICE, OFFICE_TYPES
from outfetch.convert.run import read_async
from outfetch.convert.scope import named_page
from outfetch.errors import UsageError
from outfetch.excerpts.dispatch import FROM_FULL, document_to_search, take_excerpt
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_url
from outfetch.workers.offload import expect_one_page, offload

if TYPE_CHECKING:
    from outfetch.convert.explain import Explanation

_SHOWN_CHARS = 80
_DESCRIPTION = ("content_type", "title", "author", "published", "site", "language", "next_page")
_OTHER_ENDINGS = (".pdf", ".gz", ".mht", ".mhtml")
_MORE_TYPES = {
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".ipynb": "application/x-ipynb+json",
    **{f".{name}": media for name, media in OFFICE_TYPES.items()},
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "outfetch read FILE [flags]"
    parser.epilog = "examples:\n  outfetch read saved.html --url https://example.com/a\n  outfetch read - < paper.pdf"
    parser.add_argument("file", metavar="FILE", help="a saved page, document or text file, or - for standard input")
    parser.add_argument("--url", help="where the page came from, to make its links absolute")
    parser.add_argument(
        "--content-type", metavar="TYPE", help="such as 'text/html; charset=gbk' (default: by its name)"
    )
    add_content_flags(parser)
    parser.add_argument(
        "--explain", action="store_true", help="print the page's type, and the step that dropped or kept each block"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="with --format image: save a PDF's FILE#page=N here")
    add_settings_flags(parser, only=("max_chars", "max_bytes", "max_pdf_bytes", "timeout"))


def run(args: argparse.Namespace, settings: Settings) -> int:
    query = Query(args.format, args.start, settings.max_chars, args.find)
    url = parse_url(args.url) if args.url else None
    if query.format == "image" or args.output is not None:
        return _save_picture(args, settings, url)
    file = _load(args.file, args.content_type or _type_by_name(args.file), settings)
    explanation = asyncio.run(_explain(file, url, query, settings.timeout)) if args.explain else None
    document, excerpt = asyncio.run(_read(file, url, query, settings.timeout))
    notes = [*filter(None, [file.cut_note]), *document.notes, *excerpt.notes]
    if args.json:
        record = {name: getattr(document, name) for name in _DESCRIPTION} | asdict(excerpt)
        del record["start"]
        record |= {"truncated": excerpt.truncated or document.cut or bool(file.cut_note), "notes": notes}
        terminal.show_json(record | ({"explanation": _as_record(explanation)} if explanation else {}))
    elif explanation:
        terminal.show(_as_text(explanation))
        for note in notes:
            terminal.warn(note)
    else:
        show_content(excerpt, notes, document.next_page)
    return 0


def _save_picture(args: argparse.Namespace, settings: Settings, url: Url | None) -> int:
    from outfetch.cli.save_file import output_file

    if args.format != "image" or not args.output or args.start or args.explain or (args.json and args.output == "-"):
        raise UsageError("Save a page of a PDF like this: outfetch read FILE#page=3 --format image -o page.png")
    name, page = re.split("#(?=page=)|$", args.file, maxsplit=1)
    file = _load(name, args.content_type, settings)
    drawn = asyncio.run(_draw(file, page or (url.fragment if url else ""), settings.timeout))
    with output_file(args.output) as output:
        size = output.write(drawn.image)
    if args.json:
        terminal.show_json(
            {"file": args.output, "content_type": drawn.content_type, "size": size, "notes": drawn.notes}
        )
    elif args.output != "-":
        for note in [*drawn.notes, f"Saved {size:,} bytes as {args.output}."]:
            terminal.warn(note)
    return 0


async def _draw(file: Readable, fragment: str, seconds: float) -> Document:
    deadline = Deadline("drawing", "Raise --timeout.")
    async with deadline.enforce(seconds):
        return await read_async(file.body, None, f"#{fragment}", format="image", deadline=deadline, reader=file.reader)


def has_known_ending(name: str) -> bool:
    return bool(detect_type.reader_by_path(name) or _type_by_name(name) or name.lower().endswith(_OTHER_ENDINGS))


def _type_by_name(name: str) -> str | None:
    # Python's own table: the system's differs from machine to machine. Other files are known by their bytes.
    known = mimetypes.MimeTypes().types_map[True] | _MORE_TYPES
    guess = known.get(Path(name).suffix.lower(), "")
    return guess if guess.startswith("text/") or guess.endswith(("json", "xml")) or OFFICE.has_type(guess) else None


def _load(name: str, content_type: str | None, settings: Settings) -> Readable:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            body = file.read(detect_type.SNIFF_BYTES)
            limit = limit_for(content_type, body, settings, name)
            while len(body) <= limit.most and (more := file.read(min(limit.most + 1, 2**25))):
                body += more
    except OSError as error:
        advice = "To fetch a URL, run `outfetch URL`." if "://" in name else "Check the path."
        raise UsageError(f"Cannot read {name}: {error.strerror}. {advice}") from None
    return readable(content_type, body, settings, name)


async def _read(file: Readable, url: Url | None, query: Query, seconds: float) -> tuple[Document, Excerpt]:
    expect_one_page()
    deadline = Deadline("converting", "Raise --timeout.")
    convert = partial(
        read_async, file.body, file.content_type, url.resource if url else None, deadline=deadline, reader=file.reader
    )
    fragment = url.fragment if url else ""
    async with deadline.enforce(seconds):
        main = await convert(format=query.format, first_page=named_page(fragment))
        if main.image:
            raise detect_type.not_text(main.content_type)
        document = await document_to_search(main, query, fragment, partial(convert, format="full"), deadline)
        if document is not main:
            document = replace(document, notes=(*document.notes, FROM_FULL))
        return document, await take_excerpt(document, query, fragment, deadline)


async def _explain(file: Readable, url: Url | None, query: Query, seconds: float) -> "Explanation":
    address = url.resource if url else None
    if query.format in ("raw", "links"):
        raise UsageError(f"--format {query.format} chooses no blocks, so --explain has nothing to show. Leave one out.")
    if file.reader is not HTML:
        raise UsageError("--explain is for HTML pages, and this file is not read as one. Leave it out.")
    from outfetch.convert.explain import explain  # It loads the HTML parser, which a plain `read` may not need.

    deadline = Deadline("converting", "Raise --timeout.")
    async with deadline.enforce(seconds):
        return await offload(
            explain, file.body, file.content_type, address, query.format, size=len(file.body), deadline=deadline
        )


def _as_record(explanation: "Explanation") -> dict[str, object]:
    return explanation._asdict() | {"blocks": [block._asdict() for block in explanation.blocks]}


def _as_text(explanation: "Explanation") -> str:
    blocks = explanation.blocks
    width = max(map(len, explanation.steps), default=0)
    lines = [
        f"Page type: {explanation.page_type}. {explanation.page_type_meaning}",
        f"Kept {sum(block.kept for block in blocks):,} of {len(blocks):,} blocks.",
    ]
    if blocks:
        lines += ["", f"{'':7}  {'STEP':{width}}  SCORE  TEXT"]
        for kept, step, score, text in blocks:
            shown = text if len(text) <= _SHOWN_CHARS else f"{text[: _SHOWN_CHARS - 1]}…"
            figure = "" if score is None else f"{score:.2f}"
            lines.append(f"{'kept' if kept else 'dropped':7}  {step:{width}}  {figure:5}  {shown}")
        lines += ["", "Steps:", *(f"  {step:{width}}  {meaning}" for step, meaning in explanation.steps.items())]
    return "\n".join(lines)
