"""Sockets, TLS, tunnels and HTTP."""
