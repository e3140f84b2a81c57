"""Running one method under the protocols that the search kept, with the real samplers."""

import json
from pathlib import Path
from typing import Any

from cflda.study.jobs.job import run_job
from cflda.study.reconstruction.fits import Data, Method, protocol_rows
from cflda.study.reconstruction.protocols import PROTOCOL_COLUMNS, Protocol
from cflda.study.steps.evaluate import write_csv
from cflda.study.steps.store import read_corpus


def confirm(
    corpus: Path, kept: Path, method: list[Any], splits: int, values: str, seed: int, output: Path
) -> None:
    """`method` is [name, model, params], and `kept` has a protocol for each stage."""
    data = Data(corpus.stem, read_corpus(corpus), values, seed)
    stages = [(stage, Protocol(*each)) for stage, each in json.loads(kept.read_bytes()).items()]
    rows = protocol_rows(data, Method(*method), stages, range(splits))
    write_csv(output, PROTOCOL_COLUMNS, rows)


if __name__ == "__main__":
    run_job("protocols", confirm)
