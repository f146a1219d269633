"""Rich Text Format, after version 1.9.1 of its specification."""
