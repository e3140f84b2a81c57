"""Trying a researcher's code on a little of their data, before any long job starts."""

from pathlib import Path
from typing import Any

import numpy as np

from cflda.atomic import write_text
from cflda.study.plan.own_code import is_reference
from cflda.study.steps.own_models import own_weight
from cflda.study.steps.prepare_texts import Files, read_dataset
from cflda.study.steps.split import draw_split
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold

MOST_DOCUMENTS, MOST_TESTED, MOST_LABELS = 1000, 50, 5


def check_code(files: Files, runs: list[Any], output: Path) -> None:
    """Call each weight of [name, model, grid, values], and fit each classifier on a few labels."""
    corpus, n_train = read_dataset(files)
    split = draw_split(n_train or corpus.X.shape[0], 0.8, files.seed, 0)
    fold = Fold.of(Data("first", corpus, seed=files.seed), 0, split)
    rows = np.random.RandomState(fold.seed).permutation(fold.X.shape[0])[:MOST_DOCUMENTS]
    labels = np.argsort(-fold.Y.getnnz(axis=0), kind="stable")[:MOST_LABELS]
    labelled = fold.Y.getnnz(axis=1) > 0
    texts = fold.texts and fold.texts._replace(
        train=[fold.texts.train[row] for row in rows], test=fold.texts.test[:MOST_TESTED]
    )
    little = fold._replace(
        X=fold.X[rows], Y=fold.Y[rows][:, labels], X_test=fold.X_test[:MOST_TESTED], texts=texts
    )
    for _, model, grid, values in runs:
        for params in grid:
            if is_reference(model):
                little._replace(values=values).score(model, params)
            elif is_reference(params.get("weighting")):
                own_weight(params["weighting"])(fold.X[labelled], fold.Y[labelled].astype(np.int32))
    write_text(output, "".join(f"{name}\n" for name, *_ in runs))
