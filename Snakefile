# From the data sets of the paper to its tables. docs/workflow.md is the guide.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)


if not config.get("standalone"):

    configfile: ROOT / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/reconstruct.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/commands.smk"


rule all:
    default_target: True
    input:
        REPORT_FILES,


rule scores:
    """Train and evaluate, but draw no tables or figures."""
    input:
        SCORES,


rule data:
    """Fetch, prepare and split the data, and count class frequencies."""
    input:
        expand(FREQUENCY, dataset=DATASETS),


onstart:
    begin_invocation()


onsuccess:
    show_summary()


onerror:
    show_failures()
