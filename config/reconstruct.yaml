# `./run reconstruct` lays this over config.yaml: the search for the paper's figures, and no more.
reconstruction_only: true
