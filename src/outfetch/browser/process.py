"""Starts the browser with no network and no debugging port, watches its memory, and ends it.

The browser exits by itself when its DevTools pipe closes, so it cannot outlive this process, however that ends.
"""

import contextlib
import logging
import os
import re
import signal
import subprocess
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import psutil

from outfetch.browser.errors import BrowserError
from outfetch.browser.policies import forces_profile
from outfetch.browser.profile import Profile

log = logging.getLogger(__name__)

WINDOW_WIDTH, WINDOW_HEIGHT = 1440, 1080
MAX_PROCESS_BYTES = 2**30
_MAX_TOTAL_BYTES = 3 * 2**30
_NOBODY = 65534
_CREATE_SUSPENDED = 0x4

NO_NETWORK_FLAGS = (
    "--no-proxy-server",
    # This covers addresses too. With ~NOTFOUND, a name under .local would still be asked for by mDNS.
    "--host-resolver-rules=MAP * ^NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # The headless shell knows it only by this name.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_DISABLED_FEATURES = (
    # A sandboxed frame in a process of its own can run its scripts before prelude.js has reached it.
    "IsolateSandboxedIframes",
    # The settings decide the scheme.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    # It listens for mDNS on the LAN.
    "MediaRouter",
    # With it, a redirect that needs a CORS preflight is aborted while requests are intercepted.
    "AvoidCorsURLLoaderRestartOnRedirect",
    # On macOS, Chrome would copy itself and leave the copy behind when killed, and Edge would register itself.
    "MacAppCodeSignClone",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
    # On Windows, these ask whether the account has a password, by trying to log on with none. See profile.py.
    "AutofillAiWalletPrivatePasses",
    "AutofillAmbientAutofill",
    # The rest start processes that no page needs, and that took two thirds of the cost of rendering a page.
    "BackForwardCache",
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
)
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--mute-audio",
    "--deny-permission-prompts",
    "--log-level=2",
    f"--window-size={WINDOW_WIDTH},{WINDOW_HEIGHT}",
    "--force-prefers-reduced-motion",
    # Several pages render at once, and none of them may be slowed as a background tab is.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    # Or the system would ask the user to unlock the keychain.
    "--password-store=basic",
    "--use-mock-keychain",
    # An updater is a program of its own, which the flags against the network do not bind.
    "--disable-updater-scheduler",
    "--disable-edgeupdater",
    # Or on Windows, Edge and an administrator's Chrome would start themselves again, without the pipe.
    "--edge-skip-compat-layer-relaunch",
    "--do-not-de-elevate",
    # A container's /dev/shm is too small.
    "--disable-dev-shm-usage",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
# A page that is read as text needs no image, and all of its frames. Neither can be set for one tab alone.
_TEXT_FLAGS = ("--blink-settings=imagesEnabled=false,lazyLoadEnabled=false",)
_SCREENSHOT_FLAGS = ("--hide-scrollbars",)
# The browser runs strangers' code, so it gets only these variables, and none of the user's keys.
_VARIABLES = re.compile(
    r"PATH|HOME|LANG|LANGUAGE|LC_\w+|TZ|TZDIR|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX|XDG_RUNTIME_DIR"
    r"|SYSTEM(?:ROOT|DRIVE)|WINDIR|USERPROFILE|HOME(?:DRIVE|PATH)|(?:LOCAL)?APPDATA|PATHEXT"
    r"|PROGRAM(?:FILES|FILES\(X86\)|W6432|DATA)"
)
_NO_SANDBOX = (
    "the browser's sandbox cannot start here, as is usual in a container. Allow user namespaces, or set "
    "browser_sandbox = false if this machine is itself a sandbox."
)


class Process:
    """A running browser. The caller writes commands to the descriptor `writer`, reads `reader`, and closes both."""

    def __init__(self, program: Path, sandbox: bool, *, draws: bool = False) -> None:
        if forces_profile(program):
            raise BrowserError("a policy would make the browser open your own profile (UserDataDir).")
        self._program = program
        try:
            self._start(sandbox, draws)
        except OSError as error:
            raise BrowserError(f"{program} could not be started: {error.strerror}.") from None
        except psutil.Error:
            self.end()
            os.close(self.reader)
            os.close(self.writer)
            raise BrowserError(f"{program} was stopped as it started, perhaps by security software.") from None
        log.debug("started %s as process %d", program, self._child.pid)

    def _start(self, sandbox: bool, draws: bool) -> None:
        command = [str(self._program), *FLAGS, *(_SCREENSHOT_FLAGS if draws else _TEXT_FLAGS), *NO_NETWORK_FLAGS]
        owner = None
        if not sandbox:
            command.append("--no-sandbox")
        elif sys.platform != "win32" and os.geteuid() == 0:
            # The sandbox does not start as root. Where root is the only user, as in a rootless container, a further
            # user namespace gives it another name.
            if _is_mapped(_NOBODY):
                owner = (_NOBODY, _NOBODY)
            else:
                command = ["unshare", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}", *command]
        with contextlib.ExitStack() as undo, contextlib.ExitStack() as theirs:
            self._profile = profile = Profile(self._program, owner)
            undo.callback(profile.remove)
            (commands, self.writer), (self.reader, replies) = os.pipe(), os.pipe()
            for ours, its in ((self.writer, commands), (self.reader, replies)):
                undo.callback(os.close, ours)
                theirs.callback(os.close, its)
            command.append(f"--user-data-dir={profile.user_data}")
            errors = theirs.enter_context(profile.log.open("wb"))
            self._child = _spawn(command, commands, replies, errors, profile.home, owner)
            undo.pop_all()
        # As a finalizer, it also runs when a program exits without closing its fetcher.
        self.end = weakref.finalize(self, _end, self._child, _killer(self._child), profile)
        self._main = psutil.Process(self._child.pid)
        if sys.platform == "win32":
            self._main.resume()

    def check_policy(self) -> None:
        """Raises if a policy has shut the pipe. Such a browser need not end: on macOS an app runs on with no window."""
        if b"remote debugging is disallowed" in self._profile.log.read_bytes():
            raise BrowserError("a policy of the browser forbids remote debugging (RemoteDebuggingAllowed).")

    def why_it_ended(self) -> BrowserError:
        """Explains a browser that ended before it answered."""
        said = self._profile.log.read_text(encoding="utf-8", errors="replace")
        log.debug("the browser said: %s", said[-2000:])
        if any(word in said.lower() for word in ("sandbox", "namespace", "unshare")):
            return BrowserError(_NO_SANDBOX)
        return BrowserError(f"{self._program} ended as it started. `outfetch doctor -v` shows what it said.")

    def limit_memory(self) -> None:
        """Kills the largest of the browser's processes if it, or all together, use too much. Its page then crashes."""
        sizes, total = {}, 0
        with contextlib.suppress(psutil.Error):
            for process in (self._main, *self._main.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    memory = process.memory_info()
                    sizes[process] = memory.rss
                    # Linux says how much is shared, such as the program's code, which each process would count again.
                    total += memory.rss - getattr(memory, "shared", 0)
        if sizes and (max(sizes.values()) > MAX_PROCESS_BYTES or total > _MAX_TOTAL_BYTES):
            largest = max(sizes, key=sizes.__getitem__)
            log.debug("killing the browser's process %d, which uses %d bytes", largest.pid, sizes[largest])
            with contextlib.suppress(psutil.Error):
                largest.kill()


def _is_mapped(uid: int) -> bool:
    """Whether this user namespace maps `uid`, so that a process can run as that user."""
    uid_map = Path("/proc/self/uid_map")
    if not uid_map.exists():
        return True
    ranges = [line.split() for line in uid_map.read_text().splitlines()]
    return any(0 <= uid - int(first) < int(count) for first, _, count in ranges)


def _environment(home: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)}
    # Whatever the browser writes outside its profile lands in `home` too: crash reports, caches and temporary files.
    moved = ["BREAKPAD_DUMP_LOCATION", "TEMP", "TMP"]
    if sys.platform == "linux":
        moved.append("HOME")
    # TMPDIR is relative, since the browser puts a socket under it, whose path may have only about 100 bytes. On
    # macOS it takes MAC_CHROMIUM_TMPDIR instead. Left unset, that is the system's own folder, which is short enough.
    return {**kept, **dict.fromkeys(moved, str(home)), "TMPDIR": "."}


def _spawn(
    command: list[str], commands: int, replies: int, errors: IO[bytes], home: Path, owner: tuple[int, int] | None
) -> subprocess.Popen[bytes]:
    options: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in (commands, replies)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        command = [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"]
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.DEVNULL,
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            # Suspended until it is in its job, or the processes that it starts first would be outside it.
            "creationflags": subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED,
        }
    else:
        # The browser wants its pipes as descriptors 3 and 4, and Popen can place only 0 to 2.
        command = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command]
        options = {"stdin": commands, "stdout": replies, "start_new_session": True}
        if owner:
            options |= {"user": owner[0], "group": owner[1], "extra_groups": []}
    return subprocess.Popen(command, stderr=errors, cwd=home, env=_environment(home), **options)


def _killer(child: subprocess.Popen[bytes]) -> Callable[[], object]:
    """A function that kills the browser and all that it has started."""
    if sys.platform == "win32":
        from outfetch.workers.windows_jobs import end_with_parent

        close_job = end_with_parent(child.pid)

        def kill() -> None:
            close_job()
            child.kill()

        return kill
    # The group's id cannot pass to another process before the child has been waited for.
    return lambda: os.killpg(child.pid, signal.SIGKILL)


def _end(child: subprocess.Popen[bytes], kill: Callable[[], object], profile: Profile) -> None:
    """Kills the browser without an orderly exit, since its profile is thrown away."""
    with contextlib.suppress(OSError):
        kill()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(5)
    profile.remove()
