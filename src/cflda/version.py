"""The release's number."""

__version__ = "0.4.0"
