"""What a config asks for: the files to fetch, the models to train and the rows to report."""

from collections.abc import Collection, Iterator
from dataclasses import fields
from functools import cached_property
from glob import glob
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from cflda.formats.options import ReadOptions
from cflda.study.plan.config import (
    Config,
    ConfigError,
    check_config,
    check_names,
    picks,
    sides,
    typed_params,
)
from cflda.study.plan.fingerprint import data_hash, own_code_hash
from cflda.study.plan.measures import F1_METRICS, canonical
from cflda.study.plan.methods import (
    check_method,
    default_params,
    further_measures,
    reads_text,
    search_of,
)
from cflda.study.plan.protocols import METHODS
from cflda.study.plan.reconstruction import Reconstruction
from cflda.study.plan.runs import ReadingRun, Run
from cflda.study.plan.tagger import TEXT

PREPARE_KEYS: tuple[str, ...] = ("generate", "move_labels_right_from", "drop_empty", "sample")
TEXT_KEYS: tuple[str, ...] = ("test", "stop_words", "keep_case", "strip_accents", "drop_numbers")
TEXT_KEYS += tuple(option.name for option in fields(ReadOptions) if option.name != "xml")
NAMING_FILES = ("label_names", "stop_words", "corrections", "relabel")
ROLES = ("data", "test", "xml")
PAPER_ETAS = range(1, 9)


class Download(NamedTuple):
    """A file at some addresses. `checksum` is "sha256:…" or "git_blob:…"."""

    urls: list[str]
    checksum: str


class Cell(NamedTuple):
    """What a row of scores.csv is about, and the run that gives its scores."""

    method: str
    variant: str
    eta: str
    headline: str
    run: Run
    position: int = 0  # in the run's grid


class Study:
    """A checked config, narrowed to the data sets and methods that it picks, but for `missing`."""

    def __init__(self, config: Config, missing: Collection[str] = ()) -> None:
        check_config(config)
        self.config = config
        self.results = Path(config["results"]).expanduser().as_posix()
        wanted = picks(config, "only_datasets") or config["datasets"]
        self.datasets: dict[str, Config] = {
            name: entry
            for name, entry in config["datasets"].items()
            if name in wanted and name not in (*picks(config, "skip_datasets"), *missing)
        }
        wanted = picks(config, "only_methods") or config["methods"]
        self.methods: dict[str, Config] = {
            name: entry for name, entry in config["methods"].items() if name in wanted
        }
        for name, entry in self.datasets.items():
            if "test" in entry and "sample" in entry:
                raise ConfigError(f"datasets.{name}", "a fixed split can't be sampled.")
        self.measures = further_measures(config)
        for name in self.methods:
            check_method(config, name)
        self.cells = {dataset: list(self._cells(dataset)) for dataset in self.datasets}
        self.reconstruction = self._reconstruction()
        if config.get("reconstruction_only"):
            self.cells = {dataset: [] for dataset in self.datasets}
        self.datasets = {
            name: entry
            for name, entry in self.datasets.items()
            if self.cells[name] or name in self.reconstruction.datasets
        }
        if not self.datasets:
            raise ConfigError("", "the data sets and methods that it picks leave nothing to run.")
        self.readings = {dataset: self._readings(dataset) for dataset in self.datasets}
        # The sets on which the weight is looked into. Nothing is on those that are kept fresh.
        self.examined = [
            name
            for name, entry in self.datasets.items()
            if self.cells[name] and not (entry.get("fresh") or config.get("paper_only"))
        ]
        self.downloads = self._downloads()
        self.own_runs = [run for run in self.distinct_runs() if run.references]
        theirs = [reference for run in self.own_runs for reference in run.references]
        for reference in [*theirs, *filter(None, self.measures.values())]:
            own_code_hash(reference)  # stops at a module that is missing or can't be parsed
        self.comparisons = {name: self._comparison(name) for name in config.get("comparisons", {})}
        self.fixed = [name for name, entry in self.datasets.items() if "test" in entry]

    def runs(self, dataset: str) -> dict[str, Run]:
        """The training runs of a data set, by name."""
        return {cell.run.name: cell.run for cell in self.cells[dataset]}

    def distinct_runs(self) -> list[Run]:
        """Each run once, however many data sets have it."""
        runs = {name: run for dataset in self.datasets for name, run in self.runs(dataset).items()}
        return [runs[name] for name in sorted(runs)]

    @property
    def trial_dataset(self) -> str:
        """The set on which a researcher's code is tried: the first, or the first with its texts."""
        own = {run.name for run in self.own_runs if run.reads_text}
        return max(self.datasets, key=lambda name: bool(own & self.runs(name).keys()))

    def values(self, dataset: str, run: Run | None = None) -> str:
        """What a run gets of a data set: counts, tfidf or text."""
        return TEXT if run and run.reads_text else self.datasets[dataset].get("values", "counts")

    def files(self, dataset: str) -> dict[str, list[str]]:
        """Where the `data`, `test` and `xml` files of a data set are, once they are downloaded."""
        entry = self.datasets[dataset]
        files = {role: self._paths(dataset, role) if role in entry else [] for role in ROLES}
        if isinstance(entry.get("data"), str) and not files["xml"] and "n_labels" not in entry:
            beside = Path(files["data"][0]).with_suffix(".xml")
            if beside.is_file() and files["data"][0].lower().endswith(".arff"):
                files["xml"] = [str(beside)]
        return files

    def all_files(self, dataset: str) -> list[str]:
        return [path for paths in self.files(dataset).values() for path in paths]

    def holds_plain_counts(self, dataset: str) -> bool:
        """Whether it needs none of the text readers, so that an edit to them retrains nothing."""
        paths = self.files(dataset)["data"]
        is_counts = all({".arff", ".rda", ".rdata"} & set(Path(p.lower()).suffixes) for p in paths)
        entry = self.datasets[dataset]
        return is_counts and len(paths) <= 1 and not any(key in entry for key in TEXT_KEYS)

    def preparation(self, dataset: str) -> Config:
        """The options of the prepare step for a data set, with a hash of the files they name."""
        entry = self.datasets[dataset]
        options = {key: entry[key] for key in (*PREPARE_KEYS, *TEXT_KEYS) if key in entry}
        named = [options.get(key) for key in NAMING_FILES]
        if lists := [name for name in named if isinstance(name, str) and Path(name).is_file()]:
            options["lists"] = data_hash(*lists)
        options.pop("test", None)
        return options

    def pairs(self, dataset: str) -> list[list[Any]]:
        """For each comparison that a data set allows: each [run, cutoff], and the metrics."""
        cutoffs = {cell.run.name: cell.headline for cell in self.cells[dataset] if not cell.eta}
        return [
            [*((run, cutoffs[run]) for run in sides(comparison)), comparison["metrics"]]
            for comparison in self.comparisons.values()
            if dataset in comparison["datasets"] and cutoffs.keys() >= set(sides(comparison))
        ]

    @cached_property
    def contents(self) -> dict[str, list[str]]:
        """Checksums of each data set's files. Their times can't tell whether they have changed."""
        fetched = {f"{self.results}/downloads/{n}": d.checksum for n, d in self.downloads.items()}
        return {
            dataset: [fetched.get(path) or data_hash(path) for path in self.all_files(dataset)]
            for dataset in self.datasets
        }

    def unavailable(self, failure: dict[str, Any]) -> list[str]:
        """The data sets that can't be had or read, if that is why a job with this record failed."""
        if failure["stage"] == "download":
            return [name for name in self.datasets if failure["output"] in self.all_files(name)]
        if failure["stage"] == "check":
            return [self.trial_dataset] if failure.get("in_data") else []
        return [Path(failure["output"]).stem] if failure["stage"] in ("prepare", "split") else []

    def _paths(self, dataset: str, role: str) -> list[str]:
        if isinstance(source := self.datasets[dataset][role], dict):
            return [f"{self.results}/downloads/{_file_name(source)}"]
        paths = []
        for name in [source] if isinstance(source, str) else source:
            path = Path(name).expanduser()
            found = [str(path)] if path.is_file() else sorted(glob(str(path)))  # noqa: PTH207
            if not found or not all(Path(each).is_file() for each in found):
                raise ConfigError(f"datasets.{dataset}.{role}", f"there is no file {name}.")
            paths += found
        return paths

    def _comparison(self, name: str) -> Config:
        given, place = self.config["comparisons"][name], f"comparisons.{name}"
        if given["better"] == given["than"]:
            raise ConfigError(place, "it compares a method with itself.")
        for run in sides(given):
            method = self.config["methods"][own := run.partition(".")[0]]
            known = [f"{own}.{variant}" for variant in method.get("variants", {})]
            check_names(
                place, "run", [run], known if method.get("variants_only") else [own, *known]
            )
        metrics = list(dict.fromkeys(map(canonical, given.get("metrics", F1_METRICS[:2]))))
        return {"datasets": list(self.datasets)} | given | {"metrics": metrics}

    def _has_extras(self, dataset: str) -> bool:
        return not (self.config.get("main_only") or self.datasets[dataset].get("main_only"))

    def _readings(self, dataset: str) -> dict[str, ReadingRun]:
        readings = self.config.get("readings", {"datasets": []})
        wanted = self._has_extras(dataset) and not self.config.get("paper_only")
        if not (wanted and dataset in readings["datasets"]):
            return {}
        runs = self.runs(dataset)
        return {m: ReadingRun.of(runs[m], readings) for m in readings["methods"] if m in runs}

    def _reconstruction(self) -> Reconstruction:
        """It covers the sets on which the study has all seven of the paper's methods."""
        settings = self.config.get("reconstruction", {"datasets": []})
        datasets, runs = {}, {}
        for name in [] if self.config.get("paper_only") else settings["datasets"]:
            if name in self.datasets and self._has_extras(name):
                own = self.runs(name)
                if own.keys() >= set(METHODS):
                    datasets[name], runs = self.datasets[name], {m: own[m] for m in METHODS}
        return Reconstruction(datasets, runs, settings)

    def _cells(self, dataset: str) -> Iterator[Cell]:
        paper_only = self.config.get("paper_only")
        eta_study = self.config.get("eta_study", {"datasets": []})
        for name, method in self.methods.items():
            if name in self.datasets[dataset].get("skip_methods", []):
                continue
            model, params = method.get("model", name), typed_params(method)
            headline = method.get("headline", "native")
            text = reads_text(name, method)
            if text and self.holds_plain_counts(dataset):
                cause = f"{dataset} has only word counts. Name {name} in that set's skip_methods."
                raise ConfigError(f"methods.{name}", f"it reads raw texts, and {cause}")
            main = Run(name, model, [params], search_of(method, {}, self.measures), text)
            if not method.get("variants_only"):
                yield Cell(name, "", "", headline, main)
            if not self._has_extras(dataset):
                continue
            in_tables = method.get("variants_only") or not paper_only
            for label, variant in method.get("variants", {}).items():
                if in_tables and dataset in variant.get("datasets", [dataset]):
                    search = search_of(method, variant, self.measures)
                    grid = [params | typed_params(variant)]
                    run = Run(f"{name}.{label}", model, grid, search, text)
                    yield Cell(name, label, "", variant.get("headline", headline), run)
            if dataset in eta_study["datasets"] and name in eta_study["methods"]:
                etas = [eta for eta in eta_study["values"] if eta in PAPER_ETAS or not paper_only]
                for eta, source in zip(etas, _eta_sources(main, etas), strict=True):
                    yield Cell(name, "", f"{eta:g}", headline, *source)

    def _downloads(self) -> dict[str, Download]:
        downloads: dict[str, Download] = {}
        for dataset, entry in self.datasets.items():
            self.files(dataset)  # stops at a missing local file
            for role in ROLES:
                if isinstance(source := entry.get(role), dict):
                    kind = "sha256" if "sha256" in source else "git_blob"
                    name = _file_name(source)
                    download = Download(_urls(source), f"{kind}:{source[kind].lower()}")
                    if downloads.setdefault(name, download).checksum != download.checksum:
                        cause = f"another data set downloads a different file named {name}."
                        raise ConfigError(f"datasets.{dataset}.{role}", cause)
        return downloads


def _eta_sources(main: Run, etas: list[float]) -> list[tuple[Run, int]]:
    """The run, and the place in its grid, of each η.

    The usual η is the main run. The paper's others are a job apart, which `./run paper` shares.
    """
    usual = (default_params(main.model) | main.grid[0])["weight_scale"]
    sources = {usual: (main, 0)}
    for name, is_papers in (("grid", True), ("more", False)):
        own = [eta for eta in etas if eta != usual and (eta in PAPER_ETAS) == is_papers]
        grid = [main.grid[0] | {"weight_scale": eta} for eta in own]
        run = Run(f"{main.name}.eta.{name}", main.model, grid)
        sources |= {eta: (run, position) for position, eta in enumerate(own)}
    return [sources[eta] for eta in etas]


def _urls(source: Config) -> list[str]:
    return [source["url"]] if isinstance(source["url"], str) else source["url"]


def _file_name(source: Config) -> str:
    return PurePosixPath(urlsplit(_urls(source)[0]).path).name
