"""Checks whether the plugin in a profile would serve web_fetch, and says why not."""

import json
import os
import subprocess
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from outfetch.dsh.bridge import INVALID_CONFIG, PROTOCOL
from outfetch.dsh.conflicts import clashes
from outfetch.dsh.files import read_text
from outfetch.dsh.install import bundle_files, tool_is_on
from outfetch.dsh.patches import DEEPSEEK_PROVIDER, ComposedRow, patch_text, read_patches, without_our_provider
from outfetch.dsh.profile import BUNDLE_SOURCE, PACKAGE, PRESETS_BUNDLE, PYTHON_RECORD, Profile, package_manifest
from outfetch.dsh.proxy_file import FILE_NAME, ProxyFile
from outfetch.errors import FetchError
from outfetch.version import VERSION

_START_SECONDS = 25
_ROW_FIELDS = ("id", "name", "config", "disabled", "inject", "isolate", "intercept")


@dataclass(slots=True)
class Report:
    facts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def status(profile: Profile) -> Report:
    report = Report([f"Profile: {profile.name}, at {profile.folder}"])
    rows = profile.rows()
    if PACKAGE not in profile.bundles:
        report.problems.append(f"The plugin is not installed, so the stock provider serves. Run {_install(profile)}.")
    elif not package_manifest(profile.plugin_folder):
        report.problems.append(
            f"The plugin is listed, but missing from {profile.plugin_folder}, so the stock provider serves "
            f"(and Harness 0.1 does not start). Run {_install(profile)}."
        )
    else:
        _check_bundle(profile, report)
        _check_row(profile, rows["outfetch"], report)
        _check_ignored_settings(profile, rows, report)
        if without_our_provider(text := patch_text(profile.patch_path)) != text:
            report.facts.append(f"Fetch provider: outfetch, in place of {DEEPSEEK_PROVIDER} until you uninstall")
    report.problems += clashes(profile, rows)
    if "web" in rows:
        _check_tool(profile, rows, report)
    try:
        ProxyFile.read(profile.home / FILE_NAME)
    except FetchError as error:
        report.problems.append(error.message)
    return report


def _check_bundle(profile: Profile, report: Report) -> None:
    version = package_manifest(profile.plugin_folder).get("version")
    if str(version).startswith("0.1."):
        report.problems.append(f"The plugin is version {version}, too old for this outfetch. Run {_install(profile)}.")
        return
    if version != VERSION:
        report.facts.append(
            f"Plugin: version {version}, while this outfetch is {VERSION}. To match, run {_install(profile)}."
        )
        return
    report.facts.append(f"Plugin: version {version}")
    installed = bundle_files(profile.plugin_folder)
    if changed := sorted(
        name for name, content in bundle_files(BUNDLE_SOURCE).items() if installed.get(name) != content
    ):
        report.problems.append(
            f"The plugin's files are changed or missing ({', '.join(changed)}), so Harness may skip it and let "
            f"the stock provider serve. Run {_install(profile)}."
        )


def _check_row(profile: Profile, row: ComposedRow, report: Report) -> None:
    if not row.enabled:
        report.problems.append(
            f"{row.origins['disabled']} switches the row outfetch off, so no provider serves. Take that out, "
            f"or bring the stock provider back with `outfetch dsh uninstall --profile {profile.name}`."
        )
    config = row.fields.get("config")
    if _is_expression(config):
        config = None
    elif isinstance(config, Mapping):
        config = {str(key): value for key, value in config.items() if not _is_expression(value)}
    command = _command(profile, config.get("python") if isinstance(config, dict) else None)
    match _try_start(command, config, profile.home):
        case {"result": {"version": version}}:
            drift = "" if version == VERSION else f", while this outfetch is {VERSION}"
            report.facts.append(f"Child: {command[0]} answers, with outfetch {version}{drift}")
        case {"error": {"code": code, "message": message}} if code == INVALID_CONFIG:
            report.problems.append(f"The plugin does not load. {message} The row is in {row.origins['config']}.")
        case {"error": {"message": message}}:
            report.problems.append(
                f"The child {command[0]} does not answer: {message.rstrip('.')}. "
                f"If its Python was moved or removed, run {_install(profile)}."
            )


def _check_ignored_settings(profile: Profile, rows: Mapping[str, ComposedRow], report: Report) -> None:
    """Settings that Harness would drop without a word, though the user may count on them."""
    for path in (profile.patch_path, profile.home_patch_path):
        for patch in read_patches(path):
            key = str(patch.get("id"))
            if key == "web-fetch-http" and patch.get("config"):
                report.facts.append(f"Unused: the config of {key} in {path}. Its keys work in the row outfetch.")
            elif key not in rows and "outfetch" in unicodedata.normalize("NFKC", key).lower():
                report.problems.append(f"{path} has a patch for {key!r}, which is no row. Write `id: outfetch`.")
            elif key == "outfetch" and patch.get("name", PACKAGE) != PACKAGE:
                report.problems.append(f"Harness skips the patch for outfetch in {path}, for its name. Take that out.")
            elif key == "outfetch" and (loose := [str(name) for name in patch if name not in _ROW_FIELDS]):
                report.problems.append(f"In {path}, the row outfetch has {loose[0]} outside its config. Put it inside.")


def _check_tool(profile: Profile, rows: Mapping[str, ComposedRow], report: Report) -> None:
    enable = _install(profile, " --enable-tool")
    if tool_is_on(rows):
        report.facts.append("web_fetch: on")
    elif PRESETS_BUNDLE in profile.bundles:
        report.facts.append(
            f"web_fetch: off in the profile itself, so only agents whose preset brings it have it, as the standard "
            f"preset does. To give it to every agent, run {enable}."
        )
    else:
        report.problems.append(f"web_fetch is switched off in this profile. Run {enable}.")


def _command(profile: Profile, named: object) -> list[str]:
    """The command that starts the child, chosen as bundle/launch.js does."""
    folder = profile.plugin_folder.resolve()
    if isinstance(named, str) and named.strip():
        python = str(Path(named.strip()).expanduser())
    elif (folder / PYTHON_RECORD).exists():
        python = read_text(folder / PYTHON_RECORD).strip()
    elif (folder.parent / "bridge.py").exists() and (
        roots := [up for up in folder.parents if (up / "pyvenv.cfg").exists()]
    ):
        python = str(roots[0] / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    else:
        return ["outfetch", "dsh", "bridge"]
    return [python, "-P", "-m", "outfetch", "dsh", "bridge"]


def _try_start(command: list[str], config: object, home: Path) -> object:
    """The child's reply to `start`, or an error in that shape."""
    start = {"id": 1, "method": "start", "params": {"protocol": PROTOCOL, "config": config, "home": str(home)}}
    # The plugin does not pass these on, so an outfetch that needs them to be imported must fail here too.
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    try:
        line = json.dumps(start, default=str).encode() + b"\n"
        child = subprocess.run(command, input=line, capture_output=True, cwd=home, env=env, timeout=_START_SECONDS)
    except subprocess.TimeoutExpired:
        return {"error": {"message": f"it did not start in {_START_SECONDS} s"}}
    except (OSError, ValueError) as error:
        return {"error": {"message": getattr(error, "strerror", None) or str(error)}}
    for line in child.stdout.splitlines():
        if line.startswith(b'{"id": 1,'):
            return json.loads(line)
    said = child.stderr.decode(errors="replace").strip().splitlines()
    return {"error": {"message": said[-1] if said else f"it ended with status {child.returncode}"}}


def _is_expression(value: object) -> bool:
    """Whether it is, or holds, a `!!js` value, which only Harness can work out."""
    if isinstance(value, list):
        return any(map(_is_expression, value))
    return str(getattr(value, "tag", "")).endswith("js")


def _install(profile: Profile, flags: str = "") -> str:
    return f"`outfetch dsh install --profile {profile.name}{flags}`"
