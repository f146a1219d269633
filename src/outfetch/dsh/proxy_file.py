"""`dsh-system-proxy.json`, in the Harness home: proxy settings that change while Harness runs."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from outfetch.errors import Code, FetchError
from outfetch.settings import values
from outfetch.settings.schema import Settings

FILE_NAME = "dsh-system-proxy.json"

_KEYS: Mapping[str, tuple[str, Callable[[object], object]]] = {
    "overrideHttp": ("proxy_http", values.proxy),
    "overrideHttps": ("proxy_https", values.proxy),
    "overridePac": ("pac_url", values.pac_url),
    "noProxy": ("no_proxy", values.strings),
    "allowExportEnv": ("allow_export", values.boolean),
}
_ROUTING = ("proxy_http", "proxy_https", "pac_url")


@dataclass(frozen=True, slots=True)
class ProxyFile:
    """The contents of dsh-system-proxy.json, and the settings that follow from them."""

    settings: Mapping[str, Any] = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises FetchError if the file is broken. A missing or empty one sets nothing."""
        try:
            content = path.read_bytes()
            return cls(_parse(json.loads(content)) if content.strip() else {})
        except FileNotFoundError:
            return cls({})
        except OSError as error:
            cause = str(error.strerror)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            cause = f"it is not valid JSON ({error})"
        except ValueError as error:
            cause = str(error)
        raise FetchError(Code.PROVIDER_ERROR, f"Cannot use {path}: {cause}. Mend or delete it; no restart is needed.")

    @property
    def routing(self) -> dict[str, Any]:
        """The settings that fetches follow."""
        return {name: value for name, value in self.settings.items() if name in _ROUTING}

    def for_export(self, settings: Settings) -> Settings:
        allowed = settings.allow_export and self.settings.get("allow_export", True)
        return replace(settings, **{**self.settings, "allow_export": allowed})


def _parse(content: object) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise ValueError('it must hold an object, such as {"overrideHttps": "http://127.0.0.1:7890"}')
    settings = {}
    for spelled, value in content.items():
        key = _known_key(spelled)
        if key is None or value is None or (isinstance(value, str | list) and not str(value).strip("[] \t")):
            continue
        name, parse = _KEYS[key]
        try:
            settings[name] = parse(value)
        except ValueError as error:
            raise ValueError(f"bad value for {key}: {error}") from None
    return settings


def _known_key(spelled: str) -> str | None:
    """None for a key of another program's, since the file is shared."""
    from difflib import get_close_matches

    keys = {key.lower(): key for key in _KEYS}
    plain = spelled.strip().lower().replace("_", "")
    if plain in keys:
        return keys[plain]
    if close := get_close_matches(plain, keys, n=1, cutoff=0.8):
        raise ValueError(f"unknown key {spelled!r}; did you mean {keys[close[0]]}?")
    return None
