"""A stack for few labelled documents, or none.

It is a linear regression on what the labels' names leave unexplained. It is solved for a weight
of each example, and those are folded into weights of the columns, so the model keeps no example.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.features.ngram_cosines import LONG_TEXT_NAMES
from cflda.features.ngrams import NGRAMS
from cflda.features.sentences import SENTENCES
from cflda.models.likeness.examples import Examples, sample
from cflda.models.likeness.merging import lengths
from cflda.models.likeness.scorers import PrototypeScorer
from cflda.models.likeness.solvers import Ridge, Softmax, Solver
from cflda.models.likeness.spreading import NEIGHBOURS, Graph
from cflda.models.likeness.stages import SmallStage
from cflda.models.splitter import Split
from cflda.models.stacking.scorer import Scorer

MOST_NAMES_AS_EXAMPLES = 1000
FEWEST_UNLABELLED, MOST_UNLABELLED, MOST_UNLABELLED_PAIRS = 5 * NEIGHBOURS, 10_000, 2_000_000
BALANCING, LONE_NAME_TRUST = 0.75, 10
NGRAM_STEP, LABELS_PER_BLOCK = 0.01, 64


class ViewUse(NamedTuple):
    """How one view is used."""

    share: float  # of the kernel
    expected: float  # how much of a label the likeness to its name is taken to explain
    name_weight: float  # the stage's guess at that likeness's further worth
    alone: float  # its guess at all of that worth, where there are no documents


class Settings(NamedTuple):
    """All fields after the penalty are the guess at the stage."""

    views: dict[str, ViewUse]
    penalty: float
    weight: float  # of the regression
    neighbours: float  # the weight of unlabelled texts' labels
    own_share: float  # what is left of the other weights beside that
    intercept: float = 0.0
    rivalry: float = 0.0


# By whether there is an encoder, and whether a document has one label. Chosen once, for all
# corpora, on training parts.
SETTINGS = {
    (True, True): Settings(
        {
            SENTENCES: ViewUse(1, 0.25, 1.5, 12.2),
            NGRAMS: ViewUse(0.1, 0, 0, 0),
            LONG_TEXT_NAMES: ViewUse(0, 0, 12, 12),
        },
        penalty=0.05,
        weight=16,
        neighbours=1.5,
        own_share=0.35,
    ),
    (True, False): Settings(
        {SENTENCES: ViewUse(0.25, 0.6, 0, 8.4), NGRAMS: ViewUse(0.4, 0.7, 1, 10.8)},
        penalty=0.15,
        weight=14,
        neighbours=0.2,
        own_share=0.9,
        intercept=-3.8,
        rivalry=0.15,
    ),
    (False, True): Settings(
        {NGRAMS: ViewUse(1, 0.2, 1, 13)}, penalty=1, weight=18, neighbours=1, own_share=0.6
    ),
    (False, False): Settings(
        {NGRAMS: ViewUse(1, 1.4, 0, 18.2)},
        penalty=0.5,
        weight=13,
        neighbours=0.1,
        own_share=1,
        intercept=-3.5,
        rivalry=0.15,
    ),
}


class Fit(NamedTuple):
    """The parts of a stack, and what it says of documents that it hadn't seen."""

    scorers: list[Scorer]
    views: list[str]
    stage: SmallStage
    rows: np.ndarray  # the documents that were held out
    held_out: np.ndarray  # those × labels: probabilities
    n_fair: int  # of those, how many were a fair trial


def name_stage(views: list[str], one_label: bool) -> SmallStage:
    """The guess at a stage that has only the likeness to the names, in each of these views."""
    settings = SETTINGS[SENTENCES in views, one_label]
    weights = [settings.views[view].alone for view in views]
    return SmallStage(np.array(weights, float), one_label, settings.intercept, settings.rivalry)


class Regression:
    """Its first examples are the documents, and the names follow."""

    def __init__(
        self, X: Mapping[str, Any], Y: np.ndarray, names: Mapping[str, Examples], one_label: bool
    ) -> None:
        settings = SETTINGS[SENTENCES in names, one_label]
        (self.n_documents, n_labels), self._uses = Y.shape, settings.views
        named = np.flatnonzero(
            sum(abs(each.matrix) @ np.ones(each.rows.shape[1]) for each in names.values())
        )
        named = named[: 0 if len(named) > MOST_NAMES_AS_EXAMPLES else None]
        read = [view for view in names if self._uses[view].share]
        self.examples = {view: Examples.of(X[view], names[view].rows[named]) for view in read}
        rows = {view: examples.matrix for view, examples in self.examples.items()}
        truth = np.vstack([Y, named[:, None] == np.arange(n_labels)])
        expected = sum(self._uses[v].expected * names[v].likeness(rows[v]) for v in read)
        # Alone, the names are best left as they are. As examples they balance the documents.
        trust = np.ones(len(truth))
        trust[self.n_documents :] = _maturity(Y)
        if one_label:  # Every document speaks against a label that has none. Its name must answer.
            trust[self.n_documents :] *= np.where(Y[:, named].any(axis=0), 1, LONE_NAME_TRUST)
        task = self.kernel(rows), truth, np.asarray(expected), trust, settings.penalty
        self.solver: Solver = Softmax(*task, settings.weight) if one_label else Ridge(*task)

    def kernel(self, X: Mapping[str, Any]) -> Any:
        """Texts × examples."""
        return sum(
            self._uses[view].share * examples.likeness(X[view])
            for view, examples in self.examples.items()
        )

    def weights_of(self, fold: Split) -> np.ndarray:
        """The weights that training on the names and the fold's kept documents would give."""
        return self.solver.without(np.setdiff1d(np.arange(self.n_documents), fold.kept))

    def scorers(self) -> list[Scorer]:
        """One for each view of the kernel, which come first. Their sum is the regression."""
        return [
            _folded(examples.matrix, self._uses[view].share * self.solver.weights)
            for view, examples in self.examples.items()
        ]


def _folded(rows: Any, weights: np.ndarray) -> PrototypeScorer:
    """Labels × columns, from the examples and their weights."""
    if not issparse(rows):
        return PrototypeScorer(Examples.of((weights.T @ rows).clip(-2, 2)))
    # Exact weights would give all n-grams of one text the same pattern over the labels, like a
    # signature. So they are rounded coarsely, which leaves most at 0.
    parts = []
    for start in range(0, weights.shape[1], LABELS_PER_BLOCK):
        exact = rows.T @ weights[:, start : start + LABELS_PER_BLOCK].astype(np.float32)
        columns, labels = (np.abs(exact) > NGRAM_STEP / 2).nonzero()
        rounded = (np.round(exact[columns, labels] / NGRAM_STEP) * NGRAM_STEP).clip(-2, 2)
        parts.append(csr_matrix((rounded, (labels, columns)), exact.shape[::-1]))
    return PrototypeScorer(Examples.of(*parts))


def fit_few(
    X: Mapping[str, Any],
    Y: csr_matrix,
    names: Mapping[str, Examples],
    unlabelled: Mapping[str, Any],
    folds: list[Split],
    one_label: bool,
    seed: int,
) -> Fit:
    """From texts and the labels' names, each by view, with the rows at unit length."""
    views, truth = list(names), Y.toarray() > 0
    settings = SETTINGS[SENTENCES in views, one_label]
    regression = Regression(X, truth, names, one_label)
    rows = np.concatenate([np.zeros(0, int), *(fold.held for fold in folds)])
    held = np.zeros(truth.shape)
    by_fold = [regression.weights_of(fold).astype(np.float32) for fold in folds]
    for fold, weights in zip(folds, by_fold, strict=True):
        held[fold.held] = regression.solver.kernel[fold.held] @ weights
    scores = np.array([held[rows], *(names[view].likeness(X[view][rows]) for view in views)])
    telling = np.concatenate([np.zeros(0, bool), *(_is_fair_trial(truth, fold) for fold in folds)])
    guess = _guessed_stage(views, one_label, _maturity(truth))
    stage = guess.fitted(scores[:, telling], truth[rows[telling]])
    scorers: list[Scorer] = [PrototypeScorer(names[view]) for view in views]
    read = views.copy()

    pool = _pool(unlabelled, truth.shape[1], seed)
    if pool and (graph := Graph(Examples.of(pool[views[0]]))).has_prototypes:
        kernel = regression.kernel(pool)
        by_name = [names[view].likeness(pool[view]) for view in views]

        def spread(weights: np.ndarray) -> Any:
            own = stage.chances(np.array([kernel @ weights.astype(np.float32), *by_name]))
            return graph.spread(_balanced(own, truth) if one_label else own)

        # A document's label must not reach it through its neighbours.
        near, linked = np.zeros(truth.shape), graph.links_of(X[views[0]])
        for fold, weights in zip(folds, by_fold, strict=True):
            near[fold.held] = spread(weights).scores_by(linked[fold.held])
        scorers.append(spread(regression.solver.weights))
        read.append(views[0])
        scores = np.concatenate([scores, near[None, rows]])
        guess = replace(
            stage, weights=np.r_[settings.own_share * stage.weights, settings.neighbours]
        )
        # Picked examples mark the borders between labels, which the neighbours would blur.
        stage = guess.fitted(scores[:, telling], truth[rows[telling]], n_free=1)

    held_out, (first, *others) = stage.chances(scores), stage.weights
    folded = regression.scorers()
    stage = replace(stage, weights=np.array([first] * len(folded) + others))
    read = views[: len(folded)] + read
    return Fit(folded + scorers, read, stage, rows, held_out, int(telling.sum()))


def _pool(unlabelled: Mapping[str, Any], n_labels: int, seed: int) -> dict[str, Any]:
    """A sample of the unlabelled texts, by view. It is empty if there are too few."""
    usable = np.flatnonzero(lengths(next(iter(unlabelled.values()))))
    most = min(MOST_UNLABELLED, MOST_UNLABELLED_PAIRS // n_labels)
    kept = usable[sample(len(usable), most, seed)]
    return {view: X[kept] for view, X in unlabelled.items() if len(kept) >= FEWEST_UNLABELLED}


def _maturity(truth: np.ndarray) -> float:
    """From 0 with no document to 1 with one for each label."""
    return min(truth.shape[0] / truth.shape[1], 1)


def _guessed_stage(views: list[str], one_label: bool, maturity: float) -> SmallStage:
    """For the regression's score, and then the likeness to the names in each view."""
    settings, guess = SETTINGS[SENTENCES in views, one_label], name_stage(views, one_label)
    uses = [settings.views[view] for view in views]
    mature = np.array([settings.weight * each.expected + each.name_weight for each in uses])
    of_names = maturity * mature + (1 - maturity) * guess.weights
    return replace(guess, weights=np.r_[settings.weight, of_names])


def _is_fair_trial(truth: np.ndarray, fold: Split) -> np.ndarray:
    """By held document. It isn't one if none of its labels has an example left."""
    held = truth[fold.held]
    return held[:, truth[fold.kept].any(axis=0)].any(axis=1) | ~held.any(axis=1)


def _balanced(chances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Some names attract every text. This moves each label toward its share of the documents."""
    chances = chances * ((truth.sum(axis=0) + 1) / chances.mean(axis=0)) ** BALANCING
    return chances / chances.sum(axis=1, keepdims=True)
