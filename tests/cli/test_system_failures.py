"""A full disk behind the output, and signals that end a save."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import OUTFETCH, STALLED, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + "\n"


@pytest.mark.parametrize(
    "command",
    [
        "URL",
        "URL URL --json",
        "URL -o -",
        "URL --max-pages 2 -o saved --json",
        "read -",
        "check URL",
        "doctor URL",
        "proxy status",
        "mcp --print-token",
        "dsh path",
        "--version",
        "get --help",
    ],
)
def test_a_full_output_is_one_clear_error(command, server, tmp_path):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*OUTFETCH, *command.replace("URL", server.url("/")).split()],
            input="Some text",
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            timeout=60,
            cwd=tmp_path,
        )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "Cannot write the output: No space left on device" in done.stderr


def test_an_mcp_server_with_a_full_output_says_so():
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with Path("/dev/full").open("w") as full, subprocess.Popen([*OUTFETCH, "mcp"], stdout=full, **pipes) as process:
        process.stdin.write(PING)
        process.stdin.flush()
        assert process.wait(60) == 1
        [line] = process.stderr.readlines()
    assert "Cannot write the output: No space left on device" in line


def test_a_failure_that_cannot_be_told_is_still_a_failure():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([*OUTFETCH, "--help"], stdout=full, stderr=full, timeout=60).returncode == 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_no_draft(name, server, tmp_path):
    server.default, number = STALLED, signal.Signals[name]
    (tmp_path / "page").write_text("before")
    command = ["env", "--default-signal", *OUTFETCH, server.url("/"), "-o", tmp_path / "page"]
    with subprocess.Popen(command) as process:
        until(lambda: server.requests, 60)
        assert len(os.listdir(tmp_path)) == 2  # noqa: PTH208
        process.send_signal(number)
    assert process.returncode in (-number, 128 + number)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page": "before"}


def test_a_save_under_nohup_outlives_its_terminal(server, tmp_path):
    server.default = STALLED
    command = ["env", "--ignore-signal=HUP", *OUTFETCH, server.url("/"), "-o", tmp_path / "page"]
    with subprocess.Popen(command) as process:
        until(lambda: server.requests, 60)
        process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.terminate()
