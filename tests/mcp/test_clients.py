"""Each client gets parts that it passes whole."""

import pytest

from outfetch.mcp.clients import reply_limit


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
