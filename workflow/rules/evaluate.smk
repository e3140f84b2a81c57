rule evaluate:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        runs=lambda wildcards: run_files(wildcards.dataset),
    output:
        EVALUATION,
    log:
        f"{LOGS}/evaluate/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        turn=1,
    params:
        cells=lambda wildcards: as_json(
            [cell._replace(run=cell.run.name) for cell in STUDY.cells[wildcards.dataset]]
        ),
        measures=lambda _: json.dumps(STUDY.measures),
        code=code_hash("cflda.study.steps.evaluate") + MEASURES_CODE,
    message:
        "Evaluating the runs on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} evaluate cflda.study.steps.evaluate:evaluate"
        " --corpus {input.corpus:q} --splits {input.splits:q}"
        " --runs {input.runs:q} --cells {params.cells:q} --measures {params.measures:q}"
        " --output {output:q} 2> {log:q}"


rule evaluate_readings:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        runs=lambda w: expand(RUN, dataset=w.dataset, run=STUDY.readings[w.dataset]),
        readings=lambda wildcards: reading_files(wildcards.dataset),
    output:
        rows=READING_EVALUATION,
        evidence=SAMPLE_EVIDENCE,
    log:
        f"{LOGS}/evaluate-readings/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        turn=1,
    params:
        samples=lambda _: as_json([*map(str, config["readings"]["samples"]), AVERAGED]),
        code=code_hash("cflda.study.steps.evaluate_readings"),
    message:
        "Evaluating the readings on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} evaluate cflda.study.steps.evaluate_readings:evaluate_readings"
        " --corpus {input.corpus:q}"
        " --splits {input.splits:q} --runs {input.runs:q} --readings {input.readings:q}"
        " --samples {params.samples:q} --evidence {output.evidence:q} --output {output.rows:q}"
        " 2> {log:q}"


rule bootstrap:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        runs=compared_runs,
    output:
        BOOTSTRAP,
    log:
        f"{LOGS}/bootstrap/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        turn=1,
    params:
        pairs=lambda wildcards: as_json(STUDY.pairs(wildcards.dataset)),
        seed=config["seed"],
        measures=lambda _: json.dumps(STUDY.measures),
        code=code_hash("cflda.study.steps.bootstrap") + MEASURES_CODE,
    message:
        "Resampling the test documents of {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} evidence cflda.study.steps.bootstrap:bootstrap"
        " --corpus {input.corpus:q} --splits {input.splits:q} --runs {input.runs:q}"
        " --pairs {params.pairs:q} --measures {params.measures:q} --seed {params.seed}"
        " --output {output:q} 2> {log:q}"


rule collect:
    input:
        # These three only have to be done.
        checked=CHECKED if STUDY.own_runs else [],
        compiled=COMPILED,
        evidence=f"{REPORT}/evidence",
        evaluations=expand(EVALUATION, dataset=SCORED),
        readings=expand(READING_EVALUATION, dataset=READ),
        smoothing=smoothing_files(),
        protocols=protocol_files(),
        corpora=expand(CORPUS, dataset=DATASETS),
        frequencies=expand(FREQUENCY, dataset=DATASETS),
        files=[*map(ancient, source_files())],
    output:
        scores=SCORES,
        readings=READINGS,
        smoothing=SMOOTHING,
        protocols=PROTOCOLS,
        datasets=DATASETS_TABLE,
        provenance=PROVENANCE,
        # `./run publish` reads these options, to ask whether the same study is up to date.
        overrides=OVERRIDES,
    log:
        f"{LOGS}/collect.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        study=lambda _: json.dumps(study_facts()),
        contents=lambda _: as_json(STUDY.contents),
        code=code_hash("cflda.study.steps.collect"),
        timed=untracked(lambda _: timed_files()),
        records=untracked(lambda _: str(INVOCATION.records)),
        overrides=untracked(lambda _: overrides()),
    message:
        "Collecting the scores"
    shell:
        f"{FORKED_JOB} collect cflda.study.steps.collect:collect"
        " --evaluations {input.evaluations:q} --readings {input.readings:q}"
        " --smoothing {input.smoothing:q} --protocols {input.protocols:q} --corpora {input.corpora:q}"
        " --frequencies {input.frequencies:q} --files {input.files:q}"
        " --records {params.records:q} --study {params.study:q} --timed {params.timed:q}"
        " --output {output.scores:q} 2> {log:q}"
        " && printf %s {params.overrides:q} > {output.overrides:q}"
