"""Finds the passages that best match a query, with no index and no model.

The query becomes `terms`. `prefilter` narrows a long page, and what is left is split into `passages`. `ranking` scores
those, and `best_passages` fills the reply. Each row of `tables` is a passage, and `table_rows` says which to give.
`many_pages` does the same over many pages, and `link_text` scores the links to them.
"""
