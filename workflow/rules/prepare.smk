rule prepare:
    input:
        data=lambda wildcards: STUDY.files(wildcards.dataset).get("data", []),
        xml=lambda wildcards: STUDY.files(wildcards.dataset).get("xml", []),
    output:
        CORPUS,
    log:
        f"{LOGS}/prepare/{{dataset}}.log",
    priority: 5000
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        options=lambda wildcards: as_json(STUDY.preparation(wildcards.dataset)),
        seed=config["seed"],
        code=code_hash("cflda.study.steps.prepare"),
    message:
        "Preparing {wildcards.dataset}"
    shell:
        "python -m cflda.study.jobs.forks cflda.study.steps.prepare"
        " --data {input.data:q} --xml {input.xml:q}"
        " --options {params.options:q} --seed {params.seed} --output {output:q} 2> {log:q}"


rule split:
    input:
        corpus=CORPUS,
    output:
        SPLITS,
    log:
        f"{LOGS}/split/{{dataset}}.log",
    priority: 4000
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        turn=1,
    params:
        # One text, since Snakemake compares parameters as a set and would miss a swap.
        options="--splits {splits} --train-share {train_share} --seed {seed}".format(**config),
        code=code_hash("cflda.study.steps.split"),
    message:
        "Splitting {wildcards.dataset}"
    shell:
        "python -m cflda.study.jobs.forks cflda.study.steps.split"
        " --corpus {input.corpus:q} {params.options}"
        " --output {output:q} 2> {log:q}"


rule class_frequency:
    input:
        corpus=CORPUS,
        splits=SPLITS,
    output:
        FREQUENCY,
    log:
        f"{LOGS}/class-frequency/{{dataset}}.log",
    priority: 3000
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        turn=1,
    params:
        code=code_hash("cflda.study.steps.frequency"),
    message:
        "Counting class frequencies in {wildcards.dataset}"
    shell:
        "python -m cflda.study.jobs.forks cflda.study.steps.frequency"
        " --corpus {input.corpus:q} --splits {input.splits:q}"
        " --output {output:q} 2> {log:q}"
