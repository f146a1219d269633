"""A child process that calls functions for us, under a memory cap, and can be killed at any moment.

This is the parent's side, and `main` is the child's. A call and its result are pickled over the child's standard
streams. The child imports neither the caller's `__main__` nor anything from the working directory, and it ends with
its parent, however that ends.

It is not one of asyncio's subprocesses: a loop that ends while one of those is starting never returns.
"""

import logging
import os
import pickle
import re
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import Enum, auto
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from outfetch.workers.main import IDLE_SECONDS

T = TypeVar("T")
log = logging.getLogger(__name__)

STACK_BYTES = 16 * 2**20
# What the interpreter, its libraries, fonts and clocks need. The rest of the environment may hold secrets.
_INHERITED = re.compile(
    r"PATH|HOME|USERPROFILE|SYSTEM(?:ROOT|DRIVE)|WINDIR|TE?MP|TMPDIR|TZ|LANG|LC_\w+|(?:DY)?LD_\w*LIBRARY_PATH|CONDA_PREFIX"
    r"|PYTHON(?:HOME|UTF8|PYCACHEPREFIX|DONTWRITEBYTECODE)"
)
_NICENESS = 10
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[5:]; from outfetch.workers.main import main; main()"


class Cause(Enum):
    NOT_STARTED = auto()
    TIMED_OUT = auto()
    DIED = auto()
    """It crashed, passed its memory cap or was killed."""
    BUG = auto()
    """The function raised an exception that is none of outfetch's own."""


class ChildError(Exception):
    """The call has no result, and the child is gone."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail


def has_interpreter() -> bool:
    """False in a frozen or embedding program, whose `sys.executable` would start that program again."""
    return not getattr(sys, "frozen", False) and Path(sys.executable or "").name.lower().startswith(("python", "pypy"))


class Child:
    """Makes one call at a time. `call` blocks, and the other methods may be used from any thread."""

    def __init__(self, name: str, memory_bytes: int, stack_bytes: int = STACK_BYTES) -> None:
        """`name` only labels the process in listings such as `ps`."""
        if not has_interpreter():
            raise ChildError(Cause.NOT_STARTED, "sys.executable is not a Python interpreter")
        with ExitStack() as ending:
            try:
                self._process = _start([name, memory_bytes, stack_bytes], ending)
            except OSError as error:
                raise ChildError(Cause.NOT_STARTED, error.strerror or str(error)) from None
            # This also runs at exit, and when the child's last reference goes.
            self.close = weakref.finalize(self, ending.pop_all().close)
        self._idle_since = monotonic()
        self._cpu_before = 0.0
        self.gives_way = False

    @property
    def call_cpu_seconds(self) -> float | None:
        """The processor time of the call under way, if the system tells."""
        if sys.platform != "win32":  # There, this process may be only a venv's launcher.
            import psutil

            with suppress(psutil.Error, OSError):
                return sum(psutil.Process(self._process.pid).cpu_times()[:2]) - self._cpu_before
        return None

    @property
    def is_alive(self) -> bool:
        """False a little before the child ends itself for being idle, so that no call races that."""
        return self._process.poll() is None and monotonic() - self._idle_since < IDLE_SECONDS - 10

    def call(self, function: Callable[..., T], *arguments: object, seconds: float) -> T:
        """Return `function(*arguments)`, or raise its FetchError or UsageError. It must be a module's own function."""
        assert self._process.stdin and self._process.stdout
        request = pickle.dumps((function, arguments, seconds), pickle.HIGHEST_PROTOCOL)
        started = monotonic()
        result: T
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            returned, result, self._cpu_before = pickle.load(self._process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildError(Cause.TIMED_OUT if monotonic() - started >= seconds else Cause.DIED) from None
        self._idle_since = monotonic()
        if returned:
            return result
        if isinstance(result, Exception):
            raise result
        self.close()
        log.debug("%s failed in a child process:\n%s", function.__name__, result)
        raise ChildError(Cause.BUG, str(result))

    def give_way(self) -> None:
        """Lower the child's priority, for good. Windows favours a process that has just woken without being asked."""
        self.gives_way = True
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PGRP, self._process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)

    def kill(self) -> None:
        """Unlike `close`, this does not wait for the process to go."""
        with suppress(OSError):
            self._process.kill()


def _start(arguments: list[object], ending: ExitStack) -> "subprocess.Popen[bytes]":
    """Start the child, and add to `ending` all that ends it."""
    if sys.platform == "win32":
        process = _popen([*arguments, -1], creationflags=subprocess.CREATE_NO_WINDOW)
    else:
        # Nothing is ever written to this pipe. The child sees it close when we end.
        lifeline, our_end = os.pipe()
        ending.callback(os.close, our_end)
        try:
            # A group of its own keeps Ctrl-C for the parent to act on.
            process = _popen([*arguments, lifeline], pass_fds=[lifeline], process_group=0)
        finally:
            os.close(lifeline)
    ending.callback(_reap, process)
    if sys.platform == "win32":
        from outfetch.workers.windows_jobs import end_with_parent

        ending.callback(end_with_parent(process.pid))
    return process


def _popen(arguments: list[object], **options: Any) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return subprocess.Popen(
        # -P keeps the working directory off the path, and -S saves the time of finding what we pass.
        [sys.executable, "-P", "-S", "-c", _BOOTSTRAP, *map(str, arguments), *_import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=Path(sys.executable).parent,
        # Otherwise each thread gets a heap, and Rust libraries start a thread for each core. All count toward the cap.
        env=environment | dict.fromkeys(("MALLOC_ARENA_MAX", "TOKIO_WORKER_THREADS", "RAYON_NUM_THREADS"), "1"),
        **options,
    )


def _reap(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _import_path() -> list[str]:
    """This process's path without the working directory, which may be a stranger's repository."""
    here = Path()
    with suppress(OSError):
        here = Path.cwd()
    entries = [entry for entry in map(Path, sys.path) if entry.is_absolute() and entry != here]
    return [*map(str, entries), str(Path(__file__).parents[2])]
