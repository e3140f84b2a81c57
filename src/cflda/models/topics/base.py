"""What L-LDA and Dependency-LDA share: weights, the words of each label, inference and the cut."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_choice, check_number
from cflda.errors import InputError
from cflda.features.weights import MAX_WEIGHT, Weighting, word_weights
from cflda.metrics.cutoffs import best_cut
from cflda.models.base import EstimatorState, MultiLabelClassifier, WordCredit
from cflda.models.splitter import Splitter
from cflda.models.telling_words import TopicWords
from cflda.models.topics.kernels.documents import Documents, LabelPrior, WordTable
from cflda.models.topics.kernels.expected_inference import expect_documents
from cflda.models.topics.kernels.gibbs_inference import Sampler, Schedule
from cflda.models.topics.tables import (
    check_prior,
    check_repeats,
    check_word_counts,
    column_sums,
    label_scale,
    word_table,
)
from cflda.models.topics.training import TrainingSet, as_documents, train_gibbs
from cflda.native.threads import for_row_blocks
from cflda.state import check_array

# Documents that are enough to place one cut.
THRESHOLD_DOCUMENTS = 1000
EXPECTED_SWEEPS = 16

Infer = Callable[[int, int], None]  # fills a range of θ's rows


class Sweeps(NamedTuple):
    """Passes over the documents. docs/performance.md shows how the defaults were set."""

    training: int
    testing: int


@dataclass(frozen=True)
class TopicState(EstimatorState):
    word_weights: Annotated[np.ndarray, "word_weights_"]
    counts: Annotated[csr_matrix, "word_label_counts_"]  # SN of Eq. (9), as words × labels
    label_totals: Annotated[np.ndarray, "label_totals_"]
    label_documents: Annotated[np.ndarray, "label_frequency_"]
    threshold: Annotated[float, "threshold_"]


@dataclass(kw_only=True, eq=False, repr=False)
class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MultiLabelClassifier):
    """Base of the topic models. A weighted model is the plain one with a weight vector."""

    State: ClassVar[type[EstimatorState]] = TopicState
    telling_words = TopicWords

    weighting: Weighting = None
    weight_scale: float = 2.0
    weight_smoothing: float = 0.01
    weight_stage: str = "both"
    inference: str = "auto"
    estimate: str = "averaged"
    label_word_prior: float = 0.01
    threshold: str | float = "auto"
    n_sweeps: int | None = None
    n_chains: int = 8
    n_test_sweeps: int | None = None
    n_test_chains: int = 16

    def transform(self, X: ArrayLike) -> np.ndarray:
        """θ: documents × labels, with rows that sum to 1."""
        return self.label_scores(X)

    def last_states(self, X: ArrayLike) -> np.ndarray:
        """Test chains × documents × labels: θ from the draws of each chain's last sweep.

        With `estimate="last-state"`, the mean of the first k is `transform` with k test chains.
        """
        counts = self._checked(X)
        self._check_params()
        if self._inference() != "gibbs":
            raise InputError("last_states needs a sampler. Set inference='gibbs'.")
        return self._infer(counts, int(self.n_test_chains), last_state=True)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """θ less the threshold. A label that no training document had is never given."""
        margins = scores - self.threshold_
        return np.where(self.label_frequency_ > 0, margins, np.minimum(margins, 0.0))

    @property
    def components_(self) -> np.ndarray:
        """φ, Eqs. (7) and (9): labels × words. Words that training dropped have 0."""
        check_is_fitted(self)
        return self._word_rows(np.arange(self.n_features_in_)).T

    def label_word_scores(self) -> np.ndarray:
        """φ, as `components_`."""
        return self.components_

    def check_state(self) -> None:
        self._check_params()
        n_labels = len(self.classes_)
        arrays = self.word_weights_, self.word_label_counts_, self.label_totals_
        check_word_counts(*arrays, (self.n_features_in_, n_labels))
        check_array("label_frequency_", self.label_frequency_, (n_labels,), np.int64)
        check_number("threshold_", self.threshold_)
        check_number("seed_", self.seed_, whole=True, least=0, most=2**32)

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        self._check_params()
        if not self.multilabel_:
            self.threshold_ = 0.0
        elif self.threshold == "auto":
            self.threshold_ = self._learn_threshold(X, Y)
        else:
            self.threshold_ = float(self.threshold)

        labelled = np.diff(Y.indptr) > 0
        if not labelled.all():
            X, Y = X[labelled], Y[labelled]
        weights = word_weights(self.weighting, X, Y, self.weight_scale, self.weight_smoothing)
        if callable(self.weighting):
            self.function_weights_ = weights
        weights = weights.clip(max=MAX_WEIGHT)
        plain = (weights > 0).astype(np.float64)
        training = TrainingSet(X, Y, plain if self.weight_stage == "testing" else weights)
        self.word_weights_ = plain if self.weight_stage == "training" else weights
        self.word_label_counts_ = self._train(training, Y)
        self.label_totals_ = column_sums(self.word_label_counts_)
        self.label_frequency_ = Y.getnnz(axis=0).astype(np.int64)

    def _train(self, training: TrainingSet, Y: csr_matrix) -> csr_matrix:
        """Return the weighted counts, words × labels, and keep whatever else the model learns."""
        raise NotImplementedError

    def _sample_words(self, training: TrainingSet, document_priors: np.ndarray) -> csr_matrix:
        return train_gibbs(
            training,
            document_priors,
            self.label_word_prior,
            n_sweeps=int(self._setting("n_sweeps")),
            n_chains=self.n_chains,
            last_state=self.estimate == "last-state",
            seed=self.seed_,
            n_jobs=self.n_jobs,
        )

    def _label_prior(self) -> LabelPrior:
        raise NotImplementedError

    def _default_sweeps(self) -> Sweeps:
        raise NotImplementedError

    def _defaults(self) -> dict[str, Any]:
        training, testing = self._default_sweeps()
        testing = EXPECTED_SWEEPS if self._inference() == "expected" else testing
        return {"n_sweeps": training, "n_test_sweeps": testing}

    def _keep_defaults(self, defaults: dict[str, Any]) -> None:
        self.defaults_, self.inference_ = defaults, self._inference()

    def _setting(self, name: str) -> Any:
        if name == "n_test_sweeps" and self.n_test_sweeps is None:
            # The kept number was for the kind of inference that the model was fitted with.
            is_kept = self._inference() == self.inference_
            return super()._setting(name) if is_kept else self._defaults()[name]
        return super()._setting(name)

    def _memory_needed(self, X: csr_matrix, Y: csr_matrix) -> float:
        n_cells = np.diff(X.indptr).astype(float) @ np.diff(Y.indptr)  # each word with each label
        return 12.0 * X.nnz + 8.0 * n_cells

    def _learn_threshold(self, X: csr_matrix, Y: csr_matrix) -> float:
        scores, truth = [], []
        for kept, held in Splitter.of_documents(X.shape[0]).folds(THRESHOLD_DOCUMENTS, self.seed_):
            if Y[kept].nnz:
                model = clone(self).set_params(threshold=0.0, random_state=self.seed_)
                scores.append(model.fit(X[kept], Y[kept]).label_scores(X[held]))
                truth.append(Y[held].toarray())
        return best_cut(np.vstack(scores), np.vstack(truth)) if scores else 0.5

    def _scores(self, X: csr_matrix) -> np.ndarray:
        self._check_params()
        return self._infer(X, 1, last_state=self.estimate == "last-state")[0]

    def _infer(self, X: csr_matrix, n_apart: int, *, last_state: bool) -> np.ndarray:
        """θ, as one matrix or as one for each chain."""
        documents = as_documents(X, self.word_weights_)
        table = self._word_table(len(documents.words))
        thetas = np.zeros((n_apart, X.shape[0], len(self.classes_)))
        if self._inference() == "gibbs":
            n_sweeps = int(self._setting("n_test_sweeps"))
            burn_in = n_sweeps if last_state else n_sweeps // 2
            schedule = Schedule(int(self.n_test_chains), n_sweeps, burn_in, self.seed_)
            sampler = Sampler(table, self._label_prior(), schedule)
            infer: Infer = partial(sampler.sample, documents, thetas=thetas)
        else:
            infer = self._deterministic_inference(documents, table, thetas[0])
        tokens_before = np.append(0, (X @ (self.word_weights_ > 0)).cumsum())
        for_row_blocks(infer, tokens_before, self.n_jobs)
        return thetas

    def _inference(self) -> str:
        """How θ is found: "gibbs", "variational" or "expected"."""
        return "gibbs" if self.inference == "auto" else self.inference

    def _deterministic_inference(
        self, documents: Documents, table: WordTable, theta: np.ndarray
    ) -> Infer:
        prior, n_sweeps = self._label_prior(), int(self._setting("n_test_sweeps"))
        return lambda start, stop: expect_documents(
            documents, start, stop, table, prior, n_sweeps, theta
        )

    def share_out(self, words: np.ndarray, counts: np.ndarray, theta: np.ndarray) -> WordCredit:
        """Each word's weighted count, shared among the labels in proportion to θ_c φ_c,w."""
        joint = self._word_rows(words) * theta
        norms = joint.sum(axis=1, keepdims=True)
        amounts = (counts * self.word_weights_[words])[:, None]
        return WordCredit(words, amounts * joint / np.where(norms > 0, norms, 1))

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        for d, theta in enumerate(self._scores(X)):
            entries = slice(X.indptr[d], X.indptr[d + 1])
            yield self.share_out(X.indices[entries], X.data[entries], theta)

    def _label_scale(self) -> np.ndarray:
        return label_scale(self.label_totals_, self.word_weights_, self.label_word_prior)

    def _word_rows(self, words: np.ndarray) -> np.ndarray:
        rows = self.word_label_counts_[words].astype(np.float64).toarray()
        rows += self.label_word_prior * (self.word_weights_[words, None] > 0)
        rows *= self._label_scale()
        return rows

    def _word_table(self, n_lookups: int) -> WordTable:
        prior = float(self.label_word_prior)
        return word_table(self.word_label_counts_, self._label_scale(), prior, n_lookups)

    def _check_params(self) -> None:
        check_number("weight_scale", self.weight_scale, least=0)
        check_number("weight_smoothing", self.weight_smoothing, least=0)
        check_choice("weight_stage", self.weight_stage, ("both", "training", "testing"))
        check_prior("label_word_prior", self.label_word_prior)
        check_choice("estimate", self.estimate, ("averaged", "last-state"))
        check_choice("inference", self.inference, ("auto", "gibbs", "expected"))
        if not (isinstance(self.threshold, str) and self.threshold == "auto"):
            check_number("threshold, unless 'auto',", self.threshold, least=0, most=1)
        for name in ("n_chains", "n_test_chains"):
            check_repeats(name, getattr(self, name))
        for name in ("n_sweeps", "n_test_sweeps"):
            check_repeats(name, self._setting(name))

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points in a plane, which are not counts
        return tags
