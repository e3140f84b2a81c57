"""The topic models' scores under each reading of the paper, from readings.csv."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cflda.study.report.csv_files import optional_score, read_records
from cflda.study.report.scores import (
    CEILING,
    MACRO,
    MICRO,
    RANKING,
    RARE,
    SELECTED,
    Run,
    Scores,
    Series,
)

AVERAGED, TRUE_COUNT = "averaged", "true-count"
BASELINES = ("svm", "rakel", *SELECTED)


class Reading(NamedTuple):
    """One way to settle what the paper leaves open. The defaults are the headline's."""

    samples: str = AVERAGED
    log_base: str = "e"
    min_documents: str = "1"
    cutoff: str = "proportional"


def read_readings(path: Path, headline: Scores) -> dict[Reading, Scores]:
    """All that is compared under each reading. The baselines keep their headline runs."""
    if not path.exists():
        return {}
    metrics = (MICRO, MACRO, RARE, *RANKING, CEILING)
    key: dict[str, Callable[[str], Any]] = dict.fromkeys(
        ("dataset", "method", *Reading._fields), str
    )
    key["split"] = int
    rows = read_records(path, key | dict.fromkeys(metrics, optional_score), key=list(key))
    found: dict[Reading, dict[tuple[str, Run, str], Series]] = defaultdict(
        lambda: defaultdict(dict)
    )
    bases = {row["log_base"] for row in rows}
    weighted = {row["method"] for row in rows if row["log_base"] != Reading().log_base}
    for row in rows:
        reading = Reading(*(row[choice] for choice in Reading._fields))
        # A model without the weight is the same in every base.
        for base in [reading.log_base] if row["method"] in weighted else sorted(bases):
            series = found[reading._replace(log_base=base)]
            for metric in metrics:
                if row[metric] is not None:
                    series[row["dataset"], Run(row["method"]), metric][row["split"]] = row[metric]
    return {
        reading: headline.only(BASELINES, adding=found[reading])
        for reading in sorted(found, key=_order)
    }


def _order(reading: Reading) -> list[tuple[bool, int, str]]:
    """Each choice has the headline's value first, and numbers in their order."""
    return [
        (value != usual, len(value), value) for value, usual in zip(reading, Reading(), strict=True)
    ]
