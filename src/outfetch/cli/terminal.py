"""What reaches the terminal, and the exit statuses."""

import argparse
import errno
import json
import logging
import re
import sys
from typing import Any, NoReturn

from outfetch.convert.characters import with_line_feeds, without_escapes
from outfetch.errors import Code, FetchError
from outfetch.urls.url import without_secrets

FAILED, BAD_USAGE, REFUSED = 1, 2, 3

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)

# C0 and C1 controls but tab and newline, and the overrides that reorder a line's text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Controls that keep two words or numbers apart, so that they cannot just be dropped.
_SEPARATORS = re.compile("[\x0b\x0c\x1c-\x1f\x85]")


class Parser(argparse.ArgumentParser):
    """An argument parser that takes no abbreviated flags, and keeps secrets out of its errors."""

    def __init__(self, **options: Any) -> None:
        # No abbreviations: a later flag would make them ambiguous and break scripts.
        super().__init__(**{"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False, **options})

    def print_help(self, file: Any = None) -> None:
        # argparse's own hides a failure to write.
        print(self.format_help(), end="", file=file)

    def error(self, message: str) -> NoReturn:
        # argparse quotes a mistyped flag whole, and its value may be a URL with a key in it.
        message = " ".join(without_secrets(word) if "://" in word else word for word in message.split(" "))
        self.exit(BAD_USAGE, printable(f"{self.prog}: {message}. See `{self.prog} --help`.\n"))


class StatusLine:
    """A line of progress, on a terminal only. It needs no escape codes, which old Windows consoles would print."""

    def __init__(self) -> None:
        self._line = ""

    def show(self, text: str) -> None:
        line = f"outfetch: {text}".ljust(len(self._line))
        if line != self._line and sys.stderr.isatty():
            self._line = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        """Erase the line. It may be shown again."""
        if self._line:
            print(f"\r{' ' * len(self._line)}\r", end="", file=sys.stderr, flush=True)
            self._line = ""


class _LogHandler(logging.Handler):
    """Writes log records to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        elapsed = f"[{record.relativeCreated / 1000:.3f} s] " if record.levelno < logging.WARNING else ""
        warn(elapsed + self.format(record))


_LOG_HANDLER = _LogHandler()


def show_log(*, verbose: bool) -> None:
    """Send outfetch's warnings, and if `verbose` its decisions, to standard error."""
    logger = logging.getLogger("outfetch")
    logger.addHandler(_LOG_HANDLER)
    logger.setLevel(logging.DEBUG if verbose else logging.NOTSET)


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of our output has gone. Windows reports that as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def is_output_failure(error: OSError) -> bool:
    """Whether it came of writing to a stream, which has no file's name to give."""
    return is_closed_pipe(error) or (error.filename is None and error.errno in _WRITE_ERRORS)


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def inert(text: str) -> str:
    """A page's text with nothing that a terminal would act on, but for tabs and line feeds."""
    return printable(_SEPARATORS.sub(" ", with_line_feeds(without_escapes(text))))


def show(text: str) -> None:
    text = inert(text)
    print(text, end="" if text.endswith("\n") else "\n", flush=True)


def show_json(value: object) -> None:
    """One line, with nothing lost: controls are escaped, as are the separators at which some readers split lines."""
    line = _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
    print(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029"), flush=True)


def warn(text: str) -> None:
    print(f"outfetch: {printable(text)}", file=sys.stderr)


def exit_status(error: FetchError) -> int:
    return REFUSED if error.code == Code.BLOCKED_URL else FAILED
