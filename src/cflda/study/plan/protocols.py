"""Protocols, which are ways that the paper's experiment may have been run, and the nearest ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

METHODS = ("wl-lda-v", "wl-lda-g", "l-lda", "wd-lda", "dep-lda", "svm", "rakel")
BASELINES = METHODS[5:]
# The search aims at these methods' figures alone, so that those of the other five can test it.
FITTED = ("l-lda", "dep-lda")
F1S = ("micro_f1", "macro_f1")
CUTOFFS = ("proportional", "global", "top-k", "true-count")

# What a row of protocols.csv is for: the search; the run of the best protocol for all sets or for
# the row's own; or, on generated data, the figures that stand in for published ones.
SEARCH, ALL_SETS, OWN_SET, PLANTED = "search", "all-sets", "own-set", "planted"
# A second search fits the training part alone, on the BASELINES, and the topic models test it.
BASELINE_SEARCH, BY_BASELINES = "baseline-search", "by-baselines"
KEPT = (ALL_SETS, OWN_SET, BY_BASELINES)
# Each of the paper's topic models, and the model whose figures choose its fixed threshold on θ.
THRESHOLD_FROM = dict.fromkeys(METHODS[:3], "l-lda") | dict.fromkeys(METHODS[3:5], "dep-lda")

# The study of smoothing has the Gibbs-trained models, and each weighted one with a flat weight.
FLAT = {"wl-lda-g": "l-lda-flat", "wd-lda": "dep-lda-flat"}
SMOOTHED = (*METHODS[1:5], *FLAT.values())
SMOOTHING_KEYS = ("dataset", "method", "beta", "split")
SMOOTHING_METRICS = tuple(f"{kind}{f1}" for kind in ("", "held_out_", "sampler_") for f1 in F1S)
SMOOTHING_COLUMNS = (*SMOOTHING_KEYS, *SMOOTHING_METRICS)

Figures = dict[tuple[str, str], float]  # one data set's, by method and metric


class Protocol(NamedTuple):
    """The defaults are the headline's."""

    training: str = "random-66"  # random-N or first-N, in percent; or documents-N
    beta: float = 0.01
    topic_label_prior: str = "each"  # Table 3's β′ is that of each label, or their total
    cutoff: str = "proportional"


PROTOCOL_KEYS = ("dataset", "method", "stage", *Protocol._fields, "split")
PROTOCOL_COLUMNS = (*PROTOCOL_KEYS, *F1S)


def combinations(choices: Mapping[str, list[Any]]) -> list[Protocol]:
    """Every protocol with these values of `training`, `beta` and `topic_label_prior`."""
    values: list[Any] = [choices[name] for name in Protocol._fields[:-1]]
    return [Protocol._make(each) for each in product(*values, CUTOFFS)]


def protocol_of(row: Mapping[str, Any]) -> Protocol:
    protocol = Protocol(*(row[name] for name in Protocol._fields))
    return protocol._replace(beta=float(protocol.beta))


def mean_figures(rows: Iterable[Mapping[str, Any]]) -> Figures:
    """The means over the splits of one data set's rows under one protocol."""
    scores = defaultdict(list)
    for row, metric in product(rows, F1S):
        scores[row["method"], metric].append(float(row[metric]))
    return {key: fmean(values) for key, values in scores.items()}


def searched_figures(
    rows: Iterable[Mapping[str, Any]], stage: str = SEARCH
) -> dict[str, dict[Protocol, Figures]]:
    """What a search measured, by data set and protocol."""
    groups: dict[str, dict[Protocol, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["stage"] == stage:
            groups[row["dataset"]][protocol_of(row)].append(row)
    return {
        dataset: {protocol: mean_figures(own) for protocol, own in protocols.items()}
        for dataset, protocols in groups.items()
    }


def target_figures(
    published: Mapping[str, Any], rows: Iterable[Mapping[str, Any]], dataset: str
) -> Figures:
    """A set's figures in `published` or, if it is generated, those planted among the `rows`."""
    planted = (row for row in rows if (row["dataset"], row["stage"]) == (dataset, PLANTED))
    return mean_figures(published.get(dataset) or planted)


def distance(ours: Figures, target: Figures) -> float:
    """The mean absolute gap over the figures that a search measured."""
    return fmean(abs(ours[key] - target[key]) for key in ours)


def nearest(searched: dict[str, dict[Protocol, Figures]], targets: dict[str, Figures]) -> Protocol:
    """The protocol that is nearest on the mean over the sets of `targets`; in a tie, the first."""

    def mean_distance(protocol: Protocol) -> float:
        return round(fmean(distance(searched[d][protocol], targets[d]) for d in targets), 12)

    return min(searched[next(iter(targets))], key=mean_distance)
