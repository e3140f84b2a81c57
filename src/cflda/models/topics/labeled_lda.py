"""L-LDA (Ramage et al., 2009) and its weighted forms, WL-LDA_G and WL-LDA_V."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.errors import InputError
from cflda.models.topics.base import Infer, Sweeps, TopicModel, check_prior
from cflda.models.topics.kernels.documents import Documents, LabelPrior, WordTable
from cflda.models.topics.kernels.variational_inference import infer_documents
from cflda.models.topics.training import TrainingSet, train_variational

PAPER_PRIOR_SUM = 50.0
GIBBS_SWEEPS = Sweeps(training=64, testing=8)
VARIATIONAL_SWEEPS = Sweeps(training=8, testing=32)


@dataclass(kw_only=True, eq=False, repr=False)
class LabeledLDA(TopicModel):
    """A topic model with one topic for each label.

    Parameters
    ----------
    weighting : None, "class-frequency", "idf", "chi-square", array or function
        How much each token of a word counts. An array has one weight a word. A function of the
        training counts and labels, both CSR, returns such an array, and a model file keeps that.
        A weight of 0 drops the word. Class frequency fails
        on a corpus so large that most words occur with every label: they weigh only γ, and in
        `DependencyLDA` the prior then outweighs the text. The other two keep the mean token at 1.
    weight_scale : float
        η of the class-frequency weight, Eq. (2).
    weight_smoothing : float
        γ, which every named scheme adds.
    weight_stage : "both", "training" or "testing"
        Where the weights apply.
    algorithm : "gibbs" or "variational"
        How the model is trained.
    inference : "auto", "gibbs" or "expected"
        How θ is found. "auto" follows `algorithm`, as the paper does. "expected" replaces draws
        with their expectations: it is deterministic and much faster.
    estimate : "averaged" or "last-state"
        What a Gibbs sampler's φ and θ are made of: each token's conditional probabilities over the
        later half of the sweeps, or the drawn counts in each chain's last state, as the paper
        prints them. Both are means over the chains. The second is far noisier.
    doc_label_prior : float or None
        α of each label. None is 50 / n_labels.
    label_word_prior : float
        β of each word.
    threshold : "auto" or float
        The cut on θ. "auto" learns the one with the best Micro-F1 on held-out training documents.
        A number skips that fitting.
    n_sweeps, n_chains : int
        Passes over the training documents, and Gibbs chains. None is as many passes as the
        algorithm needs to settle. Eight chains cost as much as one.
    n_test_sweeps, n_test_chains : int
        The same for each test document. Sixteen chains cost as much as one.
    random_state : int, RandomState or None
        As in scikit-learn.
    n_jobs : int or None
        Threads; -1 is all cores. The result doesn't depend on it.

    Attributes
    ----------
    components_ : ndarray of shape (n_labels, n_words)
        φ, built on request from the sparse `word_label_counts_`.
    word_weights_ : ndarray of shape (n_words,)
        The weights that new documents get.
    threshold_ : float
        The cut on θ.

    Examples
    --------
    >>> X = [[4, 1, 0, 0], [0, 0, 3, 2], [2, 1, 2, 1]]
    >>> Y = [[1, 0], [0, 1], [1, 1]]
    >>> model = LabeledLDA(threshold=0.5, random_state=0).fit(X, Y)
    >>> model.predict([[0, 0, 5, 1]]).tolist()
    [[0, 1]]
    """

    algorithm: str = "gibbs"
    doc_label_prior: float | None = None

    def _train(self, training: TrainingSet, Y: csr_matrix) -> csr_matrix:
        alpha, beta = self._alpha(), self.label_word_prior
        if self.algorithm == "variational":
            n_iterations = int(self._setting("n_sweeps"))
            return train_variational(
                training, alpha, beta, n_iterations=n_iterations, n_jobs=self.n_jobs
            )
        return self._sample_words(training, np.full(Y.shape[0], alpha))

    def _inference(self) -> str:
        return self.algorithm if self.inference == "auto" else self.inference

    def _deterministic_inference(
        self, documents: Documents, table: WordTable, theta: np.ndarray
    ) -> Infer:
        if self.inference == "auto":
            settings = (self._alpha(), int(self._setting("n_test_sweeps")))
            return lambda start, stop: infer_documents(
                documents, start, stop, table, *settings, theta
            )
        return super()._deterministic_inference(documents, table, theta)

    def _label_prior(self) -> LabelPrior:
        no_topics = np.zeros((0, 0, 0), np.float32)
        return LabelPrior(self._alpha(), 0.0, 0.0, no_topics, no_topics)

    def _default_sweeps(self) -> Sweeps:
        if self.algorithm == "gibbs":
            return GIBBS_SWEEPS
        if self.inference == "gibbs":
            return VARIATIONAL_SWEEPS._replace(testing=GIBBS_SWEEPS.testing)
        return VARIATIONAL_SWEEPS

    def _defaults(self) -> dict[str, Any]:
        return super()._defaults() | {"doc_label_prior": PAPER_PRIOR_SUM / len(self.classes_)}

    def _alpha(self) -> float:
        return float(self._setting("doc_label_prior"))

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("algorithm", self.algorithm, ("gibbs", "variational"))
        if self.estimate == "last-state" and "gibbs" not in (self.algorithm, self._inference()):
            raise InputError(
                "estimate='last-state' needs a Gibbs sampler, and this model has none."
            )
        check_prior("doc_label_prior", self._setting("doc_label_prior"))
