"""turbohtml's parser and tree. Where it is not installed, importing this raises an error that says how to get it."""

from outfetch.runtime.dependencies import require

try:
    from turbohtml import Document as Tree
    from turbohtml import Element, Node, Text, parse
except ImportError:
    require("turbohtml")
    raise

__all__ = ["Element", "Node", "Text", "Tree", "parse"]
