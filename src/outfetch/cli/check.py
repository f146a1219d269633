"""`outfetch check`: shows the guard's verdict on a URL, without connecting to its host."""

import argparse
import asyncio

from outfetch.cli import terminal
from outfetch.cli.batch import run_batch
from outfetch.cli.settings_flags import add_settings_flags
from outfetch.results import Verdict
from outfetch.session import Session
from outfetch.settings.schema import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "outfetch check URL... [flags]"
    parser.epilog = "example:\n  outfetch check https://example.com http://192.168.1.1"
    parser.add_argument("urls", nargs="+", metavar="URL")
    parser.add_argument("--json", action="store_true", help="print one line of JSON a URL")
    add_settings_flags(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    async def check_all() -> int:
        async with Session(settings) as session:
            return await run_batch(args.urls, session.check, _show, as_json=args.json)

    return asyncio.run(check_all())


def _show(verdict: Verdict) -> None:
    way = ", ".join(verdict.addresses) or "the host"
    way += f" through {verdict.proxy}" if verdict.proxy else ""
    lines = [f"{verdict.url}: would connect (route: {verdict.route}, assurance: {verdict.assurance})"]
    terminal.show("\n  - ".join([*lines, *verdict.reasons, f"it would dial {way}"]))
