"""Evidence that the labels of rcv1subset1's later documents stand one column too far left."""

from pathlib import Path

import numpy as np

from cflda.features.corpus import Corpus
from cflda.metrics.f1 import micro_f1
from cflda.models.linear.svm import LinearSVM
from cflda.study.steps.repair import move_labels_right
from cflda.study.steps.rows import write_part
from cflda.study.steps.store import Data


def compare_parts(corpus: Corpus, first_row: int, seed: int) -> dict[str, float]:
    """How well the documents before `first_row` agree with those from it on."""
    X, Y = corpus.X, corpus.Y
    parts = {"earlier": np.arange(first_row), "later": np.arange(first_row, X.shape[0])}
    counts = {name: Y[rows].getnnz(axis=0) for name, rows in parts.items()}
    facts = {
        "first_row": first_row,
        "cardinality": corpus.cardinality,
        "label_count_correlation": float(np.corrcoef(*counts.values())[0, 1]),
    }
    for name, rows in parts.items():
        facts[f"last_label_{name}"] = int(counts[name][-1])
        facts[f"last_word_{name}"] = int((X[rows][:, -1].data == 1).sum())
        # Even rows train and odd rows test, so no score is of documents that the model has seen.
        model = LinearSVM(cost=1.0, tfidf=False, random_state=seed).fit(X[rows[::2]], Y[rows[::2]])
        for target, tested in parts.items():
            predicted = model.predict(X[tested[1::2]])
            facts[f"{name}_on_{target}"] = micro_f1(Y[tested[1::2]], predicted)
    return facts


def measure(data: Data, first_row: int, output: Path) -> None:
    """Write the comparison before and after the repair, for `gather`."""
    before = compare_parts(data.corpus, first_row, data.seed)
    after = compare_parts(move_labels_right(data.corpus, first_row), first_row, data.seed)
    rows = [{"measure": key, "distributed": before[key], "repaired": after[key]} for key in before]
    write_part(output, data.name, {"rcv1subset1-fault": rows})
