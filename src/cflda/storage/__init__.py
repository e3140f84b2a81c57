"""The model file. docs/api.md describes its format."""
