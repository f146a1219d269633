"""A Harness profile on disk: its manifest, its bundles and the rows that they add up to."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from outfetch.dsh.files import newline_of, read_text, write_text
from outfetch.dsh.patches import ComposedRow, Layer, Patch, compose, parse, read_patches
from outfetch.errors import UsageError

PACKAGE = "dsh-outfetch"
BUNDLE_SOURCE = Path(__file__).with_name("bundle")
PYTHON_RECORD = "python.txt"
STOCK_SCOPE = "@deepseek-ai/"
PRESETS_BUNDLE = "@deepseek-ai/dsh-web-app"

_BASE = "@deepseek-ai/dsh-base"
_SHIPPED = {
    "web": [_BASE, PRESETS_BUNDLE],
    "sdk": [_BASE, "@deepseek-ai/dsh-sdk-app"],
    "headless": [_BASE, "@deepseek-ai/dsh-headless"],
    "acp": [_BASE, "@deepseek-ai/dsh-acp-app"],
    "sdk-minimal": ["@deepseek-ai/dsh-sdk-minimal"],
}
# What the stock bundles do to the rows that matter here. Their files lie inside Harness, out of reach.
_STOCK_PATCHES: dict[str, list[Patch]] = {
    _BASE: [
        {
            "insert": [
                {"id": "web", "name": "@deepseek-ai/dsh-web", "config": {"fetchProvider": "http"}},
                {"id": "web-fetch-http", "name": "@deepseek-ai/dsh-web-fetch-http"},
                {
                    "id": "tool-web",
                    "name": "@deepseek-ai/dsh-tool-web",
                    "config": {"fetch": True, "searchTimeoutMs": 60000},
                },
            ]
        }
    ],
    PRESETS_BUNDLE: [{"id": "tool-web", "disabled": True}],
}


@dataclass(slots=True)
class Profile:
    """Reads and writes one Harness profile's folder."""

    name: str
    home: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, name: str) -> Self:
        """A shipped profile that has never started gets the manifest that Harness would write."""
        name = name.strip()
        if name in ("", ".", "..", "node_modules") or re.search(r"[/\\:\0]", name):
            raise UsageError(f"{name!r} is not a profile's name. Give a name such as web, not a path.")
        named_home = os.environ.get("DSH_HOME", "")
        profile = cls(name, Path(named_home if named_home.strip() else "~/.dsh").expanduser().absolute(), {})
        if profile.manifest_path.exists():
            profile.manifest = _read_manifest(profile.manifest_path)
        elif name in _SHIPPED:
            layout = {"profile": {"bundles": list(_SHIPPED[name])}}
            profile.manifest = {"name": f"dsh-profile-{name}", "private": True, "dependencies": {}, "dsh": layout}
        else:
            raise UsageError(profile._how_to_create())
        return profile

    @property
    def folder(self) -> Path:
        return self.home / "profiles" / self.name

    @property
    def manifest_path(self) -> Path:
        return self.folder / "package.json"

    @property
    def patch_path(self) -> Path:
        return self.folder / "cordis.patch.yml"

    @property
    def home_patch_path(self) -> Path:
        return self.home / "cordis.patch.yml"

    @property
    def plugin_folder(self) -> Path:
        return self.folder / "node_modules" / PACKAGE

    @property
    def bundles(self) -> list[str]:
        bundles: list[str] = self.manifest["dsh"]["profile"]["bundles"]
        return bundles

    def save(self) -> bool:
        """Writes the manifest, in the file's own layout, if it has changed."""
        old = read_text(self.manifest_path) if self.manifest_path.exists() else ""
        if old and json.loads(old) == self.manifest:
            return False
        indent = re.search(r"^[ \t]+(?=\")", old, re.MULTILINE)
        text = json.dumps(self.manifest, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        write_text(self.manifest_path, text.replace("\n", newline_of(old)))
        return True

    def package_folder(self, name: str) -> Path | None:
        """Where Node would find a package, or a file that a row names by its path."""
        places = [self.folder / name] if name.startswith(".") else []
        places += [parent / "node_modules" / name for parent in (self.folder, *self.folder.parents)]
        return next((place for place in places if place.exists()), None)

    def rows(self, own_text: str | None = None) -> dict[str, ComposedRow]:
        """The profile's rows, as they would be with the plugin installed, and with `own_text` as its patch file."""
        names = self.bundles if PACKAGE in self.bundles else [*self.bundles, PACKAGE]
        layers = [Layer(name, self.bundle_patches(name)) for name in names]
        own = read_patches(self.patch_path) if own_text is None else parse(own_text, self.patch_path)
        layers += [
            Layer(str(self.patch_path), own),
            Layer(str(self.home_patch_path), read_patches(self.home_patch_path)),
        ]
        return compose(layers)

    def bundle_patches(self, name: str) -> list[Patch]:
        if name.startswith(STOCK_SCOPE):
            return _STOCK_PATCHES.get(name, [])
        folder = BUNDLE_SOURCE if name == PACKAGE else self.package_folder(name)
        if folder is None:
            return []
        try:
            files = package_manifest(folder)["dsh"]["bundle"]["patch"]
            return [
                patch
                for file in ([files] if isinstance(files, str) else files)
                for patch in read_patches(folder / file)
            ]
        except (KeyError, TypeError, UsageError):
            # Harness does not load such a bundle either.
            return []

    def _how_to_create(self) -> str:
        missing = f"The profile {self.name} does not exist in {self.folder.parent}."
        if self.name == "desktop":
            return f"{missing} Start the desktop app once, which creates it, then run this again."
        existing = {path.parent.name for path in self.folder.parent.glob("*/package.json")}
        return (
            f"{missing} Choose one of {', '.join(sorted(existing | _SHIPPED.keys() - {'sdk-minimal'}))}; "
            f"or create it with `dsh --profile {self.name} --from-default-profile web`; or set DSH_HOME."
        )


def package_manifest(folder: Path) -> dict[str, Any]:
    """Empty if it cannot be read."""
    try:
        manifest = json.loads((folder / "package.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}. Fix it and try again.") from None
    match manifest:
        case {"dsh": {"profile": {"bundles": list(names)}}} if all(isinstance(name, str) for name in names):
            return dict(manifest)
    raise UsageError(
        f"{path} has no list of names at dsh.profile.bundles. Fix it, or delete it if the profile is a shipped one."
    )
