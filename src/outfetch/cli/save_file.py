"""`outfetch URL -o FILE`."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from outfetch.cli import terminal
from outfetch.errors import Code, FetchError
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.files import replacing
from outfetch.save import Download, check_status, download
from outfetch.session import Session
from outfetch.urls.url import parse_url


async def save_file(session: Session, url: str, name: str, *, as_json: bool) -> int:
    """Save the body at `url` as the file `name`, where "-" is standard output."""
    target, written = parse_url(url), 0
    with output_file(name) as file, closing(terminal.StatusLine()) as status:

        def write(piece: bytes, total: int | None) -> None:
            nonlocal written
            written += file.write(piece)
            status.show(f"{written / 1e6:.1f}" + (f" of {total / 1e6:.1f} MB" if total else " MB"))

        saved = await download(session, target, write)
    _report(url, name, saved, as_json=as_json)
    return 0


async def save_image(session: Session, url: str, query: Query, name: str, *, as_json: bool) -> int:
    """Save the picture of the page at `url` in the same way."""
    page = await session.page(url, query)
    check_status(page.status, parse_url(page.final_url))
    with output_file(name) as file:
        size = file.write(page.image or b"")
    saved = Download(page.final_url, page.status, page.content_type, size, page.route, page.assurance, page.notes)
    _report(url, name, saved, as_json=as_json)
    return 0


@contextmanager
def output_file(name: str) -> Iterator[BinaryIO]:
    """The file that -o names. It is replaced only if the block ends well."""
    try:
        with nullcontext(sys.stdout.buffer) if name == "-" else replacing(Path(name)) as file:
            yield file
    except OSError as error:
        if name == "-" or terminal.is_closed_pipe(error):
            raise
        message = f"Cannot write {name}: {error.strerror}. Give -o a file in a folder that you can write to."
        raise FetchError(Code.PROVIDER_ERROR, message) from None


def _report(url: str, name: str, saved: Download, *, as_json: bool) -> None:
    if as_json:
        terminal.show_json({"url": url, "file": name, **saved._asdict()})
    elif name != "-":
        for note in [*saved.notes, f"Saved {saved.size:,} bytes as {name}."]:
            terminal.warn(note)
