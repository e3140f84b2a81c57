"""Tagging by a text's likeness to examples and to the labels' names. It needs few of either."""
