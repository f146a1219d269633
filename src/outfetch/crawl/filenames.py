"""Where a saved page goes: a relative path that stays in its folder, and that Windows, macOS and Linux can all hold."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote

# With these, a path stays under Windows's 260 characters in a folder of ordinary depth.
_NAME_BYTES = 80
_PATH_CHARS = 140

_UNSAFE = re.compile(r"[^\w .,+=@()-]|^[. ]|[. ]$")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:x?html?|php|aspx?|md)$", re.IGNORECASE)
# The names of the Markdown files that agents load as instructions. A hidden folder, such as .claude, loses its dot.
_INSTRUCTIONS = re.compile(
    r"(?i:(?:agents?|claude|gemini|qwen|codex|opencode|crush|warp|iflow|codebuddy|kimi|grok|replit|skill|soul|heartbeat)"
    r"(?:\.local|\.override)?|(?:.*\.|copilot-)instructions|.*\.(?:prompt|agent|chatmode))"
    # In lower case these are any manual's pages.
    r"|BOOT|BOOTSTRAP|CONVENTIONS|IDENTITY|MEMORY|TOOLS|USER"
)
_JOINERS = "\u200c\u200d"
_INVISIBLE_MARKS = re.compile("[\u034f\u17b4\u17b5\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def file_path(target: str, folder: str, *, marked: bool = False) -> str:
    """The file for the page at `target` under the site's `folder`. No agent takes it for its instructions.

    Several pages may get one path. A `marked` one has a hash of its target in its name, and is the page's alone.
    """
    *folders, name = _parts(target, folder, _unless_part_of_word)
    name += "_" if _INSTRUCTIONS.fullmatch(unicodedata.normalize("NFKC", name)) else ""
    return "/".join([*folders, name]) + _ending(target, marked)


def former_file_path(target: str, folder: str, *, marked: bool = False) -> str:
    """Where a folder that version 0.2 saved has the page."""
    return "/".join(_parts(target, folder, lambda _: "_")) + _ending(target, marked)


def _parts(target: str, folder: str, replacement: Callable[[re.Match[str]], str]) -> list[str]:
    def safe(segment: str) -> str:
        text = unicodedata.normalize("NFC", unquote(segment)).encode()[:_NAME_BYTES].decode(errors="ignore")
        name = _UNSAFE.sub(replacement, text)
        return f"_{name}" if _DEVICE.match(name) else name

    path, _, query = target.partition("?")
    *folders, name = path.split("/")[folder.count("/") :] or [""]
    name = safe((_EXTENSION.sub("", name) or "index") + (f"_{query}" if query else ""))
    # No folder may have the name of a file.
    parts = [re.sub(r"(?i)\.(?=md$)", "_", safe(each)) for each in folders if each]
    while parts and len("/".join([*parts, name])) > _PATH_CHARS:
        del parts[-1]
    return [*parts, name]


def _ending(target: str, marked: bool) -> str:
    return ("-" + hashlib.sha256(target.encode()).hexdigest()[:10] if marked else "") + ".md"


def _unless_part_of_word(found: re.Match[str]) -> str:
    """Keeps the marks and joiners that Hindi, Thai or Persian is spelt with, which are no letters to `re`."""
    character, before = found[0], found.string[: found.start()][-1:]
    if character in _JOINERS:
        # HFS+ ignores a joiner, so in a Latin name one could disguise CLAUDE.md.
        return character if not before.isascii() and unicodedata.category(before)[0] in "LM" else "_"
    return character if unicodedata.category(character)[0] == "M" and not _INVISIBLE_MARKS.match(character) else "_"
