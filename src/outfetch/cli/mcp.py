"""`outfetch mcp`."""

import argparse
import ipaddress
import re
import socket
import sys
from functools import partial

from outfetch.cli.settings_flags import add_settings_flags, load_settings
from outfetch.errors import UsageError
from outfetch.mcp.token import Token, load_token
from outfetch.runtime import memory_tuning
from outfetch.settings.schema import MCP_TOKEN_VARIABLE, Settings
from outfetch.tools.live_session import LiveSession
from outfetch.urls.url import bracketed


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--http",
        metavar="[HOST:]PORT",
        help="serve streamable HTTP at /mcp instead of stdio, to clients with the token",
    )
    mode.add_argument(
        "--print-token",
        action="store_true",
        help=f"print the token for --http: {MCP_TOKEN_VARIABLE}, or else one that outfetch makes and keeps",
    )
    add_settings_flags(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.print_token:
        print(load_token().value)
        return 0
    live = LiveSession(settings, partial(load_settings, args))
    if args.http is None:
        from outfetch.mcp.stdio import serve_stdio

        memory_tuning.run(serve_stdio(live))
        return 0
    with _listen(args.http) as listener:
        from outfetch.mcp.http import serve_http

        token = load_token()
        address, port = listener.getsockname()[:2]
        print(_greeting(address, port, token), file=sys.stderr, flush=True)
        own_name = bracketed(address) if ipaddress.ip_address(address).is_loopback else None
        memory_tuning.run(serve_http(live, listener, own_name, token.value))
    return 0


def _greeting(address: str, port: int, token: Token) -> str:
    """The start-up message. It never holds the token, since a container's log or an agent may record it."""
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return (
        f"Serving MCP at http://{bracketed(address)}:{port}/mcp\n"
        f"Clients must send Authorization: Bearer TOKEN. The token is in {token.file or MCP_TOKEN_VARIABLE}\n"
        f"To add the server to Claude Code, run this{'' if token.file else ' where that variable is set'}:\n"
        f'  claude mcp add --scope user --transport http outfetch "http://{bracketed(reachable)}:{port}/mcp" '
        '--header "Authorization: Bearer $(outfetch mcp --print-token)"'
    )


def _listen(where: str) -> socket.socket:
    match = re.fullmatch(r"(?:(?:\[([^\]]+)\]|([^:/\s]*)):)?([0-9]{1,5})", where.strip())
    if not match or int(match[3]) > 65535:
        raise UsageError(f"--http takes PORT or HOST:PORT, such as 8080, 0.0.0.0:8080 or [::1]:8080, not {where!r}.")
    host, port = match[1] or match[2] or "127.0.0.1", int(match[3])
    try:
        # IPv4 first, since clients differ in whether they try both addresses of "localhost".
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda it: it[0])
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error}. Give --http another address.") from None
    # Accepted sockets inherit this. Without it, a reply's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
