"""Which processes start workers, and that none outlives them."""

import json
import signal
import subprocess
import sys

import pytest

from testnet.http import Reply
from tests.convert.formats.pdfs import make_pdf
from tests.support import OUTFETCH, is_running, manual, until
from tests.workers.processes import workers_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_no_worker_outlives_the_mcp_server(server, name):
    server.routes = {"/": manual(), "/slow": Reply(make_pdf(["a\n" * 45] * 3000), content_type="application/pdf")}
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    calls = [{"name": "web_fetch", "arguments": {"url": server.url(path)}} for path in server.routes]
    messages = [
        {"id": 0, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        *({"id": number, "method": "tools/call", "params": call} for number, call in enumerate(calls, 1)),
    ]
    with subprocess.Popen([*OUTFETCH, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as mcp:
        try:
            mcp.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
            mcp.stdin.flush()
            until(lambda: len(workers_of(mcp.pid)) >= 2, 60)
            workers = workers_of(mcp.pid)
        finally:
            mcp.send_signal(getattr(signal, name))
        mcp.wait(30)
    until(lambda: not any(map(is_running, workers)))


def test_a_command_that_reads_an_ordinary_page_starts_no_worker(server):
    server.routes = {"/": manual()}
    done = subprocess.run([sys.executable, "-X", "importtime", *OUTFETCH[1:], server.url()], capture_output=True)
    assert b"Harbour manual" in done.stdout
    assert b"outfetch.convert.html.blocks" in done.stderr
    assert b"outfetch.workers.process" not in done.stderr
