"""The child's end of the bridge: one JSON object a line, on standard input and output.

An installed plugin outlives upgrades of outfetch, so the protocol may gain fields but must keep these.

The host sends `{id, method, params}`, with an integer id:

    start   {protocol, config, home} -> {version, tools, keyVariable, secretVariables}. It comes first.
    fetch   {url, limit, secrets} -> the provider's result.
    tool    {name, arguments, limit, secrets, model: {alias, caller, key}} -> the tool's value.
    cancel  ends call `id`, which then fails with WEB_ABORTED.
    answer  {text, finish, usage} replies to the question that call `id` asked.

`limit` is the config of the host's spill-policy row, and `secrets` has the values of the `secretVariables`. A tool may
have `parametersWithModel`, for an agent to which the host lends a model. Its value may hold
`image: {mediaType, data}`, in base64.

Every call gets one `{id, result}` or `{id, error: {code, message}}`. Before that it may send
`{id, ask: {route, system, user}}`, a question for the host's model. The child exits at the end of its input.
"""

import asyncio
import contextlib
import json
import signal
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from outfetch.dsh.plugin import Plugin
from outfetch.errors import Code, FetchError, UsageError
from outfetch.runtime import memory_tuning, stdio
from outfetch.tools.tools import failure_of
from outfetch.version import VERSION

PROTOCOL = 2
INVALID_CONFIG = "INVALID_CONFIG"


def serve() -> None:
    # Ctrl-C in the host's terminal reaches this process too, and may only mean "stop this turn".
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    output = stdio.claim_output()

    def write(line: bytes) -> None:
        # If the host is gone, the end of the input follows.
        with contextlib.suppress(OSError):
            output.write(line)
            output.flush()

    memory_tuning.run(Bridge(write).run(stdio.lines(stdio.claim_input())))


class Bridge:
    """Reads the host's calls, runs them concurrently on the plugin, and writes each reply."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._plugin: Plugin | None = None
        self._calls: dict[int, asyncio.Task[object]] = {}
        self._questions: dict[int, asyncio.Future[object]] = {}

    async def run(self, lines: AsyncIterator[bytes]) -> None:
        async for line in lines:
            self._receive(line)
        # Lets calls that need no waiting finish, such as a lone `start`.
        await asyncio.sleep(0)
        for call in self._calls.values():
            call.cancel()
        await asyncio.gather(*self._calls.values(), return_exceptions=True)
        if self._plugin:
            await self._plugin.aclose()

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict) or type(message.get("id")) is not int:
            return self._fail(None, _malformed("a line is not a JSON object with an integer id"))
        number, method, params = message["id"], message.get("method"), message.get("params", {})
        if method == "cancel":
            if number in self._calls:
                self._calls[number].cancel()
        elif method == "answer":
            if (question := self._questions.get(number)) and not question.done():
                question.set_result(params)
        elif number in self._calls:
            self._fail(None, _malformed(f"the id {number} is in use"))
        else:
            self._calls[number] = asyncio.create_task(self._call(number, method, params))
            # A callback, since a task that is cancelled before it starts runs none of its code.
            self._calls[number].add_done_callback(partial(self._reply, number))
        return None

    async def _call(self, number: int, method: object, params: object) -> object:
        if not isinstance(params, dict):
            raise _malformed("params is not an object")
        if self._plugin is None:
            if method != "start":
                raise _malformed("the first call is not start")
            self._plugin = _start(params)
            return self._plugin.greeting()
        if method == "fetch":
            return await self._plugin.fetch(params)
        if method == "tool":
            return await self._plugin.tool(params, partial(self._ask, number))
        raise _malformed("the method is unknown")

    async def _ask(self, number: int, question: Mapping[str, object]) -> object:
        self._questions[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "ask": question})
        try:
            return await self._questions[number]
        finally:
            del self._questions[number]

    def _reply(self, number: int, call: asyncio.Task[object]) -> None:
        del self._calls[number]
        try:
            self._send({"id": number, "result": call.result()})
        except asyncio.CancelledError:
            self._fail(number, FetchError(Code.ABORTED, "The fetch was cancelled."))
        except Exception as error:
            self._fail(number, failure_of(error, self._plugin.notes if self._plugin else ()))

    def _fail(self, number: int | None, error: FetchError) -> None:
        self._send({"id": number, "error": {"code": error.code, "message": error.message}})

    def _send(self, message: Mapping[str, object]) -> None:
        # In ASCII: Node also ends a line at U+2028.
        self._write(json.dumps(message).encode() + b"\n")


def _start(params: Mapping[str, Any]) -> Plugin:
    # The plugin of outfetch 0.2 speaks protocol 2, but announces it as 1 with a list of features.
    protocol = 2 if "features" in params else params.get("protocol")
    if protocol != PROTOCOL:
        raise FetchError(
            Code.PROVIDER_ERROR,
            f"The Harness plugin does not match outfetch {VERSION}, which it runs. "
            "Run `outfetch dsh install --profile NAME`, and restart Harness.",
        )
    if not isinstance(params.get("home"), str):
        raise _malformed("home is not a path")
    try:
        return Plugin(params.get("config"), Path(params["home"]))
    except UsageError as error:
        raise FetchError(INVALID_CONFIG, str(error)) from None


def _malformed(cause: str) -> FetchError:
    return FetchError(Code.PROVIDER_ERROR, f"Malformed bridge message: {cause}.")
