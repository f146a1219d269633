"""Writes HTML as Markdown or plain text."""
