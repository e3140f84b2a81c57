"""The study's training jobs: what each fits, what it costs, and which code it depends on."""

from itertools import product
from typing import Any, NamedTuple

from cflda.models.registry import NAMED_MODELS
from cflda.study.plan.config import Config
from cflda.study.plan.fingerprint import code_hash, own_code_hash
from cflda.study.plan.own_code import is_reference
from cflda.study.plan.search import Search
from cflda.study.plan.tagger import TAGGER

AVERAGED, NATURAL = "averaged", "e"
# The weight's effect is drawn against these numbers of samples. One pass of inference has them all.
CURVE_SAMPLES = (1, 2, 4, 8, 16)
# Roughly what one fit takes, by estimator. This only orders the jobs.
_COSTS = {"DependencyLDA": 10, "RAkEL": 8, "FusedLDA": 8, "TunedLDA": 6, "LinearSVM": 6}
_GIBBS_COST, _VARIATIONAL_COST = 4, 1


class Run(NamedTuple):
    """One training job: a model on each split of a data set, for each set of parameters.

    There is one set, except in the study of η, whose sets differ in nothing else.
    """

    name: str
    model: str
    grid: list[dict[str, Any]]
    search: Search | None = None
    reads_text: bool = False

    @property
    def takes_frequencies(self) -> bool:
        """Whether its weights come from the class-frequency rule.

        A model that learns thresholds on held-out documents has to count without them, by itself.
        So does a search.
        """
        is_fixed = isinstance(self._setting("threshold"), int | float)
        return self.is_weighted and is_fixed and not self.search

    @property
    def is_weighted(self) -> bool:
        """Whether it has the weight of Eq. (2)."""
        return self._setting("weighting") == "class-frequency"

    @property
    def is_variational(self) -> bool:
        return self._setting("algorithm") == "variational"

    @property
    def cost(self) -> int:
        """How long it takes beside other runs on the same data."""
        otherwise = _VARIATIONAL_COST if self.is_variational else _GIBBS_COST
        estimator = (
            NAMED_MODELS[self.model].estimator if self.model in NAMED_MODELS else "LinearSVM"
        )
        return len(self.tried) * _COSTS.get(estimator, otherwise)

    @property
    def code(self) -> str:
        """Changes when this model's settings or code does, and not when another model's does."""
        # Runs that use the weights reach their module through the estimator.
        step = "train_searched" if self.search else "train"
        trainer = code_hash(f"cflda.study.steps.{step}", without=["cflda.features.weights"])
        measure = [self.search.reference] if self.search and self.search.reference else []
        theirs = [own_code_hash(reference) for reference in (*self.references, *measure)]
        if self.model == TAGGER:
            theirs.append(
                code_hash("cflda.tagging.tagger", *(m.module for m in NAMED_MODELS.values()))
            )
        if self.model not in NAMED_MODELS:
            return " ".join([*theirs, trainer])
        named = NAMED_MODELS[self.model]
        settings = sorted(named.settings.items())
        return " ".join([f"{named.estimator}{settings}", code_hash(named.module), trainer, *theirs])

    @property
    def tried(self) -> list[dict[str, Any]]:
        """Every set of parameters that it fits."""
        return (
            [self.grid[0] | each for each in self.search.candidates] if self.search else self.grid
        )

    @property
    def references(self) -> list[str]:
        """The `module:name` of each classifier or weight of the researcher's own that it has."""
        named: list[Any] = [self.model, *(params.get("weighting") for params in self.tried)]
        return list(dict.fromkeys(filter(is_reference, named)))

    @property
    def without_own_code(self) -> list[dict[str, Any]]:
        """Parameters of our own model that need the same kernels."""
        return [
            p | {"weighting": None} if is_reference(p.get("weighting")) else p for p in self.tried
        ]

    def _setting(self, name: str) -> Any:
        if self.model not in NAMED_MODELS:
            return None
        return (NAMED_MODELS[self.model].settings | self.grid[0]).get(name)


class Fit(NamedTuple):
    """One model and one pass of inference: `samples` is AVERAGED alone, or numbers of chains."""

    log_base: str
    min_documents: int
    samples: list[str]


class ReadingRun(NamedTuple):
    """One job: a method's main `run` under each reading but the headline."""

    run: Run
    fits: list[Fit]

    @classmethod
    def of(cls, run: Run, readings: Config) -> "ReadingRun":
        """Every combination of the config's choices that applies to the method."""
        bases = [NATURAL, *map(str, readings["log_base"] if run.is_weighted else [])]
        fits = []
        for base, least in product(bases, [1, *readings["min_documents"]]):
            is_headline = (base, least) == (NATURAL, 1)
            if not is_headline:
                fits.append(Fit(base, least, [AVERAGED]))
            sizes = {*readings["samples"], *(CURVE_SAMPLES if is_headline else ())}
            if sizes and not run.is_variational:
                fits.append(Fit(base, least, [str(size) for size in sorted(sizes)]))
        return cls(run, fits)

    @property
    def cost(self) -> int:
        return self.run.cost * len(self.fits)

    @property
    def code(self) -> str:
        trainer = code_hash("cflda.study.steps.train_readings", without=["cflda.features.weights"])
        return f"{self.run.code} {trainer}"
