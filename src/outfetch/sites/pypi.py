"""A PyPI project, or one release of it, from the JSON API."""

import re

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.sites.api import Api
from outfetch.sites.markup import from_markdown
from outfetch.sites.packages import Version, add_versions
from outfetch.sites.values import at, day, items, names, parse_json, required, table, text
from outfetch.sites.writer import PageWriter, bullets, facts, heading, linked, listing

ORIGIN = "https://pypi.org"

# Some projects put a licence's whole text where its name belongs.
_LICENSE_CHARS = 100
# A block of reStructuredText that is no directive, target, footnote or substitution is not shown.
_RST_COMMENT = re.compile(r"^\.\.(?![ \t]+(?:[\w:-]+::|[_\[|]))(?:[ \t].*)?$(?:\n+[ \t].*)*+", re.MULTILINE)


async def read(api: Api, found: dict[str, str]) -> Fetched:
    path = "/".join(filter(None, (found["name"], found["version"])))
    return await api.write(write, (await api.whole(f"{ORIGIN}/pypi/{path}/json", large=True)).body)


def write(url: str, format: Format, body: bytes) -> Document:
    project = parse_json(body)
    info, files = at(project, "info"), items(project, "urls")
    name, version = required(info, "name"), required(info, "version")
    page = PageWriter(url, format, f"{name} {version}")
    author = text(info, "author") or text(info, "author_email").partition("<")[0].strip(' "')
    date = day(_uploaded(files or items(project, "releases", version)))
    terms = (text(info, "license_expression") or text(info, "license")).strip().partition("\n")[0]
    about = {
        "Summary": text(info, "summary"),
        "Yanked": (text(info, "yanked_reason") or "yes") if at(info, "yanked") is True else "",
        "Released": date,
        "Author": author,
        "License": terms[:_LICENSE_CHARS],
        "Requires Python": text(info, "requires_python"),
        "Dependencies": " | ".join(map(text, items(info, "requires_dist"))),
        "Known vulnerabilities": names(items(project, "vulnerabilities"), "id"),
        "Homepage": text(info, "home_page"),
    }
    page.add(facts(about), facts({label: text(each) for label, each in table(info, "project_urls").items()}))
    if description := text(info, "description").replace("\r\n", "\n").strip():
        page.add(heading(2, "Project description"), _description(description, info), anchor="description")
    if files:
        lines = (linked(text(file, "filename"), text(file, "url")) for file in files)
        page.add(heading(2, "Files"), bullets(lines), anchor="files")
    versions = [
        Version(each, _uploaded(items(uploads)), "yanked" if _is_yanked(items(uploads)) else "")
        for each, uploads in table(project, "releases").items()
    ]
    add_versions(page, versions, "history")
    if not versions and not url.partition("?")[0].rstrip("/").lower().endswith(f"/{name.lower()}"):
        page.add(linked("Other versions", f"{ORIGIN}/project/{name}/#history"))
    return page.document("PyPI", author, date)


def _description(source: str, info: object) -> str:
    kind = text(info, "description_content_type").lower()
    if "markdown" in kind:
        return from_markdown(source, None)
    return listing(source) if "plain" in kind else listing(_RST_COMMENT.sub("", source), "rst")


def _uploaded(files: list[object]) -> str:
    return min((text(file, "upload_time_iso_8601") or text(file, "upload_time") for file in files), default="")


def _is_yanked(files: list[object]) -> bool:
    return bool(files) and all(at(file, "yanked") is True for file in files)
