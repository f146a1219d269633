"""An npm package, from the registry's JSON."""

import re
from urllib.parse import quote, unquote

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.sites.api import Api
from outfetch.sites.markup import from_markdown
from outfetch.sites.packages import Version, add_versions
from outfetch.sites.values import at, day, items, names, parse_json, required, table, text
from outfetch.sites.writer import PageWriter, facts, heading

REGISTRY = "https://registry.npmjs.org"

_NO_README = "ERROR: No README data found!"
_ON_GITHUB = re.compile(r"github(?:\.com[/:]|:)([\w.-]+/[\w.-]+?)(?:\.git)?(?:[/#]|$)")


async def read(api: Api, found: dict[str, str]) -> Fetched:
    address, version = f"{REGISTRY}/{quote(unquote(found['name']), safe='@')}", unquote(found["version"])
    response = await api.get(address, "application/json", large=True)
    if response.cut:
        response = await api.whole(f"{address}/{found['version'] or 'latest'}")
        api.notes.append("The package's record is too large to read, so its other versions are not listed.")
    return await api.write(write, response.body, version)


def write(url: str, format: Format, body: bytes, wanted: str) -> Document:
    """`body` is the record of a package, or of one version."""
    package = parse_json(body)
    versions, tags = table(package, "versions"), table(package, "dist-tags")
    chosen = text(tags, wanted or "latest") or wanted
    release = versions.get(chosen) if versions else package
    version = required(release, "version") if not (versions and release) else chosen
    page = PageWriter(url, format, required(package, "name"))
    # The record's own fields are copied from the latest version.
    newest = package if version == text(tags, "latest") else None

    def field(key: str, inner: str = "") -> str:
        """A text that may also stand in an object, as `author` may."""
        return text(release, key) or text(release, key, inner) or text(newest, key) or text(newest, key, inner)

    # An author given as one text has an address after the name.
    author, date = re.split(r" [<(]", field("author", "name"))[0], day(text(package, "time", version))
    repository = field("repository", "url").removeprefix("git+")
    about = {
        "Description": field("description"),
        "Version": version,
        "Deprecated": text(release, "deprecated"),
        "Published": date,
        "Author": author,
        "License": field("license", "type"),
        "Homepage": field("homepage"),
        "Repository": repository,
        "Tags": _pairs(tags),
        "Engines": _pairs(at(release, "engines")),
        "Dependencies": _pairs(at(release, "dependencies")),
        "Peer dependencies": _pairs(at(release, "peerDependencies")),
        "Keywords": names(items(release, "keywords")),
    }
    page.add(facts(about))
    if readme := (text(release, "readme") or text(package, "readme")).replace(_NO_README, "").strip():
        page.add(heading(2, "README"), from_markdown(readme, _base(repository, release)), anchor="readme")
        if not text(release, "readme") and not newest:
            page.notes.append(f"The registry keeps only the newest README, which may not be that of {version[:50]}.")
    else:
        page.notes.append("The registry's record holds no README." + (" Try the repository." if repository else ""))
    listed = [
        Version(name, text(package, "time", name), "deprecated" if at(each, "deprecated") else "")
        for name, each in versions.items()
    ]
    add_versions(page, listed, "versions")
    return page.document("npm", author, date)


def _pairs(values: object) -> str:
    return ", ".join(f"{name} {text(value)}" for name, value in table(values).items())


def _base(repository: str, release: object) -> str | None:
    """What the README's relative links are resolved against. The site sends them to the repository."""
    found, folder = _ON_GITHUB.search(repository[:500]), text(release, "repository", "directory").strip("/")
    return f"https://github.com/{found[1]}/blob/HEAD/{folder and f'{quote(folder)}/'}" if found else None
