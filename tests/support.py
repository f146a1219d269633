"""Pages and helpers that many tests share."""

import asyncio
import re
import struct
import sys
import time
import zlib
from pathlib import Path

from testnet.http import Reply

OUTFETCH = [sys.executable, "-m", "outfetch"]
TIDE = "The spring tide reaches 7.4 metres at the north jetty."


def _png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


PNG = (
    b"\x89PNG\r\n\x1a\n"
    + _png_chunk(b"IHDR", struct.pack(">IIBBBBB", 16, 16, 8, 2, 0, 0, 0))
    + _png_chunk(b"IDAT", zlib.compress((b"\0" + b"\0\x40\x80" * 16) * 16))
    + _png_chunk(b"IEND", b"")
)


def manual(sections=60, sentence="Boats moor along the quay and pay their dues at the office. "):
    """About 1,800 characters a section, with TIDE in the last but one."""
    parts = [f"<h2 id=s{n}>Section {n}</h2>" + f"<p>{n}: {sentence * 10}</p>" * 3 for n in range(sections)]
    parts[-2] += f"<p>{TIDE}</p>"
    return Reply(f"<title>Harbour manual</title><main><h1>Harbour manual</h1>{''.join(parts)}</main>")


def chinese_manual():
    return manual(sentence="船只沿码头停泊，并在港务办公室缴纳费用，逾期者须另行申请泊位。" * 2)


async def _drip():
    for _ in range(1200):
        yield b"<p>Still coming."
        await asyncio.sleep(0.05)


STALLED = Reply(_drip)


def content_of(reply):
    return re.search(r'<untrusted-page (id="\w+")>\n(.*)\n</untrusted-page \1>', reply, re.DOTALL)[2]


def header_of(reply):
    return reply.partition("<untrusted-")[0]


def next_start(reply):
    found = re.search(r"call again with start=(\d+)", header_of(reply))
    return found and int(found[1])


def until(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
