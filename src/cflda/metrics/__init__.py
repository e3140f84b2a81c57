"""Cutoffs, which turn scores into label sets, and measures of those sets and of rankings."""
