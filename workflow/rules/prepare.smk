rule prepare:
    input:
        data=data_files("data"),
        test=data_files("test"),
        xml=data_files("xml"),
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
        contents=lambda wildcards: as_json(STUDY.contents[wildcards.dataset]),
        seed=config["seed"],
        step=prepare_step,
        test=lambda wildcards: [] if STUDY.holds_plain_counts(wildcards.dataset) else ["--test"],
        code=lambda wildcards: code_hash(f"cflda.study.steps.{prepare_step(wildcards)}"),
    message:
        "Preparing {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} prepare cflda.study.steps.{{params.step}}:{{params.step}}"
        " --data {input.data:q} {params.test} {input.test:q} --xml {input.xml:q}"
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
        options="--splits {splits} --train-share {train_share} --seed {seed} --folds {folds}".format(
            **{"folds": 0} | config
        ),
        code=code_hash("cflda.study.steps.split"),
    message:
        "Splitting {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} split cflda.study.steps.split:split"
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
        f"{FORKED_JOB} class-frequency cflda.study.steps.frequency:count_frequencies"
        " --corpus {input.corpus:q} --splits {input.splits:q}"
        " --output {output:q} 2> {log:q}"
