"""What all kernels stand on: compiling, vectors, random numbers and threads."""
