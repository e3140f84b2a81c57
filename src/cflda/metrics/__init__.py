"""Cutoffs, which turn scores into label sets, and the scores of those sets."""
