"""Training one SVM a label, in blocks of labels, and the search for their shared cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from cflda.errors import InputError
from cflda.models.linear.descent import LANES, descend, margins_of, sweep
from cflda.native.memory import aligned_zeros
from cflda.native.random import derive_key
from cflda.native.threads import map_threads

COST_GRID = 2.0 ** np.arange(-5, 6)

# The search holds out one fold after another until it has judged this many documents.
N_FOLDS = 4
ENOUGH_HELD_OUT = 1000
# Ranking the costs needs only rough solutions, and each starts from the one before it.
SEARCH_TOLERANCE = 0.1
SEARCH_PASSES = 10

# A rough solution starts on the labels' own documents and this share of the others.
FIRST_SHARE = 0.25
# Only a round's first sweep visits every document. The others visit those that last made a step.
SWEEPS_A_ROUND = 4

# Sums of squares of larger values overflow the solver's single precision.
LARGEST_VALUE = 1e12


class Solution(NamedTuple):
    weights: np.ndarray | csr_matrix  # words × labels
    intercepts: np.ndarray
    passes: int
    converged: bool


class Solver:
    """One training set, laid out for the kernel. The intercept is the weight of a last word."""

    def __init__(
        self, X: csr_matrix, Y: csr_matrix, *, squared: bool, seed: int, n_jobs: int | None
    ) -> None:
        if X.nnz and X.data.max() > LARGEST_VALUE:
            raise InputError(
                f"X holds {X.data.max():g}, but without TF-IDF the SVM takes values up to "
                f"{LARGEST_VALUE:g}. Scale X down, or set tfidf=True."
            )
        ends, (n_documents, n_words) = X.indptr[1:], X.shape
        values, words = (
            np.insert(X.data.astype(np.float32), ends, 1),
            np.insert(X.indices, ends, n_words),
        )
        starts = X.indptr + np.arange(n_documents + 1)
        self.X = csr_matrix((values, words, starts), (n_documents, n_words + 1))
        self.rows = self.X.indptr.astype(np.uint64), self.X.indices.astype(np.uint32), self.X.data
        self.squared_norms = np.add.reduceat(self.X.data**2, self.X.indptr[:-1])
        self.Y = Y.tocsc()
        self.squared, self.seed, self.n_jobs = squared, seed, n_jobs
        self.blocks = [slice(start, start + LANES) for start in range(0, Y.shape[1], LANES)]

    def solve(self, cost: float, tolerance: float, max_passes: int) -> Solution:
        weights = np.empty((self.X.shape[1], self.Y.shape[1]), np.float32)

        def solve_block(labels: slice) -> tuple[int, bool]:
            block = _Block(self, labels, np.arange(self.X.shape[0]))
            progress = block.improve(cost, tolerance, max_passes)
            weights[:, labels] = block.weights[:, : block.truth.shape[1]]
            return progress

        passes, converged = zip(*map_threads(solve_block, self.blocks, self.n_jobs), strict=True)
        return Solution(weights[:-1], weights[-1].copy(), max(passes), all(converged))

    def solve_sparsely(
        self, cost: float, tolerance: float, max_passes: int, least: float
    ) -> Solution:
        """A rough solution for the squared hinge loss, with only the weights beyond ±`least`.

        They come as CSR. No more than a block is ever dense.
        """
        n_words, intercepts = self.X.shape[1] - 1, np.empty(self.Y.shape[1], np.float32)

        def solve_block(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, bool]:
            block = _Block(self, labels, np.arange(self.X.shape[0]))
            progress = block.improve_roughly(cost, tolerance, max_passes)
            intercepts[labels] = block.weights[-1, : len(labels)]
            weights = block.weights[:-1].ravel()
            kept = np.flatnonzero((weights > least) | (weights < -least))
            return weights[kept], kept // LANES, labels[kept % LANES], *progress

        *parts, passes, converged = zip(
            *map_threads(solve_block, self._blocks_by_size(), self.n_jobs), strict=True
        )
        values, words, labels = map(np.concatenate, parts)
        # By label they are in order already, so neither conversion has to sort.
        weights = csc_matrix((values, (words, labels)), (n_words, len(intercepts))).tocsr()
        return Solution(weights, intercepts, max(passes), all(converged))

    def best_cost(self) -> float:
        """The cost with the best Micro-F1 on held-out documents; of equals, the highest."""
        n_documents = self.X.shape[0]
        if n_documents < 2:
            return float(COST_GRID[-1])
        fold_of = np.random.default_rng(self.seed).permutation(n_documents) % N_FOLDS
        tally = np.zeros((len(COST_GRID), 2), np.int64)
        for fold in range(min(N_FOLDS, n_documents)):
            tally += self._tally_fold(fold_of == fold)
            if np.count_nonzero(fold_of <= fold) >= ENOUGH_HELD_OUT:
                break
        f1 = 2 * tally[:, 0] / np.maximum(tally[:, 1], 1)
        return float(COST_GRID[f1 == f1.max()][-1])

    def held_out_margins(
        self, kept: np.ndarray, held: np.ndarray, costs: Sequence[float], passes: int
    ) -> np.ndarray:
        """Costs × `held` documents × labels, from rough solutions for rising costs."""
        margins = np.empty((len(costs), len(held), self.Y.shape[1]), np.float32)

        def score_block(labels: np.ndarray) -> None:
            block = _Block(self, labels, kept)
            for own, cost in zip(margins, costs, strict=True):
                block.improve_roughly(cost, SEARCH_TOLERANCE, passes)
                own[:, labels] = margins_of(self.rows, block.weights, held)[:, : len(labels)]

        map_threads(score_block, self._blocks_by_size(), self.n_jobs)
        return margins

    def _blocks_by_size(self) -> list[np.ndarray]:
        """Rare labels go together: few documents matter to any of them."""
        order = np.argsort(-self.Y.getnnz(axis=0), kind="stable")
        return [order[block] for block in self.blocks]

    def _tally_fold(self, held_out: np.ndarray) -> np.ndarray:
        """For each cost, the correct labels, and the true plus the predicted ones."""
        held_out_X = self.X[held_out]

        def tally_block(labels: slice) -> list[tuple[int, int]]:
            block = _Block(self, labels, np.flatnonzero(~held_out))
            truth, tally = block.truth[held_out], []
            for cost in COST_GRID:
                block.improve(cost, SEARCH_TOLERANCE, SEARCH_PASSES)
                given = (held_out_X @ block.weights)[:, : truth.shape[1]] > 0
                tally.append(((given & truth).sum(), given.sum() + truth.sum()))
            return tally

        return np.sum(map_threads(tally_block, self.blocks, self.n_jobs), axis=0)


class _Block:
    """The solutions so far for up to 16 labels. They stay feasible as the cost rises."""

    def __init__(self, solver: Solver, labels: slice | np.ndarray, documents: np.ndarray) -> None:
        self.solver, self.documents = solver, documents.astype(np.uint32)
        self.truth = solver.Y[:, labels].toarray() != 0
        n_documents, n_labels = self.truth.shape
        self.n_rounds = 0
        self.alpha = aligned_zeros(n_documents, LANES)
        self.weights = aligned_zeros(solver.X.shape[1], LANES)
        # A label on no document, or on all, has nothing to learn: it gets only an intercept.
        never, always = ~self.truth[documents].any(axis=0), self.truth[documents].all(axis=0)
        self.weights[-1, :n_labels] = always.astype(int) - never
        self.signs = aligned_zeros(n_documents, LANES)
        self.signs[:, :n_labels] = np.where(self.truth, 1, -1) * ~(never | always)

    def improve(self, cost: float, tolerance: float, max_passes: int) -> tuple[int, bool]:
        solver = self.solver
        cost = min(max(cost, 1e-30), 1e30)  # Within single precision.
        limit, ridge = (np.inf, 0.5 / cost) if solver.squared else (cost, 0.0)
        return descend(
            solver.rows,
            solver.squared_norms,
            self.signs,
            self.documents,
            self.alpha,
            self.weights,
            np.float32(limit),
            np.float32(ridge),
            float(tolerance),
            min(int(max_passes), 2**30),
            solver.seed,
        )

    def improve_roughly(self, cost: float, tolerance: float, max_passes: int) -> tuple[int, bool]:
        """In rounds, of which there is at least one. Each sweep counts as a pass."""
        documents = self.documents
        if not self.n_rounds:
            draws = np.random.default_rng(self.solver.seed).random(len(documents))
            is_first = self.truth[documents].any(axis=1) | (draws < FIRST_SHARE)
            self._round(documents[is_first], cost, tolerance)
        for done in range(1, max(max_passes // SWEEPS_A_ROUND, 1) + 1):
            if self._round(documents, cost, tolerance):
                return done * SWEEPS_A_ROUND, True
        return max_passes, False

    def _round(self, documents: np.ndarray, cost: float, tolerance: float) -> bool:
        """Sweep the documents, and then those that moved. Was the first sweep within tolerance?"""
        solver, ridge, is_within = self.solver, np.float32(0.5 / cost), []
        self.n_rounds += 1
        for number in range(SWEEPS_A_ROUND):
            arrays = solver.squared_norms, self.signs, documents, self.alpha, self.weights
            key = derive_key(solver.seed, self.n_rounds * SWEEPS_A_ROUND + number)
            n_moved, within = sweep(solver.rows, *arrays, ridge, float(tolerance), key)
            is_within.append(within)
            documents = documents[:n_moved]
        return is_within[0]
