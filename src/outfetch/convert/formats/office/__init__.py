"""Office files and e-books. The converter is native code, so only a worker process imports this."""
