import pandas as pd
import pytest

from benchmarks.__main__ import BENCHMARKS, RECORDS, TABLE_IN_DOCS, table_text
from benchmarks.convergence import fewest_enough
from benchmarks.data import ROOT
from benchmarks.equal_accuracy import picks
from benchmarks.tables import median_ratio

SHOWN = {
    match[2]: match[0]
    for page in (ROOT / "docs").rglob("*.md")
    for match in TABLE_IN_DOCS.finditer(page.read_text(encoding="utf-8"))
}


RECORDED = {n for n, kind in BENCHMARKS.items() if kind.table and (RECORDS / f"{n}.csv").exists()}
RECORDED -= {"release", "paper"}  # The manual doesn't compare with older commits.


@pytest.mark.parametrize("name", sorted({*SHOWN, *RECORDED}))
def test_the_docs_show_the_recorded_figures(name):
    assert SHOWN[name] == f"<!-- bench: {name} -->\n{table_text(name)}<!-- end -->"


def test_a_ratio_pairs_the_runs_of_one_round():
    rows = pd.DataFrame(
        {"round": [0, 1, 2] * 2, "contender": list("aaabbb"), "seconds": [1, 2, 10, 9, 4, 30]}
    )
    assert median_ratio(rows, "b", "a", "seconds") == 3


def test_each_side_takes_its_quickest_setting_near_the_lower_best():
    searched = pd.DataFrame(
        {
            "contender": ["cflda"] * 3 + ["peer"] * 3 + ["other"],
            "seconds": [1, 2, 3, 30, 20, 10, 1],
            "micro_f1": [0.39, 0.397, 0.5, 0.4, 0.396, 0.394, 0.1],
        }
    )
    found = {name: row["seconds"] for name, row in picks(searched, "peer").items()}
    assert found == {"cflda": 2, "peer": 20}


def test_enough_is_where_the_curve_stays_in_its_band():
    assert fewest_enough(pd.Series({2: 0.5, 4: 0.49, 8: 0.499, 16: 0.501, 32: 0.5})) == 8
