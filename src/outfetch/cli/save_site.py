"""`outfetch URL --max-pages N -o FOLDER`."""

import json
from contextlib import aclosing, closing
from pathlib import Path

from outfetch.cli import terminal
from outfetch.client.fetched_page import Fetched
from outfetch.crawl.filenames import file_path
from outfetch.errors import Code, FetchError, UsageError
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.files import replacing
from outfetch.session import Session
from outfetch.urls.url import parse_url


async def save_site(
    session: Session, url: str, query: Query, max_pages: int, folder: Path, *, as_json: bool = False
) -> int:
    """Save up to `max_pages` pages in `folder`. The timeout applies to each page, and not to the whole."""
    if query.format in ("raw", "links"):
        raise UsageError(f"--max-pages with -o saves pages as Markdown, so it takes no --format {query.format}.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. With --max-pages, -o takes a folder.")
    deadline = Deadline()
    async with deadline.enforce(session.settings.timeout):
        crawl = await session.crawl_service.crawl(parse_url(url), query, max_pages, deadline, timed=False)
    saved = 0
    with closing(terminal.StatusLine()) as status:
        async with aclosing(crawl.pages()) as pages:
            async for fetched, _ in pages:
                path = _write(fetched, crawl.plan.scope.folder, folder)
                saved += 1
                if as_json:
                    status.close()
                    terminal.show_json({"url": fetched.url.resource, "file": str(path)})
                status.show(f"{saved} of at most {max_pages} pages, {crawl.stats.bytes / 1e6:.1f} MB")
    for note in [*crawl.notes(), f"Saved {saved} {'page' if saved == 1 else 'pages'} in {folder}."]:
        terminal.warn(note)
    return 0 if saved else terminal.FAILED


def _write(fetched: Fetched, site_folder: str, folder: Path) -> Path:
    url, document = fetched.url, fetched.document
    opening = f"---\nurl: {url.resource}\n".encode()
    rest = f"title: {json.dumps(document.title, ensure_ascii=False)}\n---\n\n{document.content.rstrip()}\n"
    try:
        path = folder / file_path(url.target, site_folder)
        if not _is_free(path, opening):
            path = folder / file_path(url.target, site_folder, marked=True)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise FetchError(Code.PROVIDER_ERROR, f"A link in {folder} leads out of it. Give -o an empty folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(opening + rest.encode(errors="replace"))
    except OSError as error:
        message = f"Cannot write in {folder}: {error.strerror}. Give -o a folder that you can write to."
        raise FetchError(Code.PROVIDER_ERROR, message) from None
    return path


def _is_free(path: Path, opening: bytes) -> bool:
    """Whether nothing is there but an earlier copy of the same page. The file system says which names are the same."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return file.read(len(opening)) == opening
