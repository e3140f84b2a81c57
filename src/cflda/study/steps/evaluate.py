"""Turning a data set's stored scores into F1 under each cutoff, and the ranking measures."""

from pathlib import Path
from typing import Any

import numpy as np

from cflda.study.plan.measures import KEYS, METRICS
from cflda.study.steps.measures import Truth
from cflda.study.steps.rows import write_records
from cflda.study.steps.store import Data, unstacked

COLUMNS = (*KEYS, "headline", *METRICS)
_RESULTS = ("scores", "decisions")


def evaluate(
    data: Data, runs: list[Path], cells: list[Any], measures: dict[str, Any], output: Path
) -> None:
    """Write rows for each cell: [method, variant, eta, headline, run, position in its grid].

    The further `measures` get a column each, and so does what a search chose, if there is one.
    """
    truths = [Truth.of(data.corpus.Y, split) for split in data.splits]
    paths = {path.stem: path for path in runs}
    rows = []
    for method, variant, eta, headline, run, position in cells:
        with np.load(paths[run]) as stored:
            results = [unstacked(stored[f"{kind}_{position}"], data.splits) for kind in _RESULTS]
            chosen = stored.get("chosen", [])
        for index, (truth, scores, decisions) in enumerate(zip(truths, *results, strict=True)):
            native = decisions if headline == "native" else None
            for cutoff, figures in truth.measure(scores, native, measures):
                key = (data.name, method, variant, eta, index, cutoff, int(cutoff == headline))
                row = dict(zip((*KEYS, "headline"), key, strict=True))
                row |= {metric: f"{figures[metric]:.6f}" for metric in METRICS}
                row |= {metric: f"{figures[metric]:.9g}" for metric in measures}
                rows.append(row | ({"chosen": chosen[index]} if len(chosen) else {}))
    write_records(output, COLUMNS, rows)
