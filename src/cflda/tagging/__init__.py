"""Texts and label names in, named tags with reasons out. The command is a thin layer over this."""
