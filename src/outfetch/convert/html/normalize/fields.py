"""Shows the text of read-only form fields, in which pages offer commands, keys and settings to copy."""

from itertools import islice

from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import elements

# The page's own address, a player's code or the whole article again, most often in a closed dialog.
_FOR_SHARING = ",".join(
    f"[class*={word} i],[id*={word} i]" for word in ("share", "embed", "republish", "modal", "popup", "dialog")
)
_MAX_FIELDS = 100
_SAMPLE_CHARS = 40


def show_fields(fields: list[Element]) -> None:
    read_only = (each for each in fields if each.attr("readonly") is not None or each.attr("disabled") is not None)
    for field in list(islice(read_only, _MAX_FIELDS)):
        if field.attr("aria-hidden") == "true":
            continue
        if field.tag == "textarea":
            if field.text.strip() and not _is_apart(field) and not _is_copy(field):
                field.tag = "pre"
        elif _is_for_copying(field) and not _is_apart(field):
            field.tag = "code"
            field.append(Text(field.attr("value") or ""))


def _is_apart(field: Element) -> bool:
    """Whether it stands in a listing or in a box for sharing. This is slow, so it is asked late."""
    return field.closest(f"pre,{_FOR_SHARING}") not in (None, field.closest("body"))


def _is_for_copying(field: Element) -> bool:
    """A quantity beside a product is not."""
    is_text = (field.attr("type") or "text").lower() in ("text", "url")
    return is_text and len((field.attr("value") or "").strip()) > 2


def _is_copy(field: Element) -> bool:
    """Highlighters keep the plain source of a listing in a field beside it."""
    *_, around = field, *elements(islice(field.ancestors, 2))
    first_line = "".join(field.text.strip().partition("\n")[0].split())[:_SAMPLE_CHARS]
    shown = [each for each in around.select("pre,code,[class*=line]") if each != field]
    return any(first_line in "".join(each.text.split()) for each in shown[:_MAX_FIELDS])
