"""RAkEL and its C4.5 trees."""
