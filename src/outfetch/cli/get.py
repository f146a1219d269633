"""`outfetch get`."""

import argparse
import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from outfetch.cli import terminal
from outfetch.cli.batch import run_batch, show_failure
from outfetch.cli.content import add_content_flags, show_content
from outfetch.cli.settings_flags import add_settings_flags
from outfetch.client.response_headers import login_headers
from outfetch.errors import FetchError, UsageError
from outfetch.excerpts.excerpt import Query
from outfetch.results import Page
from outfetch.session import Session
from outfetch.settings.schema import Settings
from outfetch.text import shorten
from outfetch.workers.offload import expect_one_page


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "outfetch [get] URL... [flags]"
    parser.epilog = """\
examples:
  outfetch https://example.com
  outfetch example.com/manual --max-chars 4000 --start 4000
  outfetch example.com/manual --find "retry limit"
  outfetch example.com/docs/ --find "retry limit" --max-pages 50
  outfetch example.com/data.zip -o data.zip
  outfetch example.com --format image -o page.png
  outfetch http://wiki.corp --allow-hosts wiki.corp"""
    parser.add_argument("urls", nargs="+", metavar="URL", help="with no scheme, https; on this machine, http")
    add_content_flags(parser)
    parser.add_argument("--prompt", metavar="TEXT", help="have the configured model answer this from the page")
    parser.add_argument("--fresh", action="store_true", help="skip the page cache, which lasts for this command")
    parser.add_argument(
        "--max-pages", type=int, metavar="N", help="with --find, --format links or -o: up to N pages under the URL"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="save the body, of any type; with --max-pages, a folder for the pages"
    )
    add_settings_flags(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    query = Query(
        args.format, args.start, find=args.find, prompt=args.prompt, fresh=args.fresh, max_pages=args.max_pages
    )
    if args.output is not None:
        _check_saving(args)
    elif query.format == "image":
        raise UsageError("A picture cannot be printed. Save it: add -o page.png.")

    async def fetch_all() -> int:
        if len(args.urls) == 1 and not query.max_pages:
            expect_one_page()
        async with Session(settings) as session:
            if args.output is not None:
                return await _save(session, args, query)
            show = partial(_show, named=len(args.urls) > 1)
            return await run_batch(args.urls, partial(session.page, query=query), show, as_json=args.json)

    return asyncio.run(fetch_all())


def _check_saving(args: argparse.Namespace) -> None:
    if len(args.urls) > 1 or not args.output.strip():
        raise UsageError("-o takes one name and saves one URL. Run the command once for each URL.")
    if args.find or args.prompt or (args.start and args.format != "image"):
        raise UsageError("-o saves the whole, so it takes no --find, --prompt or --start. Redirect the output instead.")
    if not args.max_pages and args.format not in ("markdown", "raw", "image"):
        raise UsageError("-o saves the body as it is served. To save it in a --format, redirect the output instead.")
    if args.output == "-" and (args.json or args.max_pages):
        raise UsageError("-o - writes one body to standard output, so it takes no --json or --max-pages.")


async def _save(session: Session, args: argparse.Namespace, query: Query) -> int:
    try:
        if query.max_pages:
            from outfetch.cli.save_site import save_site

            whole = replace(query, max_pages=None)
            return await save_site(session, args.urls[0], whole, query.max_pages, Path(args.output), as_json=args.json)
        from outfetch.cli.save_file import save_file, save_image

        if query.format == "image":
            return await save_image(session, args.urls[0], query, args.output, as_json=args.json)
        return await save_file(session, args.urls[0], args.output, as_json=args.json)
    except FetchError as error:
        show_failure(args.urls[0], error, as_json=args.json, named=False)
        return terminal.exit_status(error)


def _show(page: Page, *, named: bool) -> None:
    if named:
        terminal.show(f"==> {page.final_url} <==")
    status = [] if 200 <= page.status < 300 else [f"{page.final_url} answered with HTTP status {page.status}."]
    asked = [f"{name}: {shorten(value, 300)}" for name, value in login_headers(page.status, page.headers).items()]
    similar = [f"Similar page: {url} {page.suggestion_titles.get(url, '')}".rstrip() for url in page.suggestions]
    show_content(page, status + asked + similar + page.notes, page.next_page)
    if named:
        terminal.show("")
