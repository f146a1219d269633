"""A response's status and headers."""

import re

from outfetch.http.interfaces import Headers

_REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})


class ResponseHead:
    """Looks headers up by name. It holds no connection, so it can be kept."""

    def __init__(self, status: int, headers: Headers) -> None:
        self.status = status
        self.headers = headers

    def values(self, name: bytes) -> list[bytes]:
        """Every value of the header whose name in lower case is `name`."""
        return [value for key, value in self.headers if key.lower() == name]

    def header(self, name: bytes) -> str | None:
        """The last of `values`, as text."""
        values = self.values(name)
        return values[-1].decode("latin-1") if values else None

    def location(self) -> str | None:
        """Where it redirects to, if it does."""
        locations = self.values(b"location") if self.status in _REDIRECT_STATUSES else None
        return escape_url_bytes(locations[0]) if locations and locations[0] else None


def escape_url_bytes(value: bytes) -> str:
    """A header has no charset, so the raw bytes of a URL in it go back to the server as they came."""
    return re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], value).decode("ascii")
