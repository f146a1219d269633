import pytest

import outfetch

LEAD = "The keeper posts the water level beside the gate each morning."


@pytest.fixture
def written():
    """The Markdown of some HTML that follows an article's first paragraph."""

    def write(html, format="markdown"):
        page = f"<article><p>{LEAD}</p>{html}</article>".encode()
        document = outfetch.read(page, "text/html; charset=utf-8", "https://example.com/x/y", format=format)
        assert document.content.startswith(LEAD)
        return document.content.removeprefix(LEAD).strip("\n")

    return write
