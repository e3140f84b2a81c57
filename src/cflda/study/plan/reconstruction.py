"""The jobs that look for the paper's figures, from the config's `reconstruction`."""

import csv
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from cflda.study.plan.config import Config, ConfigError
from cflda.study.plan.fingerprint import code_hash
from cflda.study.plan.protocols import BASELINES, FITTED, FLAT, Protocol
from cflda.study.plan.runs import Run

_WEIGHTED = {flat: weighted for weighted, flat in FLAT.items()}


class Reconstruction(NamedTuple):
    """The data sets that it covers, which may be none, and the main run of each method."""

    datasets: dict[str, Config]
    runs: dict[str, Run]
    settings: Config

    def run(self, method: str) -> Run:
        """A flat weight starts from the run whose mean weight it has."""
        return self.runs[_WEIGHTED.get(method, method)]

    def method(self, name: str) -> list[Any]:
        """As a job takes it."""
        return [name, self.run(name).model, self.run(name).grid[0]]

    def searched(self, dataset: str) -> list[str]:
        """The methods that a data set's search trains."""
        return list(self.runs if self.planted(dataset) else (*FITTED, *BASELINES))

    def planted(self, dataset: str) -> Config:
        """The protocol whose figures stand in for published ones, if the set is generated."""
        is_generated = "generate" in self.datasets[dataset]
        return Protocol()._asdict() | self.settings.get("planted", {}) if is_generated else {}

    def code(self, step: str, *methods: str) -> list[str]:
        own = code_hash(f"cflda.study.reconstruction.{step}")
        return [own, *(self.run(method).code for method in methods)]

    def targets(self, published: Path, methods: Collection[str]) -> dict[str, list[Config]]:
        """All that a search is told of the paper: Tables 4 and 5 for the methods that it fits."""
        found: dict[str, dict[str, Config]] = defaultdict(lambda: defaultdict(dict))
        for row in csv.DictReader(published.read_text("utf-8").splitlines()):
            dataset, method = row["dataset"], row["method"]
            if method in methods and dataset in self.datasets and not self.planted(dataset):
                found[dataset][method] |= {"method": method, row["metric"]: row["mean"]}
        for dataset in self.datasets:
            if dataset not in found and not self.planted(dataset):
                raise ConfigError("reconstruction.datasets", f"the paper has no {dataset}.")
        return {dataset: list(rows.values()) for dataset, rows in found.items()}
