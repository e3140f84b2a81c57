"""Report folders with generated scores, whose true differences a test chooses."""

import csv
import json
from pathlib import Path

import numpy as np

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
PROPORTIONAL = (*WEIGHTED, "l-lda", "dep-lda", "chi-lda")
MAIN_RUNS = [(m, "", "") for m in (*WEIGHTED, "l-lda", "dep-lda", "svm", "rakel")]
ALL_RUNS = [
    *MAIN_RUNS,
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
METRICS = ("micro_f1", "macro_f1", "macro_f1_mulan", "rare_macro_f1")


def write_study(
    folder, level=lambda **_: 0.5, *, datasets=SIX_SETS, runs=MAIN_RUNS, splits=10, generated=()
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
            for cutoff in dict.fromkeys([headline, "proportional", "top-k", "true-count"]):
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
