"""Tells a model to ask the user, where the advice in an error or a note is something that only they can do."""

import re

from outfetch.settings.schema import SUMMARIES

ASK_THE_USER = "Only the user may change outfetch's settings or its machine: ask them, and do not do it yourself."
# A tool's arguments share these names, so they count only where the text calls them a setting.
_ALSO_ARGUMENTS = ("max_chars", "render")
_SETTINGS = "|".join(name for name in SUMMARIES if "_" in name and name not in _ALSO_ARGUMENTS)
_FOR_THE_USER = re.compile(
    rf"\b(?:{_SETTINGS})\b|\b(?:{'|'.join(SUMMARIES)}) = |\bsettings?\b(?! allows)|\b[Ss]et (?:proxy|browser|model)\b"
    r"|`outfetch (?:allow|doctor|proxy|dsh)|OUTFETCH_|pip install|\b[Ii]nstall "
)


def for_model(texts: list[str]) -> list[str]:
    """The texts, and after them one that says to ask the user, if any needs that."""
    needed = any(_FOR_THE_USER.search(text) and not re.search(r"\bthe user\b", text) for text in texts)
    return [*texts, ASK_THE_USER] if needed else texts
