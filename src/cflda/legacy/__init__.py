"""Turns the model files and pickles of earlier releases into today's parts."""
