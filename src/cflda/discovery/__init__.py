"""Finding categories in texts that have no labels."""
