"""What the pool asks of a connection, whichever version of HTTP it speaks."""

from typing import NamedTuple, Protocol

from outfetch.http.errors import NetworkError

Headers = list[tuple[bytes, bytes]]


class Head(NamedTuple):
    """A response's status line and headers."""

    status: int
    headers: Headers
    version: bytes
    reason: bytes = b""


class Exchange(Protocol):
    """One request and its response. Each step raises a NetworkError if it fails, and may be cancelled."""

    async def write(self, data: bytes) -> None:
        """Send a piece of the request's body."""

    def end_request(self) -> None: ...

    async def answered(self) -> None:
        """Wait until the response has begun, or has failed. Nothing is lost if this is cancelled."""

    async def read_head(self) -> Head: ...

    async def read(self) -> bytes:
        """The next piece of the response's body; empty at its end."""

    def close(self) -> None: ...


class HttpConnection(Protocol):
    """An open connection that can carry requests."""

    def begin(self, method: bytes, target: bytes, headers: Headers) -> Exchange:
        """Send a request's head. `headers` has no Host, which the connection supplies."""

    def has_room(self, users: int) -> bool:
        """Whether it can carry another request now, beside those of `users`, who may not all have begun."""

    async def settled(self) -> None:
        """Wait until it is known whether a new connection can be shared."""

    def ping(self) -> None:
        """Have the server send something, if the protocol has a way to ask."""


def invalid_request(host: str) -> NetworkError:
    # h11's and h2's own messages quote the header, which may be a secret.
    return NetworkError(f"The request to {host} is not valid HTTP", "Check its method, its headers and its length.")
