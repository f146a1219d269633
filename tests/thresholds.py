"""Builds text of exact sizes, for tests that stand on each side of a threshold."""

import pytest

import outfetch

URL = "https://example.com/news/wall"
WORDS = "stones were lifted and set back on a new footing while the tide was out "


def edge(*, holds, fails):
    """Runs a test with `n` just on each side of a threshold. `expected` is whether the test's name holds there."""
    return pytest.mark.parametrize(("n", "expected"), [(holds, True), (fails, False)])


def text(opening, size):
    """A sentence of exactly `size` characters, which a test can find by its opening."""
    words = f"{opening} {WORDS * (size // len(WORDS) + 1)}"
    return words[: size - 1].rstrip().ljust(size - 1, "s") + "."


def read(html, url=URL, format="markdown"):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", url, format=format)
