"""Finds the passages that best match a query, with no index and no model.

The query becomes `terms`. `prefilter` narrows a long page, and what is left is split into `passages`. `ranking` scores
those, and `best_passages` fills the reply. `many_pages` does the same over many pages, and `link_text` scores the links
to them.
"""
