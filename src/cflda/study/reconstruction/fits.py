"""Training the paper's methods under protocols."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cflda.metrics.f1 import macro_f1, micro_f1
from cflda.models.topics.dependency_settings import table_3_settings
from cflda.study.plan.protocols import BASELINES, Protocol
from cflda.study.steps.measures import Truth
from cflda.study.steps.split import draw_split
from cflda.study.steps.store import Data, Split
from cflda.study.steps.train import Fold

PAPER_SHARE = 0.66
EXPECTED = {"inference": "expected"}

Row = tuple[Any, ...]


class Method(NamedTuple):
    """A method's main run in the study."""

    name: str
    model: str
    params: dict[str, Any]

    def under(self, protocol: Protocol, n_labels: int) -> dict[str, Any]:
        """Its parameters. SVM and RAkEL take nothing from a protocol but the training part."""
        if self.name in BASELINES:
            return self.params
        params = self.params | {"label_word_prior": protocol.beta}
        if protocol.topic_label_prior == "total" and self.name in ("dep-lda", "wd-lda"):
            params["topic_label_prior"] = table_3_settings(n_labels).topic_label_prior / n_labels
        return params


def fold_and_truth(data: Data, split: Split, index: int) -> tuple[Fold, Truth]:
    return Fold.of(data, index, split), Truth.of(data.corpus.Y, split)


def protocol_split(data: Data, training: str, index: int) -> Split:
    """A set with too few documents for documents-N keeps the paper's share."""
    n_documents, (kind, _, number) = data.corpus.X.shape[0], training.partition("-")
    share = int(number) / (n_documents if kind == "documents" else 100)
    if kind == "first":
        rows = np.arange(n_documents)
        return rows[: round(share * n_documents)], rows[round(share * n_documents) :]
    return draw_split(n_documents, share if share < 1 else PAPER_SHARE, data.seed, index)


def f1s(truth: Truth, given: np.ndarray) -> tuple[float, float]:
    return micro_f1(truth.test, given), macro_f1(truth.test, given)


def protocol_rows(
    data: Data, method: Method, stages: Iterable[tuple[str, Protocol]], splits: Iterable[int]
) -> Iterator[Row]:
    """Rows of protocols.csv. Protocols that look the same to the method share a fit."""
    sharing = defaultdict(list)
    for stage, protocol in stages:
        params = method.under(protocol, len(data.corpus.labels))
        sharing[protocol.training, repr(params)].append((params, stage, protocol))
    for index in splits:
        for (training, _), alike in sharing.items():
            fold, truth = fold_and_truth(data, protocol_split(data, training, index), index)
            scores, decisions = fold.score(method.model, alike[0][0])
            label_sets = truth.label_sets(scores) | {"native": decisions}
            for _, stage, protocol in alike:
                if method.name in BASELINES:
                    protocol = protocol._replace(cutoff="native")
                training, beta, prior, cutoff = protocol
                key = (data.name, method.name, stage, training, f"{beta:g}", prior, cutoff, index)
                yield *key, *(f"{f1:.6f}" for f1 in f1s(truth, label_sets[cutoff]))
