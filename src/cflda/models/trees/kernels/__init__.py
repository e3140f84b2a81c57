"""C4.5's compiled loops: arrays in, arrays out."""
