"""Office files and e-books. Each format's reader gives spans, blocks and grids, and `output` writes them."""
