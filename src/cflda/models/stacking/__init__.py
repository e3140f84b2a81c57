"""Scorers under a decision stage, and the presets that are made of them."""
