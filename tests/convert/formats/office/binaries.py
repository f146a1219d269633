"""Small files of Word, PowerPoint and Excel in their binary formats, written out record by record."""

import struct
from itertools import accumulate

from tests.convert.formats.offices import archive, relationships

_END = -2


def compound(streams):
    """The container. Each stream is padded to 4,096 bytes, under which it would need a second table of sectors."""
    data, sectors = b"", [-3, _END]  # The table itself, and the directory.
    entries = [_entry("Root Entry", 5, -1, 1, _END, 0)]
    for number, (name, stream) in enumerate(streams.items(), 2):
        stream = stream.ljust(max(4096, -(-len(stream) // 512) * 512), b"\0")
        entries.append(_entry(name, 2, number if number <= len(streams) else -1, -1, len(sectors), len(stream)))
        sectors += [*range(len(sectors) + 1, len(sectors) + len(stream) // 512), _END]
        data += stream
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, _END, 0, _END, 0, 0
    )
    table = struct.pack(f"<{len(sectors)}i", *sectors)
    return head.ljust(512, b"\xff") + table.ljust(512, b"\xff") + b"".join(entries).ljust(512, b"\0") + data


def _entry(name, kind, sibling, child, start, size):
    return struct.pack("<64sHBB3i36xiQ", wide(name), 2 * len(name) + 2, kind, 1, -1, sibling, child, start, size)


def wide(text):
    return text.encode("utf-16-le")


def numbers(code, *values):
    return struct.pack(f"<{len(values)}{code}", *values)


def doc(*runs, levels=(), fonts=(), footnote=""):
    """Each run is a text, and its properties. One that ends a paragraph has the paragraph's.

    `levels` are those of list 1: the number of a style, and a pattern. The character 2 refers to the footnote.
    """
    body = "".join(text for text, _ in runs)
    runs = (*runs, (f"{footnote}\r", b""))
    text = wide("".join(text for text, _ in runs))
    ends = [1024 + end for end in accumulate(len(wide(text)) for text, _ in runs)]
    marks = [(end, own) for end, (text, own) in zip(ends, runs, strict=True) if text[-1] in "\r\x07"]
    characters = [(end, bytes([len(own)]) + own) for end, (_, own) in zip(ends, runs, strict=True)]
    paragraphs = [(end, bytes([0, (len(own) + 3) // 2, 0, 0]) + own) for end, own in marks]
    listed = b"".join(
        struct.pack("<IB23xH", 1, style, len(label)) + wide(label) for style, label in (*levels, *[(0, "")] * 9)[:9]
    )
    tables = {
        2: numbers("I", wide(body).index(b"\2\0") // 2, len(body)) + b"\1\0" if footnote else b"",
        3: numbers("I", 0, len(footnote) + 1),
        12: numbers("I", 1024, ends[-1], 6),
        13: numbers("I", 1024, ends[-1], 7),
        15: bytes(4) + b"".join(bytes([41 + 2 * len(name), *bytes(39)]) + wide(f"{name}\0") for name in fonts),
        33: b"\2" + numbers("I", 16, 0, len(text) // 2) + struct.pack("<HIH", 0, 1024, 0),
        73: b"\1\0LIST" + bytes(24) + listed,
        74: numbers("I", 1) + b"LIST" + bytes(16),
    }
    head, table = bytearray(1024), b""
    head[:2], head[0x4C:0x54] = b"\xec\xa5", numbers("I", len(wide(body)) // 2, len(footnote) + 1)
    for index, data in tables.items():
        struct.pack_into("<II", head, 0x9A + 8 * index, len(table), len(data))
        table += data
    main = (bytes(head) + text).ljust(3072, b"\0") + _page(characters, 1) + _page(paragraphs, 13)
    return compound({"WordDocument": main, "0Table": table})


def _page(entries, size):
    start, places, data = 2 * ((4 + len(entries) * (4 + size) + 1) // 2), b"", b""
    for _, own in entries:
        places += bytes([(start + len(data)) // 2]).ljust(size, b"\0")
        data += own + bytes(len(own) % 2)
    head = numbers("I", 1024, *(end for end, _ in entries)) + places
    return (head.ljust(start, b"\0") + data).ljust(511, b"\0") + bytes([len(entries)])


def record(kind, *content, instance=0):
    return struct.pack("<HHI", instance << 4, kind, sum(map(len, content))) + b"".join(content)


def text_box(text, top, kind=4, styles=b""):
    words = record(0xF00D, record(3999, numbers("I", kind)), record(4000, wide(text)), record(4001, styles))
    return record(0xF004, record(0xF010, numbers("h", top, 0, 500, top + 50)), words)


def ppt(*slides):
    """Each slide is its shapes, and whether it is hidden."""
    listed = record(4080, *(record(1011, numbers("I", 2 + n, 0, 0, 256 + n, 0)) for n in range(len(slides))))
    objects = [record(1000, listed)]
    for shapes, is_hidden in slides:
        drawing = record(1036, record(0xF002, record(0xF003, record(0xF004), *shapes)))
        objects.append(record(1006, record(1017, numbers("H", 0, 0, 0, 0, 0, 4 * is_hidden)), drawing))
    *offsets, end = accumulate(map(len, objects), initial=0)
    directory = record(6002, numbers("I", len(objects) << 20 | 1, *offsets))
    stream = b"".join(objects) + directory + record(4085, numbers("I", 0, 0, 0, end, 1, 0, 0))
    user = record(4086, numbers("I", 20, 0xE391C05F, end + len(directory)))
    return compound({"PowerPoint Document": stream, "Current User": user})


def counted(text):
    return numbers("I", len(text)) + wide(text)


def xlsb(cells, code):
    """One sheet. `cells` are the kind and the data of its records. Style 1 has the format `code`."""

    def records(*listed):
        return b"".join(bytes([kind & 127 | 128, kind >> 7, len(data)]) + data for kind, data in listed)

    return archive(
        {
            "_rels/.rels": relationships({"officeDocument": "xl/workbook.bin"}),
            "xl/_rels/workbook.bin.rels": relationships({"worksheet": "sheet.bin", "styles": "styles.bin"}),
            "xl/workbook.bin": records((156, bytes(8) + counted("worksheet") + counted("Locks"))),
            "xl/styles.bin": records(
                (44, b"\xa4\0" + counted(code)), (617, b""), (47, bytes(6)), (47, b"\0\0\xa4\0\0\0")
            ),
            "xl/sheet.bin": records(*cells),
        }
    )
