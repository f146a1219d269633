"""The `config` of the plugin's row in a profile."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from outfetch.errors import UsageError
from outfetch.settings import values
from outfetch.settings.schema import Settings

# What other fetch plugins call our settings. The rest of their keys are ours in camel case.
_OTHER_NAMES = {
    "enabled": "fake_ip",
    "cidrs": "fake_ip_ranges",
    "max_response_bytes": "max_bytes",
    "max_body_chars": "max_chars",
    "timeout_ms": "timeout",
}
_OWN_KEYS = {"python": values.optional_text, "provider": values.optional_text, "stock_tool": values.boolean}


@dataclass(frozen=True, slots=True)
class Row:
    """The plugin's entry in a Harness profile, read as outfetch's settings."""

    settings: Settings
    given: Mapping[str, Any] = field(repr=False)
    """What the row itself sets, under our names."""

    @classmethod
    def read(cls, config: object) -> Self:
        if not isinstance(config, Mapping | None):
            raise UsageError("The config of outfetch's row must be a mapping, such as {verify: strict}.")
        given: dict[str, Any] = {}
        spellings: dict[str, str] = {}
        for key, value in (config or {}).items():
            try:
                name, value = _translate(str(key), value)
            except ValueError as error:
                raise UsageError(f"Bad config in outfetch's row, at {key}: {str(error).rstrip('.')}.") from None
            if name in spellings:
                raise UsageError(
                    f"outfetch's row has both {spellings[name]} and {key}, which are one setting. Keep one."
                )
            spellings[name] = key
            if value is not None:
                given[name] = value
        settings = Settings.load({name: given[name] for name in given.keys() - _OWN_KEYS}, _defaults())
        if given.get("provider") and not settings.model:
            raise UsageError("outfetch's row has a provider but no model. Add the model that answers prompts.")
        return cls(settings, given)


def _defaults() -> dict[str, object]:
    """Defaults that follow the stock provider: no redirect to another site, and trust in what Node trusts."""
    authorities = os.environ.get("NODE_EXTRA_CA_CERTS", "")
    ca_file = authorities if Path(authorities).is_file() else None
    return {"redirects": "same-site", "ca_file": ca_file, "render": "auto"}


def _translate(key: str, value: object) -> tuple[str, object]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.strip()).lower()
    if name in _OWN_KEYS:
        return name, None if value is None else _OWN_KEYS[name](value)
    if name == "timeout_ms" and value is not None:
        value = values.integer(1)(value) / 1000
    name = _OTHER_NAMES.get(name, name)
    # One at a time, so that an error can name the key as the user spelled it.
    Settings.load({name: value})
    return name, value
