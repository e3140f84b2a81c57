"""The claims of the paper's Sections 4.2 and 4.3, each as a family of paired differences.

docs/claims.md gives the reasons for these rules, and says when each was fixed.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from cflda.study.report.comparisons import (
    BOTH,
    HEADLINE_VARIATION,
    WEIGHTED,
    Contrast,
    Contrasts,
    Family,
    Variation,
    View,
    beats,
    compare,
    paired,
    titled,
)
from cflda.study.report.readings import Reading
from cflda.study.report.scores import MACRO, MICRO, RARE, SELECTED, Run, Scores, Series
from cflda.study.report.study import Study
from cflda.study.report.wording import run_title

WL_LDA_V, WL_LDA_G, WD_LDA = map(Run, WEIGHTED)
L_LDA, L_LDA_V, DEP_LDA, SVM, RAKEL = map(Run, ("l-lda", "l-lda-v", "dep-lda", "svm", "rakel"))
# Each of these pairs differs in the weight alone.
WEIGHT_PAIRS = [(WL_LDA_V, L_LDA_V), (WL_LDA_G, L_LDA), (WD_LDA, DEP_LDA)]
GIBBS_PAIRS = WEIGHT_PAIRS[1:]
TOPIC_MODELS = (WL_LDA_V, WL_LDA_G, L_LDA, WD_LDA, DEP_LDA)
DEP_LDA_IDF = Run("dep-lda-idf")
UNIFORM_TOPICS = Run("dep-lda", "uniform-topics")

MANY_LABELS = 100  # parts the paper's sets "with more labels" from those "with fewer"
COMPETITIVE_MARGIN = 0.02
ETAS = range(1, 9)
BEST_ETAS = (2, 3)


class Claim(NamedTuple):
    name: str
    statement: str
    contrasts: Contrasts
    margin: float = 0.0
    needs: tuple[str, ...] = ()  # data sets without which it can't be tested

    def judge(
        self, study: Study, variation: Variation = HEADLINE_VARIATION, scores: Scores | None = None
    ) -> Family:
        options: dict[str, Any] = {"scores": scores, "variation": variation, "margin": self.margin}
        cells = compare(study, self.contrasts, study.judged, **options).cells
        return Family(cells, testable=set(self.needs) <= set(study.judged))

    def judge_readings(self, study: Study) -> dict[Reading, Family]:
        """The claim under each reading that has cells of it to test, the headline included."""
        families = {key: self.judge(study, scores=scores) for key, scores in study.readings.items()}
        return {reading: family for reading, family in families.items() if family.tested}

    def judge_variations(self, study: Study) -> dict[Variation, Family]:
        """The claim under each variation that bears on it and can be tested."""
        families = {variation: self.judge(study, variation) for variation in VARIATIONS}
        return {
            variation: family
            for variation, family in families.items()
            if family.tested and (not variation.mulan or family.where(metric=MACRO))
        }

    def is_firm_narrowly(self, study: Study) -> bool:
        """Whether there is a data set without which its verdict isn't firm."""
        parts = ([name for name in study.judged if name != left] for left in study.judged)
        families = (compare(study, self.contrasts, part, margin=self.margin) for part in parts)
        return any(family.firmness != "firm" for family in families)

    def outside(self, study: Study) -> Family:
        """The same test on the sets that enter no verdict, as a family of its own."""
        return compare(study, self.contrasts, study.extra, margin=self.margin)


def _gain_by_label_count(view: View, datasets: Sequence[str]) -> Iterator[Contrast]:
    for metric in BOTH:
        gains = {name: view.gain(name, WD_LDA, DEP_LDA, metric) for name in datasets}
        names = tuple(name for name in datasets if gains[name])
        many = [name for name in names if view.study.datasets[name]["labels"] > MANY_LABELS]
        differences = paired(
            _mean_by_split([gains[name] for name in many]),
            _mean_by_split([gains[name] for name in names if name not in many]),
        )
        yield Contrast(names, "gain with more labels − gain with fewer", metric, differences)


def _mean_by_split(group: list[Series]) -> Series:
    splits = set.intersection(*map(set, group)) if group else set()
    return {split: fmean(series[split] for series in group) for split in splits}


def _peak_of_eta(view: View, datasets: Sequence[str]) -> Iterator[Contrast]:
    def highest(group: list[Series]) -> Series:
        """On each split, the score of the η that is best on the others. The paper has only one."""

        def elsewhere(series: Series, split: int) -> float:
            return fmean([series[other] for other in series if other != split] or series.values())

        splits = set.intersection(*map(set, group))
        return {split: max(group, key=partial(elsewhere, split=split))[split] for split in splits}

    for method in WEIGHTED:
        title = f"{run_title(Run(method))}: best of η = 2, 3 − best other η"
        for dataset in datasets:
            curve = {eta: view.series(dataset, Run(method, eta=eta), MICRO) for eta in ETAS}
            if not all(curve.values()):  # a part of a curve may miss its peak
                continue
            claimed = highest([curve[eta] for eta in BEST_ETAS])
            other = highest([curve[eta] for eta in ETAS if eta not in BEST_ETAS])
            yield Contrast((dataset,), title, MICRO, paired(claimed, other))


WEIGHT_CLAIMS = (
    Claim("weight-helps-l-lda", "The weight helps L-LDA", beats(WEIGHT_PAIRS[:2])),
    Claim("weight-helps-dep-lda", "The weight helps Dependency-LDA", beats(WEIGHT_PAIRS[2:])),
)
CLAIMS = (
    *WEIGHT_CLAIMS,
    Claim("weight-helps-rare-labels", "The weight helps rare labels", beats(WEIGHT_PAIRS, [RARE])),
    # The paper's own comparison. Its first pair also differs in the inference.
    Claim(
        "wl-lda-beats-l-lda", "WL-LDA beats L-LDA", beats([(WL_LDA_V, L_LDA), (WL_LDA_G, L_LDA)])
    ),
    Claim(
        "more-labels-more-gain",
        "WD-LDA gains more where there are more labels",
        _gain_by_label_count,
        needs=("rcv1subset1", "bibtex", "bookmarks"),
    ),
    Claim(
        "variational-beats-gibbs",
        "Variational WL-LDA beats Gibbs in Micro-F1",
        beats([(WL_LDA_V, WL_LDA_G)], [MICRO]),
    ),
    Claim(
        "wl-lda-is-competitive",
        "WL-LDA is competitive with SVM and RAkEL",
        beats([(a, b) for a in (WL_LDA_V, WL_LDA_G) for b in (SVM, RAKEL)]),
        COMPETITIVE_MARGIN,
    ),
    Claim(
        "wd-lda-beats-baselines",
        "WD-LDA beats SVM and RAkEL",
        beats([(WD_LDA, SVM), (WD_LDA, RAKEL)]),
    ),
    Claim(
        "wd-lda-beats-selection",
        "WD-LDA beats them with feature selection too",
        beats([(WD_LDA, Run(method)) for method in SELECTED], [MICRO]),
    ),
    Claim("best-eta", "The best η is 2 or 3", _peak_of_eta),
    Claim(
        "large-eta-hurts",
        "A large η hurts",
        titled(
            {
                f"{run_title(Run(method))}: η = 2 − η = 8": (Run(method, eta=2), Run(method, eta=8))
                for method in WEIGHTED
            },
            [MICRO],
        ),
    ),
)

VARIATIONS = (
    Variation("Proportional for all", cutoff="proportional"),
    Variation("Global for all", cutoff="global"),
    Variation("Top-k for all", cutoff="top-k"),
    Variation("True count for all (reads test labels)", cutoff="true-count"),
    Variation("Mulan's Macro-F1", mulan=True),
    Variation("Weights in training only", weight_variant="weights-in-training"),
    Variation("Weights in testing only", weight_variant="weights-in-testing"),
)
