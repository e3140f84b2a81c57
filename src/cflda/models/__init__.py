"""Estimators, word weights, thresholds, saving and loading."""
