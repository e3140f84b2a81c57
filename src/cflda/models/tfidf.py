"""The documents as the SVM and RAkEL see them: selected words, as TF-IDF of unit length."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils import Tags

from cflda.models.base import MultiLabelClassifier
from cflda.models.selection import SELECTORS, select_words
from cflda.models.validation import check_choice, check_fitted_array, check_flag, check_number


def inverse_document_frequency(X: csr_matrix) -> np.ndarray:
    """ln((1 + documents) / (1 + documents with the word)) + 1, and 0 for a word in none."""
    frequency = X.getnnz(axis=0)
    return np.where(frequency > 0, np.log((1 + X.shape[0]) / (1 + frequency)) + 1, 0.0)


def weigh_words(X: csr_matrix, weights: np.ndarray, *, unit_length: bool) -> csr_matrix:
    """Multiply each column by its weight, and drop those whose weight is 0."""
    weighted = X.copy()
    weighted.data[weights[X.indices] == 0] = 0
    weighted.eliminate_zeros()
    sizes = np.diff(weighted.indptr)
    starts, sizes = weighted.indptr[:-1][sizes > 0], sizes[sizes > 0]
    if unit_length:
        # With each row's largest count at 1, no square overflows or vanishes.
        weighted.data /= np.repeat(np.maximum.reduceat(weighted.data, starts), sizes)
    weighted.data *= weights[weighted.indices]
    if unit_length:
        weighted.data /= np.repeat(np.sqrt(np.add.reduceat(weighted.data**2, starts)), sizes)
    return weighted


class TfidfClassifier(MultiLabelClassifier):
    """Base of the discriminative models. `word_weight_` is 0 for each word that they ignore."""

    tfidf: bool
    selector: str | None
    selected_share: float

    def _fit_features(self, X: csr_matrix, Y: csr_matrix) -> csr_matrix:
        check_flag("tfidf", self.tfidf)
        check_choice("selector", self.selector, [None, *SELECTORS])
        check_number("selected_share", self.selected_share, above=0, most=1)
        weights = inverse_document_frequency(X)
        if self.selector is not None:
            weights *= select_words(X, Y, self.selector, self.selected_share)
        self.word_weight_ = weights if self.tfidf else np.sign(weights)
        self.unit_length_ = bool(self.tfidf)
        return self._features(X)

    def _features(self, X: csr_matrix) -> csr_matrix:
        return weigh_words(X, self.word_weight_, unit_length=self.unit_length_)

    def _check_feature_state(self) -> None:
        check_number("n_features_in_", self.n_features_in_, whole=True, least=1)
        check_fitted_array("word_weight_", self.word_weight_, (self.n_features_in_,), np.float64)
        if not isinstance(self.unit_length_, bool):
            raise ValueError("unit_length_ is not True or False")
        if not isinstance(self.classes_, np.ndarray) or self.classes_.ndim != 1:
            raise ValueError("classes_ is not a vector")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's accuracy check uses points in a plane, which unit length puts on one arc.
        tags.classifier_tags.poor_score = True
        return tags
