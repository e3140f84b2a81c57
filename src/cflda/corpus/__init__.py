"""Corpora and the readers of their file formats."""
