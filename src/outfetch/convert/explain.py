"""Say why a page reads as it does: its type, and the step that dropped or kept each block."""

from typing import NamedTuple

from outfetch.convert.detect_type import media_type
from outfetch.convert.document import Format
from outfetch.convert.html.reader import read_html
from outfetch.convert.html.trace import PAGE_TYPES, STEPS, Decision, PageType, Step, Trace
from outfetch.convert.registry import HTML
from outfetch.convert.run import read_here


class Explanation(NamedTuple):
    page_type: PageType
    page_type_meaning: str
    blocks: list[Decision]
    steps: dict[Step, str]
    """What each step that `blocks` names does."""


def explain(body: bytes, content_type: str | None, url: str | None, format: Format) -> Explanation:
    """Read an HTML page with a trace. `format` is markdown, text or full."""
    trace = Trace()
    source = read_here(body, content_type, url, "raw", HTML).content
    read_html(source, url, format, is_xhtml="xhtml" in media_type(content_type), trace=trace)
    blocks = trace.decisions()
    used = {block.step for block in blocks}
    steps = {step: meaning for step, meaning in STEPS.items() if step in used}
    return Explanation(trace.page_type, PAGE_TYPES[trace.page_type], blocks, steps)
