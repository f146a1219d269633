"""Where code hosts keep the raw form of a file's page, and how they spell a range of lines."""

import re

from outfetch.urls.url import Url

_REPOSITORY = "/[^/]+/[^/]+"
_FILE = "/[^/]+/.*[^/]"  # A branch, tag or commit, and then a path.
_GIST = "/[^/]+/[0-9a-f]+"

# For each host: the path of a file's page, and the host and path of its raw form.
_RAW_FORMS = {
    "github.com": (f"({_REPOSITORY})/blob({_FILE})", "raw.githubusercontent.com", r"\1\2"),
    "gitlab.com": (f"({_REPOSITORY}(?:/[^/]+)*?)/-/blob({_FILE})", "gitlab.com", r"\1/-/raw\2"),
    "gitee.com": (f"({_REPOSITORY})/blob({_FILE})", "gitee.com", r"\1/raw\2"),
    "gist.github.com": (f"({_GIST})(/[0-9a-f]{{40}})?/?", "gist.githubusercontent.com", r"\1/raw\2"),
}
# Gitea and Forgejo run on any host, and under any folder, so they are known by this path alone.
_GITEA_FILE = re.compile(f"((?:/[^/]+){{2,4}}?)/src(/(?:branch|tag|commit){_FILE})")
# GitHub writes L10-L20, or L10C3-L20C8 with columns. GitLab writes L10-20, and Gitee either.
_LINES = r"L([0-9]{1,9})(?:C[0-9]+)?(?:-L?([0-9]{1,9})(?:C[0-9]+)?)?"
_LINE_FRAGMENT = re.compile(f"(?:file-.+?-)?{_LINES}")
_GIST_FILE_FRAGMENT = re.compile(f"file-([a-z0-9_-]+?)(?:-{_LINES})?")


def raw_form(url: Url) -> Url | None:
    """The URL of the file that the page at `url` shows, with the same fragment. None if it is no file's page."""
    row = _RAW_FORMS.get(url.name.removeprefix("www."))
    path = url.target.partition("?")[0]
    if url.has_credentials:
        return None
    if row is None or url.authority != url.host:
        gitea = _GITEA_FILE.fullmatch(path)
        return url._replace(target=gitea.expand(r"\1/raw\2")) if gitea else None
    page_path, host, raw_path = row
    match = re.fullmatch(page_path, path)
    if match is None:
        return None
    target = match.expand(raw_path)
    if host.startswith("gist.") and url.fragment and not re.fullmatch(_LINES, url.fragment):
        named = _GIST_FILE_FRAGMENT.fullmatch(url.fragment)
        if named is None:
            return None  # A comment, which only the page has.
        # Without a name, a gist gives its first file. The fragment spells a dot as a hyphen, so this is a guess, and
        # a wrong guess is a 404 and not another file.
        target += "/" + ".".join(named[1].rsplit("-", 1))
    return url._replace(scheme="https", host=host, port=443, target=target)


def document_address(url: Url) -> str:
    """`url` without its fragment, unless that chooses the document, as it chooses among a gist's files."""
    return str(url) if url.name == "gist.github.com" else url.resource


def line_range(fragment: str) -> tuple[int, int] | None:
    """The first and last line that a fragment names, counted from 1. None if it names no lines."""
    match = _LINE_FRAGMENT.fullmatch(fragment)
    if match is None:
        return None
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    return (first, last) if first else None
