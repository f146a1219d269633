"""What the model receives through each real MCP client. .ci/full downloads the clients and names this folder."""

import re

import pytest

import outfetch
from outfetch.mcp.clients import UNKNOWN_CLIENT, reply_limit
from outfetch.tools.tools import INSTRUCTIONS
from testnet import mcp_clients
from testnet.http import Reply
from tests.support import OUTFETCH, content_of, header_of, manual, next_start

pytestmark = [pytest.mark.sealed, pytest.mark.timeout(300)]

# Each is longer than any client's limit. Some clients count lines, or the escapes of JSON.
PAGES = {
    "/english": manual(32),
    "/chinese": manual(24, "船只沿码头停泊，并在港务办公室缴纳费用，逾期者须另行申请泊位。" * 2),
    "/lines": Reply("".join(f'"{n}": "",\n' for n in range(4500)), content_type="text/plain"),
}
LARGE = {"max_chars": 10**6}
READS = [("/english", {}), ("/english", LARGE), ("/chinese", {}), ("/chinese", LARGE), ("/lines", LARGE)]


def read_each_to_its_end(server, reads):
    for path, arguments in READS:
        arguments = {"url": server.url(path), **arguments}
        reads.append(parts := [(yield arguments)])
        while (start := next_start(parts[-1])) and len(parts) < 40:
            parts.append((yield {**arguments, "start": start}))


@pytest.mark.parametrize("name", mcp_clients.CLIENTS)
def test_long_pages_reach_the_model_whole(server, tmp_path, name):
    client, reads = mcp_clients.CLIENTS[name], []
    server.routes = PAGES

    turn = mcp_clients.run(client, tmp_path, [*OUTFETCH, "mcp"], read_each_to_its_end(server, reads))

    assert reply_limit(turn.client_name, {}) is not UNKNOWN_CLIENT
    assert (INSTRUCTIONS in turn.prompt) == client.shows_instructions
    received = [part for parts in reads for part in parts]
    cut = [len(sent) for sent, part in zip(turn.sent, received, strict=True) if sent not in part]
    assert not cut, "the client changed replies of these lengths"
    for (path, _), parts in zip(READS, reads, strict=True):
        whole, offset = outfetch.fetch(server.url(path)).content, 0
        for part in parts:
            start, end, total = map(int, re.search(r"characters (\d+) to (\d+) of (\d+)", header_of(part)).groups())
            assert (start, total, next_start(part)) == (offset, len(whole), end if end < total else None)
            assert content_of(part) == whole[start:end]
            offset = end
        assert offset == len(whole)
    assert ["</untrusted-outline" in parts[0] for parts in reads[:4]] == [True] * 4
