"""Each client gets parts that it passes whole."""

import pytest

import outfetch
from outfetch.mcp.clients import reply_limit
from testnet import codex
from tests.support import OUTFETCH, chinese_manual, content_of, manual, next_start


@pytest.mark.sealed
@pytest.mark.parametrize("page", [manual, chinese_manual], ids=["English", "Chinese"])
def test_what_the_real_codex_passes_to_its_model_joins_to_the_whole(server, tmp_path, page):
    server.default = page()

    def read_on(results):
        start = next_start(results[-1]) if results else 0
        return start is not None and len(results) < 60 and {"url": server.url(), "start": start, "max_chars": 10**6}

    results = codex.run(tmp_path, [*OUTFETCH, "mcp"], "a-local-model", read_on)

    assert "".join(map(content_of, results)) == outfetch.fetch(server.url()).content
    assert 9600 < max(len(result.encode()) for result in results) <= 12_000


@pytest.mark.parametrize(
    ("name", "codex_says", "size"),
    [
        ("", None, 20_000),
        ("Claude Code", None, 48_000),
        ("qwen-cli-mcp-client-outfetch", None, 24_500),
        ("Visual Studio Code - Insiders", None, 8000),
        ("codex-mcp-client/0.177.3", None, 11_800),
        ("", {"model": "gpt-5.5", "codex_version": "0.177.3"}, 11_800),
    ],
)
def test_a_client_is_known_by_the_start_of_its_name(name, codex_says, size):
    assert reply_limit(name, {"x-codex-turn-metadata": codex_says}).size == size
