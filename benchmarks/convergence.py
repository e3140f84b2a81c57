"""How many sweeps and chains are enough, judged on documents held out of a training part."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import cflda
from benchmarks.data import SIX_SETS, Task, holds_tfidf, inner_split
from cflda.metrics.cutoffs import proportional
from cflda.metrics.f1 import micro_f1

ENOUGH = 0.003  # more effort must change the mean Micro-F1 by less than this
N_SPLITS = 2
MOST_HELD_OUT = 1000

FAMILIES = {
    "L-LDA, Gibbs": ("l-lda", "wl-lda-g"),
    "L-LDA, variational": ("wl-lda-v",),
    "Dependency-LDA": ("dep-lda", "wd-lda"),
}
SWEEPS, CHAINS = (2, 4, 8, 16, 32, 64, 128), (1, 2, 4, 8, 16, 32)
GRIDS = {
    "n_sweeps": SWEEPS,
    "n_chains": CHAINS,
    "n_topic_sweeps": (16, 32, 64, 128, 256, 512),
    "n_topic_chains": CHAINS[:4],
    "n_test_sweeps": SWEEPS[1:],
    "n_test_chains": CHAINS,
}


def measure(_: int) -> Iterator[dict[str, Any]]:
    """Vary one setting at a time, with the others at their defaults."""
    for dataset in SIX_SETS:
        for split in range(N_SPLITS):
            task = inner_split(dataset, split).sampled(MOST_HELD_OUT)
            task = task.as_tokens() if holds_tfidf(dataset) else task
            for family, names in FAMILIES.items():
                # The splits take turns among a family's models, which halves the cost.
                name = names[split % len(names)]
                for setting, value, default, score in _curves(name, task, split):
                    yield {
                        "family": family,
                        "model": name,
                        "dataset": dataset,
                        "split": split,
                        "setting": setting,
                        "value": value,
                        "default": default,
                        "micro_f1": score,
                    }


def mean_curves(rows: pd.DataFrame) -> pd.Series:
    """Micro-F1 by family, setting and value."""
    return rows.groupby(["family", "setting", "value"], sort=False)["micro_f1"].mean()


def fewest_enough(curve: pd.Series) -> int:
    """The first value from which the curve stays within a band of width `ENOUGH`."""
    return next(v for v in curve.index if curve.loc[v:].max() - curve.loc[v:].min() < ENOUGH)


def _curves(name: str, task: Task, seed: int) -> Iterator[tuple[str, int, int, float]]:
    def fit(**params: Any) -> Any:
        model = cflda.make_model(name, threshold=0.5, random_state=seed, n_jobs=-1, **params)
        return model.fit(task.X, task.Y)

    default = fit()
    defaults = default.get_params() | default.defaults_
    variational = defaults.get("algorithm") == "variational"
    for setting, grid in GRIDS.items():
        if setting not in defaults or (variational and "chains" in setting):
            continue
        for value in grid:
            if "test" in setting:
                model = default.set_params(**{**defaults, setting: value})
            else:
                # Deterministic inference keeps its noise out of the curves of training.
                model = fit(inference="auto" if variational else "expected", **{setting: value})
            predicted = proportional(model.transform(task.X_test), task.Y)
            yield setting, value, defaults[setting], micro_f1(task.Y_test, predicted)
