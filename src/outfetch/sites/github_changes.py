"""The changes of a GitHub pull request, commit or comparison, as a diff for each file."""

import contextlib
import hashlib
import re

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.errors import FetchError
from outfetch.sites import github
from outfetch.sites.api import Api
from outfetch.sites.values import Unavailable, at, day, items, number, required, text
from outfetch.sites.writer import PageWriter, bullets, facts, heading, inline, listing

# The API lists no more files than this in one answer about a commit or a comparison.
_MOST_FILES = 300
_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_NEW_NAME = re.compile(r' "?b/(.*?)"?$')


async def read(api: Api, found: dict[str, str]) -> Fetched:
    repository = found["repository"]
    if pull := found.get("number"):
        name, page_path, path = f"Pull request #{pull}", f"pull/{pull}", f"pulls/{pull}"
    elif commit := found.get("commit"):
        name, page_path, path = f"Commit {commit[:7]}", f"commit/{commit}", f"commits/{commit}"
    else:
        name, page_path, path = f"Comparing {found['range']}", f"compare/{found['range']}", f"compare/{found['range']}"
    about: object = None
    with contextlib.suppress(FetchError):
        about = await github.get(api, f"{repository}/{path}")
    # The page's own diff is whole, and counts against no rate limit. Only the API takes a token.
    diff, files = await _diff(api, f"https://github.com/{repository}/{page_path}.diff"), items(about, "files")
    if diff:
        files = []
    elif pull and about:
        total = number(about, "changed_files")
        files = await github.get_list(api, f"{repository}/{path}/files", "files", total, needed=True)
    elif not isinstance(at(about, "files"), list):
        raise Unavailable
    elif len(files) >= _MOST_FILES:
        api.notes.append(f"GitHub's API lists only the first {_MOST_FILES} files, so more may have changed.")
    return await api.write(write, name, about, diff, files)


async def _diff(api: Api, address: str) -> bytes:
    with contextlib.suppress(FetchError):
        response = await api.get(address, "text/plain, */*;q=0.8")
        if response.body.startswith(b"diff --git "):
            if response.cut or response.incomplete:
                api.is_cut = True
                api.notes.append(f"The diff was cut after {len(response.body):,} bytes, so later files are missing.")
            return response.body
    return b""


def write(url: str, format: Format, name: str, about: object, diff: bytes, files: list[object]) -> Document:
    """`about` is the API's pull request, commit or comparison, if it gave one. `files` stand in for a missing diff."""
    subject, _, message = text(about, "commit", "message").partition("\n")
    page = PageWriter(url, format, text(about, "title") or subject or name)
    author = text(about, "user", "login") or text(about, "author", "login") or text(about, "commit", "author", "name")
    date = day(text(about, "created_at") or text(about, "commit", "author", "date"))
    state = "merged" if text(about, "merged_at") or at(about, "merged") is True else text(about, "state")
    page.add(facts({"Commit": text(about, "sha"), "State": state, "Author": author, "Date": date}), listing(message))
    if commits := items(about, "commits"):
        page.add(heading(2, "Commits"), bullets(map(_commit, commits)))
        if (total := number(about, "total_commits") or 0) > len(commits):
            page.notes.append(f"Only {len(commits):,} of the {total:,} commits are listed.")
    parts = [*filter(None, _FILE_START.split(diff.decode(errors="replace"))), *map(_as_diff, files)]
    for part in parts:
        first_line = part.partition("\n")[0][:2000]
        path = named[1] if (named := _NEW_NAME.search(first_line)) else first_line
        page.add(heading(2, path), listing(part, "diff"), anchor=f"diff-{hashlib.sha256(path.encode()).hexdigest()}")
    if not parts:
        page.add("No file is changed.")
    if left_out := sum(bool(number(file, "changes")) and not text(file, "patch") for file in files):
        page.notes.append(f"GitHub's API gives no diff for {left_out:,} of the files, which are too large.")
    return page.document(github.SITE, author, date)


def _commit(commit: object) -> str:
    author = text(commit, "author", "login") or text(commit, "commit", "author", "name")
    details = ", ".join(filter(None, (author, day(text(commit, "commit", "author", "date")))))
    subject = text(commit, "commit", "message").partition("\n")[0]
    return inline(f"{text(commit, 'sha')[:7]} {subject}" + (f" ({details})" if details else ""))


def _as_diff(file: object) -> str:
    new, status = required(file, "filename"), text(file, "status")
    old = text(file, "previous_filename") or new
    before, after = "/dev/null" if status == "added" else f"a/{old}", "/dev/null" if status == "removed" else f"b/{new}"
    return f"diff --git a/{old} b/{new}\n--- {before}\n+++ {after}\n{text(file, 'patch')}"
