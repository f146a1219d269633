"""How long a reply each MCP client passes to its model whole."""

from collections.abc import Mapping

from outfetch.text import utf16_units
from outfetch.tools.limits import ReplyLimit, json_units

UNKNOWN_CLIENT = ReplyLimit(20_000)

# By the start of the name that the client gives. Each leaves some space for what the client adds.
_LIMITS = {
    # Its limits are 50,000 characters and 25,000 tokens. Counting bytes keeps to both.
    "claude-code": ReplyLimit(48_000),
    "@cline/": ReplyLimit(7800, json_units),
    # It passes more for the models that each release knows, which no list here could follow.
    "codex": ReplyLimit(11_800),
    "copilot-cli": ReplyLimit(19_000),
    "cursor": ReplyLimit(39_000),
    # Its limits are 40,000 characters and 65,536 bytes. Counting bytes keeps to both.
    "gemini-cli": ReplyLimit(39_000),
    "openclaw": ReplyLimit(15_500),
    "opencode": ReplyLimit(50_000, lines=1950),
    "qwen-cli": ReplyLimit(24_500, utf16_units, lines=950),
    "visual-studio-code": ReplyLimit(8000),
}


def reply_limit(name: str, meta: Mapping[str, object]) -> ReplyLimit:
    """`name` is from the client's info or its User-Agent, and `meta` is the request's `_meta`."""
    name = "codex" if meta.get("x-codex-turn-metadata") else name.strip().lower().replace(" ", "-")
    return next((limit for start, limit in _LIMITS.items() if name.startswith(start)), UNKNOWN_CLIENT)
