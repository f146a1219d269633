"""Unpacks a file that is itself gzipped, such as `sitemap.xml.gz` or a rotated log, to a bounded size."""

import zlib

SIGNATURE = b"\x1f\x8b\x08"
# Files that were joined, or packed in blocks, have many members. Empty ones would cost time and fill no limit.
_MAX_MEMBERS = 10_000
_STEP = 16_384


def gunzip(packed: bytes, most: int) -> tuple[bytes, bool]:
    """Up to `most` bytes of the content, and whether that is all of it. Damage ends it early."""
    content, position = bytearray(), 0
    for _ in range(_MAX_MEMBERS):
        member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        while not member.eof:
            if position >= len(packed) or len(content) >= most:
                return bytes(content), False
            piece = packed[position : position + _STEP]
            try:
                content += member.decompress(piece, most - len(content))
            except zlib.error:
                return bytes(content), False
            position += len(piece) - len(member.unused_data)
        if not packed.startswith(SIGNATURE, position):
            return bytes(content), True
    return bytes(content), False
