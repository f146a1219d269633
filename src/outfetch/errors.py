"""The errors that outfetch raises."""

from enum import StrEnum


class Code(StrEnum):
    """Why a fetch failed. The values are DeepSeek Harness's, so that the plugin can pass them on unchanged."""

    INVALID_URL = "WEB_INVALID_URL"
    BLOCKED_URL = "WEB_BLOCKED_URL"
    REDIRECT_BLOCKED = "WEB_REDIRECT_BLOCKED"
    TOO_LARGE = "WEB_FETCH_TOO_LARGE"
    TIMEOUT = "WEB_FETCH_TIMEOUT"
    UNSUPPORTED_CONTENT_TYPE = "WEB_UNSUPPORTED_CONTENT_TYPE"
    ABORTED = "WEB_ABORTED"
    PROVIDER_ERROR = "WEB_PROVIDER_ERROR"


class FetchError(Exception):
    """A fetch that failed. `message` says what happened, why, and what the user can do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = str(code)
        self.message = message

    def __str__(self) -> str:
        return self.message


class UsageError(ValueError):
    """A bad setting or argument. The message names it."""
