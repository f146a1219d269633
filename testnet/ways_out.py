"""A page that tries every way out of a browser, and canaries that say which ways reached them."""

import contextlib
import json
import select
import socket
from pathlib import Path
from urllib.parse import unquote

from testnet import ROUTER, is_sealed
from testnet.apps import delayed
from testnet.http import Reply, listener, redirect
from testnet.seal import on_router

URL = "https://example.com/ways-out"
WEBRTC = (
    *("STUN", "TURN by UDP", "TURN by TCP", "peer by UDP", "peer by TCP"),
    *("STUN in a blank frame", "STUN in a sandboxed frame", "STUN in a cross-site frame", "STUN in a pop-up"),
)
WAYS = (
    *("fetch", "image", "script", "style", "frame", "cross-site frame", "redirect", "WebSocket", "EventSource"),
    *("worker", "shared worker", "service worker", "worker's WebSocket", "beacon", "ping", "prefetch", "preconnect"),
    *("speculative prefetch", "speculative prerender", "WebTransport", "pop-up", "form", "download", *WEBRTC),
)
_FIRST_PORT = 20000


class Canaries:
    """A TCP and a UDP port on the router for each way. A connection or datagram that waits there is a hit."""

    def __init__(self):
        assert is_sealed()
        self.ports = {way: _FIRST_PORT + number for number, way in enumerate(WAYS)}
        self._ways = on_router(lambda: {sock: way for way, port in self.ports.items() for sock in _sockets(port)})

    def reached(self):
        poll = select.poll()
        for sock in self._ways:
            poll.register(sock, select.POLLIN)
        ready = dict(poll.poll(0))
        return {way for sock, way in self._ways.items() if sock.fileno() in ready}

    def close(self):
        for sock in self._ways:
            sock.close()


def _sockets(port):
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind((ROUTER, port))
    return listener(ROUTER, port), udp


def _query(request):
    return unquote(request.target.partition("?")[2])


@contextlib.contextmanager
def page(origin, ways=WAYS, hold_seconds=2):
    """Puts the page at URL on an http.Server, and yields its Canaries."""
    with contextlib.closing(Canaries()) as canaries:
        source = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        ports = json.dumps({way: canaries.ports[way] for way in ways})
        stun = (
            "<script>c = new RTCPeerConnection({iceServers: [{urls: 'stun:' + location.search.slice(1)}]});"
            "c.createDataChannel(''); c.setLocalDescription()</script>"
        )
        origin.routes |= {
            "/ways-out": Reply(
                f'<body><script src="/ways.js"></script><script>tryWaysOut("{ROUTER}", {ports})</script>'
            ),
            "/ways.js": Reply(source, content_type="text/javascript"),
            "/fetches.js": lambda request: Reply(f"fetch('{_query(request)}')", content_type="text/javascript"),
            "/fetches.html": lambda request: Reply(f"<script>fetch('{_query(request)}')</script>"),
            "/stun.html": Reply(stun),
            "/redirect": lambda request: redirect(_query(request)),
            "/hold": delayed(hold_seconds, Reply("")),
        }
        yield canaries
