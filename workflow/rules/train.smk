rule compile:
    output:
        COMPILED,
    log:
        f"{LOGS}/compile.log",
    priority: 90
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=2000,
        turn=ALL_TURNS,
    params:
        runs=lambda _: as_json(STUDY.distinct_runs()),
        code=lambda _: sorted({run.code for run in STUDY.distinct_runs()}),
    message:
        "Compiling the kernels"
    shell:
        "python -m cflda.study.steps.warm_up --runs {params.runs:q} --processes {threads}"
        " --output {output:q} 2> {log:q}"


# One job takes all splits of a run, so that Python starts once for ten fits or more.
rule train:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        frequencies=lambda wildcards: FREQUENCY if run_of(wildcards).takes_frequencies else [],
    output:
        RUN,
    log:
        f"{LOGS}/train/{{dataset}}/{{run}}.log",
    # The long jobs go first, so that no core idles at the end.
    priority: lambda wildcards: min(len(run_of(wildcards).grid), 9)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        model=lambda wildcards: run_of(wildcards).model,
        grid=lambda wildcards: as_json(run_of(wildcards).grid),
        kind=lambda wildcards: STUDY.datasets[wildcards.dataset].get("values", "counts"),
        seed=config["seed"],
        code=lambda wildcards: run_of(wildcards).code,
    message:
        "Training {wildcards.run} on {wildcards.dataset}"
    shell:
        "python -m cflda.study.steps.train --corpus {input.corpus:q} --splits {input.splits:q}"
        " --frequencies {input.frequencies:q} --model {params.model} --grid {params.grid:q}"
        " --values {params.kind} --seed {params.seed} --output {output:q} 2> {log:q}"
