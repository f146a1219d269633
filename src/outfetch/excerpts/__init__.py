"""The part of a document that a caller asked for. No network and no settings."""
