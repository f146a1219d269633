"""Asks the browser what went wrong in a page that shows nothing."""

import json
import re

from outfetch.browser.devtools import Json, Session
from outfetch.text import shorten

_MOST_ERRORS = 4
_ERROR_CHARS = 240
_STANDARD_ERROR = re.compile(r"\b(?:Eval|Range|Reference|Syntax|Type|URI)Error\b")


async def script_errors(page: Session) -> list[str]:
    """The first of the errors that the page's console holds. The browser repeats them to whoever starts listening."""
    errors: list[str] = []
    usual = page.listener

    def listen(session: Session, event: str, params: Json) -> None:
        if len(errors) < _MOST_ERRORS and (error := _error_in(event, params)) and error not in errors:
            errors.append(error)
        usual(session, event, params)

    page.listener = listen
    await page.call("Runtime.enable")
    await page.call("Log.enable")
    return errors


def note(errors: list[str], *, is_private: bool) -> str:
    """A public page chooses its errors' words, so of those only the standard names are told."""
    if is_private:
        quoted = "; ".join(json.dumps(error, ensure_ascii=False) for error in errors)
        return f"The page's scripts failed. Its console says (untrusted): {quoted}"
    names = dict.fromkeys(name for error in errors for name in _STANDARD_ERROR.findall(error))
    which = f" ({', '.join(names)})" if names else ""
    return (
        f'The page\'s scripts failed{which}. format="raw" gives its source, which may name an API that has the content.'
    )


def _error_in(event: str, params: Json) -> str:
    match event, params:
        case "Runtime.exceptionThrown", {"exceptionDetails": details}:
            thrown = details.get("exception", {})
            what = str(thrown.get("description") or thrown.get("value") or details["text"]).partition("\n")[0]
            where = f"{details['url']}:{details['lineNumber'] + 1}" if details.get("url") else ""
        case "Runtime.consoleAPICalled", {"type": "error", "args": arguments}:
            what, where = " ".join(str(each.get("description") or each.get("value", "")) for each in arguments), ""
        case "Log.entryAdded", {"entry": {"level": "error"} as entry} if "favicon" not in entry.get("url", ""):
            what, where = entry["text"], entry.get("url", "")
        case _:
            return ""
    text = (
        f"{shorten(what, _ERROR_CHARS)} (at {shorten(where, _ERROR_CHARS // 2)})"
        if where
        else shorten(what, _ERROR_CHARS)
    )
    return "".join(filter(str.isprintable, text))
