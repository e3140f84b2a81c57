"""The report's sections. Each turns a `Study` into blocks, and none writes a file."""
