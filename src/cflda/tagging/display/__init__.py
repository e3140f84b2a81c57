"""Results as HTML: the command's pages, the service's, and a notebook's cells."""
