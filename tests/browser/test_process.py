"""The pipes, the process tree and the profile on every system, Windows too, with Python in the browser's place."""

import asyncio
import sys
import tempfile
from pathlib import Path

import psutil

from outfetch.browser import process
from outfetch.browser.devtools import Connection

# It takes its pipes as Chromium does, starts a helper that keeps a file open, and echoes one command.
STAND_IN = r"""
import json, os, subprocess, sys, time
holder = "import time; held = open('held', 'w'); print(flush=True); time.sleep(100)"
helper = subprocess.Popen([sys.executable, "-c", holder], stdout=subprocess.PIPE)
helper.stdout.readline()
commands, replies = 3, 4
if sys.platform == "win32":
    import msvcrt
    handles = sys.argv[-1].removeprefix("--remote-debugging-io-pipes=").split(",")
    commands, replies = (msvcrt.open_osfhandle(int(handle), 0) for handle in handles)
received = b""
while not received.endswith(b"\0"):
    received += os.read(commands, 65536)
command = json.loads(received[:-1])
with open(replies, "wb") as pipe:
    result = {"helper": helper.pid, **command["params"]}
    pipe.write(json.dumps({"id": command["id"], "result": result}, ensure_ascii=False).encode() + b"\0")
time.sleep(100)
"""


async def test_the_pipes_carry_a_long_message_and_the_end_leaves_nothing(tmp_path, monkeypatch):
    (folder := tmp_path / "临时 files").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(process, "FLAGS", ("-c", STAND_IN))
    started = process.Process(Path(sys.executable), sandbox=False)
    connection = Connection(started.reader, started.writer, listener=None)
    try:
        text = "潮汐 " * 50_000
        reply = await asyncio.wait_for(connection.browser.call("Echo", text=text), 60)
        assert reply["text"] == text
        helper = psutil.Process(reply["helper"])
    finally:
        connection.close()
        started.end()
    assert list(folder.iterdir()) == []
    async with asyncio.timeout(10):
        while is_alive(helper):
            await asyncio.sleep(0.05)


def is_alive(helper):
    try:
        return helper.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
