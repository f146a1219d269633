"""A PNG, JPEG, GIF or WebP, kept as its bytes for the interfaces that can show one to a model."""

from outfetch.convert.document import Document

# The table of readers has matched the whole signature, so its first byte tells them apart.
_TYPES = {0x89: "image/png", 0xFF: "image/jpeg", ord("G"): "image/gif", ord("R"): "image/webp"}


def read_image(body: bytes) -> Document:
    return Document("", content_type=_TYPES[body[0]], image=body)
