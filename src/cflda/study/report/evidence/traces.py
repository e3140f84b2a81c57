"""Whether the Gibbs chains have settled: their fit to the words, well past the default sweeps."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import gammaln

from cflda.features.weights import word_weights
from cflda.metrics.cutoffs import proportional
from cflda.metrics.f1 import micro_f1
from cflda.models.registry import make_model
from cflda.models.topics.base import Sweeps
from cflda.models.topics.dependency_lda import SWEEPS, DependencyLDA
from cflda.models.topics.labeled_lda import GIBBS_SWEEPS, PAPER_PRIOR_SUM
from cflda.models.topics.training import GibbsSampler, TrainingSet
from cflda.study.report.csv_files import Record
from cflda.study.report.evidence.definitions import TRACE_DOCUMENTS, TRACE_LENGTH, TRACED
from cflda.study.steps.rows import write_part
from cflda.study.steps.store import Data, as_tokens
from cflda.study.steps.train import Fold


def training_trace(
    model: Any, X: csr_matrix, Y: csr_matrix, sweeps: list[int]
) -> Iterator[np.ndarray]:
    """Each chain's ln p(words | z) for a weighted token, with φ integrated out."""
    weights = word_weights(model.weighting, X, Y, model.weight_scale, model.weight_smoothing)
    training, beta = TrainingSet(X, Y, weights), model.label_word_prior
    if isinstance(model, DependencyLDA):
        priors = model.prior_strength / np.diff(Y.indptr)
    else:
        priors = np.full(Y.shape[0], PAPER_PRIOR_SUM / Y.shape[1])
    sampler = GibbsSampler(training, priors, beta, model.random_state)
    beta_sum = beta * training.n_known_words
    for sweep in range(1, sweeps[-1] + 1):
        sampler.sweep()
        if sweep in sweeps:
            cells = sampler.chains.cell_counts * training.cell_weights[:, None].astype(np.float64)
            totals = sampler.chains.label_totals.astype(np.float64)
            words = (gammaln(cells + beta) - gammaln(beta)).sum(axis=0)
            labels = (gammaln(totals + beta_sum) - gammaln(beta_sum)).sum(axis=0)
            yield (words - labels) / totals.sum(axis=0)


def testing_trace(model: Any, X: csr_matrix, sweeps: list[int]) -> Iterator[np.ndarray]:
    """Each chain's ln Σ θ φ for a weighted token, with θ from its last state."""
    amounts = csr_matrix(X.multiply(model.word_weights_))
    amounts.eliminate_zeros()
    phi = model.components_
    for n_sweeps in sweeps:
        states = model.set_params(n_test_sweeps=n_sweeps).last_states(X)
        fits = [
            np.log(states[:, d] @ phi[:, row.indices]) @ row.data for d, row in enumerate(amounts)
        ]
        yield np.sum(fits, axis=0) / amounts.sum()


def traces(fold: Fold, method: str) -> Iterator[Record]:
    """Both stages at doubling numbers of sweeps, as the mean and the range over the chains."""
    model = make_model(method, threshold=0.5, random_state=fold.seed).fit(fold.X, fold.Y)
    labelled = fold.Y.getnnz(axis=1) > 0
    rows = np.unique(np.linspace(0, fold.X_test.shape[0] - 1, TRACE_DOCUMENTS).astype(int))
    for stage, default in _default_sweeps(model)._asdict().items():
        sweeps = [2**power for power in range((TRACE_LENGTH * default).bit_length())]
        if stage == "training":
            fits = training_trace(model, fold.X[labelled], fold.Y[labelled], sweeps)
        else:
            fits = testing_trace(model, fold.X_test[rows], sweeps)
        for n_sweeps, fit in zip(sweeps, fits, strict=True):
            point = {"method": method, "stage": stage, "sweeps": n_sweeps, "default": default}
            yield point | {"mean": fit.mean(), "low": fit.min(), "high": fit.max()}


def longer_training(fold: Fold, Y_test: csr_matrix, method: str) -> Record:
    """The headline's Micro-F1 if training goes on to the end of its trace."""
    n_sweeps = TRACE_LENGTH * _default_sweeps(make_model(method)).training
    scores, _ = fold.score(method, {"threshold": 0.5, "n_sweeps": n_sweeps})
    return {"method": method, "micro_f1": micro_f1(Y_test, proportional(scores, fold.Y))}


def _default_sweeps(model: Any) -> Sweeps:
    return SWEEPS if isinstance(model, DependencyLDA) else GIBBS_SWEEPS


def measure(data: Data, output: Path) -> None:
    """Write the traces on the first split, for `gather`."""
    fold, Y_test = Fold.of(data, 0), data.corpus.Y[data.splits[0][1]]
    if data.values == "tfidf":
        fold = fold._replace(X=as_tokens(fold.X), X_test=as_tokens(fold.X_test))
    tables = {
        "traces": [row for method in TRACED for row in traces(fold, method)],
        "longer-training": [longer_training(fold, Y_test, method) for method in TRACED],
    }
    write_part(output, data.name, tables)
