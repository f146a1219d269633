"""Examines the network for `outfetch doctor`."""
