"""A folder of a GitHub repository: its entries, and its README."""

from urllib.parse import quote, unquote

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.errors import FetchError
from outfetch.sites import github
from outfetch.sites.api import Api
from outfetch.sites.markup import from_markdown
from outfetch.sites.values import Unavailable, is_not_found, number, required, text
from outfetch.sites.writer import PageWriter, bullets, heading, linked, listing

# A branch's name may hold slashes, and the URL does not show where it ends.
_MOST_REF_PARTS = 3
# The API lists no more entries than this.
_MOST_ENTRIES = 1000
_READMES = ("readme.md", "readme.markdown", "readme.rst", "readme.txt", "readme")


async def read(api: Api, found: dict[str, str]) -> Fetched:
    repository, place = found["repository"], found["place"]
    entries = await _entries(api, repository, place.split("/"))
    if len(entries) >= _MOST_ENTRIES:
        api.notes.append(f"GitHub's API lists only the first {_MOST_ENTRIES:,} entries, so the folder may have more.")
    files = {name.lower(): name for name in (text(each, "name") for each in entries if text(each, "type") == "file")}
    name, readme = next((files[each] for each in _READMES if each in files), ""), b""
    if name:
        try:
            readme = (await api.whole(f"https://raw.githubusercontent.com/{repository}/{place}/{name}", "*/*")).body
        except FetchError:
            api.notes.append(f"The folder's {name} could not be read. Its link is in the list.")
    return await api.write(write, repository, place, entries, name, readme)


async def _entries(api: Api, repository: str, parts: list[str]) -> list[object]:
    for count in range(1, min(len(parts), _MOST_REF_PARTS) + 1):
        ref, path = quote(unquote("/".join(parts[:count])), safe=""), "/".join(["contents", *parts[count:]])
        try:
            entries = await github.get(api, f"{repository}/{path}?ref={ref}")
        except FetchError as error:
            if is_not_found(error):
                continue
            raise
        if isinstance(entries, list):
            return entries
        break
    raise Unavailable


def write(
    url: str, format: Format, repository: str, place: str, entries: list[object], name: str, readme: bytes
) -> Document:
    """`place` is the branch and the path, and `name` is the README's."""
    page = PageWriter(url, format, f"{repository}: {unquote(place)}")
    folder, files = (f"https://github.com/{repository}/{kind}/{place}/" for kind in ("tree", "blob"))
    lines = []
    for entry in sorted(entries, key=lambda entry: text(entry, "type") != "dir"):
        label, size = required(entry, "name"), number(entry, "size")
        if text(entry, "type") == "dir":
            lines.append(linked(f"{label}/", folder + quote(label)))
        else:
            lines.append(linked(label, files + quote(label)) + (f" ({size:,} bytes)" if size else ""))
    page.add(bullets(lines))
    if source := readme.decode("utf-8-sig", errors="replace"):
        is_markdown = name.lower().endswith((".md", ".markdown"))
        page.add(heading(2, name), from_markdown(source, files) if is_markdown else listing(source), anchor="readme")
    return page.document(github.SITE)
