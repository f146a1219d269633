"""Reads many pages of one site in one call.

`service` answers a call. It runs the `crawler`, which asks `page_loader` for pages and `page_lists` for llms.txt and
sitemaps. Every request keeps to `politeness`. `link_scores` holds the work on links, and `stats` the note about what
was read.
"""
