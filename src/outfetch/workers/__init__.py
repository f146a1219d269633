"""Runs costly work in child processes, which can be ended."""
