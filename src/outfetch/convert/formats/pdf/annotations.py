"""What is laid over a page: links, comments, marks of deletion, and the fields of a form."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.characters import one_line
from outfetch.convert.formats.pdf.geometry import Box, Frame

TICKED, UNTICKED = "[x]", "[ ]"
_MOST_ANNOTATIONS = 2000
_MOST_URL_BYTES = 4000
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_ON_TEXT = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY, raw.FPDF_ANNOT_STRIKEOUT)
_KINDS = {raw.FPDF_ANNOT_STAMP: "Stamp", raw.FPDF_ANNOT_CARET: "Insertion", raw.FPDF_ANNOT_FILEATTACHMENT: "Attachment"}


class Comment(NamedTuple):
    """A remark that a viewer shows beside the page."""

    kind: str
    author: str
    text: str
    about: list[Box]
    """The text that it marks, if any."""


@dataclass(slots=True)
class Annotations:
    """Those that a viewer shows."""

    links: list[tuple[Box, str]] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    values: list[tuple[Box, str]] = field(default_factory=list)
    """Text that shows on the page, such as what a field holds."""
    comments: list[Comment] = field(default_factory=list)


def read_annotations(page: pypdfium2.PdfPage, frame: Frame) -> Annotations:
    found = Annotations()
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                _add(found, annotation, page.pdf, frame)
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, annotation: Any, pdf: pypdfium2.PdfDocument, frame: Frame) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        if target := _target(annotation, pdf):
            found.links += [(box, target) for box in _boxes(annotation, frame)]
    elif kind == raw.FPDF_ANNOT_WIDGET:
        if value := _field_value(annotation, pdf.formenv):
            found.values.append((_boxes(annotation, frame)[0], value))
    elif kind != raw.FPDF_ANNOT_POPUP:
        boxes, text = _boxes(annotation, frame), _entry(annotation, b"Contents")
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.struck += boxes
        elif kind == raw.FPDF_ANNOT_STAMP:
            text = text or _entry(annotation, b"Subj") or _entry(annotation, b"Name")
        # Text typed onto the page is how a form with no fields is filled in. In a balloon, it is a comment.
        if text and kind == raw.FPDF_ANNOT_FREETEXT and _entry(annotation, b"IT").lower() == "freetexttypewriter":
            found.values.append((boxes[0], text))
        elif text:
            about = boxes if kind in _ON_TEXT else []
            found.comments.append(Comment(_KINDS.get(kind, "Comment"), _entry(annotation, b"T"), text, about))


def _boxes(annotation: Any, frame: Frame) -> list[Box]:
    """One for each line that it covers."""
    boxes, quad, rect = [], raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), 100)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            boxes.append(frame.box(min(xs), min(ys), max(xs), max(ys)))
    raw.FPDFAnnot_GetRect(annotation, rect)
    return boxes or [frame.box(rect.left, rect.bottom, rect.right, rect.top)]


def _target(annotation: Any, pdf: pypdfium2.PdfDocument) -> str:
    """The URL that a link leads to. Empty for a place in the file, and for a script."""
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(_MOST_URL_BYTES)
    raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    target = one_line(buffer.value.decode(errors="replace"))
    if target.lower().startswith("www."):
        return f"http://{target}"
    scheme, colon, _ = target.partition("/")[0].partition(":")
    return target if not colon or scheme.lower() in ("http", "https", "ftp", "mailto", "tel") else ""


def _field_value(widget: Any, form: Any) -> str:
    """Where the file lists no form, the widget's own entries are all there is."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    state = _entry(widget, b"AS")
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON) or (kind < 0 and state):
        return TICKED if (state != "Off" if state else raw.FPDFAnnot_IsChecked(form, widget)) else UNTICKED
    if kind < 0:
        return "" if _is_password(widget) else _entry(widget, b"V")
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return "(signed)" if raw.FPDFAnnot_HasKey(widget, b"V") else ""
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return ""
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    is_password = kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD
    return "*" * len(value) if is_password else value


def _is_password(widget: Any) -> bool:
    raw.FPDFAnnot_GetNumberValue(widget, b"Ff", flags := ctypes.c_float())
    return bool(int(flags.value) & _PASSWORD)


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return one_line(bytes(buffer).decode("utf-16-le", "replace"))
