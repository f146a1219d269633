"""How long a reply each MCP client passes to its model whole, in UTF-8 bytes."""

from collections.abc import Mapping

UNKNOWN_CLIENT_BYTES = 60_000

# By the start of the name that the client gives. Each leaves some space for what the client adds.
_LIMITS = {
    # It cuts the middle out at 12,000 bytes, for any model that it does not know.
    "codex": 11_800,
    # It replaces a reply of over 50,000 characters or 25,000 tokens with a file.
    "claude-code": 48_000,
    # It cuts at 16,000 characters, unless the model's context is large.
    "openclaw": 15_500,
}
_CODEX_METADATA = "x-codex-turn-metadata"
# For a model that it knows, Codex cuts at 48,000 bytes, and a script's output at 10,000 tokens of four bytes.
_CODEX_KNOWN_MODEL_BYTES = 36_000
# Each release of Codex knows other models, and a limit that is too high loses text.
_CODEX_RELEASE = "0.177."
_CODEX_MODELS = frozenset(
    {
        *("gpt-5.5", "gpt-5.6-luna", "gpt-5.6-sol", "gpt-5.6-terra"),
        *("gpt-6-astra", "gpt-6-luna", "gpt-6-sol", "gpt-6.1-sol", "gpt-6.1-terra"),
        *("gpt-6.2-astra", "gpt-6.2-sol", "gpt-6.3-astra"),
    }
)


def reply_limit(name: str, meta: Mapping[str, object]) -> int:
    """`name` is from the client's info or its User-Agent, and `meta` is the request's `_meta`."""
    match meta.get(_CODEX_METADATA):
        case {"model": str(model), "codex_version": str(version)} if version.startswith(_CODEX_RELEASE):
            return _CODEX_KNOWN_MODEL_BYTES if model in _CODEX_MODELS else _LIMITS["codex"]
        case dict():
            return _LIMITS["codex"]
    name = name.strip().lower().replace(" ", "-")
    return next((limit for start, limit in _LIMITS.items() if name.startswith(start)), UNKNOWN_CLIENT_BYTES)
