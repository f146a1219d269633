"""`outfetch URL -o FILE`."""

import sys
from contextlib import closing, nullcontext
from pathlib import Path

from outfetch.cli import terminal
from outfetch.errors import Code, FetchError
from outfetch.runtime.files import replacing
from outfetch.save import download
from outfetch.session import Session
from outfetch.urls.url import parse_url


async def save_file(session: Session, url: str, name: str, *, as_json: bool) -> int:
    """Save the body at `url` as the file `name`, where "-" is standard output."""
    target, written = parse_url(url), 0
    try:
        with (
            nullcontext(sys.stdout.buffer) if name == "-" else replacing(Path(name)) as file,
            closing(terminal.StatusLine()) as status,
        ):

            def write(piece: bytes, total: int | None) -> None:
                nonlocal written
                written += file.write(piece)
                status.show(f"{written / 1e6:.1f}" + (f" of {total / 1e6:.1f} MB" if total else " MB"))

            saved = await download(session, target, write)
    except OSError as error:
        if terminal.is_closed_pipe(error):
            raise
        message = f"Cannot write {name}: {error.strerror}. Give -o a file in a folder that you can write to."
        raise FetchError(Code.PROVIDER_ERROR, message) from None
    if as_json:
        terminal.show_json({"url": url, "file": name, **saved._asdict()})
    elif name != "-":
        for note in [*saved.notes, f"Saved {saved.size:,} bytes as {name}."]:
            terminal.warn(note)
    return 0
