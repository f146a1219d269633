"""Serves MCP on standard input and output."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, cast

import anyio
import mcp_types as types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from outfetch.mcp.server import make_server
from outfetch.runtime import stdio
from outfetch.tools.live_session import LiveSession
from outfetch.tools.tools import TOOLS


class _Output:
    """Standard output for the SDK, whose own takes one trip to a thread to write a message, and another to send it."""

    def __init__(self) -> None:
        self._wire = stdio.claim_output()

    async def write(self, text: str) -> None:
        await anyio.to_thread.run_sync(self._send, text.encode())

    async def flush(self) -> None:
        """`write` has."""

    def _send(self, data: bytes) -> None:
        self._wire.write(data)
        self._wire.flush()


async def serve_stdio(live: LiveSession) -> None:
    async def refuse(code: int, message: str) -> None:
        error = types.JSONRPCError(jsonrpc="2.0", id=None, error=types.ErrorData(code=code, message=message))
        await outgoing.send(SessionMessage(error))

    messages = cast(Any, _valid_messages(stdio.lines(stdio.claim_input()), refuse))
    async with live, stdio_server(messages, cast(Any, _Output())) as (incoming, outgoing):
        server = make_server(live, TOOLS)
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _valid_messages(
    lines: AsyncIterator[bytes], refuse: Callable[[int, str], Awaitable[None]]
) -> AsyncIterator[str]:
    """The lines for the SDK. It is silent about those that are no message at all, so they are refused here."""
    async for line in lines:
        text = line.decode("utf-8-sig", errors="replace")
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            await refuse(types.PARSE_ERROR, "Parse error: send one JSON-RPC message a line, of at most 4 MiB.")
            continue
        match message:
            case {"id": _, "method": _} | {"jsonrpc": "2.0", "method": str()} | {"result": _} | {"error": _}:
                yield text
            case _:
                await refuse(types.INVALID_REQUEST, "Invalid request: send a JSON-RPC 2.0 object with a method.")
