"""A stack for few labelled documents, or none.

It is kernel ridge regression on what the labels' names leave unexplained. Its leave-one-out scores
are exact and free, so the stage learns from every document, and no fold is set aside.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.ngrams import NGRAMS
from cflda.features.sentences import SENTENCES
from cflda.models.likeness.examples import Examples, sample
from cflda.models.likeness.scorers import KernelScorer, PrototypeScorer, gaussian
from cflda.models.likeness.spreading import NEIGHBOURS, Graph
from cflda.models.likeness.stages import SmallStage
from cflda.models.splitter import Splitter
from cflda.models.stacking.scorer import Scorer

MOST_NAMES_AS_EXAMPLES = 1000
FEWEST_UNLABELLED, MOST_UNLABELLED, MOST_UNLABELLED_PAIRS = 5 * NEIGHBOURS, 10_000, 2_000_000
SPREADING_FOLDS, BALANCING = 10, 0.75


class ViewUse(NamedTuple):
    """How one view is used."""

    share: float  # of the kernel
    sharpness: float  # of its Gaussian, or 0 for the plain cosine
    expected: float  # how much of a label the likeness to its name is taken to explain
    name_weight: float  # the stage's guess at that likeness's further worth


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
        {SENTENCES: ViewUse(1, 2.5, 0.7, 1), NGRAMS: ViewUse(0.1, 0, 0, 0)},
        penalty=0.2,
        weight=16,
        neighbours=1.5,
        own_share=0.35,
    ),
    (True, False): Settings(
        {SENTENCES: ViewUse(1, 2.5, 0.6, 0), NGRAMS: ViewUse(0.4, 0, 0.7, 1)},
        penalty=0.3,
        weight=14,
        neighbours=0.2,
        own_share=0.9,
        intercept=-3.8,
        rivalry=0.15,
    ),
    (False, True): Settings(
        {NGRAMS: ViewUse(1, 1.5, 0.5, 4)}, penalty=0.15, weight=18, neighbours=1, own_share=0.6
    ),
    (False, False): Settings(
        {NGRAMS: ViewUse(1, 0, 1.4, 0)},
        penalty=0.5,
        weight=13,
        neighbours=0.1,
        own_share=1,
        intercept=-3.5,
        rivalry=0.15,
    ),
}


class Fit(NamedTuple):
    """The parts of a stack, and each document's scores as if it had been left out."""

    scorers: list[Scorer]
    views: list[str]
    stage: SmallStage
    left_out: np.ndarray  # documents × labels: probabilities


def name_stage(views: list[str], one_label: bool) -> SmallStage:
    """The guess at a stage that has only the likeness to the names, in each of these views."""
    settings = SETTINGS[SENTENCES in views, one_label]
    uses = [settings.views[view] for view in views]
    weights = [settings.weight * each.expected + each.name_weight for each in uses]
    return SmallStage(np.array(weights, float), one_label, settings.intercept, settings.rivalry)


class Ridge:
    """Kernel ridge regression. The documents are its first examples, and the names follow."""

    def __init__(
        self, settings: Settings, X: Mapping[str, Any], Y: np.ndarray, names: Mapping[str, Examples]
    ) -> None:
        (self.n_documents, n_labels), self._uses = Y.shape, settings.views
        named = np.flatnonzero(
            sum(abs(each.matrix) @ np.ones(each.rows.shape[1]) for each in names.values())
        )
        named = named[: 0 if len(named) > MOST_NAMES_AS_EXAMPLES else None]
        self.examples = {view: Examples.of(X[view], names[view].rows[named]) for view in names}
        rows = {view: examples.matrix for view, examples in self.examples.items()}
        targets = np.vstack([Y, named[:, None] == np.arange(n_labels)]).astype(np.float64)
        for view in names:
            targets -= settings.views[view].expected * names[view].likeness(rows[view])
        # Alone, the names are best left as they are. As examples they balance the documents.
        targets[self.n_documents :] *= min(self.n_documents / n_labels, 1)
        kernel = self.kernel(rows).astype(np.float64)
        self._inverse = np.linalg.inv(kernel + settings.penalty * np.eye(len(kernel)))
        self._targets, self.weights = targets, self._inverse @ targets

    def kernel(self, X: Mapping[str, Any]) -> Any:
        """Texts × examples."""
        return sum(
            self._uses[view].share
            * gaussian(examples.likeness(X[view]), self._uses[view].sharpness)
            for view, examples in self.examples.items()
        )

    def left_out(self) -> np.ndarray:
        """Each document's scores from all other examples (Rifkin and Lippert, 2007)."""
        return (self._targets - self.weights / self._inverse.diagonal()[:, None])[
            : self.n_documents
        ]

    def without(self, rows: np.ndarray) -> np.ndarray:
        """The weights that training without these examples would give."""
        block = self._inverse[np.ix_(rows, rows)]
        return self.weights - self._inverse[:, rows] @ np.linalg.solve(block, self.weights[rows])

    def scorers(self) -> list[Scorer]:
        """One for each view. Their sum is the regression."""
        return [
            KernelScorer(
                examples,
                (self._uses[view].share * self.weights).astype(np.float32),
                self._uses[view].sharpness,
            )
            for view, examples in self.examples.items()
        ]


def fit_few(
    X: Mapping[str, Any],
    Y: csr_matrix,
    names: Mapping[str, Examples],
    unlabelled: Mapping[str, Any],
    one_label: bool,
    seed: int,
) -> Fit:
    """From distinct texts and the labels' names, each by view, with the rows at unit length."""
    views, truth = list(names), Y.toarray() > 0
    settings = SETTINGS[SENTENCES in views, one_label]
    ridge = Ridge(settings, X, truth, names)
    scores = np.array([ridge.left_out(), *(names[view].likeness(X[view]) for view in views)])
    telling = tells_of_new_texts(truth)
    guess = name_stage(views, one_label)
    guess = replace(guess, weights=np.r_[settings.weight, guess.weights])
    stage = guess.fitted(scores[:, telling], truth[telling])
    scorers: list[Scorer] = [PrototypeScorer(names[view]) for view in views]
    read = views.copy()

    most = min(MOST_UNLABELLED, MOST_UNLABELLED_PAIRS // truth.shape[1])
    if len(kept := sample(unlabelled[views[0]].shape[0], most, seed)) >= FEWEST_UNLABELLED:
        pool = {view: unlabelled[view][kept] for view in views}
        graph, kernel = Graph(Examples.of(pool[views[0]])), ridge.kernel(pool)
        by_name = [names[view].likeness(pool[view]) for view in views]

        def spread(weights: np.ndarray) -> Any:
            own = stage.chances(np.array([kernel @ weights.astype(np.float32), *by_name]))
            return graph.spread(_balanced(own, truth) if one_label else own)

        # A document's label must not reach it through its neighbours, so here there are folds.
        near, linked = np.zeros(truth.shape), graph.links_of(X[views[0]])
        folds = Splitter.of_documents(len(truth)).folds(len(truth), seed, SPREADING_FOLDS)
        for rows in (fold.held for fold in folds if len(fold.held)):
            near[rows] = spread(ridge.without(rows)).scores_by(linked[rows])
        scorers.append(spread(ridge.weights))
        read.append(views[0])
        scores = np.concatenate([scores, near[None]])
        guess = replace(
            stage, weights=np.r_[settings.own_share * stage.weights, settings.neighbours]
        )
        stage = guess.fitted(scores[:, telling], truth[telling])

    left_out, (first, *others) = stage.chances(scores), stage.weights
    regression = ridge.scorers() if len(ridge.weights) else []
    stage = replace(stage, weights=np.array([first] * len(regression) + others))
    return Fit(regression + scorers, views[: len(regression)] + read, stage, left_out)


def tells_of_new_texts(truth: np.ndarray) -> np.ndarray:
    """By document: whether leaving it out is a fair trial, as it isn't for a label's only one."""
    shared = truth[:, truth.sum(axis=0) > 1]
    return (shared.sum(axis=1) > 0) | (truth.sum(axis=1) == 0)


def _balanced(chances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Some names attract every text. This moves each label toward its share of the documents."""
    chances = chances * ((truth.sum(axis=0) + 1) / chances.mean(axis=0)) ** BALANCING
    return chances / chances.sum(axis=1, keepdims=True)
