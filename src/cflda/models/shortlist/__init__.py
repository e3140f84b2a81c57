"""Many labels: a few are proposed for each document, and only those are scored."""
