"""Measurements that need the data. They are stored, so that rendering needs none."""
