"""Serves MCP on stateless streamable HTTP."""

import secrets
import socket

import anyio
import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outfetch.mcp.server import make_server
from outfetch.tools.live_session import LiveSession
from outfetch.tools.tools import SHARED_WEB_FETCH

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


async def serve_http(live: LiveSession, listener: socket.socket, own_name: str | None, token: str) -> None:
    """`own_name` is the listener's host if that is loopback. Elsewhere any Host is taken, and `token` is the guard."""
    hosts = [host + port for host in filter(None, (*_LOOPBACK_NAMES, own_name)) for port in ("", ":*")]
    security = TransportSecuritySettings(
        validate_host=own_name is not None, allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
    )
    async with live:
        # The proxy tools describe this machine, which is not the caller's.
        app: ASGIApp = make_server(live, [SHARED_WEB_FETCH]).streamable_http_app(
            stateless_http=True, json_response=True, transport_security=security
        )
        app = _cancelled_on_disconnect(app)
        config = uvicorn.Config(_requiring(token, app), log_level="warning", ws="none", timeout_graceful_shutdown=2)
        await uvicorn.Server(config).serve([listener])


def _cancelled_on_disconnect(app: ASGIApp) -> ASGIApp:
    """End a call when its client closes the request. The SDK can do so only in the newest revision."""

    async def watched(scope: Scope, receive: Receive, send: Send) -> None:
        body_read = anyio.Event()

        async def receive_body() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                body_read.set()
            return message

        async def watch() -> None:
            await body_read.wait()
            while (await receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            await app(scope, receive_body, send)
            tasks.cancel_scope.cancel()

    return watched


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    advice = "Send the header Authorization: Bearer TOKEN. The server's owner gets it from: outfetch mcp --print-token"
    refusal = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), token.encode()):
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
