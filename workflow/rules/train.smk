# This reads its data itself: behind `prepare`, it couldn't keep the other jobs waiting.
rule check_code:
    input:
        data=data_files("data", STUDY.trial_dataset),
        test=data_files("test", STUDY.trial_dataset),
        xml=data_files("xml", STUDY.trial_dataset),
    output:
        CHECKED,
    log:
        f"{LOGS}/check-code.log",
    priority: 9500
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=ALL_TURNS,
    params:
        runs=lambda _: as_json(tried_runs()),
        options=lambda _: as_json(STUDY.preparation(STUDY.trial_dataset)),
        contents=lambda _: as_json(STUDY.contents[STUDY.trial_dataset]),
        seed=config["seed"],
        code=lambda _: sorted({run.code for run in STUDY.own_runs}),
    message:
        "Trying your own code"
    shell:
        f"{FORKED_JOB} check cflda.study.steps.check_code:check_code"
        " --runs {params.runs:q} --options {params.options:q} --seed {params.seed}"
        " --data {input.data:q} --test {input.test:q} --xml {input.xml:q}"
        " --output {output:q} 2> {log:q}"


rule compile:
    output:
        COMPILED,
    log:
        f"{LOGS}/compile.log",
    priority: 9000
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=2000,
        turn=ALL_TURNS,
    params:
        runs=lambda _: as_json([[run.name, run.model, run.without_own_code] for run in our_runs()]),
        code=lambda _: sorted({run.code for run in our_runs()}),
    message:
        "Compiling the kernels"
    shell:
        f"{JOB} compile cflda.study.steps.warm_up:warm_up"
        " --runs {params.runs:q} --processes {threads}"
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
    # The long jobs go first, so that no core idles at the end. Among equals, the larger corpus does.
    priority: lambda wildcards: run_of(wildcards).cost
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        step=lambda wildcards: "train_searched" if run_of(wildcards).search else "train",
        model=lambda wildcards: run_of(wildcards).model,
        grid=lambda wildcards: as_json(run_of(wildcards).grid),
        # The order of a search's values settles its ties.
        search=lambda w: ["--search", json.dumps(run_of(w).search)] if run_of(w).search else [],
        kind=lambda wildcards: STUDY.values(wildcards.dataset, run_of(wildcards)),
        seed=config["seed"],
        code=lambda wildcards: run_of(wildcards).code,
    message:
        "Training {wildcards.run} on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} train cflda.study.steps.{{params.step}}:{{params.step}}"
        " --corpus {input.corpus:q} --splits {input.splits:q} {params.search:q}"
        " --frequencies {input.frequencies:q} --model {params.model} --grid {params.grid:q}"
        " --values {params.kind} --seed {params.seed} --output {output:q} 2> {log:q}"


# One job takes all readings of a method. The headline reading is its main run, and isn't repeated.
rule train_readings:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        frequencies=lambda wildcards: (
            FREQUENCY if readings_of(wildcards).run.takes_frequencies else []
        ),
    output:
        READING_RUN,
    log:
        f"{LOGS}/train-readings/{{dataset}}/{{method}}.log",
    priority: lambda wildcards: readings_of(wildcards).cost
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        turn=1,
    params:
        model=lambda wildcards: readings_of(wildcards).run.model,
        settings=lambda wildcards: as_json(readings_of(wildcards).run.grid[0]),
        fits=lambda wildcards: as_json(readings_of(wildcards).fits),
        kind=kind_of_values,
        seed=config["seed"],
        code=lambda wildcards: readings_of(wildcards).code,
    message:
        "Training the other readings of {wildcards.method} on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} readings cflda.study.steps.train_readings:train_readings"
        " --corpus {input.corpus:q}"
        " --splits {input.splits:q} --frequencies {input.frequencies:q} --model {params.model}"
        " --params {params.settings:q} --fits {params.fits:q} --values {params.kind}"
        " --seed {params.seed} --output {output:q} 2> {log:q}"
