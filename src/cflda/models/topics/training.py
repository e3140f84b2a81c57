"""Estimating the words of each label. Both trainers return weighted counts, words × labels."""

from functools import cached_property, partial, reduce

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import digamma

from cflda.errors import InputError
from cflda.features.weights import shared_documents
from cflda.models.topics.kernels import gibbs_training, variational_training
from cflda.models.topics.kernels.cells import Cells, Columns, locate_cells
from cflda.models.topics.kernels.documents import Documents
from cflda.models.topics.kernels.gibbs_training import CHAINS, UNPLACED, Chains
from cflda.native.memory import aligned_zeros
from cflda.native.random import derive_key
from cflda.native.threads import for_row_blocks, map_threads

MAX_DOCUMENT_TOKENS = 1_000_000
# Anything lighter is dropped: it changes no result, and could underflow in float32.
LIGHTEST = 1e-12

# Algorithm 3's inner loop ends here, or when α̂ moves by less than this share of the document.
MAX_DOCUMENT_ITERATIONS = 50
DOCUMENT_TOLERANCE = 1e-3


def as_documents(X: csr_matrix, weights: np.ndarray, counts: np.ndarray | None = None) -> Documents:
    """Put X, or `counts` in its places, in the kernels' types, without words that weigh nothing."""
    counts = X.data if counts is None else counts
    if counts.sum() > MAX_DOCUMENT_TOKENS:
        longest = np.diff(np.append(0, counts.cumsum())[X.indptr]).max()
        if longest > MAX_DOCUMENT_TOKENS:
            raise InputError(
                f"A document has {longest:,.0f} tokens; the limit is {MAX_DOCUMENT_TOKENS:,}."
            )
    starts, words = X.indptr.astype(np.int64), X.indices
    kept = (weights[words] > LIGHTEST) & (counts > LIGHTEST)
    if not kept.all():
        starts -= np.flatnonzero(~kept).searchsorted(starts)
        words, counts = words[kept], counts[kept]
    words = np.require(words, np.int32, ["C", "W"])
    return Documents(
        starts, words, counts.astype(np.float32), weights.astype(np.float32, copy=False)
    )


class TrainingSet:
    """Labelled documents, laid out for the kernels."""

    def __init__(self, X: csr_matrix, Y: csr_matrix, weights: np.ndarray) -> None:
        self.documents = documents = as_documents(X, weights)
        self.n_labels = Y.shape[1]
        self.n_known_words = count_known_words(weights)
        n_own = np.diff(Y.indptr)
        if n_own.max() >= UNPLACED:
            raise InputError(
                f"A document has {n_own.max():,} labels; the limit is {UNPLACED - 1:,}."
            )

        kept = csr_matrix((documents.counts, documents.words, documents.starts), shape=X.shape)
        self.table = shared_documents(kept, Y)
        self.cell_weights = np.repeat(documents.weights, np.diff(self.table.indptr))
        n_distinct = np.where(n_own > 1, np.diff(documents.starts), 0)
        starts = np.concatenate([[0], np.cumsum(n_distinct * n_own)])
        self.cells = Cells(
            Y.indptr.astype(np.int64),
            Y.indices.astype(np.int32),
            starts,
            np.empty(starts[-1], np.uint32),
            np.zeros(self.table.nnz),
        )
        locate_cells(documents, _numbered_by_label(Y), _numbered_by_label(self.table), self.cells)

    @cached_property
    def n_drawn_tokens(self) -> int:
        """The tokens of the documents with several labels."""
        undecided = np.repeat(np.diff(self.cells.label_starts) > 1, np.diff(self.documents.starts))
        return int(np.ceil(self.documents.counts[undecided]).sum(dtype=np.float64))

    def label_totals(self, tokens: np.ndarray) -> np.ndarray:
        """SN_c, from the tokens in each cell."""
        return np.bincount(self.table.indices, tokens * self.cell_weights, self.n_labels)

    def weighted_counts(self, tokens: np.ndarray) -> csr_matrix:
        """SN_c,w as words × labels, from the tokens in each cell."""
        counts = (tokens * self.cell_weights).astype(np.float32)
        counts[counts < LIGHTEST] = 0
        table = csr_matrix(
            (counts, self.table.indices, self.table.indptr), self.table.shape, copy=True
        )
        table.eliminate_zeros()
        return table


def _numbered_by_label(matrix: csr_matrix) -> Columns:
    """The columns of a matrix, with each entry's position in the matrix as its value."""
    numbers = np.arange(matrix.nnz, dtype=np.uint32)
    columns = csr_matrix((numbers, matrix.indices, matrix.indptr), matrix.shape).tocsc()
    return Columns(columns.indptr, columns.indices, columns.data)


def count_known_words(weights: np.ndarray) -> int:
    """V. It is 1 for a corpus with no words, which leaves Eq. (9) defined."""
    return max(int((weights > LIGHTEST).sum()), 1)


class GibbsSampler:
    """Eight chains of Algorithm 4, started at random."""

    def __init__(
        self, training: TrainingSet, document_priors: np.ndarray, word_prior: float, key: int
    ) -> None:
        self.training, self.key = training, key
        self.priors = (
            document_priors.astype(np.float32),
            float(word_prior),
            float(word_prior * training.n_known_words),
        )
        settled = training.cells.settled
        self.chains = Chains(
            np.full((training.n_drawn_tokens, CHAINS), UNPLACED, np.uint16),
            aligned_zeros(len(settled), CHAINS),
            aligned_zeros(training.n_labels, CHAINS),
            aligned_zeros(len(training.cells.labels), CHAINS),
        )
        self.chains.cell_counts[:] = settled[:, None]
        self.chains.label_totals[:] = training.label_totals(settled)[:, None]
        self.expected = np.zeros(len(settled))
        self.sweep(at_random=True)

    def sweep(self, n_kept: int = 0, *, at_random: bool = False) -> None:
        """Draw each token once. The first `n_kept` chains add their conditionals to `expected`."""
        self.key = derive_key(self.key, 0)
        state = (self.training.documents, self.training.cells, self.chains)
        gibbs_training.sweep(*state, *self.priors, self.key, at_random, n_kept, self.expected)


def train_gibbs(
    training: TrainingSet,
    document_priors: np.ndarray,
    word_prior: float,
    *,
    n_sweeps: int,
    n_chains: int,
    last_state: bool,
    seed: int,
    n_jobs: int | None,
) -> csr_matrix:
    """The counts of Eq. (9): the chains' mean over the later half of the sweeps, or at the end."""
    burn_in = n_sweeps if last_state else n_sweeps // 2

    def run(first_chain: int) -> np.ndarray:
        sampler = GibbsSampler(training, document_priors, word_prior, derive_key(seed, first_chain))
        n_kept = min(n_chains - first_chain, CHAINS)
        for sweep in range(n_sweeps):
            sampler.sweep(0 if sweep < burn_in else n_kept)
        if last_state:
            return sampler.chains.cell_counts[:, :n_kept].sum(axis=1, dtype=np.float64)
        return sampler.expected

    tokens = reduce(np.add, map_threads(run, range(0, n_chains, CHAINS), n_jobs))
    if last_state:
        return training.weighted_counts(tokens / n_chains)
    n_samples = n_chains * (n_sweeps - burn_in)
    return training.weighted_counts(training.cells.settled + tokens / n_samples)


def train_variational(
    training: TrainingSet,
    document_prior: float,
    word_prior: float,
    *,
    n_iterations: int,
    n_jobs: int | None,
) -> csr_matrix:
    """β̂ − β after Algorithm 3. It starts from each token shared equally among its labels."""
    cells = training.cells
    shares = np.empty(len(cells.of_document), np.float32)

    def update(factors: np.ndarray, max_iterations: int, start: int, stop: int) -> None:
        variational_training.update_documents(
            training.documents,
            start,
            stop,
            cells,
            factors,
            float(document_prior),
            max_iterations,
            DOCUMENT_TOLERANCE,
            shares,
        )

    def expected_tokens(factors: np.ndarray, max_iterations: int) -> np.ndarray:
        for_row_blocks(partial(update, factors, max_iterations), cells.starts, n_jobs)
        return variational_training.sum_by_cell(cells, shares)

    tokens = expected_tokens(np.ones(len(cells.settled)), 1)
    for _ in range(n_iterations):
        totals = training.label_totals(tokens) + word_prior * training.n_known_words
        exponents = digamma(tokens * training.cell_weights + word_prior)
        exponents -= digamma(totals)[training.table.indices]
        factors = np.exp(exponents.clip(variational_training.LOWEST_EXPONENT))
        tokens = expected_tokens(factors, MAX_DOCUMENT_ITERATIONS)
    return training.weighted_counts(tokens)
