"""Formats whose documents are rows of named values."""
