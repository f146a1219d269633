"""PDF. Its engines may crash or stall on a hostile file, so only a worker process imports this."""
