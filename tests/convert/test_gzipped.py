"""Files that are themselves gzipped."""

import gzip
import io
import random
import tarfile

import pytest

import outfetch
from outfetch.convert import limits
from outfetch.convert.gzipped import gunzip
from testnet.http import Reply
from tests.convert.formats.pdfs import make_pdf

LOG = "".join(f"{number} 东闸 a<b\n" for number in range(5000))


@pytest.mark.parametrize("media", [None, "application/gzip", "application/x-gzip", "text/plain", "text/html"])
def test_text(server, media):
    server.default = Reply(gzip.compress(LOG.encode()), content_type=media)
    page = outfetch.fetch(server.url("/gate.log.gz"), allow_hosts="127.0.0.1")
    assert (page.content, page.content_type, page.notes) == (LOG, "text/plain", [])


def test_the_content_picks_the_reader(cli, tmp_path):
    (tmp_path / "a.pdf.gz").write_bytes(gzip.compress(make_pdf(["Berth fees"])))
    assert "Berth fees" in cli("read", tmp_path / "a.pdf.gz").stdout
    assert outfetch.read(gzip.compress(b"<h1>Gates</h1>"), "application/gzip").content == "# Gates"
    assert outfetch.read(gzip.compress(b"# Gates"), None, "https://example.com/a.md.gz").title == "Gates"


def test_a_bomb_is_cut_at_max_bytes(server):
    bomb = gzip.compress(b"gate\n" * 2_000_000) * 100
    server.default = Reply(bomb, content_type="application/gzip")
    page = outfetch.fetch(server.url(), allow_hosts="127.0.0.1", max_bytes=1000)
    assert (page.content, page.truncated, page.notes) == ("gate\n" * 200, True, [limits.cut_note(1000)])
    assert outfetch.read(bomb).notes == (limits.cut_note(5_000_000),)


def test_a_damaged_file_keeps_its_start():
    document = outfetch.read(gzip.compress(LOG.encode())[:5000])
    assert (document.content[:1000], document.notes) == (LOG[:1000], (limits.DAMAGED,))
    with pytest.raises(outfetch.FetchError, match="damaged"):
        outfetch.read(b"\x1f\x8b\x08\0junk")


def test_an_archive_is_no_text():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("gate.txt"))
    with pytest.raises(outfetch.FetchError, match="binary data"):
        outfetch.read(packed.getvalue(), "application/gzip")


def test_members_are_joined_up_to_the_limit():
    rng = random.Random(0)
    for _ in range(100):
        pieces = [rng.randbytes(rng.choice([0, 5, 20_000])) for _ in range(rng.randint(1, 4))]
        whole, most = b"".join(pieces), rng.randint(1, 60_000)
        assert gunzip(b"".join(map(gzip.compress, pieces)), most) == (whole[:most], len(whole) < most)
