"""The web fetcher for AI agents that works on any network and reaches nothing private.

Only the names here are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from outfetch.errors import Code, FetchError, UsageError
from outfetch.version import VERSION

if TYPE_CHECKING:
    from outfetch.convert.document import Document, Heading
    from outfetch.convert.run import read
    from outfetch.fetcher import Fetcher, fetch
    from outfetch.network.transport import GuardedTransport
    from outfetch.results import Page, Verdict

__all__ = [
    "Code",
    "Document",
    "FetchError",
    "Fetcher",
    "GuardedTransport",
    "Heading",
    "Page",
    "UsageError",
    "Verdict",
    "fetch",
    "read",
]
__version__ = VERSION

# Imported on first use, so that each command and child process pays only for what it runs.
_HOMES = {
    "Document": "convert.document",
    "Heading": "convert.document",
    "Fetcher": "fetcher",
    "fetch": "fetcher",
    "GuardedTransport": "network.transport",
    "Page": "results",
    "Verdict": "results",
    "read": "convert.run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'outfetch' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"outfetch.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
