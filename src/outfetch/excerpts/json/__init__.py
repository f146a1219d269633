"""Excerpts of a JSON document: its shape, the value at a pointer, and the values that match."""
