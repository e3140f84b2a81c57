"""The topic models' scores under each reading of the paper, from readings.csv."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from cflda.study.report.csv_files import optional_score, read_records
from cflda.study.report.scores import CEILING, MACRO, MICRO, RANKING, RARE, SELECTED, Scores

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
    key: dict[str, type] = dict.fromkeys(("dataset", "method", *Reading._fields), str)
    key["split"] = int
    rows = read_records(path, key | dict.fromkeys(metrics, optional_score), key=list(key))
    found = defaultdict(list)
    bases = {row["log_base"] for row in rows}
    weighted = {row["method"] for row in rows if row["log_base"] != Reading().log_base}
    for row in rows:
        reading = Reading(*(row[choice] for choice in Reading._fields))
        # A model without the weight is the same in every base.
        for base in [reading.log_base] if row["method"] in weighted else sorted(bases):
            found[reading._replace(log_base=base)].append(row)
    return {
        reading: headline.only(BASELINES, adding=Scores.of(found[reading], metrics))
        for reading in sorted(found, key=_order)
    }


def _order(reading: Reading) -> list[tuple[bool, int, str]]:
    """Each choice has the headline's value first, and numbers in their order."""
    return [
        (value != usual, len(value), value) for value, usual in zip(reading, Reading(), strict=True)
    ]
