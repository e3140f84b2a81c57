"""From documents to matrices: tokens, views, the corpus, and weights of words."""
