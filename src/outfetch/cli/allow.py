"""`outfetch allow`: lists and changes `allow_hosts` in the settings file."""

import argparse
import os

from outfetch.cli import terminal
from outfetch.errors import UsageError
from outfetch.settings.allow_list import AllowList, HostPattern, read_entry
from outfetch.settings.schema import ENV_PREFIX, Settings, config_path

_VARIABLE = f"{ENV_PREFIX}ALLOW_HOSTS"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "outfetch allow [--remove] [HOST[:PORT]...]"
    parser.epilog = "examples:\n  outfetch allow localhost:8000\n  outfetch allow --remove wiki.corp\n  outfetch allow"
    parser.add_argument("hosts", nargs="*", metavar="HOST[:PORT]", help="with none, list the allowed hosts")
    parser.add_argument("--remove", action="store_true", help="take the hosts out instead")
    parser.set_defaults(without_settings=True)  # The file need not exist yet.


def run(args: argparse.Namespace, _settings: Settings) -> int:
    entries, allowed = [read_entry(host) for host in args.hosts], AllowList(config_path())
    if args.remove and not entries:
        raise UsageError("Name the host to remove. `outfetch allow` lists them.")
    if args.remove and (absent := [entry.text for entry in entries if not allowed.find(entry)]):
        raise UsageError(f"{absent[0]} is not in allow_hosts in {allowed.path}. `outfetch allow` lists what is.")
    for entry in entries:
        terminal.show(_remove(allowed, entry) if args.remove else _add(allowed, entry))
    if not entries:
        for entry in allowed.entries:
            terminal.show(entry.text)
        if not allowed.entries:
            terminal.warn(f"No host is allowed in {allowed.path}.")
    if _VARIABLE in os.environ:
        terminal.warn(f"{_VARIABLE} is set, and takes the place of the file's list wherever it is.")
    return 0


def _add(allowed: AllowList, entry: HostPattern) -> str:
    if allowed.find(entry):
        return f"{entry.text} is already allowed in {allowed.path}."
    allowed.add(entry)
    return f"Allowed {entry.text} in {allowed.path}. Running servers follow that file."


def _remove(allowed: AllowList, entry: HostPattern) -> str:
    allowed.remove(entry)
    return f"Removed {entry.text} from allow_hosts in {allowed.path}."
