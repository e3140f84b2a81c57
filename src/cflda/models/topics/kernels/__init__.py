"""The topic models' compiled loops: arrays in, arrays out."""
