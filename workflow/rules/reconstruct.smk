# Looking for settings that give the paper's figures. Each job stores F1, and not every score.
rule smoothing:
    input:
        corpus=CORPUS,
        splits=SPLITS,
    output:
        SMOOTHING_PART,
    log:
        f"{LOGS}/smoothing/{{dataset}}/{{paper_method}}.log",
    priority: 8
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        method=lambda wildcards: as_json(RECONSTRUCTION.method(wildcards.paper_method)),
        settings=lambda _: as_json(RECONSTRUCTION.settings["smoothing"]),
        kind=kind_of_values,
        seed=config["seed"],
        code=lambda wildcards: RECONSTRUCTION.code("smoothing", wildcards.paper_method),
    message:
        "Varying the smoothing of {wildcards.paper_method} on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} smoothing cflda.study.reconstruction.smoothing:smoothing"
        " --corpus {input.corpus:q} --splits {input.splits:q} --method {params.method:q}"
        " --settings {params.settings:q} --values {params.kind} --seed {params.seed}"
        " --output {output:q} 2> {log:q}"


rule search_protocols:
    input:
        corpus=CORPUS,
    output:
        SEARCHED,
    log:
        f"{LOGS}/protocols/{{dataset}}/search.log",
    # The long runs of the kept protocols wait for every search.
    priority: 1000
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        methods=lambda w: as_json([*map(RECONSTRUCTION.method, RECONSTRUCTION.searched(w.dataset))]),
        choices=lambda _: as_json(RECONSTRUCTION.settings["protocols"]),
        planted=lambda wildcards: as_json(RECONSTRUCTION.planted(wildcards.dataset)),
        options=lambda _: "--n-splits {} --seed {}".format(
            min(RECONSTRUCTION.settings["search_splits"], config["splits"]), config["seed"]
        ),
        kind=kind_of_values,
        code=lambda w: RECONSTRUCTION.code("search", *RECONSTRUCTION.searched(w.dataset)),
    message:
        "Trying every protocol on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} protocols cflda.study.reconstruction.search:search"
        " --corpus {input.corpus:q} --methods {params.methods:q} --choices {params.choices:q}"
        " --planted {params.planted:q} --values {params.kind} {params.options}"
        " --output {output:q} 2> {log:q}"


rule choose_protocols:
    input:
        expand(SEARCHED, dataset=RECONSTRUCTION.datasets),
    output:
        KEPT_PROTOCOLS,
    log:
        f"{LOGS}/protocols/{{dataset}}/choose.log",
    priority: 1000
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        turn=1,
    params:
        published=lambda _: as_json(TARGETS),
        baselines=lambda _: as_json(BASELINE_TARGETS),
        code=lambda _: RECONSTRUCTION.code("choose"),
    message:
        "Choosing the protocols for {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} protocols cflda.study.reconstruction.choose:choose"
        " --searches {input:q} --published {params.published:q} --baselines {params.baselines:q}"
        " --dataset {wildcards.dataset} --output {output:q} 2> {log:q}"


rule confirm_protocols:
    input:
        corpus=CORPUS,
        kept=KEPT_PROTOCOLS,
    output:
        CONFIRMED,
    log:
        f"{LOGS}/protocols/{{dataset}}/{{paper_method}}.log",
    priority: lambda wildcards: 2 * RECONSTRUCTION.run(wildcards.paper_method).cost
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        method=lambda wildcards: as_json(RECONSTRUCTION.method(wildcards.paper_method)),
        options="--n-splits {splits} --seed {seed}".format(**config),
        kind=kind_of_values,
        code=lambda wildcards: RECONSTRUCTION.code("confirm", wildcards.paper_method),
    message:
        "Running {wildcards.paper_method} under the kept protocols of {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} protocols cflda.study.reconstruction.confirm:confirm"
        " --corpus {input.corpus:q} --kept {input.kept:q} --method {params.method:q}"
        " --values {params.kind} {params.options} --output {output:q} 2> {log:q}"


rule fix_threshold:
    input:
        corpus=CORPUS,
        splits=SPLITS,
        runs=thresholded_runs,
        search=SEARCHED,
    output:
        FIXED_THRESHOLD,
    log:
        f"{LOGS}/protocols/{{dataset}}/fixed-threshold.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        turn=1,
    params:
        cells=lambda wildcards: as_json(
            [
                [c.method, c.eta, c.run.name, c.position]
                for c in thresholded_cells(wildcards.dataset)
            ]
        ),
        published=lambda _: as_json(TARGETS),
        code=lambda _: RECONSTRUCTION.code("threshold"),
    message:
        "Trying a fixed threshold on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} protocols cflda.study.reconstruction.threshold:fix_threshold"
        " --corpus {input.corpus:q} --splits {input.splits:q} --runs {input.runs:q}"
        " --cells {params.cells:q} --search {input.search:q} --published {params.published:q}"
        " --output {output:q} 2> {log:q}"
