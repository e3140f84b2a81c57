"""Opening files, and reading each format as a stream of documents."""
