"""Your own classifier and word weight. An edit here trains only the methods that name this file."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.stats import entropy
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline


def make_logistic(cost: float = 10.0) -> Pipeline:
    """A classifier gets word counts. The config's `params` are this function's arguments."""
    model = LogisticRegression(C=cost, class_weight="balanced", solver="liblinear")
    return make_pipeline(TfidfTransformer(sublinear_tf=True), model)


def entropy_weight(X: csr_matrix, Y: csr_matrix) -> np.ndarray:
    """One weight a word, from the training counts and labels: more where it keeps to few labels."""
    by_label = (X.T @ Y).toarray() + 0.01
    return 1.01 - entropy(by_label, axis=1) / np.log(Y.shape[1])
