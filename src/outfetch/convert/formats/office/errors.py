"""Why an office file cannot be read."""

from outfetch.convert.formats.common import unreadable
from outfetch.errors import Code, FetchError


def encrypted() -> FetchError:
    return unreadable("The document is encrypted and needs a password. Open it and save a copy without one.")


def broken() -> FetchError:
    return unreadable(
        "The document is broken: it is damaged or incomplete, and cannot be opened. Look for another copy."
    )


def past_limit(cause: str) -> FetchError:
    return FetchError(
        Code.TOO_LARGE, f"The document {cause}. Save it with `outfetch URL -o FILE`, and open it with another tool."
    )
