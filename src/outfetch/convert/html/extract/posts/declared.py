"""Read which answer a page's JSON-LD calls accepted."""

import json
import re

from outfetch.convert.html import site_markup
from outfetch.convert.html.parsing import Head

_ACCEPTED_TEXT = re.compile(r'"acceptedAnswer": ?\{[^{}]{0,500}?"text": ?("(?:[^"\\]|\\.)*+")')


def declared_accepted_answer(head: Head) -> str:
    """Its text, or "". Only forum software is believed: other sites call their top answer accepted."""
    if not any(name in head.generator.lower() for name in site_markup.FORUM_GENERATORS):
        return ""
    for script in head.json_ld:
        if found := _ACCEPTED_TEXT.search(script):
            try:
                return str(json.loads(found[1], strict=False))
            except ValueError:
                continue
    return ""
