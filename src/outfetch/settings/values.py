"""Parsers for the settings' values. Each takes a typed value or its text, and raises ValueError with the fix."""

import contextlib
import json
import math
import os
import re
from collections.abc import Callable, Mapping
from ipaddress import ip_network
from pathlib import Path
from typing import NamedTuple

from outfetch.errors import FetchError
from outfetch.guard.addresses import Kind
from outfetch.guard.fake_ip_ranges import NEVER_A_POOL, overlapped
from outfetch.guard.hostlists import HostList, parse_entry
from outfetch.urls.ip import Network
from outfetch.urls.proxy import parse_proxy
from outfetch.urls.url import Url, parse_url, without_secrets

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_PIPE_PREFIX = "\\\\.\\pipe\\"
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_FRAMING_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "te", "upgrade", "accept-encoding")


class SecretHeader(NamedTuple):
    """A header for one https origin. `env` names the variable that holds its value."""

    origin: str
    header: str
    env: str


def _shown(value: object) -> str:
    return repr(without_secrets(value)[:200]) if isinstance(value, str) else f"this {type(value).__name__}"


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{_shown(value)} is not text; put it in quotes")
    return value.strip()


def _path_text(value: object) -> str:
    return _text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def optional_text(value: object) -> str | None:
    return _text(value) or None


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _BOOLEANS:
        raise ValueError(f"{_shown(value)} is not true or false")
    return _BOOLEANS[word]


def choice(*options: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        word = str(value).strip().lower().replace("_", "-")
        if word not in options:
            raise ValueError(f"{_shown(value)} is not one of {', '.join(options)}")
        return word

    return parse


def render_mode(value: object) -> str:
    switch = _BOOLEANS.get(str(value).strip().lower())
    return choice("auto", "always", "off")(value) if switch is None else "always" if switch else "off"


def _number(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{_shown(value)} is not a number; write digits alone, with no unit")
    return number


def integer(least: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        number = _number(value)
        if number < least or not number.is_integer():
            raise ValueError(f"{number:g} is not a whole number of {least} or more")
        return int(number)

    return parse


def seconds(*, zero: bool) -> Callable[[object], float]:
    def parse(value: object) -> float:
        number = _number(value)
        if number < 0 or (number == 0 and not zero):
            raise ValueError(f"{number:g} is too few seconds; give {'0 or more' if zero else 'more than 0'}")
        return number

    return parse


def strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    # A Chinese keyboard types the full-width comma.
    return tuple(part.strip() for item in items for part in re.split("[,，]", _text(item)) if part.strip())


def hosts(value: object) -> HostList:
    return HostList(tuple(map(parse_entry, strings(value))))


def pools(value: object) -> tuple[Network, ...]:
    return tuple(map(_pool, strings(value)))


def _pool(text: str) -> Network:
    try:
        # Not strict: Clash profiles write 198.18.0.1/16.
        pool = ip_network(text, strict=False)
    except ValueError:
        raise ValueError(f"{_shown(text)} is not a CIDR range like 198.18.0.0/15") from None
    if block := overlapped(pool, (*NEVER_A_POOL, Kind.DOCUMENTATION)):
        raise ValueError(f"{text} overlaps {block}, which is never a fake-IP pool; give the forwarder's own range")
    return pool


def domain(value: object) -> str:
    if not (text := _text(value)):
        return ""
    entry = parse_entry(text)
    if not entry.name or entry.name.startswith(".") or entry.port:
        raise ValueError(f"{_shown(text)} is not a domain name like example.com")
    return entry.name


def _web_url(text: str) -> Url:
    with contextlib.suppress(FetchError):
        if "://" in text:
            return parse_url(text)
    raise ValueError(f"{_shown(text)} is not a URL that starts with https:// or http://")


def endpoint(value: object) -> str | None:
    if not (text := _text(value)):
        return None
    if (url := _web_url(text)).has_credentials:
        raise ValueError(f"{_shown(text)} holds a user name or password; remove them")
    return url.resource


def doh_endpoints(value: object) -> tuple[str, ...]:
    # RFC 8484 writes a server as a URI template, whose variable a POST leaves out.
    texts = [re.sub(r"\{[?&]dns\}", "", text) for text in strings(value)]
    # Not shown: a comma may have cut a password or a query in two.
    if any("://" not in text for text in texts[1:]):
        raise ValueError("each entry must start with https:// or http://; write a comma inside a URL as %2C")
    return tuple(filter(None, map(endpoint, texts)))


def controller(value: object) -> str | None:
    """An http or https URL with no final slash, the absolute path of a Unix socket, or a Windows pipe."""
    text = _path_text(value)
    if not text or text.lower().startswith(_PIPE_PREFIX):
        return text or None
    path = os.path.expanduser(re.sub(r"(?i)^unix:(//)?", "", text))  # noqa: PTH111 (as in existing_file)
    if path.startswith("/"):
        return path
    if "://" not in text and not re.search(r":\d+/?$", text):
        raise ValueError(
            f"{_shown(text)} is not a controller; write a URL like http://127.0.0.1:9090, a socket's absolute path, "
            f"or a pipe like {_PIPE_PREFIX}verge-mihomo"
        )
    # A forwarder's own settings write 127.0.0.1:9090, or :9090 for every address.
    url = text if "://" in text else f"http://{'127.0.0.1' * text.startswith(':')}{text}"
    return (endpoint(url) or "").rstrip("/")


def pac_url(value: object) -> str | None:
    text = _text(value)
    if text and not text.lower().startswith("file:"):
        _web_url(text)
    return text or None


def proxy(value: object) -> str | None:
    text = _text(value)
    if text.lower() in ("", "none"):
        return text.lower() or None
    parse_proxy(text)
    return text


def header(value: object) -> str:
    text = _text(value)
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError(f"{_shown(text)} cannot go in a header; use one line of ASCII")
    return text


def existing_file(value: object) -> str | None:
    if not (text := _path_text(value)):
        return None
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if not path.is_file():
        raise ValueError(f"there is no file at {without_secrets(text)}")
    return str(path.absolute())


def variable_name(value: object) -> str | None:
    text = _text(value)
    if text and not (text.isidentifier() and text.isascii()):
        # Not shown: it is probably the key itself.
        raise ValueError("it must be the name of an environment variable, like DEEPSEEK_API_KEY, and not the key")
    return text or None


def program(value: object) -> str | None:
    """A program's path. It may be missing: that costs a note on the pages that need it, not every command."""
    return os.path.expanduser(_path_text(value).strip('"')) or None  # noqa: PTH111 (as in existing_file)


def _json(value: object, example: str) -> object:
    """A variable or a flag holds JSON, where the file and the library give the value itself."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError(f"it is not JSON like {example}") from None


def json_object(value: object) -> Mapping[str, object]:
    example = '{"thinking": {"type": "disabled"}}'
    fields = _json(value, example)
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(fields, Mapping):
            return dict(json.loads(json.dumps(dict(fields), allow_nan=False)))
    raise ValueError(f"it is not an object like {example}")


def secret_headers(value: object) -> tuple[SecretHeader, ...]:
    given = _json(value, '[{"host": "wiki.example.com", "header": "Authorization", "env": "WIKI_TOKEN"}]')
    return tuple(map(_secret_header, given if isinstance(given, list | tuple) else [given]))


def _secret_header(table: object) -> SecretHeader:
    # No message quotes the table, which may hold the secret by mistake.
    parts = {str(key).strip().lower(): value for key, value in table.items()} if isinstance(table, Mapping) else {}
    if parts.keys() != {"host", "header", "env"} or not all(isinstance(part, str) and part for part in parts.values()):
        raise ValueError("each entry needs host, header and env, and nothing else; env names the secret's variable")
    host, name = (parts[key].strip() for key in ("host", "header"))
    url = _web_url(host if "://" in host else f"https://{host}") if "*" not in host else None
    if url is None or url.scheme != "https" or url.target != "/" or url.has_credentials:
        raise ValueError("host must be one https host like wiki.example.com or wiki.example.com:8443, with no path")
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _FRAMING_HEADERS:
        raise ValueError("header must be the name alone of a header like Authorization")
    if not (variable := variable_name(parts["env"])):
        raise ValueError("env must name the secret's variable")
    return SecretHeader(url.origin, name, variable)
