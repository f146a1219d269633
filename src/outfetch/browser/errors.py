"""Why a page could not be rendered."""

from outfetch.errors import Code, FetchError

# How the notes about a rendering begin.
NOT_RENDERED = "The page was not rendered"
MAY_LACK_CONTENT = "The rendered page may lack content"


class BrowserError(Exception):
    """Its text completes "The page was not rendered: ...", and holds no words of a page."""


class BrowserExited(BrowserError):
    """The browser's process ended, so nothing more can be asked of it."""

    def __init__(self) -> None:
        super().__init__("the browser ended unexpectedly.")


class CommandFailed(BrowserError):
    """The browser refused one DevTools command, as it does when a frame navigates or goes away meanwhile."""

    def __init__(self, method: str) -> None:
        super().__init__(f"the browser refused the command {method}. It may be too old, or restricted by a policy.")


def no_screenshot(cause: str, status: int) -> FetchError:
    """`cause` is worded as a BrowserError's text is, and `status` is that of the page."""
    page = f"the page (HTTP status {status})" if status >= 400 else "the page"
    return FetchError(
        Code.PROVIDER_ERROR, f"No screenshot of {page} was taken: {cause} To read its text, leave format out."
    )
