"""How long L-LDA takes to reach the same Micro-F1 in cflda, tomotopy and MALLET.

Settings are searched on documents held out of a training part. For each peer, the target is the
lower of its best and ours, less a margin. Each side's quickest setting that reaches it is then
timed on the study's split.
"""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.data import SPEED_SETS, inner_split, study_split
from benchmarks.harness import Contender, Row, alternate
from benchmarks.labeled import OURS, Runner, programs

TRAINING_SWEEPS = (1, 4, 16, 64, 200)
TEST_SWEEPS = (1, 2, 4, 8, 16, 32, 100)
MARGIN = 0.005


def measure(rounds: int) -> Iterator[Row]:
    """The search, and then the picks."""
    found = programs()
    for dataset in SPEED_SETS:
        rows = []
        for program, variants in found.items():
            for variant, runner in variants.items():
                [result] = alternate(
                    {program: partial(search, runner, dataset)}, 1, dataset=dataset
                )
                columns = {"dataset": dataset, "stage": "search", "contender": program}
                rows += [columns | {"variant": variant} | row for row in result["rows"]]
        yield from rows
        for peer in [program for program in found if program != OURS]:
            contenders: dict[str, Contender] = {
                program: partial(run_pick, found[program][pick["variant"]], dataset, pick)
                for program, pick in picks(pd.DataFrame(rows), peer).items()
            }
            yield from alternate(contenders, rounds, dataset=dataset, stage="test", peer=peer)


def picks(searched: pd.DataFrame, peer: str) -> dict[str, Row]:
    """Our quickest setting that reaches the target, and the peer's."""
    both = searched[searched["contender"].isin([OURS, peer])]
    target = both.groupby("contender")["micro_f1"].max().min() - MARGIN
    enough = both[both["micro_f1"] >= target].sort_values("seconds")
    return {row["contender"]: row for row in enough.drop_duplicates("contender").to_dict("records")}


def search(runner: Runner, dataset: str) -> Row:
    return {"rows": list(runner(inner_split(dataset), TRAINING_SWEEPS, TEST_SWEEPS))}


def run_pick(runner: Runner, dataset: str, pick: Row) -> Row:
    [row] = runner(study_split(dataset), [pick["sweeps"]], [pick["test_sweeps"]])
    return {"variant": pick["variant"]} | row
