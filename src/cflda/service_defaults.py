"""The service's limits, which the command's help shows without importing it."""

MAX_BYTES = 2_000_000  # of a request
MAX_QUEUE = 128  # requests that wait for one route
