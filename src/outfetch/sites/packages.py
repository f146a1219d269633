"""What the pages of packages share: the list of versions."""

from typing import NamedTuple

from outfetch.sites.values import day
from outfetch.sites.writer import PageWriter, bullets, heading, inline

MOST_VERSIONS = 500


class Version(NamedTuple):
    name: str
    time: str
    warning: str = ""
    """Such as "yanked"."""


def add_versions(page: PageWriter, versions: list[Version], anchor: str) -> None:
    """List the newest. Of those with no time, the later in `versions` is the newer."""
    newest = sorted(versions, key=lambda version: version.time)[::-1][:MOST_VERSIONS]
    if newest:
        page.add(heading(2, "Versions"), bullets(map(_line, newest)), anchor=anchor)
    if len(versions) > len(newest):
        page.add(f"{len(versions) - len(newest):,} older versions are not listed.")


def _line(version: Version) -> str:
    details = ", ".join(filter(None, (day(version.time), version.warning)))
    return inline(f"{version.name} ({details})" if details else version.name)
