"""What a model sees: the tools and their replies."""
