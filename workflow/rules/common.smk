import json
import re
import sys

from cflda.errors import CfldaError
from cflda.study.plan.config import check_unique_keys
from cflda.study.plan.fingerprint import code_hash, data_hash
from cflda.study.jobs.invocation import Invocation, show_results
from cflda.study.plan.study import Study
from cflda.study.plan.runs import AVERAGED

try:
    for path in workflow.configfiles:
        check_unique_keys(path)
    STUDY = Study(config)
except CfldaError as error:
    sys.exit(str(error))

DATASETS = list(STUDY.datasets)
READ = [dataset for dataset in DATASETS if STUDY.readings[dataset]]  # under other readings too
RESULTS = STUDY.results
INVOCATION = Invocation(RESULTS)

ENVIRONMENT = str(ROOT / "environment.yml")
PUBLISHED = str(ROOT / "config" / "published.csv")

LOGS = f"{RESULTS}/logs"
DOWNLOAD = f"{RESULTS}/downloads/{{file}}"
CORPUS = f"{RESULTS}/corpora/{{dataset}}.npz"
SPLITS = f"{RESULTS}/splits/{{dataset}}.npz"
FREQUENCY = f"{RESULTS}/class-frequency/{{dataset}}.npz"
COMPILED = f"{RESULTS}/compiled.txt"
RUN = f"{RESULTS}/runs/{{dataset}}/{{run}}.npz"
READING_RUN = f"{RESULTS}/readings/{{dataset}}/{{method}}.npz"
EVALUATION = f"{RESULTS}/evaluations/{{dataset}}.csv"
READING_EVALUATION = f"{RESULTS}/reading-evaluations/{{dataset}}.csv"
SAMPLE_EVIDENCE = f"{RESULTS}/evidence/samples/{{dataset}}.json"
OVERRIDES = f"{RESULTS}/overrides.json"
REPORT = f"{RESULTS}/report"
SCORES = f"{REPORT}/scores.csv"
READINGS = f"{REPORT}/readings.csv"
DATASETS_TABLE = f"{REPORT}/datasets.csv"
PROVENANCE = f"{REPORT}/provenance.json"

# Downloading and then compiling come first, and take every turn; other jobs take one. That orders
# them without an edge in the graph, through which a new data set would retrain all the others.
ALL_TURNS = 100_000
workflow.register_resource("turn", ALL_TURNS)

# Under its default limit of 100 jobs a second, each finished job leaves Snakemake a timer that
# reschedules every second, and soon that takes a good part of a core. A user's own limit stays.
_limit = workflow.scheduling_settings and workflow.scheduling_settings.max_jobs_per_timespan
if _limit and (_limit.max_jobs, _limit.timespan) == (100, 1):
    workflow.scheduling_settings.max_jobs_per_timespan = None


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=one_of(DATASETS),
    file=one_of(STUDY.downloads),
    method=one_of(STUDY.methods),
    run=one_of(run.name for run in STUDY.distinct_runs()),


def as_json(value):
    return json.dumps(value, sort_keys=True)


def untracked(function):
    """A parameter whose change reruns nothing: Snakemake ignores those that look at `output`."""
    return lambda wildcards, output: function(wildcards)


def run_of(wildcards):
    return STUDY.runs(wildcards.dataset)[wildcards.run]


def readings_of(wildcards):
    return STUDY.readings[wildcards.dataset][wildcards.method]


def reading_files(dataset):
    return expand(READING_RUN, dataset=dataset, method=STUDY.readings[dataset])


def run_files(dataset):
    return expand(RUN, dataset=dataset, run=STUDY.runs(dataset))


def source_files():
    return sorted({path for dataset in DATASETS for path in STUDY.files(dataset).values()})


def timed_files():
    """The outputs of all jobs before the report."""
    files = [COMPILED, *MEASURED, *expand(DOWNLOAD, file=STUDY.downloads)]
    files += expand(READING_EVALUATION, dataset=READ)
    for dataset in DATASETS:
        files += expand([CORPUS, SPLITS, FREQUENCY, EVALUATION], dataset=dataset)
        files += run_files(dataset) + reading_files(dataset)
    return files


def study_facts():
    generated = [name for name in DATASETS if "generate" in STUDY.datasets[name]]
    facts = {key: config[key] for key in ("title", "seed", "splits", "train_share")}
    # A study of generated corpora alone doesn't list the real sets as not run.
    listed = DATASETS if generated == DATASETS else list(config["datasets"])
    fresh = [name for name in listed if config["datasets"][name].get("fresh")]
    paper_only = bool(config.get("paper_only"))
    if paper_only:
        listed = [name for name in listed if name in DATASETS]
    return facts | {
        "datasets": listed,
        "generated": generated,
        "fresh": fresh,
        "paper_only": paper_only,
        "article": HAS_ARTICLE,
    }


def begin_invocation():
    try:
        INVOCATION.begin(None if workflow.non_local_exec else workflow.cores)
    except CfldaError as error:
        sys.exit(str(error))


def show_summary():
    summary = Path(REPORT, "summary.txt")
    if summary.exists() and summary.stat().st_mtime >= INVOCATION.started:
        show_results(summary)


def show_failures():
    print(f"\n{INVOCATION.failures()}\n", file=sys.stderr)
