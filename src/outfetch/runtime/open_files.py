"""The process's limit on open files, which sockets and pipes count toward. macOS sets it to 256."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator

from outfetch.errors import Code, FetchError

if sys.platform != "win32":
    import resource

# The most that macOS grants everywhere, and more than outfetch has a use for.
_AMPLE = 10_240
_SHORTAGES = (errno.EMFILE, errno.ENFILE, 10024)  # 10024: WSAEMFILE


def limit() -> int:
    soft = _AMPLE
    if sys.platform != "win32":
        soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return soft if 0 < soft < _AMPLE else _AMPLE


def raise_limit() -> None:
    """As far as the system lets it. Only for a process of outfetch's own."""
    if sys.platform != "win32" and limit() < _AMPLE:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 < hard < _AMPLE else _AMPLE, hard))


def shortage() -> FetchError:
    return FetchError(
        Code.PROVIDER_ERROR,
        "Too many open files: this process can open no more files or sockets. Try again with fewer calls at once, or "
        "have the user raise the limit, as with `ulimit -n 4096`.",
    )


def ran_out(error: BaseException) -> bool:
    """Whether `error`, or what led to it, came of a lack of files."""
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return True
    if isinstance(error, ImportError) and os.strerror(errno.EMFILE) in str(error):  # A native module's loader
        return True
    return error.__context__ is not None and ran_out(error.__context__)


@contextlib.contextmanager
def naming_shortage() -> Iterator[None]:
    """Has an error in the block that came of a lack of files say so."""
    try:
        yield
    except Exception as error:
        if ran_out(error):
            raise shortage() from None
        raise


def check() -> None:
    """Raise if no file can be opened. For after a system call that fails without saying why."""
    with contextlib.suppress(OSError), naming_shortage():
        os.close(os.open(os.devnull, os.O_RDONLY))
