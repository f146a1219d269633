"""Rewrites the DOM into plain HTML, before extraction."""
