# With these, `snakemake demo` does what `./run demo` does, and so on.
for command in ("demo", "paper", "reconstruct", "publish", "test", "verify", "bench"):

    rule:
        name:
            command
        localrule: True
        handover: True
        params:
            command=command,
        shell:
            "python -m cflda.study.launch {params.command}"
