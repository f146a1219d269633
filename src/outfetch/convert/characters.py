"""Characters that a reader cannot read: invisible ones, which can carry a message for a model, and undecoded ones."""

import re

GARBLED = "Part of the text could not be decoded, and shows as \ufffd: the page's charset is probably declared wrongly."
_MIN_UNDECODED = 5
_MIN_UNDECODED_SHARE = 0.002

# Tag characters, and the variation selectors that can spell out bytes.
_SMUGGLING = "\U000e0000-\U000e01ef"
# Joiners and direction marks stay: Persian, Indic scripts and emoji need them.
_ZERO_WIDTH = "\u00ad\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]+")
_TERMINAL_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]+")
_TAGS = re.compile(f"[{_SMUGGLING}]+")
_INVISIBLE = re.compile(f"[{_SMUGGLING}{_ZERO_WIDTH}]+")
# A terminal's commands: colours and movements, titles and the targets of links, and the choice of a character set.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-B]|[78=>M])")
# A manual page is made bold or underlined by typing over a character.
_OVERSTRUCK = re.compile(r"[^\n\x08]\x08")


def without_escapes(text: str) -> str:
    """Without colour codes and other commands to a terminal."""
    text = _ESCAPES.sub("", text) if "\x1b" in text else text
    return _OVERSTRUCK.sub("", text) if "\x08" in text else text


def without_controls(text: str) -> str:
    """Without anything that a terminal would obey. Tabs, and what ends a line or a page, stay."""
    return text if text.replace("\n", "").isprintable() else _TERMINAL_CONTROLS.sub("", without_escapes(text))


def with_line_feeds(text: str) -> str:
    """With LF for each line's end. Python's csv module on Windows often leaves two CRs before it."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_tags(text: str) -> str:
    """For text that is otherwise passed on as it is."""
    return text if text.isascii() else _TAGS.sub("", text)


def without_invisible(text: str) -> str:
    # Of these characters only the variation selectors count as printable, and in UTF-8 they start with 0xF3.
    if text.isascii() or (text.isprintable() and 0xF3 not in text.encode(errors="replace")):
        return text
    return _INVISIBLE.sub("", text)


def one_line(text: str) -> str:
    """Without line breaks, control characters and invisible ones."""
    text = " ".join(without_invisible(text).split())
    return text if text.isprintable() else " ".join(_CONTROLS.sub("", text).split())


def is_garbled(text: str) -> bool:
    return text.count("\ufffd") >= max(_MIN_UNDECODED, len(text) * _MIN_UNDECODED_SHARE)
