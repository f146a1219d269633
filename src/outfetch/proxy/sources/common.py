"""Runs a system's tool, and reads the host and port fields of its proxy dialog."""

import os
import subprocess

from outfetch.proxy.config import ProxyChoice, read_dialog_entry
from outfetch.urls.proxy import Scheme

TOOL_SECONDS = 2


class ToolError(Exception):
    """A system tool is missing or failed. The message says which, and how."""


def run_tool(program: str, *arguments: str) -> str:
    name = program.rpartition("/")[2]
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TOOL_SECONDS,
            encoding="utf-8",
            errors="replace",
            # In an ASCII locale, gsettings prints other characters as question marks.
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
    except FileNotFoundError:
        raise ToolError(f"{name} is not installed") from None
    except OSError as error:
        raise ToolError(f"{name} could not be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ToolError(f"{name} gave no answer in {TOOL_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.strip().partition("\n")[0][:200]
        raise ToolError(f"{name} failed with status {done.returncode}" + (f": {said!r}" if said else ""))
    return done.stdout


def host_entry(host: str, port: str, where: str, default_scheme: Scheme = "http", userinfo: str = "") -> ProxyChoice:
    """Read a dialog's host and port fields. People also type a scheme, credentials or the port into the first."""
    scheme, separator, authority = host.strip().rpartition("://")
    typed_userinfo, _, address = authority.removesuffix("/").rpartition("@")
    if not address:
        return None
    if address.count(":") > 1 and not address.startswith("["):
        address = f"[{address}]"
    if ":" not in address.rpartition("]")[2]:
        address += f":{port}"
    return read_dialog_entry(f"{scheme}{separator}{userinfo or typed_userinfo}@{address}", where, default_scheme)
