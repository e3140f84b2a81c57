"""Keeping the protocols that are nearest to the figures of L-LDA and Dependency-LDA."""

import json
from pathlib import Path
from typing import Any

from cflda.atomic import write_text
from cflda.study.plan.protocols import (
    ALL_SETS,
    OWN_SET,
    PLANTED,
    mean_figures,
    nearest,
    searched_figures,
)
from cflda.study.steps.rows import read_rows


def choose(searches: list[Path], published: dict[str, Any], dataset: str, output: Path) -> None:
    """Write the best protocol for all sets, and that for `dataset`.

    `published` has rows of the two methods' figures for each of the paper's sets.
    """
    rows = read_rows(*searches)
    searched = searched_figures(rows)
    targets = {
        name: mean_figures(
            published.get(name)
            or [r for r in rows if (r["dataset"], r["stage"]) == (name, PLANTED)]
        )
        for name in searched
    }
    kept = {
        ALL_SETS: nearest(searched, targets),
        OWN_SET: nearest(searched, {dataset: targets[dataset]}),
    }
    write_text(output, json.dumps(kept) + "\n")
