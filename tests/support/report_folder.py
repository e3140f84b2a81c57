"""Report folders with generated scores, whose true differences a test chooses."""

import csv
import itertools
import json
from pathlib import Path

import numpy as np

from cflda.study.report.readings import Reading
from cflda.study.report.scores import RANKING
from cflda.study.report.study import read_study

PUBLISHED = Path(__file__).parents[2] / "config" / "published.csv"


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


SIZES = {row["dataset"]: row for row in read_csv(PUBLISHED.with_name("published-datasets.csv"))}
SIX_SETS = [name for name in SIZES if name != "bookmarks"]
ETA_SETS = ("yahoo-arts", "enron", "rcv1subset1", "bookmarks")
WEIGHTED = ("wl-lda-v", "wl-lda-g", "wd-lda")
PROPORTIONAL = (*WEIGHTED, "l-lda", "l-lda-v", "dep-lda", "chi-lda")
MAIN_RUNS = [(m, "", "") for m in (*WEIGHTED, "l-lda", "dep-lda", "svm", "rakel")]
ALL_RUNS = [
    *MAIN_RUNS,
    ("l-lda-v", "", ""),
    ("dep-lda", "uniform-topics", ""),
    *((m, f"weights-in-{stage}", "") for m in WEIGHTED for stage in ("training", "testing")),
    *((m, "", eta) for m in WEIGHTED for eta in range(1, 9)),
    *(
        (f"{m}-selected", v, "")
        for m in ("svm", "rakel")
        for v in ("chi-square", "information-gain")
    ),
    *((m, "", "") for m in ("chi-lda", "tuned-lda", "fused")),
    *(("tuned-lda", v, "") for v in ("no-weight", "no-damping", "fixed-priors")),
    ("fused", "svm-only", ""),
]
METRICS = ("micro_f1", "macro_f1", "macro_f1_mulan", "rare_macro_f1", *RANKING)
CUTOFFS = ("proportional", "global", "top-k", "true-count")


def write_study(
    folder,
    level=lambda **_: 0.5,
    *,
    datasets=SIX_SETS,
    runs=MAIN_RUNS,
    splits=10,
    generated=(),
    fresh=(),
):
    """Write and read a study. `level` gives a score's true mean from its row's keys and metric."""
    rng = np.random.default_rng(0)
    rows = []
    for dataset in datasets:
        difficulty = rng.normal(0, 0.01, splits)  # shared by all runs, as a split's is
        for method, variant, eta in runs:
            if eta and dataset not in (*ETA_SETS, *generated):
                continue
            headline = "proportional" if method in PROPORTIONAL else "native"
            for cutoff in dict.fromkeys([headline, *CUTOFFS]):
                keys = {"dataset": dataset, "method": method, "variant": variant, "eta": eta}
                keys["cutoff"] = cutoff
                means = [level(**keys, metric=metric) for metric in METRICS]
                scores = means + difficulty[:, None] + rng.normal(0, 0.003, (splits, len(METRICS)))
                rows += [
                    keys
                    | {"split": split, "headline": int(cutoff == headline)}
                    | dict(zip(METRICS, scores[split].round(6), strict=True))
                    for split in range(splits)
                ]
    write_csv(folder / "scores.csv", rows)
    own = {"documents": 300, "labels": 12, "cardinality": 1.5}
    write_csv(
        folder / "datasets.csv",
        [
            {"dataset": name, "words": 1000, "generated": int(name in generated)}
            | SIZES.get(name, own)
            for name in datasets
        ],
    )
    provenance = {
        "title": "A study",
        "datasets": list(datasets),
        "fresh": list(fresh),
        "seed": 1,
        "python": "3.11",
        "packages": {"numpy": "2.0"},
        "checksums": {"some.arff": "0" * 64},
        "hardware": {"cpu": "A CPU", "cores": 2, "memory_gb": 8},
        "stages": {"train": {"jobs": 3, "seconds": 900.0, "peak_mb": 400}},
        "wall_seconds": 500.0,
        "overhead_share": None,
    }
    (folder / "provenance.json").write_text(json.dumps(provenance))
    return read_study(folder, PUBLISHED)


def add_readings(folder, level=lambda **_: 0.5):
    """Give a study's topic models every reading, their evidence, and an article. Then read it."""
    rng = np.random.default_rng(1)
    provenance = json.loads((folder / "provenance.json").read_text())
    mains = dict.fromkeys(
        (row["dataset"], row["method"], row["split"])
        for row in read_csv(folder / "scores.csv")
        if row["method"] in PROPORTIONAL[:-1] and not row["variant"] + row["eta"]
        if row["dataset"] not in provenance["fresh"]
    )
    rows, ties, traces, longer = [], [], [], []
    for dataset, method, split in mains:
        run = {"dataset": dataset, "method": method}
        sizes = ["averaged"] if method.endswith("-v") else ["averaged", "1", "4"]
        bases = ["e", "10"] if method in WEIGHTED else ["e"]
        for choice in itertools.product(sizes, bases, "15", CUTOFFS):
            keys = run | dict(zip(Reading._fields, choice, strict=True))
            scores = {
                m: level(**keys, metric=m) + rng.normal(0, 0.003) for m in (*METRICS, "ceiling")
            }
            rows.append(keys | {"split": split} | scores)
        if method in WEIGHTED[1:]:
            gains = {"plain": 0, "ties-by-weighted": 0.01, "ties-by-truth": 0.02, "weighted": 0.1}
            keys = run | {"cutoff": "proportional"}
            ties += [keys | {"scores": name, "micro_f1": 0.5 + gains[name]} for name in gains]
        if split == "0":
            longer.append(run | {"micro_f1": 0.5 + 0.01 * (method in WEIGHTED)})
        for stage, n in itertools.product(("training", "testing"), (1, 4, 16) * (split == "0")):
            fit = {"mean": -1 / n, "low": -1 / n - 0.1, "high": -1 / n + 0.1 * (stage == "testing")}
            traces.append(run | {"stage": stage, "sweeps": n, "default": 4} | fit)
    headline = {"log_base": "e", "min_documents": "1", "cutoff": "proportional"}.items()
    tables = {"readings": rows, "evidence/ties": ties, "evidence/traces": traces}
    tables["evidence/longer-training"] = longer
    tables["evidence/samples"] = [row for row in rows if headline <= row.items()]
    for name in filter(tables.get, tables):
        write_csv(folder / f"{name}.csv", tables[name])
    is_papers = bool(rows and read_study(folder, PUBLISHED).judged)
    (folder / "provenance.json").write_text(json.dumps(provenance | {"article": is_papers}))
    return read_study(folder, PUBLISHED)
