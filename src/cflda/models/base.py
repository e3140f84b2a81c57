"""What all estimators share: input checks, the form of the labels, and decisions from margins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_jobs
from cflda.errors import InputError
from cflda.models.credit import WordCredit
from cflda.models.telling_words import TellingWords
from cflda.models.validation import check_counts, check_labels
from cflda.native.headroom import check_memory
from cflda.state import UnknownNameError, Upgradable


@dataclass(frozen=True)
class EstimatorState:
    """What the model file keeps of every estimator. `Annotated` names a field's attribute."""

    params: dict[str, Any]  # without `n_jobs`, and with each default's value in place of its None
    automatic: list[str]  # the parameters that were such a None
    n_words: Annotated[int, "n_features_in_"]
    classes: Annotated[np.ndarray, "classes_"]
    label_dtype: Annotated[str, "label_dtype_"]
    seed: Annotated[int, "seed_"]


@dataclass(kw_only=True, eq=False, repr=False)
class MultiLabelClassifier(ClassifierMixin, BaseEstimator, Upgradable):
    """What every estimator can do. All work with `clone`, `pickle`, `Pipeline` and `GridSearchCV`.

    A document's result depends neither on the others in the call nor on the number of threads.
    """

    # A subclass sees counts as a canonical float64 CSR matrix, which it must not change, and
    # labels as a 0/1 CSR matrix.
    State: ClassVar[type[EstimatorState]] = EstimatorState
    takes_tfidf: ClassVar[bool] = False  # with `tfidf=False`, X may hold TF-IDF in place of counts
    telling_words: ClassVar[type[TellingWords]] = TellingWords  # how a reader is shown its words

    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from word counts (documents × words, dense or sparse) and labels.

        `y` is a 0/1 matrix (documents × labels), or a vector with one class a document.
        """
        self._fit(*self._begin_fit(X, y))
        return self

    def label_scores(self, X: ArrayLike) -> np.ndarray:
        """Score every label before any threshold: documents × labels, larger is likelier."""
        return self._scores(self._checked(X))

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Shift the result of `label_scores` so that a label is given where it is positive."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Documents × labels, positive where the label is given.

        After a one-dimensional `y` the largest wins, and two classes share one column.
        """
        margins = self.margins(self.label_scores(X))
        if not self.multilabel_ and len(self.classes_) == 2:
            return margins[:, 1] - margins[:, 0]
        return margins

    def predict(self, X: ArrayLike) -> np.ndarray:
        """A dense 0/1 label matrix, or one class a document after a one-dimensional `y`."""
        margins = self.margins(self.label_scores(X))
        if self.multilabel_:
            return (margins > 0).astype(self.label_dtype_)
        return self.classes_[margins.argmax(axis=1)]

    def word_credit(self, X: ArrayLike) -> Iterator[WordCredit]:
        """Yield, for each document, its `words` (columns of X) and their `credit` by label."""
        return self._word_credit(self._checked(X))

    def label_word_scores(self) -> np.ndarray:
        """Labels × words: how strongly each word stands for each label."""
        raise NotImplementedError

    def compact_word_scores(self) -> np.ndarray | csr_matrix:
        """`label_word_scores`, as a sparse matrix if the model holds them so."""
        return self.label_word_scores()

    def bounded(self, score: float) -> float:
        """One of `label_scores` on a scale from 0 to 1, where most models' are already."""
        return score

    def label_topics(self) -> np.ndarray | None:
        """Topics × labels, from a model that has topics over its labels."""
        return None

    def check_state(self) -> None:
        """Raise `ValueError` unless the fitted attributes agree with each other.

        Kernels don't check their indices, so a model from a file passes here before it runs.
        """
        raise NotImplementedError

    def check_sizes(self, n_words: int, n_labels: int) -> None:
        """Raise `ValueError` unless a model from a file is sound, and has these sizes."""
        if type(self.n_features_in_) is not int or self.n_features_in_ != n_words:
            raise ValueError("its vocabulary doesn't fit its model")
        classes = self.classes_
        if not isinstance(classes, np.ndarray) or not np.array_equal(classes, np.arange(n_labels)):
            raise ValueError("its labels don't fit its model")
        if self.multilabel_ is not True or np.dtype(self.label_dtype_).kind not in "biuf":
            raise ValueError("its model doesn't give label sets")
        if type(self.seed_) is not int or not 0 <= self.seed_ < 2**31:
            raise ValueError("its seed is not valid")
        self.check_state()

    def state(self) -> EstimatorState:
        """All that a model file needs to give this fitted estimator back."""
        params = self.get_params(deep=False)
        del params["n_jobs"]  # It belongs to the machine, and changes no result.
        if callable(params.get("weighting")):  # a file names no code
            params["weighting"] = self.function_weights_
        automatic = sorted(name for name in self._defaults() if params[name] is None)
        params |= {name: self._setting(name) for name in automatic}
        learned = {field: getattr(self, name) for field, name in self._attributes().items()}
        return self.State(params, automatic, **learned)

    @classmethod
    def from_state(cls, state: EstimatorState) -> Self:
        """Undo `state`. Call `check_state` before using the result."""
        for name in sorted(state.params.keys() - set(cls._get_param_names())):
            raise UnknownNameError(f"{cls.__name__}'s parameter {name!r:.60}")
        if missing := set(cls._get_param_names()) - {"n_jobs", *state.params}:
            raise ValueError(f"{cls.__name__} lacks its parameter {min(missing)}")
        model = cls(**state.params | dict.fromkeys(state.automatic))
        for field, name in cls._attributes().items():
            setattr(model, name, getattr(state, field))
        model.multilabel_ = True
        model._keep_defaults({name: state.params[name] for name in state.automatic})
        return model

    @classmethod
    def _attributes(cls) -> dict[str, str]:
        hints = get_type_hints(cls.State, include_extras=True).items()
        return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}

    def _begin_fit(self, X: ArrayLike, y: ArrayLike) -> tuple[csr_matrix, csr_matrix]:
        check_jobs(self.n_jobs)
        counts = check_counts(self, X, reset=True)
        labels = check_labels(y, n_documents=counts.shape[0])
        self.classes_ = labels.classes
        self.multilabel_ = labels.multilabel
        self.label_dtype_ = labels.dtype
        self.seed_ = _draw_seed(self.random_state)
        self._keep_defaults(self._defaults())
        check_memory(
            self._memory_needed(counts, labels.matrix),
            f"Training on {counts.shape[1]:,} words and {len(self.classes_):,} labels",
            "Keep fewer words (--min-documents, --max-words) or documents, use fewer threads "
            "(--jobs), or take a sparse model: l-lda, or fused with --set shortlist=128.",
        )
        return counts, labels.matrix

    def _memory_needed(self, X: csr_matrix, Y: csr_matrix) -> float:
        """Bytes for a fit's large arrays. It errs low, so as to refuse nothing that would fit."""
        return 12.0 * X.nnz

    def _defaults(self) -> dict[str, Any]:
        """What None stands for, in each parameter where it stands for something."""
        return {}

    def _keep_defaults(self, defaults: dict[str, Any]) -> None:
        """A fitted model keeps its own, so that no later release changes what it predicts."""
        self.defaults_ = defaults

    def _setting(self, name: str) -> Any:
        if (value := getattr(self, name)) is not None:
            return value
        return self.defaults_[name] if name in self.defaults_ else self._defaults()[name]

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        raise NotImplementedError

    def _scores(self, X: csr_matrix) -> np.ndarray:
        raise NotImplementedError

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        raise NotImplementedError

    def _checked(self, X: Any) -> csr_matrix:
        check_is_fitted(self)
        return check_counts(self, X, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.classifier_tags.multi_label = True
        return tags


def _draw_seed(random_state: Any) -> int:
    try:
        return int(check_random_state(random_state).randint(2**31 - 1))
    except ValueError:
        raise InputError(
            "random_state must be None, a whole number from 0 to 2**32 - 1 or a "
            f"numpy.random.RandomState, not {random_state!r:.60}."
        ) from None
