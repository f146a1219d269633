"""The installed command, from a first fetch to the Harness plugin."""

import json

import psutil

from testnet.http import Reply
from testnet.wine import windows_path
from tests.convert.formats import offices
from tests.convert.formats.pdfs import make_pdf
from tests.support import TIDE, content_of, manual, until

PAGE = "# Public page\n\nHello from the origin.\n"


def test_this_python_has_no_visual_cpp_runtime(wine):
    assert "Could not find module" in wine.run(wine.python, "-c", "import ctypes; ctypes.CDLL('msvcp140')").stderr


def test_a_fetch_and_a_refusal_behind_a_forwarder(outfetch, net):
    with net.mihomo():
        fetched, refused = outfetch("https://example.com"), outfetch("http://lan.example.com")
    assert fetched.stdout == PAGE, fetched.stderr
    assert (refused.returncode, net.canary.connections) == (3, 0)


def test_run_py_in_a_folder_with_a_chinese_name(wine, checkout, net):
    done = wine.run(wine.python, "run.py", "https://example.com", cwd=checkout)
    assert done.stdout == PAGE, done.stderr


def test_a_reader_that_closes_the_pipe_ends_the_command_quietly(wine, scripts, net):
    net.origin.routes["/long"] = Reply("A line of text.\n" * 50_000, content_type="text/plain")
    with wine.start(scripts / "outfetch.exe", "https://example.com/long") as command:
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == ("", 0)


def test_a_pdf(outfetch, net):
    net.origin.routes["/a.pdf"] = Reply(make_pdf(["High water is at noon."]), content_type="application/pdf")
    done = outfetch("https://example.com/a.pdf")
    assert "High water is at noon." in done.stdout, done.stderr


def test_an_office_file_with_a_chinese_name(outfetch, tmp_path):
    path = tmp_path / "港务 指南.docx"
    path.write_bytes(offices.docx(f"<w:p>{offices.run('逾期须缴费', '<w:b/>')}</w:p>"))
    done = outfetch("read", path)
    assert "**逾期须缴费**" in done.stdout, done.stderr


def exchange(process, **message):
    print(json.dumps(message), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())["result"] if "id" in message else None


def test_the_mcp_server(wine, scripts, net):
    net.origin.default = manual()
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "web_fetch", "arguments": {"url": "https://example.com", "find": "spring tide"}}
    with wine.start(scripts / "outfetch.exe", "mcp") as server:
        exchange(server, jsonrpc="2.0", id=1, method="initialize", params=greeting)
        exchange(server, jsonrpc="2.0", method="notifications/initialized")
        result = exchange(server, jsonrpc="2.0", id=2, method="tools/call", params=call)
    assert TIDE in content_of(result["content"][0]["text"])
    assert server.returncode == 0


def test_dsh_install_records_a_python_that_runs_the_bridge(wine, outfetch, net, home):
    done = outfetch("dsh", "install", "--profile", "sdk", env={"DSH_HOME": home})
    assert done.returncode == 0, done.stderr
    (record,) = home.rglob("python.txt")
    with wine.start(record.read_text(encoding="utf-8").strip(), "-P", "-m", "outfetch", "dsh", "bridge") as bridge:
        exchange(bridge, id=1, method="start", params={"protocol": 2, "config": {}, "home": windows_path(home)})
        result = exchange(bridge, id=2, method="fetch", params={"url": "https://example.com"})
    assert result["body"]["content"] == PAGE.strip()
    assert outfetch("dsh", "uninstall", "--profile", "sdk", env={"DSH_HOME": home}).returncode == 0
    assert not record.exists()


KILLED_PARENT = """
import os, sys, threading
from outfetch.workers.process import Child
child = Child("left-behind", 200 << 20)
work = f"open({sys.argv[1]!r}, 'w').close(); import time; time.sleep(600)"
threading.Thread(target=child.call, args=(exec, work), kwargs={"seconds": 600}).start()
input()
os.kill(os.getpid(), 9)
"""


def test_a_busy_worker_ends_when_its_parent_is_killed(wine, scripts, tmp_path):
    def workers():
        return [each for each in psutil.process_iter(["cmdline"]) if "left-behind" in (each.info["cmdline"] or ())]

    (tmp_path / "parent.py").write_text(KILLED_PARENT)
    with wine.start(scripts / "python.exe", tmp_path / "parent.py", tmp_path / "busy") as parent:
        until((tmp_path / "busy").exists, 60)
        assert workers()
        parent.communicate("\n")
    until(lambda: not workers())
