"""Network failures, as typed errors that say what happened and what to do. None quotes a server."""

import copy
import os
import ssl
from typing import Self

from outfetch.errors import Code, FetchError


class NetworkError(FetchError):
    """A network failure. `reason` says what happened, with no final dot, and `advice` what to do, in sentences."""

    def __init__(self, reason: str, advice: str = "") -> None:
        self.reason, self.advice = reason.removesuffix("."), advice
        super().__init__(Code.PROVIDER_ERROR, f"{self.reason}. {advice}".rstrip())
        self.args = (reason, advice)

    def with_advice(self, advice: str) -> Self:
        """The same error, with more advice after its own."""
        error = copy.copy(self)
        NetworkError.__init__(error, self.reason, f"{self.advice} {advice}".strip())
        return error


class ProxyError(NetworkError):
    """The proxy itself is unusable, whatever the target."""


class ProxyUnreachable(ProxyError):
    """Nothing there speaks the proxy's protocol, so a PAC's next route may be tried."""


class ConnectError(NetworkError):
    """No connection to the target, or no proof that it is the target. Nothing was sent."""


class TunnelForbidden(ConnectError):
    """The proxy answered CONNECT with 403 or 405."""


class BadResponse(NetworkError):
    """The request was sent, and no valid response came."""

    @classmethod
    def of(cls, host: str, why: str) -> Self:
        return cls(f"{host} sent no valid HTTP response: {why}", "Check the URL's scheme and port, or try again.")


class ConnectionDropped(BadResponse):
    """The server closed or reset the connection before any response, so a retry may succeed."""


class HandshakeDropped(ConnectError, ConnectionDropped):
    """The server closed or reset the connection during the TLS handshake."""


class RequestRefused(ConnectionDropped):
    """An HTTP/2 server promised that it did not process the request, so any request may be sent again."""


class Http1Required(ConnectionDropped):
    """An HTTP/2 server asks for this request over HTTP/1.1, as IIS does where it would renegotiate TLS."""


class IncompleteBody(NetworkError):
    """The body ended before the server had sent it all."""

    @classmethod
    def of(cls, host: str, why: str) -> Self:
        return cls(f"The response from {host} is incomplete: {why}", "Try again.")


def no_socket(error: OSError) -> NetworkError:
    """This process cannot make a socket, which says nothing about any server."""
    return NetworkError(f"Cannot open a socket: {cause(error)}", "Fetch fewer pages at once.")


def cause(error: OSError) -> str:
    """A socket's or TLS's error, as a clause."""
    if isinstance(error, ssl.SSLError):
        return (getattr(error, "reason", None) or "protocol error").lower().replace("_", " ")
    if error.errno and error.errno > 0 and os.name == "posix":
        return os.strerror(error.errno).lower()
    if isinstance(error, TimeoutError):
        return "no answer in time"
    return str(error)[:160].rstrip(".") or "the connection was closed"
