"""Our tagger of raw texts, as a method of a study."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

import cflda
from cflda.study.steps.store import Split

NEVER = -1e30  # the score of a label that no training document has


class FoldTexts(NamedTuple):
    """A split's texts, and the names of the labels."""

    train: list[str]
    test: list[str]
    labels: list[str]

    @classmethod
    def of(cls, texts: list[str], split: Split, labels: list[str]) -> "FoldTexts":
        return cls([texts[row] for row in split[0]], [texts[row] for row in split[1]], labels)


def score_texts(
    params: dict[str, Any], seed: int, texts: FoldTexts, Y: csr_matrix
) -> tuple[np.ndarray, np.ndarray]:
    """Scores and the tagger's own tags, as documents × labels."""
    names = [[texts.labels[column] for column in row] for row in Y.tolil().rows]
    # By way of the package, so that an edit to the tagger trains no other method again.
    tagger = cflda.Tagger(**params, random_state=seed, n_jobs=1).fit(texts.train, names)
    scores = np.full((len(texts.test), len(texts.labels)), NEVER, np.float32)
    known = dict(zip(tagger.labels, tagger.scores(texts.test).T, strict=True))
    for column, label in enumerate(texts.labels):
        scores[:, column] = known.get(label, NEVER)
    given = [[label in tags for label in texts.labels] for tags in tagger.tag(texts.test)]
    return scores.clip(NEVER), np.array(given)
