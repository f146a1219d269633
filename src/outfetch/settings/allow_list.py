"""Reads and edits `allow_hosts` in the settings file, keeping the file's comments, order and line ends."""

import codecs
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from outfetch.errors import FetchError, UsageError
from outfetch.guard.addresses import NEVER_ALLOWED, listed_kind
from outfetch.guard.hostlists import HostPattern, parse_entry
from outfetch.runtime.files import replacing
from outfetch.settings.schema import key_of, parse_setting, read_file
from outfetch.urls.url import bracketed, parse_url

__all__ = ["AllowList", "HostPattern", "read_entry"]


class AllowList:
    """The entries of one settings file. A file that does not exist yet has none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        settings = read_file(path, required=False)
        self._key = next((name for name in settings if key_of(name) == "allow_hosts"), "allow_hosts")
        self.entries: list[HostPattern] = list(parse_setting("allow_hosts", settings.get(self._key, [])).entries)

    def find(self, wanted: HostPattern) -> list[HostPattern]:
        """The entries that mean the same, however they are spelled."""
        return [entry for entry in self.entries if entry._replace(text=wanted.text) == wanted]

    def add(self, entry: HostPattern) -> None:
        if (
            entry.network
            and entry.network.num_addresses == 1
            and (kind := listed_kind(entry.network[0])) in NEVER_ALLOWED
        ):
            hint = " For a server on this machine, allow localhost." if entry.network[0].is_unspecified else ""
            raise UsageError(f"{entry.network[0]} is {kind}, which no setting allows.{hint}")
        self.entries.append(entry)
        self._save()

    def remove(self, entry: HostPattern) -> None:
        self.entries = [each for each in self.entries if each not in self.find(entry)]
        self._save()

    def _save(self) -> None:
        try:
            old = self.path.read_bytes() if self.path.exists() else b""
            text = self._edited(self.path.read_text(encoding="utf-8-sig") if old else "")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as file:
                file.write(codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b"")
                file.write(text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode())
        except (OSError, TOMLKitError) as error:
            why = getattr(error, "strerror", None) or "its layout is not understood"
            raise UsageError(f"Cannot change the settings file {self.path}: {why}. Edit allow_hosts in it.") from None

    def _edited(self, text: str) -> str:
        document, wanted = tomlkit.parse(text), [entry.text for entry in self.entries]
        listed = document.get(self._key)
        if not isinstance(listed, Array):
            document[self._key] = wanted
            return tomlkit.dumps(document)
        # Item by item, since each may have a comment beside it.
        for number in reversed(range(len(listed))):
            if listed[number].strip() not in wanted:
                del listed[number]
        listed.extend([each for each in wanted if each not in {item.strip() for item in listed}])
        return tomlkit.dumps(document)


def read_entry(text: str) -> HostPattern:
    """A host pattern, or a URL as it was copied from the address bar, which stands for its host and port."""
    text = text.strip().removesuffix("/")
    try:
        if "://" in text:
            url = parse_url(text)
            text = f"{bracketed(url.name)}:{url.port}"
        return parse_entry(text)
    except (ValueError, FetchError) as error:
        raise UsageError(f"{str(error).rstrip('.')}.") from None
