import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest

import outfetch
from outfetch.cli.batch import AT_ONCE
from outfetch.cli.main import main
from outfetch.cli.settings_flags import with_render_value
from testnet.forwarders import wait_until
from testnet.http import Reply
from testnet.names import STALL
from tests.support import manual

COMMAND = [sys.executable, "-m", "outfetch"]
FIELDS = (
    "url final_url status content_type title content truncated total_chars next_start outline route assurance notes "
    "author published site language rendered age headers next_page suggestions suggestion_titles"
)


def test_version_and_help(cli):
    assert cli("--version").stdout == f"outfetch {outfetch.__version__}\n"
    for command in ([], ["get"], ["read"], ["check"], ["doctor"]):
        assert "\n  outfetch " in cli(*command, "--help").stdout.partition("example")[2]


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        ([], 2, "usage"),
        (["get"], 2, "URL"),
        (["--timeout", "3", "doctor"], 2, "before its flags"),
        (["docter"], 2, "Did you mean doctor"),
        (["http://127.0.0.1:9", "--wat"], 2, "--wat"),
        (["http://127.0.0.1:9", "--timeout", "soon"], 2, "timeout"),
        (["http://127.0.0.1:9", "--start", "-1"], 2, "start"),
        (["read", "missing.html"], 2, "missing.html"),
        (["ftp://127.0.0.1"], 1, "WEB_INVALID_URL"),
        (["http://127.0.0.1:9"], 3, "WEB_BLOCKED_URL"),
        (["check", "localhost"], 3, "local name"),
    ],
)
def test_failures(cli, arguments, status, named):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert named in done.stderr
    assert "Traceback" not in done.stderr


def test_json_keeps_input_order_and_failures(cli, server):
    server.routes["/slow"] = lambda _: asyncio.sleep(0.3, Reply("slow"))
    done = cli("--json", server.url("/slow"), "http://me:hunter2@127.0.0.1:9/", "--format", "text", server.url())
    slow, refused, quick = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, list(slow), quick["url"]) == (3, FIELDS.split(), server.url())
    assert (refused["url"], refused["error"]["code"]) == ("http://***@127.0.0.1:9/", "WEB_BLOCKED_URL")


def test_many_urls_run_at_once_but_bounded(cli, server):
    server.default = lambda _: asyncio.sleep(0.2, Reply("page"))
    done = cli(*(server.url(f"/{number}") for number in range(3 * AT_ONCE)))
    assert (done.stdout.count("==> "), server.connections) == (3 * AT_ONCE, AT_ONCE)


def test_notes_go_to_stderr(cli, server):
    server.default = Reply("one two three four", 404, content_type="text/plain")
    done = cli(server.url(), "--max-chars", "8")
    assert (done.returncode, done.stdout) == (0, "one two \n")
    assert "404" in done.stderr
    assert "--start 8" in done.stderr


def test_a_fragment_gives_the_same_section_as_the_library(cli, server, tmp_path):
    server.default, url = manual(), server.url("/#s3")
    (tmp_path / "saved.html").write_text(server.default.body)
    page = outfetch.fetch(url)
    assert (page.content.startswith("## Section 3\n"), "Section 4" in page.content) == (True, False)
    assert outfetch.fetch(url, start=page.next_start).content.lstrip().startswith("## Section 4\n")
    for done in (cli(url), cli("read", tmp_path / "saved.html", "--url", url)):
        assert done.stdout == page.content + "\n"
        assert (f"start={page.next_start}" in done.stderr, "Cut at" in done.stderr) == (True, False)


def test_control_characters_never_reach_the_terminal(cli, server):
    text = "中文\x1b]0;x\x07\x9b2J\r\u202e\u2028end"
    server.default = Reply(text, content_type="text/plain; charset=utf-8")
    legacy = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert cli(server.url(), "--format", "raw", env=legacy).stdout == "中文2J\n\u2028end\n"
    (line,) = cli(server.url(), "--format", "raw", "--json").stdout.splitlines()
    assert line.isprintable()
    assert json.loads(line)["content"] == text


def test_read(cli, tmp_path):
    page = '<meta charset="gbk"><p>你好 <a href="b">link</a>'.encode("gbk")
    (tmp_path / "saved.php").write_bytes(page)
    expected = "你好 [link](https://example.com/b)\n"
    assert cli("read", tmp_path / "saved.php", "--url", "example.com/a").stdout == expected
    assert cli("read", "-", "--url", "example.com/a", input=page, encoding=None).stdout == expected.encode()
    (tmp_path / "notes.TXT").write_text("<b>as is</b>")
    cut = json.loads(cli("read", tmp_path / "notes.TXT", "--json", "--max-bytes", "5").stdout)
    assert (cut["content"], cut["truncated"]) == ("<b>as", True)
    of_a_fetch = {"url", "final_url", "status", "route", "assurance", "rendered", "age", "headers"}
    assert cut.keys() == set(FIELDS.split()) - of_a_fetch - {"suggestions", "suggestion_titles"}


def test_the_next_page_is_one_line_beside_the_content(cli, tmp_path):
    (tmp_path / "list.html").write_text("<link rel=next href='?page=2'><p>One.")
    done = cli("read", tmp_path / "list.html", "--url", "example.com/list")
    assert (done.stdout, done.stderr) == ("One.\n", "outfetch: Next page: https://example.com/list?page=2\n")


def test_check_shows_its_reasons(cli, server):
    done = cli("check", server.url())
    assert (done.returncode, server.connections) == (0, 0)
    assert "assurance: allowed" in done.stdout
    assert f"allow_hosts has 127.0.0.1:{server.port}" in done.stdout
    verdict = json.loads(cli("check", server.url(), "--json").stdout)
    assert list(verdict) == ["url", "route", "assurance", "proxy", "addresses", "reasons"]


def test_a_closed_pipe_is_no_error(server):
    server.default = Reply("line\n" * 200_000, content_type="text/plain")
    with subprocess.Popen([*COMMAND, server.url()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(30)) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(server):
    controller, terminal = os.openpty()
    subprocess.run(
        [*COMMAND, server.url("/a"), server.url("/b")], stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    assert b"0 of 2 done" in os.read(controller, 4096)
    os.close(controller)
    os.close(terminal)


def test_ctrl_c_does_not_wait_for_hung_dns(net, monkeypatch):
    net.dns.default = STALL
    monkeypatch.setenv("RES_OPTIONS", "timeout:30 attempts:5")
    with subprocess.Popen([*COMMAND, "hung.example.com"], stderr=subprocess.PIPE) as process:
        wait_until(lambda: net.dns.asked("hung.example.com"), "the look-up")
        process.send_signal(signal.SIGINT)
        assert (process.wait(10), process.stderr.read()) == (130, b"")


def test_a_word_that_is_no_command_is_a_usage_error(cli):
    done = cli("config")
    assert (done.returncode, "no command 'config'" in done.stderr, "allow_hosts" in done.stderr) == (2, True, False)
    assert cli("localhost").returncode == 3


@pytest.mark.parametrize("before", [True, False])
def test_the_log_shows_each_decision_and_no_query(cli, server, before):
    url = server.url("/?token=hunter2")
    done = cli("-v", "get", url) if before else cli(url, "--verbose")
    assert done.stdout == cli(url).stdout
    assert ["allow_hosts" in done.stderr, "loaded in" in done.stderr, "hunter2" in done.stderr] == [True, True, False]


def test_render_takes_a_value_or_none():
    words = ["--render", "example.com", "--render", "OFF", "--render"]
    assert with_render_value(words) == ["--render=always", "example.com", "--render", "OFF", "--render=always"]


@pytest.mark.parametrize("name", ["docs/zoo.pdf", "./zoo", "zoo.pdf", "notes.md", "README"])
@pytest.mark.parametrize("command", [[], ["get"], ["--json"]])
def test_a_file_that_is_given_for_a_url_leads_to_read(tmp_path, monkeypatch, capsys, name, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / name).write_text("Zoo")
    assert main([*command, name]) == 2
    assert f"`outfetch read {name}`" in capsys.readouterr().err


def test_a_file_that_is_named_after_a_host_changes_nothing(net, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example.com").write_text("Old")
    net.origin.routes["/"] = Reply("<p>New")
    assert (main(["example.com"]), capsys.readouterr().out) == (0, "New\n")
