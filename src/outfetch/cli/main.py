"""Picks the command, loads the settings, and turns errors into messages and exit statuses."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from outfetch.cli import terminal
from outfetch.errors import FetchError, UsageError
from outfetch.runtime import open_files
from outfetch.runtime.dependencies import missing
from outfetch.version import VERSION

COMMANDS = {
    "get": "fetch pages as Markdown (the default command)",
    "read": "convert a saved page or document",
    "check": "show the guard's verdict on a URL, without connecting to it",
    "allow": "let a private host be fetched, such as your own dev server",
    "doctor": "explain this network",
    "proxy": "report the system's proxy, or export it to a shell",
    "mcp": "serve the tools to an MCP client",
    "dsh": "manage the DeepSeek Harness plugin",
}

_VERBOSE = ("-v", "--verbose")

_EXAMPLES = """\
examples:
  outfetch https://example.com
  outfetch example.com/manual --find "retry limit"
  outfetch get --json example.com example.org
  outfetch doctor

`outfetch COMMAND --help` shows a command's flags.
exit status: 0 fetched, 1 failed, 2 bad usage or settings, 3 refused by the guard"""


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would otherwise get a legacy code page, and every newline doubled into CRLF.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    open_files.raise_limit()
    try:
        return _reported(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return 130
    except (OSError, ExceptionGroup) as raised:
        error = _os_error(raised)
        # The reader has what it wanted, as with `| head`.
        status = 0 if terminal.is_closed_pipe(error) else terminal.FAILED
        if status:
            with suppress(OSError):
                terminal.warn(_explained(error))
        # Python would complain again when it flushes at exit.
        for number in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
        return status


def _reported(argv: list[str]) -> int:
    try:
        with open_files.naming_shortage():
            return _run(argv)
    except UsageError as error:
        terminal.warn(str(error))
        return terminal.BAD_USAGE
    except FetchError as error:
        terminal.warn(f"{error.code}: {error.message}")
        return terminal.exit_status(error)
    finally:
        print(end="", flush=True)  # Not sys.stdout.flush(): that is None if the command was started without it.


def _os_error(error: Exception) -> OSError:
    """The MCP library wraps a failed write in groups. Anything else is raised again."""
    inner = error
    while isinstance(inner, ExceptionGroup):
        inner = inner.exceptions[0]
    if not isinstance(inner, OSError):
        raise error
    return inner


def _explained(error: OSError) -> str:
    if terminal.is_output_failure(error):
        return f"Cannot write the output: {error.strerror}. Free some space, or send it elsewhere."
    return f"The system refused an operation: {error}."


def _run(argv: list[str]) -> int:
    # Taken out here, so that it may stand before or after any command.
    terminal.show_log(verbose=any(word in _VERBOSE for word in argv))
    argv = [word for word in argv if word not in _VERBOSE]
    if not argv or argv[0] in ("-h", "--help", "help", "--version"):
        overview = _overview()
        overview.parse_args(["--help"] if argv[:1] == ["help"] else argv[:1])
        overview.print_help(sys.stderr)
        return terminal.BAD_USAGE
    first = argv[0]
    if first not in COMMANDS:
        _refuse_file(first)
    name = argv.pop(0) if first in COMMANDS else _default_command(first)

    # Imports make no garbage, so collecting during them, or walking them again at exit, only slows a cold start.
    gc.disable()
    from outfetch.cli.settings_flags import load_settings, with_render_value

    command = import_module(f"outfetch.cli.{name}")
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)  # For the readers and HTTP/2, which are imported once a page needs them.
    parser = terminal.Parser(prog=f"outfetch {name}", description=COMMANDS[name])
    parser.add_argument(*_VERBOSE, action="store_true", help="log each decision to standard error")
    command.configure(parser)
    argv = with_render_value(argv)
    args = (
        parser.parse_intermixed_args(argv) if name in ("get", "check", "allow", "doctor") else parser.parse_args(argv)
    )
    if name == "get" and args.urls[0] in COMMANDS:
        raise UsageError(f"The command goes before its flags: outfetch {args.urls[0]} ...")
    for url in args.urls if name == "get" else ():
        _refuse_file(url)
    settings = load_settings(args)
    # A host of one word can only be fetched if it is allowed, so any other word was meant for a command.
    if first not in (name, "localhost") and _is_word(first) and not settings.allow_hosts.match_name(first.lower(), 443):
        raise UsageError(
            f"There is no command {first!r}; `outfetch --help` lists them. For a host, write http://{first}/."
        )
    # These would otherwise fail only later, at an agent's first HTML page.
    if name in ("mcp", "dsh", "doctor") and (note := missing("turbohtml")):
        terminal.warn(note)
    status: int = command.run(args, settings)
    return status


def _refuse_file(word: str) -> None:
    """Refuse a file's name that was given for a URL. A name that may well be a host's is fetched, file or no file."""
    path = Path(word)
    if "://" in word or not os.path.isfile(word):  # noqa: PTH113 (Path.is_file raises for a long name.)
        return
    from outfetch.cli.read import has_known_ending

    start = path.parts[0]
    if word.startswith(".") or "." not in start or (start == word and has_known_ending(word)):
        raise UsageError(
            f"{word} is a file. To convert it, run `outfetch read {word}`. For a host, start with https://."
        )


def _is_word(text: str) -> bool:
    return text[:1].isalpha() and text.replace("-", "").isalpha()


def _default_command(first: str) -> str:
    if first.isalpha():
        from difflib import get_close_matches

        if close := get_close_matches(first.lower(), COMMANDS, n=1, cutoff=0.75):
            raise UsageError(
                f"There is no command {first!r}. Did you mean {close[0]}? For a host, write http://{first}/."
            )
    return "get"


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:8}{summary}" for name, summary in COMMANDS.items())
    parser = terminal.Parser(
        prog="outfetch",
        usage="outfetch URL...\n       outfetch COMMAND ...",
        description=f"Fetch the public web as Markdown, on any network, and nothing private.\n\ncommands:\n{listing}",
        epilog=_EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=f"outfetch {VERSION}")
    return parser
