"""`outfetch proxy status` and `outfetch proxy export`."""

import argparse
import asyncio
from pathlib import Path

from outfetch.cli import terminal
from outfetch.cli.settings_flags import add_settings_flags
from outfetch.proxy.shells import ALIASES, SHELLS
from outfetch.settings.schema import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    status = actions.add_parser(
        "status",
        usage="%(prog)s [--json] [flags]",
        help="show the proxy in effect, and its source",
    )
    export = actions.add_parser(
        "export",
        usage="%(prog)s [--shell SHELL] [--for URL] [flags]",
        help="print shell text that sets the proxy variables",
        epilog='In bash or zsh, apply it with: eval "$(outfetch proxy export)"',
    )
    export.add_argument(
        "--shell",
        type=str.lower,
        choices=[*SHELLS, *ALIASES],
        metavar="SHELL",
        help="bash (also for zsh), fish, powershell or cmd; by default, your login shell",
    )
    export.add_argument("--for", dest="for_url", metavar="URL", help="export the proxy that a PAC gives this URL")
    export.add_argument("--harness-file", type=Path, metavar="FILE", help="apply this dsh-system-proxy.json too")
    for action in (status, export):
        action.add_argument("--json", action="store_true", help="print one line of JSON")
        add_settings_flags(action)


def run(args: argparse.Namespace, settings: Settings) -> int:
    return asyncio.run((_status if args.action == "status" else _export)(args, settings))


async def _status(args: argparse.Namespace, settings: Settings) -> int:
    from outfetch.proxy.status import describe, proxy_status

    if args.json:
        terminal.show_json(await proxy_status(settings))
    else:
        terminal.show("\n".join(await describe(settings)))
    return 0


async def _export(args: argparse.Namespace, settings: Settings) -> int:
    from outfetch.proxy.export import proxy_export
    from outfetch.session import Session

    if args.harness_file:
        from outfetch.dsh.proxy_file import ProxyFile

        settings = ProxyFile.read(args.harness_file).for_export(settings)
    async with Session(settings) as session:
        result = await proxy_export(settings, session.router, shell=args.shell, for_url=args.for_url, for_model=False)
    if args.json:
        terminal.show_json(result)
    elif result["exported"]:
        terminal.show(str(result["command"]))
    else:
        # Not on stdout, which a shell is about to run.
        terminal.warn(str(result["reason"]))
    return 0 if result["exported"] else terminal.FAILED
