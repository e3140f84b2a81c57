"""Whether empty cells of labels mean "none applies" or "not labelled yet".

Texts that nobody has come to look like the labelled ones. Texts to which no label applies don't.
"""

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.grouping import group_documents
from cflda.features.copies import copy_groups
from cflda.features.corpus import Corpus
from cflda.models.likeness.examples import sample
from cflda.models.splitter import Splitter

MOST_OF_EACH = 5000  # blank and labelled documents that are looked at
LEAST_AREA, STANDARD_ERRORS = 0.6, 2.0  # under the ROC curve, and above chance


def meaning_of_blanks(corpus: Corpus, is_blank: np.ndarray) -> tuple[str, str]:
    """One of "none" and "unknown", and the reason."""
    from scipy.stats import mannwhitneyu

    from cflda.models.linear.svm import LinearSVM  # loading a model needs no scikit-learn

    labelled = corpus.Y[~is_blank]
    if labelled.nnz and labelled.nnz == np.prod(labelled.shape):
        return "none", "all other documents have the same labels"
    parts = [np.flatnonzero(rows) for rows in (is_blank, ~is_blank)]
    rows = np.concatenate([part[sample(len(part), MOST_OF_EACH, 0)] for part in parts])
    corpus, truth = corpus.take(rows), csr_matrix(np.c_[is_blank[rows], ~is_blank[rows]], dtype=int)
    if corpus.texts is None:
        groups = copy_groups(corpus.X)
    else:
        groups = group_documents(corpus.texts, truth, None).groups
    wins = n_pairs = variance = 0.0
    for kept, held in Splitter(groups).balanced_folds(truth, seed=0):
        is_held_blank = is_blank[rows[held]]
        n_blank, n_labelled = int(is_held_blank.sum()), int((~is_held_blank).sum())
        if n_blank and n_labelled and truth[kept].getnnz(axis=0).all() and len(kept) < len(rows):
            svm = LinearSVM(cost=0.25, loss="squared-hinge", random_state=0)
            scores = svm.fit(corpus.X[kept], truth[kept]).label_scores(corpus.X[held])[:, 0]
            wins += mannwhitneyu(scores[is_held_blank], scores[~is_held_blank]).statistic
            n_pairs += n_blank * n_labelled
            variance += n_blank * n_labelled * (len(held) + 1) / 12
    if wins >= LEAST_AREA * n_pairs and wins - n_pairs / 2 > STANDARD_ERRORS * variance**0.5:
        return "none", "their texts differ from the labelled ones"
    return "unknown", "nothing tells their texts from the labelled ones"
