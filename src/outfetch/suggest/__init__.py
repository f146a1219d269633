"""After a 404 or 410, finds the pages that the caller may have meant.

`service` keeps the limits. It asks `repository` for a code host's file list, or else `site` for the site's own lists,
which `sources` chooses. `ranking` compares what they list with the missing path, in the words that `paths` finds.
"""
