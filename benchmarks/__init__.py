"""cflda beside its peers. `./run bench --help` lists the benchmarks."""
