"""Reads a scanned page with RapidOCR, which the extra `ocr` installs. Its models are in its wheel."""

import math
import os
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import monotonic
from typing import Any

import pypdfium2

from outfetch.convert.formats.pdf.drawings import Drawings
from outfetch.convert.formats.pdf.fonts import Font
from outfetch.convert.formats.pdf.geometry import Box
from outfetch.convert.formats.pdf.lines import Line, Word
from outfetch.convert.formats.pdf.page import Page
from outfetch.convert.formats.pdf.picture import drawn
from outfetch.convert.formats.pdf.text import UNKNOWN, is_wide, ordinary

# In pixels. Lines are found in a small picture, which is quick, and read from a large one.
_FINDING_SIDE, _READING_SIDE = 1600, 2560
_SHORTEST_RULE = 70
# In heights of the line.
_LONGEST_LINE = 30
# The model skips narrow letters that stand close together.
_STRETCH = 1.4
_LEAST_SCORE = 0.5
_MOST_THREADS = 4
_MODELS = {
    "Det.model_path": "PP-OCRv6_det_small.onnx",
    "Rec.model_path": "PP-OCRv6_rec_small.onnx",
    "Cls.model_path": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
}


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def recognise(pdf: pypdfium2.PdfDocument, index: int, stop: float) -> Page | None:
    """None if the monotonic clock passes `stop` first. Raises ImportError if the extra is installed but broken."""
    if monotonic() > stop:
        return None
    _engine()
    with closing(pdf[index]) as source, closing(drawn(source, _READING_SIDE)) as bitmap:
        pixels, scale = bitmap.to_numpy()[:, :, ::-1].copy(), max(source.get_size()) / _READING_SIDE
    pixels, corners = _upright(pixels)
    found = []
    for quad in corners:
        if monotonic() > stop:
            return None
        if text := _read_line(_cut_out(pixels, quad)):
            found.append((text, quad * scale))
    if not found:
        return Page()
    longest = sorted(corners, key=lambda quad: -_sides(quad)[0])[:9]
    slant = median(math.atan2(*(quad[1] - quad[0])[::-1]) for quad in longest)
    return Page(len(pixels) * scale, list(_lines(found, slant)), drawings=_rules(pixels, slant, scale))


@cache
def _engine() -> Any:
    # Each thread of these libraries has buffers, which count toward the worker's cap on memory.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", ORT_DISABLE_TELEMETRY="1")
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    # Given no path, RapidOCR downloads a model that is missing or changed, which would be outside the guard.
    models = {key: str(Path(rapidocr.__file__).with_name("models") / name) for key, name in _MODELS.items()}
    options = {
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "EngineConfig.onnxruntime.intra_op_num_threads": min(os.cpu_count() or 1, _MOST_THREADS),
        "Det.limit_type": "max",
    }
    return rapidocr.RapidOCR(params=models | options)


def _upright(pixels: Any) -> tuple[Any, list[Any]]:
    """The picture, turned if it was scanned sideways or upside down, and the corners of each of its lines."""
    import numpy

    corners = _find_lines(pixels)
    if sum(_sides(quad)[1] - _sides(quad)[0] for quad in corners) > 0:
        pixels = numpy.ascontiguousarray(numpy.rot90(pixels))
        corners = _find_lines(pixels)
    samples = [_cut_out(pixels, quad) for quad in sorted(corners, key=lambda quad: -_sides(quad)[0])[:3]]
    samples = [sample[:, : len(sample) * 8] for sample in samples]
    if _score(samples) < 0.9 and _score([sample[::-1, ::-1] for sample in samples]) > _score(samples):
        height, width, _ = pixels.shape
        return pixels[::-1, ::-1].copy(), [numpy.roll((width, height) - quad, 2, axis=0) for quad in corners[::-1]]
    return pixels, corners


def _find_lines(pixels: Any) -> list[Any]:
    import cv2

    scale = _FINDING_SIDE / _READING_SIDE
    small = cv2.resize(
        pixels, (max(int(pixels.shape[1] * scale), 32), max(int(len(pixels) * scale), 32)), interpolation=cv2.INTER_AREA
    )
    boxes = getattr(_engine()(small, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    return [] if boxes is None else [quad / scale for quad in boxes]


def _read_line(strip: Any) -> str:
    """A long line is read in parts, since the model skips letters in it. Each ends at the widest blank near its end."""
    import numpy

    height, text = len(strip), ""
    while strip.shape[1] > height * _LONGEST_LINE * 1.3:
        start = height * (_LONGEST_LINE - 8)
        darkest = strip[height // 6 : -height // 6, start : height * _LONGEST_LINE].min(axis=(0, 2))
        width = max(height // 4, 1)
        cut = start + width // 2 + int(numpy.convolve(darkest, numpy.ones(width), "valid").argmax())
        text, strip = _joined(text, _read(strip[:, :cut])[0]), strip[:, cut:]
    return _joined(text, _read(strip)[0])


def _joined(text: str, rest: str) -> str:
    return f"{text} {rest}" if text and rest and not is_wide(text[-1]) and not is_wide(rest[0]) else text + rest


def _read(strip: Any) -> tuple[str, float]:
    """The text, and how sure the model is of it. What it cannot read is marked, unless it may be a speck."""
    result = _engine()(strip.copy(), use_det=False, use_cls=False, use_rec=True)
    text, score = (ordinary(result.txts[0]).strip(), float(result.scores[0])) if result.txts else ("", 0)
    return text if score >= _LEAST_SCORE else UNKNOWN * (strip.shape[1] > len(strip) * 4), score


def _score(samples: list[Any]) -> float:
    return min([_read(sample)[1] for sample in samples], default=1)


def _sides(quad: Any) -> tuple[float, float]:
    """The width and height. Corners go clockwise from the top left."""
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def _cut_out(pixels: Any, quad: Any) -> Any:
    import cv2
    import numpy

    width, height = (max(round(side), 2) for side in _sides(quad))
    width = round(width * _STRETCH)
    level = numpy.array([(0, 0), (width, 0), (width, height), (0, height)], "float32")
    matrix = cv2.getPerspectiveTransform(quad.astype("float32"), level)
    return cv2.warpPerspective(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _rules(pixels: Any, slant: float, scale: float) -> Drawings:
    """The long straight strokes, which part a table's cells, as if the page had been scanned straight."""
    import cv2
    import numpy

    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 30)
    ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D((0, 0), math.degrees(slant), 1), ink.shape[::-1])

    def strokes(shape: tuple[int, int]) -> list[list[float]]:
        long = cv2.morphologyEx(ink, cv2.MORPH_OPEN, numpy.ones(shape, "uint8"))
        boxes = cv2.connectedComponentsWithStats(long)[2][1:, :4] * scale
        return [box for box in boxes.tolist() if min(box[2:]) < 6]

    across = [Box(x, y + height / 2, x + width, y + height / 2) for x, y, width, height in strokes((1, _SHORTEST_RULE))]
    down = [Box(x + width / 2, y, x + width / 2, y + height) for x, y, width, height in strokes((_SHORTEST_RULE, 1))]
    return Drawings(sorted(across, key=lambda rule: rule.top), sorted(down))


def _lines(found: list[tuple[str, Any]], slant: float) -> Iterator[Line]:
    """As if the page had been scanned straight. Their heights vary with their letters, so like ones are made equal."""
    turn, usual, font = complex(math.cos(slant), -math.sin(slant)), median(_sides(quad)[1] for _, quad in found), Font()
    for order, (text, quad) in enumerate(found):
        (width, height), middle = _sides(quad), complex(*quad.mean(axis=0)) * turn
        size = (usual if height < usual * 1.4 else height) * 0.75
        left, right = middle.real - width / 2 + size / 5, middle.real + width / 2 - size / 5
        yield Line(_words(text, left, right, middle.imag + size * 0.3, size, font, order * 1000))


def _words(text: str, left: float, right: float, baseline: float, size: float, font: Font, order: int) -> list[Word]:
    """Spread evenly, since only the line's place is known."""
    words, step, at = [], (right - left) / len(text), 0
    for part in text.split(" "):
        if part:
            end = left + (at + len(part) + 1) * step - size / 4
            words.append(Word(part, left + at * step, min(end, right), baseline, size, font, order + at))
        at += len(part) + 1
    return words
