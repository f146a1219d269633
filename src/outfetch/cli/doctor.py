"""`outfetch doctor`: reports on the proxy, DNS, the forwarder, the router and the browser, and says what to set."""

import argparse
import asyncio

from outfetch.browser.renderer import browser_status
from outfetch.cli import terminal
from outfetch.cli.settings_flags import add_settings_flags
from outfetch.doctor.diagnosis import Diagnosis, diagnose
from outfetch.doctor.hosts import HostReport
from outfetch.proxy.status import describe
from outfetch.settings.schema import Settings, config_path
from outfetch.urls.url import parse_url
from outfetch.version import VERSION


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "outfetch doctor [HOST...] [flags]"
    parser.epilog = "examples:\n  outfetch doctor\n  outfetch doctor example.org wiki.corp"
    parser.add_argument("hosts", nargs="*", metavar="HOST", help="hosts or URLs to try (default: example.com)")
    add_settings_flags(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    urls = [parse_url(host) for host in args.hosts or ["example.com"]]
    path = config_path()
    terminal.show(f"outfetch {VERSION}\nSettings file: {path}{'' if path.exists() else ' (none yet)'}")

    async def examine() -> Diagnosis:
        terminal.show("\n  ".join(["\nProxy", *await describe(settings)]))
        return await diagnose(urls, settings)

    diagnosis = asyncio.run(examine())
    for host in diagnosis.hosts:
        terminal.show(_host_section(host))
    terminal.show("\n" + "\n".join(diagnosis.network))
    terminal.show(f"Browser: {asyncio.run(browser_status(settings))}")
    terminal.show(f"\nVerdict: {diagnosis.verdict}")
    return 0 if diagnosis.healthy else terminal.FAILED


def _host_section(host: HostReport) -> str:
    return "\n".join([f"\n{host.url.authority}", *(f"  {label:8}{text}" for label, text in host.lines)])
