"""The MCP server: lists the tools and answers their calls, on any transport."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import mcp_types as types
from mcp.server import Server, ServerRequestContext

from outfetch.mcp.clients import reply_limit
from outfetch.proxy.status import proxy_status
from outfetch.session import Session
from outfetch.tools import tools
from outfetch.tools.fitting import fetch_reply
from outfetch.tools.limits import ReplyLimit
from outfetch.tools.live_session import LiveSession
from outfetch.tools.replies import mcp_reply
from outfetch.tools.tools import INSTRUCTIONS, PROXY_STATUS, SHARED_WEB_FETCH, WEB_FETCH, Tool
from outfetch.version import VERSION


def make_server(live: LiveSession, offered: Sequence[Tool]) -> Server[Any]:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        settings = live.settings()
        has_model = bool(settings.model_url and settings.model)
        return types.ListToolsResult(tools=[_described(tool, has_model) for tool in offered])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = tools.find_tool(call.name, offered)
            arguments = tool.read(call.arguments)
            if tool is SHARED_WEB_FETCH:
                arguments["copy"] = tools.copy_id(arguments)
            async with live.using() as session:
                if tool.name == WEB_FETCH.name:
                    return await _fetch(session, arguments, _limit_of(context), live.notes)
                if tool is PROXY_STATUS:
                    value = await proxy_status(session.settings)
                else:
                    value = await tools.export(session, session.settings, arguments)
            text = json.dumps(value, ensure_ascii=False, indent=2)
            return types.CallToolResult(content=[_text(text)], structured_content=value)
        except Exception as error:
            failure = tools.failure_of(error, live.notes)
            return types.CallToolResult(content=[_text(f"{failure.code}: {failure.message}")], is_error=True)

    return Server(
        "outfetch", version=VERSION, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def _fetch(
    session: Session, arguments: Mapping[str, Any], limit: ReplyLimit, notes: list[str]
) -> types.CallToolResult:
    page, reply = await fetch_reply(session, arguments, limit, mcp_reply, notes)
    content: list[types.ContentBlock] = [_text(reply.text)]
    if page.image:
        data = b64encode(page.image).decode()
        content.append(types.ImageContent(type="image", data=data, mime_type=page.content_type))
    return types.CallToolResult(content=content)


def _limit_of(context: ServerRequestContext[Any]) -> ReplyLimit:
    if client := context.session.client_params:
        name = client.client_info.name
    else:
        # Over HTTP, the older revisions name the client only in a request that this replica may not have seen.
        name = context.request.headers.get("user-agent", "") if context.request else ""
    return reply_limit(name, context.meta or {})


def _described(tool: Tool, has_model: bool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=tool.open_world)
    schema = tool.schema(has_model=has_model)
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=schema, annotations=hints
    )


def _text(text: str) -> types.TextContent:
    # A lone surrogate would fail in the SDK's writer, and end the server.
    return types.TextContent(type="text", text=text.encode(errors="replace").decode())
