"""The claims of the paper's Sections 4.2 and 4.3, each as a family of paired differences.

docs/claims.md gives the reasons for these rules. They were fixed before the study was run.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from cflda.study.report.comparisons import (
    BOTH,
    HEADLINE_READING,
    WEIGHTED,
    Contrast,
    Contrasts,
    Family,
    Reading,
    View,
    beats,
    compare,
    paired,
    titled,
)
from cflda.study.report.scores import MACRO, MICRO, RARE, SELECTED, Run, Series
from cflda.study.report.study import Study
from cflda.study.report.wording import run_title

WL_LDA_V, WL_LDA_G, WD_LDA = map(Run, WEIGHTED)
L_LDA, DEP_LDA, SVM, RAKEL = map(Run, ("l-lda", "dep-lda", "svm", "rakel"))
WEIGHT_PAIRS = [(WL_LDA_V, L_LDA), (WL_LDA_G, L_LDA), (WD_LDA, DEP_LDA)]

MANY_LABELS = 100  # parts the paper's sets "with more labels" from those "with fewer"
COMPETITIVE_MARGIN = 0.02
ETAS = range(1, 9)
BEST_ETAS = (2, 3)


class Claim(NamedTuple):
    name: str
    statement: str
    rule: str
    contrasts: Contrasts
    margin: float = 0.0

    def judge(self, study: Study, reading: Reading = HEADLINE_READING) -> Family:
        return compare(study, self.contrasts, study.judged, reading=reading, margin=self.margin)

    def judge_again(self, study: Study) -> dict[Reading, Family]:
        """The claim under each other reading that bears on it and can be tested."""
        families = {reading: self.judge(study, reading) for reading in OTHER_READINGS}
        return {
            reading: family
            for reading, family in families.items()
            if family.tested and (not reading.mulan or family.where(metric=MACRO))
        }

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
        return max(group, key=lambda series: fmean(series.values()))

    for method in WEIGHTED:
        title = f"{run_title(Run(method))}: best of η = 2, 3 − best other η"
        for dataset in datasets:
            curve = {eta: view.series(dataset, Run(method, eta=eta), MICRO) for eta in ETAS}
            if not all(curve.values()):  # a part of a curve may miss its peak
                continue
            claimed = highest([curve[eta] for eta in BEST_ETAS])
            other = highest([curve[eta] for eta in ETAS if eta not in BEST_ETAS])
            yield Contrast((dataset,), title, MICRO, paired(claimed, other))


WEIGHT_HELPS_L_LDA = Claim(
    "weight-helps-l-lda",
    "The weight helps L-LDA",
    "Both forms of WL-LDA against L-LDA. WL-LDA_G differs from it in the weight alone.",
    beats(WEIGHT_PAIRS[:2]),
)
WEIGHT_HELPS_DEP_LDA = Claim(
    "weight-helps-dep-lda",
    "The weight helps Dependency-LDA",
    "WD-LDA against Dependency-LDA.",
    beats(WEIGHT_PAIRS[2:]),
)
CLAIMS = (
    WEIGHT_HELPS_L_LDA,
    WEIGHT_HELPS_DEP_LDA,
    Claim(
        "weight-helps-rare-labels",
        "The weight helps rare labels",
        "Each weighted model against its plain one, on the half of the labels with the fewest "
        "training documents. The paper gives no such figures.",
        beats(WEIGHT_PAIRS, [RARE]),
    ),
    Claim(
        "more-labels-more-gain",
        "WD-LDA gains more where there are more labels",
        f"WD-LDA's mean gain over Dependency-LDA on the sets with over {MANY_LABELS} labels, "
        "less its mean gain on the others. A smaller loss counts as a larger gain.",
        _gain_by_label_count,
    ),
    Claim(
        "variational-beats-gibbs",
        "Variational WL-LDA beats Gibbs in Micro-F1",
        "WL-LDA_V against WL-LDA_G.",
        beats([(WL_LDA_V, WL_LDA_G)], [MICRO]),
    ),
    Claim(
        "wl-lda-is-competitive",
        "WL-LDA is competitive with SVM and RAkEL",
        f"Competitive means less than {COMPETITIVE_MARGIN} behind, so each difference is tested "
        f"against −{COMPETITIVE_MARGIN} and not 0. A win on the mean is still one above 0.",
        beats([(a, b) for a in (WL_LDA_V, WL_LDA_G) for b in (SVM, RAKEL)]),
        COMPETITIVE_MARGIN,
    ),
    Claim(
        "wd-lda-beats-baselines",
        "WD-LDA beats SVM and RAkEL",
        "WD-LDA against each of the two.",
        beats([(WD_LDA, SVM), (WD_LDA, RAKEL)]),
    ),
    Claim(
        "wd-lda-beats-selection",
        "WD-LDA beats them with feature selection too",
        "WD-LDA against each of the two with its better selector, as in Table 6.",
        beats([(WD_LDA, Run(method)) for method in SELECTED], [MICRO]),
    ),
    Claim(
        "best-eta",
        "The best η is 2 or 3",
        "On each curve of Table 7, the higher of η = 2 and 3 against the highest other η.",
        _peak_of_eta,
    ),
    Claim(
        "large-eta-hurts",
        "A large η hurts",
        "On each curve of Table 7, η = 2 against η = 8.",
        titled(
            {
                f"{run_title(Run(method))}: η = 2 − η = 8": (Run(method, eta=2), Run(method, eta=8))
                for method in WEIGHTED
            },
            [MICRO],
        ),
    ),
)

OTHER_READINGS = (
    Reading("Proportional for all", "the proportional cutoff for all", cutoff="proportional"),
    Reading("Top-k", "the top-k cutoff", cutoff="top-k"),
    Reading(
        "True count (reads test labels)",
        "the true-count cutoff (which reads the test labels)",
        cutoff="true-count",
    ),
    Reading("Mulan's Macro-F1", "Mulan's Macro-F1", mulan=True),
    Reading(
        "Weights in training only", "weights in training only", weight_variant="weights-in-training"
    ),
    Reading(
        "Weights in testing only", "weights in testing only", weight_variant="weights-in-testing"
    ),
)
