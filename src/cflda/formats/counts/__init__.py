"""Formats whose documents are word counts."""
