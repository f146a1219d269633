"""Finds the bundles and rows of a profile that would keep the plugin from serving web_fetch."""

import re
from collections.abc import Mapping
from pathlib import Path

from outfetch.dsh.patches import DEEPSEEK_PROVIDER, ComposedRow, patch_text, with_our_provider
from outfetch.dsh.profile import PACKAGE, STOCK_SCOPE, Profile, package_manifest

_TOOL = re.compile(r"""\bname:\s*["'`](web_fetch|system_proxy_status|proxy_export)["'`]""")
_STOCK_ID = re.compile(r"""\b(?:id|[A-Z_]*_ID)\s*[:=]\s*["'`]http["'`]|\bHttpFetchProvider\b""")


def clashes(profile: Profile, rows: Mapping[str, ComposedRow]) -> list[str]:
    """The conflicts in a profile, each as a sentence that names the cause and the fix."""
    if "web" not in rows or not rows["web"].enabled:
        return [
            f"The profile {profile.name} has no web service, so it cannot fetch. Choose another, such as web or sdk."
        ]
    found: dict[str, str] = {}
    chosen = rows["web"].config.get("fetchProvider")
    if isinstance(chosen, str) and chosen != "http":
        found[rows["web"].origins["config"]] = f"selects the fetch provider {chosen} in the row web"
    for name in profile.bundles:
        if name != PACKAGE and not name.startswith(STOCK_SCOPE) and _replaces_stock(profile, name, rows):
            found.setdefault(name, "replaces the stock fetch provider too")
    for key, row in rows.items():
        package = str(row.fields.get("name", ""))
        if not row.enabled or package == PACKAGE:
            continue
        if package == "@deepseek-ai/dsh-web-fetch-http":
            origin = row.origins.get("disabled", row.origins["name"])
            found.setdefault(origin, f"keeps the row {key} on, so the stock provider would serve")
        elif not package.startswith(STOCK_SCOPE) and (claim := _claim(profile, package)):
            origin = row.origins["name"]
            found.setdefault(origin, claim if origin == package else f"loads {package}, which {claim}")
    return [f"{origin} {cause}. {_fix(profile, origin, cause)}" for origin, cause in found.items()]


def _replaces_stock(profile: Profile, bundle: str, rows: Mapping[str, ComposedRow]) -> bool:
    if profile.package_folder(bundle) is None:
        # Nothing to read, but the next `dsh plugin install` may bring it back.
        return "fetch" in bundle.lower()
    own_rows = [row for row in rows.values() if row.origins.get("name") == bundle]
    disables = any(
        patch.get("id") == "web-fetch-http" and patch.get("disabled") for patch in profile.bundle_patches(bundle)
    )
    return disables and (not own_rows or any(row.enabled for row in own_rows))


def _claim(profile: Profile, package: str) -> str | None:
    """What a plugin's main file registers under one of our names."""
    place = profile.package_folder(package) if package else None
    try:
        source = _main_file(place).read_text(encoding="utf-8", errors="replace") if place else ""
    except OSError:
        return None
    if "registerFetchProvider" in source and _STOCK_ID.search(source):
        return "registers the fetch provider http too"
    tool = _TOOL.search(source) if "register(" in source else None
    return f"registers the tool {tool[1]} too" if tool else None


def _main_file(place: Path) -> Path:
    if place.is_file():
        return place
    manifest = package_manifest(place)
    target = manifest.get("exports") or manifest.get("main")
    while isinstance(target, dict):
        target = target.get(".") or target.get("import") or target.get("default")
    return place / (target if isinstance(target, str) else "index.js")


def _fix(profile: Profile, origin: str, cause: str) -> str:
    text = patch_text(profile.patch_path)
    if origin == str(profile.patch_path) and DEEPSEEK_PROVIDER in cause and with_our_provider(text) != text:
        return f"Run `outfetch dsh install --profile {profile.name}`, which changes that and leaves search as it is."
    if origin not in profile.bundles:
        return "Take that out of the file."
    return (
        f"Remove it with `dsh plugin --profile {profile.name} remove {origin}`, "
        f"or take it out of dsh.profile.bundles in {profile.manifest_path}."
    )
