"""What the SVM and RAkEL share: they read selected words, as TF-IDF of unit length."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils import Tags

from cflda.checks import check_choice, check_flag, check_number
from cflda.features.selection import SELECTORS, select_words
from cflda.features.tfidf import inverse_document_frequency, weigh_words
from cflda.models.base import EstimatorState, MultiLabelClassifier
from cflda.state import check_array


@dataclass(frozen=True)
class TfidfState(EstimatorState):
    word_weights: Annotated[np.ndarray, "word_weight_"]
    unit_length: Annotated[bool, "unit_length_"]


@dataclass(kw_only=True, eq=False, repr=False)
class TfidfClassifier(MultiLabelClassifier):
    """Base of the discriminative models. `word_weight_` is 0 for each word that they ignore."""

    takes_tfidf = True

    tfidf: bool = True
    selector: str | None = None
    selected_share: float = 0.2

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
        check_array("word_weight_", self.word_weight_, (self.n_features_in_,), np.float64)
        if not isinstance(self.unit_length_, bool):
            raise ValueError("unit_length_ is not True or False")
        if not isinstance(self.classes_, np.ndarray) or self.classes_.ndim != 1:
            raise ValueError("classes_ is not a vector")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's accuracy check uses points in a plane, which unit length puts on one arc.
        tags.classifier_tags.poor_score = True
        return tags
