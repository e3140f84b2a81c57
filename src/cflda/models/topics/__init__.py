"""L-LDA and Dependency-LDA, with or without weighted words."""
