"""Keeping the protocols that are nearest to the figures that each search aims at."""

import json
from pathlib import Path
from typing import Any

from cflda.atomic import write_text
from cflda.study.plan.protocols import (
    ALL_SETS,
    BASELINE_SEARCH,
    BY_BASELINES,
    OWN_SET,
    Protocol,
    nearest,
    searched_figures,
    target_figures,
)
from cflda.study.steps.rows import read_rows


def choose(
    searches: list[Path],
    published: dict[str, Any],
    baselines: dict[str, Any],
    dataset: str,
    output: Path,
) -> None:
    """Write the best protocol for all sets, that for `dataset`, and its best by the baselines.

    For each of the paper's sets, `published` has rows of L-LDA's and Dependency-LDA's figures, and
    `baselines` of SVM's and RAkEL's.
    """
    rows = read_rows(*searches)
    searched = searched_figures(rows)
    targets = {name: target_figures(published, rows, name) for name in searched}
    theirs = {dataset: target_figures(baselines, rows, dataset)}
    kept = {
        ALL_SETS: nearest(searched, targets),
        OWN_SET: nearest(searched, {dataset: targets[dataset]}),
        BY_BASELINES: Protocol(nearest(searched_figures(rows, BASELINE_SEARCH), theirs).training),
    }
    write_text(output, json.dumps(kept) + "\n")
