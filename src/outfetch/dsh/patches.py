"""Reads, composes and edits Harness's patch files: YAML lists of edits to the rows that make up a profile."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from outfetch.dsh.files import newline_of, read_text
from outfetch.errors import UsageError

Patch = Mapping[str, Any]

DEEPSEEK_PROVIDER = "deepseek-fetch-api"
"""What Harness's settings page writes as `fetchProvider`, when the user switches DeepSeek's search API on."""

_MARK = "# added by outfetch dsh install"
_PROVIDER_MARK = f"# was {DEEPSEEK_PROVIDER} before outfetch dsh install"
_PROVIDER_KEY = r"""(\bfetchProvider["']?[ \t]*:[ \t]*["']?)"""
_EMPTY_LIST = re.compile(r"^[ \t]*\[\s*\][ \t]*", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Layer:
    origin: str
    """A bundle's name, or a file's path."""
    patches: Iterable[Patch]


@dataclass(slots=True)
class ComposedRow:
    """A row, as the layers leave it."""

    fields: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """The layer that last set each field."""

    @property
    def enabled(self) -> bool:
        # A `!!js` condition cannot be judged here, and counts as on.
        return self.fields.get("disabled") is not True

    @property
    def config(self) -> Mapping[str, Any]:
        config = self.fields.get("config")
        return config if isinstance(config, Mapping) else {}

    def apply(self, fields: Patch, origin: str) -> None:
        self.fields.update(fields)
        self.origins.update(dict.fromkeys(fields, origin))


def patch_text(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def read_patches(path: Path) -> list[Patch]:
    return parse(patch_text(path), path)


def compose(layers: Iterable[Layer]) -> dict[str, ComposedRow]:
    """The rows by id. As in Harness, a patch replaces whole fields, and one for an unknown row does nothing."""
    rows: dict[str, ComposedRow] = {}

    def insert(entries: object, origin: str) -> None:
        for fields in entries if isinstance(entries, list) else ():
            if isinstance(fields, Mapping):
                row = rows[str(fields.get("id") or fields.get("name"))] = ComposedRow()
                row.apply(fields, origin)
                insert(fields.get("group") and fields.get("config"), origin)

    for layer in layers:
        for patch in layer.patches:
            target = rows.get(str(patch.get("id")))
            if patch.get("insert"):
                insert(patch["insert"], layer.origin)
            elif target and patch.get("name") in (None, target.fields.get("name")):
                target.apply({key: patch[key] for key in patch if key not in ("id", "name")}, layer.origin)
    return rows


def with_patch(text: str, patch: Patch, path: Path) -> str:
    """The file with one more patch, on a marked line at its end. The user's own lines stay as they are."""
    newline, patches = newline_of(text), parse(text, path)
    if not patches:
        text = _EMPTY_LIST.sub("", text)
    elif patches.fa.flow_style():  # type: ignore[attr-defined]
        # A list in brackets can take no further line, so it is written again with dashes.
        patches.fa.set_block_style()  # type: ignore[attr-defined]
        text = _dump(patches).replace("\n", newline)
    indent = re.search(r"^( *)-(?!--)", text, re.MULTILINE)
    one_line = CommentedMap(patch)
    one_line.fa.set_flow_style()
    line = f"{indent[1] if indent else ''}- {_dump(one_line).strip()}  {_MARK}"
    text = (text.rstrip("\r\n") + newline if text.strip() else "") + line + newline
    try:
        appended = "\n" not in line and len(parse(text, path)) == len(patches) + 1
    except UsageError:
        appended = False
    if not appended:
        raise UsageError(f"Cannot add a line to {path} as it is laid out. Add this to its list yourself: {line}")
    return text


def with_our_provider(text: str) -> str:
    """The file with the provider http in place of DeepSeek's, on a marked line.

    The value is changed where it stands. The settings page rewrites a row's last patch, which an added line would be.
    """
    return re.sub(rf"{_PROVIDER_KEY}{DEEPSEEK_PROVIDER}(?![\w-])([^\r\n]*)", rf"\1http\2 {_PROVIDER_MARK}", text)


def without_our_provider(text: str) -> str:
    text = re.sub(rf"{_PROVIDER_KEY}http(?![\w-])(?=.*{_PROVIDER_MARK})", rf"\1{DEEPSEEK_PROVIDER}", text)
    return text.replace(f" {_PROVIDER_MARK}", "")


def without_our_patches(text: str, path: Path) -> str:
    kept = "".join(line for line in text.splitlines(keepends=True) if not line.rstrip().endswith(_MARK))
    # Harness refuses a file that holds no list.
    return kept if kept == text or parse(kept, path) else f"{kept}[]{newline_of(text)}"


def parse(text: str, path: Path) -> list[Patch]:
    try:
        with warnings.catch_warnings(action="ignore"):
            patches = _yaml().load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        # Not the whole message, which quotes the file: rows hold keys.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or type(error).__name__
        where = f", at line {mark.line + 1}" if mark else ""
        cause = problem.partition(" with value")[0]
        raise UsageError(f"{path} is not valid YAML{where}: {cause}. Fix it and try again.") from None
    if patches is None:
        return []
    if not isinstance(patches, list) or not all(isinstance(patch, Mapping) for patch in patches):
        raise UsageError(f"{path} must be a list of patches, such as `- id: outfetch`. Fix it and try again.")
    return patches


def _dump(value: object) -> str:
    text = io.StringIO()
    _yaml().dump(value, text)
    return text.getvalue()


def _yaml() -> YAML:
    # The round-trip loader reads YAML 1.2, as Harness does, and keeps a `!!js` value without running it.
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 1 << 20, True
    return yaml
