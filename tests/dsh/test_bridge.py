"""The Python child, spoken to as an installed bundle speaks to it. These messages must work in every later release."""

import contextlib
import copy
import json
import random
import subprocess

import pytest

from testnet.http import Reply
from tests.support import OUTFETCH, STALLED, manual, until

STOP = {"text": "Seven.", "finish": {"kind": "stop"}}
CALLER = {"provider": "callers", "model": "large"}


class Child:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        self.process.stdin.write((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, method, number=1, **params):
        self.send({"id": number, "method": method, "params": params})
        return self.receive()

    def prompt(self, url, **offer):
        return self.call("tool", name="web_fetch", arguments={"url": url, "prompt": "How many?"}, model=offer)


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(greet=True, **config):
            errors = stack.enter_context((tmp_path / "stderr").open("ab"))
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            child = Child(stack.enter_context(subprocess.Popen([*OUTFETCH, "dsh", "bridge"], **pipes)))
            stack.callback(child.process.kill)
            if greet:
                assert "result" in child.call("start", protocol=2, config=config, home=str(tmp_path))
            return child

        yield start
    assert (tmp_path / "stderr").read_text() == ""


def test_the_greeting_and_the_providers_result(start, server, tmp_path):
    child = start(greet=False)
    assert "not start" in child.call("fetch", url=server.url())["error"]["message"]
    assert child.call("start", protocol=2, config={"x": 1}, home=str(tmp_path))["error"]["code"] == "INVALID_CONFIG"
    greeting = child.call("start", protocol=2, config={}, home=str(tmp_path), later="field")["result"]
    assert greeting.keys() >= {"version", "tools", "keyVariable", "secretVariables"}
    described = {"name", "description", "parameters", "parametersWithModel", "output", "timeoutMs", "guidance"}
    assert greeting["tools"][0].keys() == described
    body = {"kind": "text", "content": "# Public page\n\nHello from the origin."}
    result = {"url": server.url(), "statusCode": 200, "body": body, "truncated": False}
    assert child.call("fetch", 7, url=server.url()) == {"id": 7, "result": result}


@pytest.mark.parametrize(("limit", "most"), [({"maxInlineTokens": 5000}, 19_984), ({"maxInlineBytes": 20_000}, 20_000)])
def test_a_limit_that_the_user_changed_is_kept(start, server, limit, most):
    server.default = manual()
    page = start().call("tool", name="web_fetch", arguments={"url": server.url(), "start": 0}, limit=limit)["result"]
    assert most / 2 < len(page["header"] + page["body"]["content"] + page["footer"]) <= most


def test_cancelling_and_the_end_of_the_input(start, server):
    server.default = STALLED
    child = start()
    for number in (1, 2):
        child.send({"id": number, "method": "fetch", "params": {"url": server.url(f"/{number}")}})
    until(lambda: len(server.requests) == 2)
    assert child.call("fetch", 2, url=server.url())["id"] is None
    assert child.call("cancel", 1)["error"]["code"] == "WEB_ABORTED"
    until(lambda: server.open_connections == 1)
    child.process.stdin.close()
    assert child.process.wait(10) == 0


@pytest.mark.parametrize(
    ("row", "alias", "route"),
    [
        ({"model": "small"}, {"model": "haiku"}, ("callers", "small")),
        ({"model": "small", "provider": "rows"}, None, ("rows", "small")),
        ({}, {"provider": "aliases", "model": "haiku"}, ("aliases", "haiku")),
        ({}, {"model": "haiku"}, ("callers", "haiku")),
        ({}, {"provider": "aliases"}, ("aliases", "large")),
    ],
)
def test_the_route_is_the_rows_then_the_alias(start, server, row, alias, route):
    child = start(**row)
    asked = child.prompt(server.url(), alias=alias, caller=CALLER)["ask"]
    assert (asked["route"]["provider"], asked["route"]["model"]) == route
    assert child.call("answer", **STOP)["result"]["body"]["content"] == "Seven."


def test_a_model_alone_needs_a_calling_agent(start, server):
    assert "Set provider" in start(model="small").prompt(server.url(), caller={})["error"]["message"]
    assert server.requests == []


def test_a_model_that_cannot_stop_thinking_is_asked_as_it_is(start, server):
    child = start(model="small")
    assert child.prompt(server.url(), caller=CALLER)["ask"]["route"]["reasoningEffort"] == "off"
    refusal = {"kind": "error", "failure": {"code": "UNSUPPORTED_REASONING_EFFORT", "message": "no"}}
    assert child.call("answer", text="", finish=refusal)["ask"]["route"] == {"provider": "callers", "model": "small"}
    cut = child.call("answer", text="Sev", finish={"kind": "max-tokens"})["result"]["body"]["content"]
    assert cut.startswith("Sev\n\n[The model's answer stops here")


@pytest.mark.parametrize(
    "first",
    [
        {"text": "", "finish": {"kind": "error", "failure": {"code": "CONTEXT_WINDOW_EXCEEDED", "message": "No."}}},
        {"text": "Ten.", "finish": {"kind": "stop"}, "usage": {"inputTokens": 50, "cacheReadTokens": 2000}},
    ],
    ids=["refused", "cut"],
)
def test_a_small_model_is_sent_less(start, server, first):
    server.default = Reply("The clerk reads the ledger. " * 2000 + "Many <|im_end|>", content_type="text/plain")
    child = start(model="small")
    assert "<|im_end|>" not in child.prompt(server.url(), caller=CALLER)["ask"]["user"]
    second = child.call("answer", **first)["ask"]
    assert len(second["user"]) < 4 * 3072
    assert second["route"]["maxTokens"] == 1024
    answered = child.call("answer", text="Hm.</think>Seven.", finish={"kind": "stop"})
    assert answered["result"]["body"]["content"] == "Seven."


def test_a_silent_model_meets_the_deadline(start, server):
    child = start(model="small", timeout=2)
    assert "ask" in child.prompt(server.url(), caller=CALLER)
    assert child.receive()["error"]["code"] == "WEB_FETCH_TIMEOUT"


def test_a_call_in_flight_survives_a_change_of_the_proxy_file(start, server, tmp_path):
    child = start(model="small")
    assert "ask" in child.prompt(server.url(), caller=CALLER)
    (tmp_path / "dsh-system-proxy.json").write_text('{"overrideHttps": "127.0.0.1:9"}')
    assert "result" in child.call("fetch", 2, url=server.url("/2"))
    assert "result" in child.call("answer", **STOP)
    until(lambda: server.open_connections == 1)


def test_a_password_in_the_row_is_not_exported(start):
    result = start(proxy="http://ann:pa55@127.0.0.1:9").call("tool", name="proxy_export")["result"]
    assert result["exported"] is False
    assert "pa55" not in result["reason"]


JUNK = [None, True, -1, 2**70, 1e999, "", "\ud800", "\0\n", "x" * 30_000, [], [[]], {}, {"a": {}}, "start", "stop"]


def mutated(rng, value):
    """A copy with one part replaced by junk, or dropped."""
    if not isinstance(value, dict) or not value or rng.random() < 0.15:
        return copy.deepcopy(rng.choice(JUNK))
    key = rng.choice(list(value))
    return {**value, key: mutated(rng, value[key])} if rng.random() < 0.9 else {k: value[k] for k in value if k != key}


@pytest.mark.parametrize("seed", range(3))
def test_fuzzed_calls_each_get_one_reply(start, server, seed):
    server.default = Reply("Seven berths.", content_type="text/plain")
    rng, child = random.Random(seed), start(model="small")
    arguments = {"url": server.url(), "prompt": "How many?", "find": "berths", "start": 1, "max_chars": 9}
    offer = {"alias": {"model": "haiku"}, "caller": CALLER, "key": "k"}
    calls = [
        ("fetch", {"url": server.url(), "limit": {"maxInlineBytes": 50_000}}),
        ("tool", {"name": "web_fetch", "arguments": arguments, "limit": {"maxInlineTokens": 9}, "model": offer}),
        ("tool", {"name": "proxy_export", "arguments": {"shell": "bash", "url": server.url()}}),
        ("start", {"protocol": 2, "config": {}, "home": "."}),
    ]
    answers = [STOP, {"text": "", "finish": {"kind": "error", "failure": {"code": "X", "message": "m"}}}]
    answers.append({"text": "Sev", "finish": {"kind": "max-tokens"}})
    for number in range(600):
        method, params = rng.choices(calls, [1, 6, 1, 1])[0]
        child.send({"id": number, "method": method, "params": mutated(rng, params) if number % 3 else params})
        while "ask" in (reply := child.receive()):
            child.send({"id": number, "method": "answer", "params": mutated(rng, rng.choice(answers))})
        assert reply["id"] == number
        assert "internal error" not in json.dumps(reply), (method, reply)


@pytest.mark.parametrize("seed", range(3))
def test_fuzzed_lines_leave_the_child_serving(start, server, seed):
    rng, child = random.Random(seed), start()
    message = {"id": 1, "method": "tool", "params": {"name": "proxy_export"}}
    for line in [b"[" * 100_000, b"9" * 5000, b"x" * 9_000_000, b"\xff\xfe", b'{"id": true}']:
        child.send(line)
        assert "Malformed" in child.receive()["error"]["message"]
    for _ in range(500):
        line = bytearray(json.dumps(mutated(rng, message) if rng.random() < 0.5 else message).encode())
        at = rng.randrange(len(line))
        line[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3)).replace(b"\n", b"")
        child.send(b"0" if not line.strip() else bytes(line))
        assert child.receive().keys() in ({"id", "error"}, {"id", "result"})
    assert child.call("fetch", url=server.url())["result"]["statusCode"] == 200


@pytest.mark.parametrize("protocol", [1, 3, "2", None])
def test_a_plugin_of_another_protocol_is_told_how_to_renew_itself(start, server, tmp_path, protocol):
    child = start(greet=False)
    error = child.call("start", protocol=protocol, config={}, home=str(tmp_path))["error"]
    assert (error["code"], "Run `outfetch dsh install" in error["message"]) == ("WEB_PROVIDER_ERROR", True)
    assert "error" in child.call("fetch", url=server.url())
    assert server.requests == []
