"""What every way to train has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from cflda.core.held_out import HeldOutTags
from cflda.core.predictors.base import Predictor
from cflda.core.specification import Specification
from cflda.core.training_set import TrainingSet
from cflda.features.counting import COUNT_OPTIONS
from cflda.features.view import WORDS
from cflda.models.stacking.decision_rule import Scored
from cflda.progress import step, watched

# These parameters make the training set or choose the trainer, so no trainer ignores them.
_FOR_ALL = ("trainer", "blank_labels", "parents", "random_state", *COUNT_OPTIONS)


class Trained(NamedTuple):
    """A predictor, with the held-out scores that its training gave along the way."""

    predictor: Predictor
    held_out: list[HeldOutTags] | None = None  # empty if it tried, and had too few documents
    withheld: tuple[str, ...] = ()  # labels that it never gives, to keep their target precision


@dataclass(frozen=True)
class Trainer(ABC):
    """One way to train. A subclass needs a `name`, the class of its `predictor`, and `fit`."""

    specification: Specification
    n_jobs: int | None = None

    name: ClassVar[str]
    predictor: ClassVar[type[Predictor]]

    @abstractmethod
    def fit(self, training_set: TrainingSet) -> Trained:
        """Learn from the training set, and change nothing in it.

        It need give no held-out scores, since `hold_out` calls it on parts.
        """

    def parameters(self) -> set[str]:
        """Those of a tagger's parameters that it heeds. Any other that is set is refused.

        It can name only those that `Tagger` or its model already has, such as `cost`, which is in
        `specification.estimator_params`.
        """
        return set()

    def gives_one_label(self, training_set: TrainingSet) -> bool:
        """Whether its predictor will give a text only its best label."""
        return False

    def ignored(self) -> list[str]:
        """The parameters that are set, and would have no effect."""
        heeded = {*_FOR_ALL, *self.parameters()}
        return [name for name in self.specification.asked_for() if name not in heeded]

    def hold_out(self, training_set: TrainingSet, enough: int) -> list[HeldOutTags]:
        """Tags for at least `enough` documents, from models that were trained without them."""
        splitter = training_set.splitter
        if splitter.n_groups < 2:
            return []
        folds = splitter.trainable_folds(training_set.Y, enough, seed=0)
        advance, parts = step("Scoring held-out documents", len(folds)), []
        for kept, held in folds:
            with watched(False):
                predictor = self.fit(training_set.take(kept)).predictor
            texts = training_set.take(held).texts
            views = predictor.read(texts, self.n_jobs) if texts else {WORDS: training_set.X[held]}
            parts.append(predictor.decide(views, self.n_jobs))
            advance()
        # As one, since a review ranks each score among all, and a fold of a small set has too few.
        rows = [fold.held for fold in folds]
        return [HeldOutTags(np.concatenate(rows), Scored.join(parts))] if parts else []
