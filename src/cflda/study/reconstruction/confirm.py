"""Running one method under the protocols that the search kept, with the real samplers."""

import json
from pathlib import Path
from typing import Any

from cflda.study.plan.protocols import PROTOCOL_COLUMNS, Protocol
from cflda.study.reconstruction.fits import Method, protocol_rows
from cflda.study.steps.rows import write_csv
from cflda.study.steps.store import Data


def confirm(data: Data, kept: Path, method: list[Any], n_splits: int, output: Path) -> None:
    """`method` is [name, model, params], and `kept` has a protocol for each stage."""
    stages = [(stage, Protocol(*each)) for stage, each in json.loads(kept.read_bytes()).items()]
    rows = protocol_rows(data, Method(*method), stages, range(n_splits))
    write_csv(output, PROTOCOL_COLUMNS, rows)
