"""Answers a prompt about a page with a model."""
