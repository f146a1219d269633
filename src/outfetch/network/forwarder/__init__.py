"""What outfetch can learn of a forwarder."""
