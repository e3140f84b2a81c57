"""Everything that the report is rendered from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cflda.study.report.csv_files import Record, flag, number, read_provenance, read_records
from cflda.study.report.readings import Reading, read_readings
from cflda.study.report.scores import Scores, read_published, read_scores

PAPER_TRAIN_SHARE, PAPER_SPLITS = 0.66, 10
SHOWN_PROVENANCE = ("title", "datasets", "seed", "python")


@dataclass(frozen=True)
class Study:
    """A study's stored results, beside the paper's."""

    folder: Path
    scores: Scores
    readings: dict[Reading, Scores]
    datasets: dict[str, Record]  # those that were run
    provenance: dict[str, Any]
    published: Scores
    published_deviations: Scores
    published_datasets: dict[str, Record]
    published_folder: Path

    @cached_property
    def judged(self) -> list[str]:
        """The paper's data sets that were run. No other set enters a verdict."""
        if self.provenance.get("own"):  # its sets may have the same names
            return []
        return [
            name
            for name in self.published_datasets
            if name in self.datasets and not self.is_generated(name)
        ]

    @cached_property
    def listed(self) -> list[str]:
        """The data sets that get a row, run or not, with the paper's first."""
        papers = list(self.published_datasets) if self.judged else []
        return list(dict.fromkeys([*papers, *self.provenance["datasets"], *self.datasets]))

    @cached_property
    def run(self) -> list[str]:
        return [name for name in self.listed if name in self.datasets]

    @cached_property
    def extra(self) -> list[str]:
        return [name for name in self.run if name not in self.judged]

    @cached_property
    def main(self) -> list[str]:
        """The data sets that findings are about: the paper's or, without any, those that ran."""
        return self.judged or self.run

    @cached_property
    def fresh(self) -> list[str]:
        """The data sets that were run, and on which nothing was chosen."""
        return [name for name in self.run if name in self.provenance.get("fresh", [])]

    @cached_property
    def generated(self) -> list[str]:
        return [name for name in self.run if self.is_generated(name)]

    @property
    def train_share(self) -> float:
        return self.provenance.get("train_share", PAPER_TRAIN_SHARE)

    @property
    def split_name(self) -> str:
        return "stratified fold" if self.provenance.get("folds") else "random split"

    def is_generated(self, dataset: str) -> bool:
        return dataset in self.datasets and self.datasets[dataset]["generated"]

    def has_published(self, dataset: str) -> bool:
        """Whether the paper's figures belong beside this set's row."""
        is_papers = dataset in self.published_datasets and not self.is_generated(dataset)
        return is_papers and bool(self.judged)

    def title_of(self, dataset: str) -> str:
        if self.is_generated(dataset):
            return f"{dataset} (generated)"
        return f"{dataset} †" if self.judged and not self.has_published(dataset) else dataset

    def stored(self, name: str, columns: dict[str, Any], key: Sequence[str] = ()) -> list[Record]:
        """The rows of a table or a measurement in the folder, or none if it wasn't made."""
        path = self.folder / f"{name}.csv"
        return read_records(path, columns, key=key) if path.exists() else []

    def evidence(self, name: str, columns: dict[str, Any]) -> list[Record]:
        return self.stored(f"evidence/{name}", columns)


def read_study(folder: Path, published: Path) -> Study:
    """Read a report folder. The paper's Tables 2 and 3 lie beside `published`."""
    sizes = {"dataset": str, "documents": int, "labels": int, "cardinality": number}

    def by_dataset(path: Path, columns: dict[str, Any]) -> dict[str, Record]:
        return {row["dataset"]: row for row in read_records(path, columns, key=["dataset"])}

    provenance = read_provenance(folder, SHOWN_PROVENANCE)
    scores = read_scores(folder / "scores.csv", provenance.get("measures", ()))
    return Study(
        folder,
        scores,
        read_readings(folder / "readings.csv", scores),
        by_dataset(folder / "datasets.csv", sizes | {"words": int, "generated": flag}),
        provenance,
        *read_published(published),
        by_dataset(published.with_name("published-datasets.csv"), sizes),
        published.parent,
    )
