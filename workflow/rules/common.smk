import json
import os
import re
import sys

from snakemake.settings.types import DeploymentMethod

from cflda.errors import CfldaError
from cflda.models.registry import NAMED_MODELS
from cflda.study.plan.config import check_unique_keys, picks
from cflda.study.plan.fingerprint import code_hash, data_hash, own_code_hash
from cflda.study.jobs.invocation import Invocation, show_results
from cflda.study.jobs.conda import portable_environment
from cflda.study.jobs.progress import ProgressDisplay
from cflda.study.jobs.supervisor import WATCHED_VARIABLE, missing_data, reply
from cflda.study.plan.own_code import code_folders, look_in
from cflda.study.plan.study import Study
from cflda.study.plan.runs import AVERAGED
from cflda.study.plan.protocols import BASELINES, FITTED, METHODS, SMOOTHED, THRESHOLD_FROM

try:
    for path in workflow.configfiles:
        check_unique_keys(path)
    beside = [Path(path).parent for path in reversed(workflow.configfiles)]
    look_in([*config.get("code_folders", []), *beside])
    STUDY = Study(config, missing_data())
    PUBLISHED = str(ROOT / "config" / "published.csv")
    TARGETS = STUDY.reconstruction.targets(Path(PUBLISHED), FITTED)
    BASELINE_TARGETS = STUDY.reconstruction.targets(Path(PUBLISHED), BASELINES)
    uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    ENVIRONMENT = portable_environment(ROOT) if uses_conda else str(ROOT / "environment.yml")
except CfldaError as error:
    sys.exit(str(error))

DATASETS = list(STUDY.datasets)
SCORED = [dataset for dataset in DATASETS if STUDY.cells[dataset]]
RECONSTRUCTION = STUDY.reconstruction
READ = [dataset for dataset in DATASETS if STUDY.readings[dataset]]  # under other readings too
RESULTS = STUDY.results
INVOCATION = Invocation(RESULTS)
MEASURES_CODE = "".join(map(own_code_hash, filter(None, STUDY.measures.values())))
DISPLAYS = []  # on a terminal, the one of progress

# Each is followed by the job's stage, the step as module:function, and its flags.
JOB = "python -m cflda.study.jobs.job"
FORKED_JOB = "python -m cflda.study.jobs.forks cflda.study.jobs.job"

LOGS = f"{RESULTS}/logs"
DOWNLOAD = f"{RESULTS}/downloads/{{file}}"
CORPUS = f"{RESULTS}/corpora/{{dataset}}.npz"
SPLITS = f"{RESULTS}/splits/{{dataset}}.npz"
FREQUENCY = f"{RESULTS}/class-frequency/{{dataset}}.npz"
CHECKED = f"{RESULTS}/checked.txt"
COMPILED = f"{RESULTS}/compiled.txt"
RUN = f"{RESULTS}/runs/{{dataset}}/{{run}}.npz"
READING_RUN = f"{RESULTS}/readings/{{dataset}}/{{method}}.npz"
EVALUATION = f"{RESULTS}/evaluations/{{dataset}}.csv"
READING_EVALUATION = f"{RESULTS}/reading-evaluations/{{dataset}}.csv"
SAMPLE_EVIDENCE = f"{RESULTS}/evidence/samples/{{dataset}}.json"
BOOTSTRAP = f"{RESULTS}/evidence/bootstrap/{{dataset}}.json"
SMOOTHING_PART = f"{RESULTS}/smoothing/{{dataset}}/{{paper_method}}.csv"
SEARCHED = f"{RESULTS}/protocols/{{dataset}}/search.csv"
KEPT_PROTOCOLS = f"{RESULTS}/protocols/{{dataset}}/kept.json"
CONFIRMED = f"{RESULTS}/protocols/{{dataset}}/{{paper_method}}.csv"
FIXED_THRESHOLD = f"{RESULTS}/protocols/{{dataset}}/fixed-threshold.json"
OVERRIDES = f"{RESULTS}/overrides.json"
REPORT = f"{RESULTS}/report"
SCORES = f"{REPORT}/scores.csv"
READINGS = f"{REPORT}/readings.csv"
SMOOTHING = f"{REPORT}/smoothing.csv"
PROTOCOLS = f"{REPORT}/protocols.csv"
DATASETS_TABLE = f"{REPORT}/datasets.csv"
PROVENANCE = f"{REPORT}/provenance.json"

# Downloading and then compiling come first, and take every turn; other jobs take one. That orders
# them without an edge in the graph, through which a new data set would retrain all the others.
ALL_TURNS = 100_000
workflow.register_resource("turn", ALL_TURNS)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=one_of(DATASETS),
    file=one_of(STUDY.downloads),
    method=one_of(STUDY.methods),
    paper_method=one_of(dict.fromkeys([*METHODS, *SMOOTHED])),
    run=one_of(run.name for run in STUDY.distinct_runs()),


def as_json(value):
    return json.dumps(value, sort_keys=True)


def untracked(function):
    """A parameter whose change reruns nothing: Snakemake ignores those that look at `output`."""
    return lambda wildcards, output: function(wildcards)


def run_of(wildcards):
    return STUDY.runs(wildcards.dataset)[wildcards.run]


def kind_of_values(wildcards):
    return STUDY.values(wildcards.dataset)


def smoothing_files():
    return expand(SMOOTHING_PART, dataset=RECONSTRUCTION.datasets, paper_method=SMOOTHED)


def protocol_files():
    searched = expand(SEARCHED, dataset=RECONSTRUCTION.datasets)
    return searched + expand(CONFIRMED, dataset=RECONSTRUCTION.datasets, paper_method=METHODS)


def thresholded_cells(dataset):
    """The paper's topic models, at each η."""
    return [c for c in STUDY.cells[dataset] if c.method in THRESHOLD_FROM and not c.variant]


def thresholded_runs(wildcards):
    names = dict.fromkeys(cell.run.name for cell in thresholded_cells(wildcards.dataset))
    return expand(RUN, dataset=wildcards.dataset, run=names)


def readings_of(wildcards):
    return STUDY.readings[wildcards.dataset][wildcards.method]


def reading_files(dataset):
    return expand(READING_RUN, dataset=dataset, method=STUDY.readings[dataset])


def run_files(dataset):
    return expand(RUN, dataset=dataset, run=STUDY.runs(dataset))


def data_files(role, dataset=None):
    """Their times count for nothing. The rule has their contents among its parameters."""
    return lambda wildcards: [*map(ancient, STUDY.files(dataset or wildcards.dataset)[role])]


def prepare_step(wildcards):
    return "prepare" if STUDY.holds_plain_counts(wildcards.dataset) else "prepare_texts"


def compared_runs(wildcards):
    runs = {run for pair in STUDY.pairs(wildcards.dataset) for run, _ in pair[:2]}
    return expand(RUN, dataset=wildcards.dataset, run=sorted(runs))


def our_runs():
    runs = STUDY.distinct_runs() or RECONSTRUCTION.runs.values()
    return [run for run in runs if run.model in NAMED_MODELS]


def tried_runs():
    dataset = STUDY.trial_dataset
    return [[run.name, run.model, run.tried, STUDY.values(dataset, run)] for run in STUDY.own_runs]


def overrides():
    """With the folders of the researcher's code, which a copy of the config isn't beside."""
    folders = (
        {"code_folders": code_folders()} if STUDY.own_runs or any(STUDY.measures.values()) else {}
    )
    return json.dumps(workflow.config_settings.overwrite_config | folders)


def source_files():
    return sorted({path for dataset in DATASETS for path in STUDY.all_files(dataset)})


def timed_files():
    """The outputs of all jobs before the report."""
    files = [COMPILED, *MEASURED, *expand(DOWNLOAD, file=STUDY.downloads)]
    files += expand(READING_EVALUATION, dataset=READ) + expand(EVALUATION, dataset=SCORED)
    files += smoothing_files() + protocol_files()
    files += expand(KEPT_PROTOCOLS, dataset=RECONSTRUCTION.datasets)
    for dataset in DATASETS:
        files += expand([CORPUS, SPLITS, FREQUENCY], dataset=dataset)
        files += run_files(dataset) + reading_files(dataset)
    return files


def study_facts():
    generated = [name for name in DATASETS if "generate" in STUDY.datasets[name]]
    facts = {key: config[key] for key in ("title", "seed", "splits", "train_share")}
    # A study of generated corpora alone doesn't list the real sets as not run.
    listed = DATASETS if generated == DATASETS else list(config["datasets"])
    fresh = [name for name in listed if config["datasets"][name].get("fresh")]
    paper_only = bool(config.get("paper_only"))
    if paper_only or not SCORED:
        listed = [name for name in listed if name in DATASETS]
    if STUDY.comparisons or STUDY.fixed:
        facts |= {"comparisons": STUDY.comparisons, "fixed": STUDY.fixed}
    if STUDY.measures:
        facts["measures"] = list(STUDY.measures)
    if config.get("folds"):
        facts["folds"] = config["folds"]
    if searches := {run.name: run.search for run in STUDY.distinct_runs() if run.search}:
        facts["searches"] = {name: search._asdict() for name, search in searches.items()}
    if IS_OWN:
        listed = DATASETS
        cells = [cell for dataset in DATASETS for cell in STUDY.cells[dataset]]
        facts["own"] = True
        facts["runs"] = {
            cell.run.name: {
                "model": cell.run.model,
                "params": cell.run.grid[0],
                "cutoff": cell.headline,
            }
            for cell in cells
        }
    if missing := list(missing_data()):
        facts["missing"] = missing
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
    # Under its default limit of 100 jobs a second, each finished job leaves Snakemake a timer that
    # reschedules every second, and soon that takes a good part of a core. A user's own limit stays.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    # The jobs beyond --until are gone from the graph by now. While Snakemake knows the names, a job
    # that they name frees none that waits for it, and the run ends "Out of jobs".
    workflow.dag.untilrules.clear()
    workflow.dag.untilfiles.clear()
    if os.environ.get(WATCHED_VARIABLE):
        fits = ("train", "train_readings", "smoothing", "confirm_protocols")
        jobs = workflow.dag.needrun_jobs()
        costs = {workflow.dag.jobid(j): j.priority if j.rule.name in fits else None for j in jobs}
        DISPLAYS.append(ProgressDisplay(costs, Path(LOGS, "run.log")))


def show_summary():
    for display in DISPLAYS:
        display.close()
    summary = Path(REPORT, "summary.txt")
    if summary.exists() and summary.stat().st_mtime >= INVOCATION.started:
        show_results(summary)


def show_failures():
    """Each thing once. If only data were wanting, the study can go on without them."""
    for display in DISPLAYS:
        display.close()
    failures = INVOCATION.failures()
    missing = {name: each["error"] for each in failures for name in STUDY.unavailable(each)}
    if missing and all(map(STUDY.unavailable, failures)):
        others_left = len(missing) < len(DATASETS)
        if reply(missing, others_left=others_left, skipped=picks(config, "skip_datasets")):
            return
    errors = [each["error"] for each in failures] or [e for d in DISPLAYS for e in d.errors]
    print("", *dict.fromkeys(errors), sep="\n", end="\n\n", file=sys.stderr)
