"""Proxy auto-configuration scripts: loading them, running them in a sandbox, and reading their answers."""
