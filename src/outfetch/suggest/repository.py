"""Looks for a missing file in its repository's file list, which the code host's API gives."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from outfetch.suggest.findings import Findings
from outfetch.suggest.ranking import MAX_TARGET_CHARS, Listed, rank
from outfetch.suggest.sources import parents
from outfetch.urls.url import Url, parse_url
from outfetch.workers.offload import offload

Get = Callable[[Url], Awaitable[tuple[int, bytes]]]

_GITLAB_PAGE = 100
_NO_REPOSITORY = (
    "The code host shows no such repository. Check its owner and name. If it is private, ask the user to set a token "
    "for {host} in secret_headers."
)
_NO_FILE = "No similar path was found in the repository. To see its files, fetch {url}"


class CodeHost(NamedTuple):
    """A kind of code host. In its templates, {name} is a repository's path and {id} is that as one segment."""

    address: str
    """A pattern for the URL of a file or a folder, without its scheme and query."""
    api: str
    file: str
    folder: str
    tree: str = "/git/trees/{ref}?recursive=1"
    listing: str = "/contents/{path}?ref={ref}"


_NAME = "(?P<name>[^/]+/[^/]+)"
_PLACE = "(?:refs/(?:heads|tags)/)?(?P<ref>[^/]+)(?P<path>/.*)?"
_GITHUB_API = "https://api.github.com/repos/{name}"
_GITHUB_FOLDER = "https://github.com/{name}/tree/{ref}"
_HOSTS = (
    CodeHost(
        rf"(?:www\.)?github\.com/{_NAME}/(?P<view>blob|tree|raw|blame)/{_PLACE}",
        _GITHUB_API,
        "https://github.com/{name}/{view}/{ref}",
        _GITHUB_FOLDER,
    ),
    CodeHost(rf"raw\.githubusercontent\.com/{_NAME}/{_PLACE}", _GITHUB_API, "{origin}/{name}/{ref}", _GITHUB_FOLDER),
    CodeHost(
        rf"gitee\.com/{_NAME}/(?P<view>blob|tree|raw)/{_PLACE}",
        "{origin}/api/v5/repos/{name}",
        "{origin}/{name}/{view}/{ref}",
        "{origin}/{name}/tree/{ref}",
    ),
    # GitLab, and then Gitea and Forgejo, run on any host.
    CodeHost(
        rf"[^/]+/(?P<name>[^/]+(?:/[^/]+)+?)/-/(?P<view>blob|tree|raw)/{_PLACE}",
        "{origin}/api/v4/projects/{id}",
        "{origin}/{name}/-/{view}/{ref}",
        "{origin}/{name}/-/tree/{ref}",
        f"/repository/tree?ref={{ref}}&recursive=true&per_page={_GITLAB_PAGE}",
        f"/repository/tree?ref={{ref}}&path={{path}}&recursive=true&per_page={_GITLAB_PAGE}",
    ),
    CodeHost(
        rf"[^/]+/{_NAME}/(?P<view>src|raw)/(?P<kind>branch|tag|commit)/{_PLACE}",
        "{origin}/api/v1/repos/{name}",
        "{origin}/{name}/{view}/{kind}/{ref}",
        "{origin}/{name}/src/{kind}/{ref}",
    ),
)


class RepositoryPath(NamedTuple):
    """A file or a folder on a code host. Its parts are percent-encoded."""

    host: CodeHost
    origin: str
    name: str
    ref: str
    path: str
    view: str = ""
    kind: str = ""

    def fill(self, template: str) -> str:
        view = "blob" if self.view == "tree" else self.view
        return template.format_map({**self._asdict(), "id": self.name.replace("/", "%2F"), "view": view})

    def endpoint(self, template: str = "", folder: str = "") -> Url:
        # In a query, & and + would mean something else.
        ref, path = quote(unquote(self.ref), safe=""), quote(unquote(folder.strip("/")))
        return parse_url(self.fill(self.host.api) + template.format(ref=ref, path=path))


def repository_path(url: Url) -> RepositoryPath | None:
    for host in _HOSTS:
        if match := re.fullmatch(host.address, url.authority + url.target.partition("?")[0]):
            return RepositoryPath(host, url.origin, **match.groupdict(""))
    return None


async def search_repository(missing: RepositoryPath, get: Get, findings: Findings) -> bool:
    """Returns whether the host gave a file list. `get` gives the status and the body of an API's URL."""
    host, place = missing.host, missing
    findings.advice = _NO_FILE.format(url=missing.fill(host.folder[: host.folder.index("{name}")] + "{name}"))
    status, tree = await get(place.endpoint(host.tree))
    # Gitea answers 400 for a branch that it does not have.
    if status in (400, 404, 422):
        status, about = await get(place.endpoint())
        if status == 404:
            findings.advice = _NO_REPOSITORY.format(host=place.endpoint().authority)
        if status != 200 or not (branch := await offload(default_branch, about, size=len(about))):
            return False
        place = place._replace(ref=quote(branch), kind="branch")
        status, tree = await get(place.endpoint(host.tree))
    if status != 200:
        return False
    findings.titles, whole = await offload(rank_files, place, [tree], size=len(tree))
    if whole:
        return True
    for folder in parents(place.path):
        status, listing = await get(place.endpoint(host.listing, folder))
        if status == 200:
            findings.titles, _ = await offload(rank_files, place, [tree, listing], size=len(tree) + len(listing))
        if status != 404:
            break
    return True


def default_branch(body: bytes) -> str:
    about = _json(body)
    branch = about.get("default_branch") if isinstance(about, dict) else None
    return branch if isinstance(branch, str) and len(branch) < 100 else ""


def rank_files(missing: RepositoryPath, bodies: list[bytes]) -> tuple[dict[str, str], bool]:
    """The URLs of the likeliest files, each with an empty title, and whether the first body lists every file."""
    answers = [_json(body) for body in bodies]
    is_folder: dict[str, bool] = {}
    for answer in answers:
        entries = answer.get("tree") if isinstance(answer, dict) else answer
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict) and isinstance(path := entry.get("path"), str) and not _leaves(path):
                is_folder["/" + quote(path, safe="/@+,=", errors="replace")] = entry.get("type") in ("tree", "dir")
    files = [Listed(path) for path in is_folder if len(path) <= MAX_TARGET_CHARS]
    file, folder = missing.fill(missing.host.file), missing.fill(missing.host.folder)
    matches = rank(missing.path, files, are_files=True)
    urls = [(folder if is_folder[match.target] else file) + match.target for match in matches]
    tree = answers[0]
    whole = not tree.get("truncated") if isinstance(tree, dict) else isinstance(tree, list) and len(tree) < _GITLAB_PAGE
    return dict.fromkeys(urls if missing.path.strip("/") else [folder], ""), whole


def _leaves(path: str) -> bool:
    return ".." in path.split("/")


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
