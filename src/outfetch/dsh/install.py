"""Installs the plugin in a Harness profile, and uninstalls it."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from outfetch.dsh import files, patches
from outfetch.dsh.conflicts import clashes
from outfetch.dsh.patches import ComposedRow
from outfetch.dsh.profile import BUNDLE_SOURCE, PACKAGE, PRESETS_BUNDLE, PYTHON_RECORD, Profile
from outfetch.errors import Code, FetchError


def install(profile: Profile, *, enable_tool: bool) -> bool:
    """Installs the plugin, and returns whether anything changed. Every check comes before the first write."""
    old = patches.patch_text(profile.patch_path)
    new = patches.with_our_provider(old)
    rows = profile.rows(new)
    if found := clashes(profile, rows):
        raise _refusal(" ".join(found))
    if enable_tool and not tool_is_on(rows):
        new = _with_tool_on(new, profile, rows)
    # The folder first: a bundle that is listed but missing stops some versions from booting.
    changed = _copy_bundle(profile.plugin_folder)
    if new != old:
        files.write_text(profile.patch_path, new)
    if PACKAGE not in profile.bundles:
        profile.bundles.append(PACKAGE)
    _drop_dependency(profile)
    return profile.save() or changed or new != old


def uninstall(profile: Profile) -> bool:
    """Removes the plugin, and returns whether anything changed."""
    if not profile.manifest_path.exists():
        return False
    old = patches.patch_text(profile.patch_path)
    new = patches.without_our_provider(patches.without_our_patches(old, profile.patch_path))
    profile.bundles[:] = [name for name in profile.bundles if name != PACKAGE]
    _drop_dependency(profile)
    changed = profile.save() or new != old or os.path.lexists(profile.plugin_folder)
    if new != old:
        files.write_text(profile.patch_path, new)
    files.remove_folder(profile.plugin_folder)
    return changed


def tool_is_on(rows: Mapping[str, ComposedRow]) -> bool:
    """Whether the host's own row gives agents web_fetch. A preset may give it as well."""
    row = rows.get("tool-web")
    return row is not None and row.enabled and row.config.get("fetch") is not False


def bundle_files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*") if path.is_file()}


def _copy_bundle(target: Path) -> bool:
    wanted = {**bundle_files(BUNDLE_SOURCE), PYTHON_RECORD: f"{sys.executable}\n".encode()}
    if bundle_files(target) == wanted:
        return False
    files.write_folder(target, wanted)
    return True


def _drop_dependency(profile: Profile) -> None:
    """`dsh plugin add` makes this entry, and pnpm would bring its link back."""
    if isinstance(dependencies := profile.manifest.get("dependencies"), dict):
        dependencies.pop(PACKAGE, None)


def _with_tool_on(text: str, profile: Profile, rows: Mapping[str, ComposedRow]) -> str:
    row = rows.get("tool-web")
    if row is None:
        raise _refusal(f"The profile {profile.name} has no tool-web row to switch on.")
    off = {"disabled": not row.enabled, "config": row.config.get("fetch") is False}
    if any(off[key] and row.origins[key] == str(profile.home_patch_path) for key in off):
        raise _refusal(f"{profile.home_patch_path} switches web_fetch off for every profile. Edit its tool-web row.")
    config = {**row.config, "fetch": True}
    # A row that was off gave no web_search, and presets bring their own.
    if not row.enabled or PRESETS_BUNDLE in profile.bundles:
        config["search"] = False
    patch = {"id": "tool-web", "disabled": False, "config": config}
    return patches.with_patch(patches.without_our_patches(text, profile.patch_path), patch, profile.patch_path)


def _refusal(cause: str) -> FetchError:
    return FetchError(Code.PROVIDER_ERROR, f"{cause} Nothing was changed.")
