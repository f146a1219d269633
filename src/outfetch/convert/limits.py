"""How much of a body is read, and what is said when there is more, whether it was fetched or read from a file."""

from typing import NamedTuple, Protocol

from outfetch.convert.detect_type import reader_for, unsupported
from outfetch.convert.registry import Reader, Size
from outfetch.errors import Code, FetchError

# 5 MB once it is in Base64, which is the most that some models take.
MAX_IMAGE_BYTES = 3_750_000


class Sizes(Protocol):
    """The settings that bound a body."""

    @property
    def max_bytes(self) -> int: ...
    @property
    def max_pdf_bytes(self) -> int: ...


class Limit(NamedTuple):
    reader: Reader
    most: int
    """In bytes."""

    def check(self, size: float) -> None:
        """Refuse a body of `size` bytes if it is too large and a part of it cannot be read."""
        if size <= self.most or self.reader.size is Size.TEXT:
            return
        cause = f"The {self.reader.name} is larger than {self.most:,} bytes"
        if self.reader.size is Size.IMAGE:
            raise unsupported(f"{cause}, the most that a model is shown, and it is not text.")
        raise FetchError(Code.TOO_LARGE, f"{cause}, and a part of one cannot be read. Raise max_pdf_bytes to read it.")

    def apply(self, body: bytes) -> tuple[bytes, bool]:
        """The part of `body` to read, and whether it was cut."""
        self.check(len(body))
        return body[: self.most], len(body) > self.most


def limit_for(content_type: str | None, head: bytes, sizes: Sizes, url: str | None = None) -> Limit:
    """The limit for a body that starts with `head`. Raises if no reader takes it."""
    reader = reader_for(content_type, head, url)
    most = {Size.TEXT: sizes.max_bytes, Size.FILE: sizes.max_pdf_bytes, Size.IMAGE: MAX_IMAGE_BYTES}
    return Limit(reader, most[reader.size])


def cut_note(limit: int) -> str:
    return f"The body was cut at {limit:,} bytes (max_bytes), so its end is missing."
