from importlib.resources import files

from cflda.study.steps.rows import read_rows

REPORT_FILES = [f"{REPORT}/{name}" for name in ("README.md", "index.html", "summary.txt")]
# The article is about the paper, so it needs readings on some of its data sets.
_PAPERS = {row["dataset"] for row in read_rows(ROOT / "config" / "published-datasets.csv")}
HAS_ARTICLE = any(name in _PAPERS and "data" in STUDY.datasets[name] for name in READ)
if HAS_ARTICLE:
    REPORT_FILES.append(f"{REPORT}/article.pdf")
# A study that has nothing of the paper's gets a report about itself.
IS_OWN = bool(
    config.get("standalone") or STUDY.own_runs or STUDY.comparisons or STUDY.fixed
) and not (
    READ
    or RECONSTRUCTION.datasets
    or any(cell.eta for dataset in DATASETS for cell in STUDY.cells[dataset])
    or (_PAPERS & set(DATASETS) and not config.get("standalone"))
)
CAPTIONS = ROOT / "workflow" / "report"
WEIGHT_EVIDENCE = f"{RESULTS}/evidence/weights/{{dataset}}.json"
TRACE_EVIDENCE = f"{RESULTS}/evidence/traces/{{dataset}}.json"
FAULT_EVIDENCE = f"{RESULTS}/evidence/rcv1subset1-fault.json"
FAULT_ROW = config["datasets"].get("rcv1subset1-repaired", {}).get("move_labels_right_from")

# The weight is examined on WL-LDA_G, so a study without that method goes without.
EXAMINED = STUDY.examined if "wl-lda-g" in STUDY.methods and not IS_OWN else []
MEASURED = expand(WEIGHT_EVIDENCE, dataset=EXAMINED) + expand(TRACE_EVIDENCE, dataset=READ)
if FAULT_ROW and "rcv1subset1" in STUDY.examined:
    MEASURED.append(FAULT_EVIDENCE)
MEASURED += expand(BOOTSTRAP, dataset=[name for name in STUDY.fixed if STUDY.pairs(name)])
MEASURED += expand(FIXED_THRESHOLD, dataset=[d for d in RECONSTRUCTION.datasets if d in SCORED])
EVIDENCE = MEASURED + expand(SAMPLE_EVIDENCE, dataset=READ)

STORED = {
    "scores": SCORES,
    "readings": READINGS,
    "smoothing": SMOOTHING,
    "protocols": PROTOCOLS,
    "datasets": DATASETS_TABLE,
    "provenance": PROVENANCE,
    "evidence": f"{REPORT}/evidence",
}
RENDERER = code_hash("cflda.study.report.render") + data_hash(
    *files("cflda.study.report").joinpath("templates").iterdir(),
    *(ROOT / "config").glob("published*.csv"),
)


rule weight_evidence:
    input:
        corpus=CORPUS,
        splits=SPLITS,
    output:
        WEIGHT_EVIDENCE,
    log:
        f"{LOGS}/weight-evidence/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        kind=kind_of_values,
        seed=config["seed"],
        code=code_hash("cflda.study.report.evidence.word_weights"),
    message:
        "Examining the word weights of {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} evidence cflda.study.report.evidence.word_weights:measure"
        " --corpus {input.corpus:q}"
        " --splits {input.splits:q} --values {params.kind} --seed {params.seed}"
        " --output {output:q} 2> {log:q}"


rule trace_evidence:
    input:
        corpus=CORPUS,
        splits=SPLITS,
    output:
        TRACE_EVIDENCE,
    log:
        f"{LOGS}/trace-evidence/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        kind=kind_of_values,
        seed=config["seed"],
        code=code_hash("cflda.study.report.evidence.traces"),
    message:
        "Tracing the chains on {wildcards.dataset}"
    shell:
        f"{FORKED_JOB} evidence cflda.study.report.evidence.traces:measure"
        " --corpus {input.corpus:q}"
        " --splits {input.splits:q} --values {params.kind} --seed {params.seed}"
        " --output {output:q} 2> {log:q}"


rule fault_evidence:
    input:
        corpus=CORPUS.format(dataset="rcv1subset1"),
    output:
        FAULT_EVIDENCE,
    log:
        f"{LOGS}/fault-evidence.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        turn=1,
    params:
        options=f"--first-row {FAULT_ROW} --seed {config['seed']}",
        code=code_hash("cflda.study.report.evidence.label_fault"),
    message:
        "Examining the labels of rcv1subset1"
    shell:
        f"{FORKED_JOB} evidence cflda.study.report.evidence.label_fault:measure"
        " --corpus {input.corpus:q}"
        " {params.options} --output {output:q} 2> {log:q}"


rule gather_evidence:
    input:
        EVIDENCE,
    output:
        directory(STORED["evidence"]),
    log:
        f"{LOGS}/gather-evidence.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=200,
        turn=1,
    params:
        parts=lambda _: as_json(EVIDENCE),
        code=code_hash("cflda.study.report.evidence.gather"),
    message:
        "Gathering the evidence"
    shell:
        f"{FORKED_JOB} evidence cflda.study.report.evidence.gather:gather"
        " --parts {input:q} --output {output:q}"
        " 2> {log:q}"


# Which figures and tables there are depends on what was run, so each rule's output is a folder.
rule figures:
    input:
        **STORED,
    output:
        report(
            directory(f"{REPORT}/figures"),
            patterns=["{name}.svg"],
            caption=str(CAPTIONS / "figure.rst"),
            category="Figures",
            labels={"figure": "{name}"},
        ),
    log:
        f"{LOGS}/figures.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        published=untracked(lambda _: PUBLISHED),
        code=RENDERER,
    message:
        "Drawing the figures"
    shell:
        "python -m cflda.study.report.render figures {input.scores:q} {params.published:q}"
        " 2> {log:q}"


rule tables:
    input:
        **STORED,
        figures=f"{REPORT}/figures",
    output:
        tables=report(
            directory(f"{REPORT}/tables"),
            patterns=["{name}.csv"],
            caption=str(CAPTIONS / "table.rst"),
            category="Tables",
            labels={"table": "{name}"},
        ),
        page=report(
            f"{REPORT}/index.html",
            caption=str(CAPTIONS / "page.rst"),
            category="Report",
            labels={"page": "The whole report"},
        ),
        readme=f"{REPORT}/README.md",
        summary=f"{REPORT}/summary.txt",
        article=[f"{REPORT}/article.typ"] if HAS_ARTICLE else [],
    log:
        f"{LOGS}/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        published=untracked(lambda _: PUBLISHED),
        code=RENDERER,
    message:
        "Writing the tables and the report"
    shell:
        "python -m cflda.study.report.render tables {input.scores:q} {params.published:q}"
        " 2> {log:q}"


rule article:
    input:
        scores=SCORES,
        source=f"{REPORT}/article.typ",
        figures=f"{REPORT}/figures",
    output:
        f"{REPORT}/article.pdf",
    log:
        f"{LOGS}/article.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        published=untracked(lambda _: PUBLISHED),
        code=RENDERER,
    message:
        "Typesetting the article"
    shell:
        "python -m cflda.study.report.render article {input.scores:q} {params.published:q}"
        " 2> {log:q}"
