"""Turning a data set's scores under every reading into rows of readings.csv, and into evidence."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cflda.metrics.f1 import macro_f1, micro_f1
from cflda.study.steps.measures import Truth
from cflda.study.steps.rows import Record, write_csv, write_part
from cflda.study.steps.store import Data, unstacked

KEYS = ("dataset", "method", "samples", "log_base", "min_documents", "cutoff", "split")
METRICS = (
    *("micro_f1", "macro_f1", "rare_macro_f1"),
    *("average_precision", "ranking_loss", "macro_auc", "ceiling"),
)
COLUMNS = (*KEYS, *METRICS)
# Each weighted Gibbs model, and the one that differs from it in the weight alone.
PLAIN_FORMS = {"wl-lda-g": "l-lda", "wd-lda": "dep-lda"}
ONE_SAMPLE = "1_e_1"


def evaluate_readings(
    data: Data,
    runs: list[Path],
    readings: list[Path],
    samples: list[str],
    evidence: Path,
    output: Path,
) -> None:
    """`runs` has each method's headline scores, and `readings` its others.

    Only `samples` make rows. The `evidence` has every number of samples, and the ties.
    """
    truths = [Truth.of(data.corpus.Y, split) for split in data.splits]
    rows, curve, single = [], [], {}
    for run, others in zip(runs, readings, strict=True):
        for name, stored in _stored_scores(run, others):
            scores = unstacked(stored, data.splits)
            size, log_base, min_documents = name.split("_")
            if name == ONE_SAMPLE:
                single[run.stem] = scores
            for index, truth in enumerate(truths):
                for cutoff, figures in truth.measure(scores[index]):
                    if size in samples:
                        key = (data.name, run.stem, size, log_base, min_documents, cutoff, index)
                        rows.append((*key, *(f"{figures[metric]:.6f}" for metric in METRICS)))
                    if (log_base, min_documents, cutoff) == ("e", "1", "proportional"):
                        point = {"method": run.stem, "samples": size, "split": index}
                        curve.append(point | {metric: figures[metric] for metric in METRICS[:2]})
    ties = [
        {"method": weighted, "split": index} | row
        for weighted, plain in PLAIN_FORMS.items()
        if {weighted, plain} <= set(single)
        for index, truth in enumerate(truths)
        for row in break_ties(truth, single[plain][index], single[weighted][index])
    ]
    write_part(evidence, data.name, {"samples": curve, "ties": ties})
    write_csv(output, COLUMNS, rows)


def break_ties(truth: Truth, plain: np.ndarray, weighted: np.ndarray) -> Iterator[Record]:
    """F1 of the plain scores as they are, and with nothing but their ties decided otherwise.

    If breaking ties is all that the weight does, the weighted scores do as well as tie-breakers as
    by themselves. The true labels as tie-breakers show about the most that ties can be worth.
    """
    places = np.unique(plain, return_inverse=True)[1].reshape(plain.shape).astype(np.float64)
    rankings = {
        "plain": plain,
        "ties-by-weighted": places + weighted / 2,
        "ties-by-truth": places + truth.test / 2,
        "weighted": weighted,
    }
    for name, scores in rankings.items():
        for cutoff, given in truth.label_sets(scores).items():
            figures = {f1.__name__: f1(truth.test, given) for f1 in (micro_f1, macro_f1)}
            yield {"scores": name, "cutoff": cutoff} | figures


def _stored_scores(run: Path, others: Path) -> Iterator[tuple[str, np.ndarray]]:
    with np.load(run) as headline, np.load(others) as stored:
        yield "averaged_e_1", headline["scores_0"]
        yield from stored.items()
