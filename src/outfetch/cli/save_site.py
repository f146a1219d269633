"""`outfetch URL --max-pages N -o FOLDER`."""

from contextlib import aclosing, closing
from pathlib import Path

from outfetch.cli import terminal
from outfetch.cli.saved_pages import Outcome, save_page
from outfetch.client.fetched_page import Fetched
from outfetch.errors import Code, FetchError, UsageError
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.deadline import Deadline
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
    outcomes: list[Outcome] = []
    with closing(terminal.StatusLine()) as status:
        async with aclosing(crawl.pages()) as pages:
            async for fetched, _ in pages:
                outcomes.append(outcome := _save(fetched, crawl.plan.scope.folder, folder))
                if as_json or outcome.flaw:
                    status.close()
                    _report(fetched.url.resource, outcome, as_json=as_json)
                status.show(f"{len(outcomes)} of at most {max_pages} pages, {crawl.stats.bytes / 1e6:.1f} MB")
    saved = sum(outcome.written for outcome in outcomes)
    summary = f"Saved {saved} {'page' if saved == 1 else 'pages'} in {folder}."
    if kept := len(outcomes) - saved:
        summary += f" Kept the earlier copy of {kept}; to replace one anyway, delete its file."
    for note in [*crawl.notes(), summary]:
        terminal.warn(note)
    return 0 if saved else terminal.FAILED


def _save(fetched: Fetched, site_folder: str, folder: Path) -> Outcome:
    try:
        return save_page(fetched, site_folder, folder)
    except OSError as error:
        message = f"Cannot write in {folder}: {error.strerror}. Give -o a folder that you can write to."
        raise FetchError(Code.PROVIDER_ERROR, message) from None


def _report(url: str, outcome: Outcome, *, as_json: bool) -> None:
    path, flaw, written = outcome
    if as_json:
        trouble = {"incomplete": flaw.value, "written": written} if flaw else {}
        terminal.show_json({"url": url, "file": str(path), **trouble})
    elif flaw:
        terminal.warn(f"{path} is {'marked as incomplete' if written else 'kept as it was'}: {flaw.value}.")
