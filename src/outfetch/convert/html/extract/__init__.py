"""Finds a page's main content."""
