"""Converts bytes to a document. No network and no settings."""
