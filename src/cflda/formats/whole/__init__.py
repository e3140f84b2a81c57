"""Files that are documents themselves: PDF, Word, HTML, Markdown, mail and plain text."""
