"""Where a saved page goes: a relative path that stays in its folder, and that Windows, macOS and Linux can all hold."""

import hashlib
import re
import unicodedata
from urllib.parse import unquote

# With these, a path stays under Windows's 260 characters in a folder of ordinary depth.
_NAME_BYTES = 80
_PATH_CHARS = 140

_UNSAFE = re.compile(r"[^\w .,+=@()-]|^[. ]|[. ]$")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:x?html?|php|aspx?|md)$", re.IGNORECASE)


def file_path(target: str, folder: str, *, marked: bool = False) -> str:
    """The file for the page at `target` under the site's `folder`.

    Several pages may get one path. A `marked` one has a hash of its target in its name, and is the page's alone.
    """
    path, _, query = target.partition("?")
    *folders, name = path.split("/")[folder.count("/") :] or [""]
    name = _safe((_EXTENSION.sub("", name) or "index") + (f"_{query}" if query else ""))
    # No folder may have the name of a file.
    parts = [re.sub(r"(?i)\.(?=md$)", "_", _safe(each)) for each in folders if each]
    while parts and len("/".join([*parts, name])) > _PATH_CHARS:
        del parts[-1]
    mark = "-" + hashlib.sha256(target.encode()).hexdigest()[:10] if marked else ""
    return "/".join([*parts, f"{name}{mark}.md"])


def _safe(segment: str) -> str:
    text = unicodedata.normalize("NFC", unquote(segment)).encode()[:_NAME_BYTES].decode(errors="ignore")
    name = _UNSAFE.sub("_", text)
    return f"_{name}" if _DEVICE.match(name) else name
