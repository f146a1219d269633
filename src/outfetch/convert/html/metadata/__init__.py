"""Finds what a page says about itself: its title, author, date, site and language."""
