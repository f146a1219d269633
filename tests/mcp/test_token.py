"""The token of `outfetch mcp --http`."""

import contextlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import platformdirs
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from outfetch.errors import UsageError
from outfetch.mcp.token import load_token
from tests.support import OUTFETCH

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "我的 家"))
    path = platformdirs.user_config_path("outfetch", False) / "mcp-token"
    assert path.is_relative_to(tmp_path)
    return path


def save(file, content, mode=0o600):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(mode)


@contextlib.contextmanager
def serving():
    """The server's URL, and a list that holds all its output once it has ended."""
    command = [*OUTFETCH, "mcp", "--http", "0", "-v"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:
        output = [process.stdout.readline()]
        try:
            yield output[0].split()[-1], output
        finally:
            process.terminate()
            output += process.stdout.readlines()


async def test_only_a_client_with_the_kept_token_may_fetch_and_the_log_does_not_hold_it(server, file, cli):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "web_fetch", "arguments": {"url": server.url()}}
    token = None
    for start in range(2):
        with serving() as (url, output):
            token = token or cli("mcp", "--print-token").stdout.strip()
            for headers in ({}, {"authorization": "Bearer"}, {"authorization": f"Bearer {token[:-1]}"}):
                assert httpx2.post(url, json=call, headers=headers).status_code == 401
            assert len(server.requests) == start
            async with (
                httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http)) as client,
            ):
                assert not (await client.call_tool("web_fetch", {"url": server.url()})).is_error
        said = "".join(output)
        assert (token in said, str(file) in said, f'outfetch "{url}" --header' in said) == (False, True, True)
    assert (file.read_text(), len(token)) == (f"{token}\n", 64)


def test_the_variable_beats_the_file_and_writes_none(file, monkeypatch):
    monkeypatch.setenv("OUTFETCH_MCP_TOKEN", " s3cret\r\n")
    assert (load_token(), file.exists()) == (("s3cret", None), False)
    monkeypatch.setenv("OUTFETCH_MCP_TOKEN", "密码")
    with pytest.raises(UsageError, match="OUTFETCH_MCP_TOKEN must be printable ASCII"):
        load_token()


@pytest.mark.parametrize("blank", [None, b"", b"\xef\xbb\xbf \r\n" + b" " * 99])
def test_servers_that_start_at_once_agree(file, blank):
    together = threading.Barrier(4)

    def start(_):
        together.wait(30)
        return load_token().value

    made = set()
    for _ in range(40):
        file.unlink(missing_ok=True) if blank is None else save(file, blank)
        with ThreadPoolExecutor(4) as pool:
            [token] = set(pool.map(start, range(4)))
        assert (file.read_text(), token in made) == (f"{token}\n", False)
        made.add(token)


@pytest.mark.parametrize("content", [b"s3cret", b"\xef\xbb\xbfs3cret\r\n", b"\n  s3cret \t\r\n\r\n"])
def test_a_file_that_was_saved_again_reads_the_same(file, content):
    save(file, content, 0o400)
    assert (load_token(), file.read_bytes()) == (("s3cret", file), content)


@pytest.mark.parametrize("content", [b"s3cret\ns3cret", "s3cret".encode("utf-16"), b"s3cret\xff"])
def test_a_file_that_holds_no_token_is_named_and_left_alone(file, content):
    save(file, content)
    with pytest.raises(UsageError, match="one line of ASCII") as caught:
        load_token()
    assert (str(file) in str(caught.value), "s3cret" in str(caught.value), file.read_bytes()) == (True, False, content)


@posix_only
@pytest.mark.parametrize("existing", [False, True])
def test_a_new_token_is_for_its_owner_alone(file, existing):
    if existing:
        save(file, b"", 0o644)
    umask = os.umask(0)
    try:
        load_token()
    finally:
        os.umask(umask)
    assert file.stat().st_mode & 0o777 == 0o600


@posix_only
@pytest.mark.parametrize(("mode", "other_owner"), [(0o640, False), (0o604, False), (0o602, False), (0o600, True)])
def test_a_token_that_others_can_reach_is_refused(file, monkeypatch, mode, other_owner):
    save(file, b"s3cret", mode)
    monkeypatch.setattr(os, "geteuid", lambda: file.stat().st_uid + other_owner)
    with pytest.raises(UsageError, match="Other users have access"):
        load_token()


def test_with_nowhere_to_keep_a_token_the_server_does_not_start(file, cli):
    save(file.parent, b"a file where the folder should be")
    done = cli("mcp", "--http", "0")
    assert (done.returncode, "set OUTFETCH_MCP_TOKEN" in done.stderr, "Serving" in done.stderr) == (2, True, False)
