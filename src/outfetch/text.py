"""Measures text as hosts do, and makes it fit to quote in a message."""


def utf8_bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def utf16_units(text: str) -> int:
    """The length in JavaScript."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shorten(text: str, limit: int = 80) -> str:
    """`text` on one line, cut to `limit` characters with an ellipsis."""
    text = " ".join(text[: limit * 4].split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
