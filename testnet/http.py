"""A scriptable HTTP server on real sockets: HTTP/1.1, and over TLS also HTTP/2."""

import asyncio
import contextlib
import functools
import inspect
import socket
import ssl
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import h11
import trustme

PAGE = "<!doctype html><title>Example</title><h1>Public page</h1><p>Hello from the origin.</p>"


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    """Names in lower case."""
    body: bytes
    version: str
    tls: bool
    connection: int
    """Counts from 1, a server at a time."""

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def host(self):
        return self.headers.get("host", "")


@dataclass
class Reply:
    body: object = b""
    """Text, bytes, or a function that returns an async iterator of bytes."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"

    def parts(self):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = {"content-type": self.content_type} if self.content_type else {}
        headers |= {"content-length": str(len(body))} if isinstance(body, bytes) and self.status != 204 else {}
        headers |= {name.lower(): value for name, value in self.headers.items()}
        listed = [
            (name, each) for name, value in headers.items() for each in (value if type(value) is list else [value])
        ]
        return listed, body


@dataclass
class Raw:
    """Bytes for the wire, valid or not; then the connection closes. HTTP/1.1 only."""

    body: object
    reset: bool = False


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"location": location, **{k.replace("_", "-"): v for k, v in headers.items()}})


async def _chunks(body):
    if isinstance(body, bytes):
        yield body
    else:
        async for chunk in body():
            yield chunk
            await asyncio.sleep(0)


@functools.cache
def _loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="testnet", daemon=True).start()
    return loop


def on_server_thread(work):
    return asyncio.run_coroutine_threadsafe(work, _loop()).result(30)


class Authority:
    def __init__(self):
        self.ca = trustme.CA()
        self._folder = tempfile.TemporaryDirectory()
        self.file = Path(self._folder.name, "ca.pem")
        self.ca.cert_pem.write_to_path(self.file)
        self._contexts = {}

    def context(self, *names, http2=False):
        """A certificate for `names`; with none, for whichever name the client asks for."""
        if (names, http2) not in self._contexts:
            self._contexts[names, http2] = context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.ca.issue_cert(*names or ("127.0.0.1", "::1")).configure_cert(context)
            context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
            if not names:
                context.sni_callback = lambda tls, name, _: (
                    name and setattr(tls, "context", self.context(name, http2=http2))
                )
        return self._contexts[names, http2]


def listener(address, port=0):
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, port), family=family, backlog=512)


class Server:
    """`routes` maps a path to a Reply, a Raw, or a function (async or not) from a Request to one."""

    def __init__(self, default=None):
        self._default = default or Reply(PAGE)
        self._servers = []
        self._handlers = set()
        self.port = None
        self._clear()

    def _clear(self):
        self.routes = {}
        self.default = self._default
        self.strict = False
        """Whether an empty line before the first request is an error. nginx skips it, and Go's server does not."""
        self.requests = []
        self.connections = 0

    @property
    def open_connections(self):
        return len(self._handlers)

    def listen(self, sock, context=None):
        """Returns the port."""
        self._servers.append(on_server_thread(asyncio.start_server(self._serve, sock=sock, ssl=context, backlog=512)))
        self.port = self.port or sock.getsockname()[1]
        return sock.getsockname()[1]

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    def reset(self):
        async def drop():
            for handler in self._handlers:
                handler.cancel()
            await asyncio.gather(*self._handlers, return_exceptions=True)

        on_server_thread(drop())
        self._clear()

    def close(self):
        async def stop():
            for server in self._servers:
                server.close()

        on_server_thread(stop())
        self.reset()

    async def _serve(self, reader, writer):
        self.connections += 1
        self._handlers.add(asyncio.current_task())
        tls = writer.get_extra_info("ssl_object")
        speak = self._http2 if tls and tls.selected_alpn_protocol() == "h2" else self._http11
        try:
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await speak(reader, writer, bool(tls), self.connections)
            writer.close()
        except (OSError, h11.ProtocolError, h2.exceptions.H2Error, asyncio.CancelledError):
            writer.transport.abort()
        finally:
            self._handlers.discard(asyncio.current_task())

    async def _reply_to(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path, self.default)
        reply = route(request) if callable(route) else route
        return await reply if inspect.isawaitable(reply) else reply

    async def _http11(self, reader, writer, tls, number):
        http, head, body = h11.Connection(h11.SERVER), None, b""
        while not isinstance(event := http.next_event(), h11.ConnectionClosed):
            if event is h11.NEED_DATA:
                data = await reader.read(65536)
                if head is None and not self.strict and data.startswith(b"\r\n") and not http.trailing_data[0]:
                    data = data[2:] or await reader.read(65536)
                http.receive_data(data)
            elif isinstance(event, h11.Request):
                head, body = event, b""
            elif isinstance(event, h11.Data):
                body += event.data
            else:
                headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
                request = Request(head.method.decode(), head.target.decode(), headers, body, "1.1", tls, number)
                await self._send_http11(http, writer, await self._reply_to(request), request.method)
                if http.our_state is not h11.DONE:
                    return
                http.start_next_cycle()

    async def _send_http11(self, http, writer, reply, method):
        if isinstance(reply, Raw):
            async for chunk in _chunks(reply.body):
                writer.write(chunk)
                await writer.drain()
            if reply.reset:
                await asyncio.sleep(0.05)
                linger = (1).to_bytes(4, "little") + bytes(4)
                writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                raise ConnectionResetError
            return
        headers, body = reply.parts()
        writer.write(http.send(h11.Response(status_code=reply.status, headers=headers)))
        async for chunk in _chunks(b"" if method == "HEAD" else body):
            writer.write(http.send(h11.Data(chunk)))
            await writer.drain()
        writer.write(http.send(h11.EndOfMessage()))

    async def _http2(self, reader, writer, tls, number):
        http = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False, header_encoding="latin-1"))
        http.initiate_connection()
        requests, senders, heard = {}, [], asyncio.Event()
        try:
            while data := await reader.read(65536):
                for event in http.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        headers = dict(event.headers, host=dict(event.headers)[":authority"])
                        request = Request(headers[":method"], headers[":path"], headers, b"", "2", tls, number)
                        requests[event.stream_id] = request
                    elif isinstance(event, h2.events.DataReceived):
                        requests[event.stream_id].body += event.data
                        http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                    elif isinstance(event, h2.events.StreamEnded):
                        send = self._send_http2(http, writer, event.stream_id, requests.pop(event.stream_id), heard)
                        senders = [sender for sender in senders if not sender.done()] + [asyncio.create_task(send)]
                writer.write(http.data_to_send())
                heard.set()
        finally:
            for sender in senders:
                sender.cancel()

    async def _send_http2(self, http, writer, stream, request, heard):
        reply = await self._reply_to(request)
        headers, body = reply.parts()
        with contextlib.suppress(OSError, h2.exceptions.H2Error):
            http.send_headers(stream, [(":status", str(reply.status)), *headers])
            async for chunk in _chunks(body):
                rest = memoryview(chunk)
                while rest:
                    if room := min(http.local_flow_control_window(stream), http.max_outbound_frame_size):
                        http.send_data(stream, bytes(rest[:room]))
                        rest = rest[room:]
                    else:
                        heard.clear()
                        await heard.wait()
                    writer.write(http.data_to_send())
                    await writer.drain()
            http.end_stream(stream)
            writer.write(http.data_to_send())
