"""Reads a page that hides its content from the same operator's open endpoint. `table.py` lists such pages."""
