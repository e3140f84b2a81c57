"""What makes a tagger a scikit-learn classifier. Inheriting would import it, and slow the start."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from cflda.errors import InputError
from cflda.state import awake
from cflda.tagging.evaluation import Tally
from cflda.tagging.inputs import LabelSets, Texts, labelled_batches, text_batches
from cflda.tagging.model import TextModel
from cflda.tagging.specification import Specification
from cflda.tagging.tags import Cutoff, name_tags


class TextClassifier(ABC):
    """A specification and, once fitted, the model that was made from it."""

    _specification: Specification
    _trained: TextModel | None

    @abstractmethod
    def scores(self, texts: Texts) -> np.ndarray: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The tagger's own parameters, the counting options and the model's parameters."""
        return self._specification.params()

    def set_params(self, **params: Any) -> Self:
        """Change parameters for the next `fit`. Another `model` keeps only the seed and threads."""
        self._specification = self._specification.changed(**params)
        if self._trained is not None and "n_jobs" in params:
            self._trained.estimator.n_jobs = params["n_jobs"]
        return self

    def predict(self, texts: Texts) -> Any:
        """The tags as `fit` was given them: lists of names, a 0/1 matrix, or one name each."""
        model = self._model
        parts = (self._tags(batch.scored(model)) for batch in text_batches(model, texts))
        return model.target_form.answer([tags for part in parts for tags in part], model.labels)

    @property
    def predict_proba(self) -> Callable[[Texts], np.ndarray]:
        if not self._specification.is_stack:
            raise AttributeError(f"{self._specification.name} has no probabilities. Use scores.")
        return self._probabilities

    def score(self, texts: Texts, labels: LabelSets | None = None) -> float:
        """The Micro-F1 of `predict`."""
        tally = Tally(self._model.labels)
        for batch in labelled_batches(self._model, texts, labels, None):
            scored = batch.scored(self._model)
            tally.add([own.labels or () for own in batch.documents], self._tags(scored), scored)
        return tally.result().micro_f1

    @property
    def classes_(self) -> np.ndarray:
        if self._trained is None:
            raise AttributeError("This Tagger isn't fitted yet, so it has no classes_.")
        form, labels = self._trained.target_form, self._trained.labels
        return np.array(form.classes or (labels if form.kind == "lists" else range(len(labels))))

    @property
    def _model(self) -> TextModel:
        if self._trained is None:
            raise InputError("This Tagger isn't fitted yet. Call fit, or use Tagger.load.")
        return self._trained

    def _tags(self, scored: Any) -> list[dict[str, float]]:
        """With one class a document, the best of those that `fit` saw, however unlikely."""
        model = self._model
        if not (columns := model.target_form.columns):
            return name_tags(model.labels, scored, Cutoff())
        is_class = scored.candidates.by_label(np.isin(np.arange(len(model.labels)), columns))
        scores = np.where(is_class, scored.scores, scored.scores.min() - 1)
        return name_tags(model.labels, scored._replace(scores=scores), Cutoff(top_k=1))

    def _probabilities(self, texts: Texts) -> np.ndarray:
        chances = self.scores(texts)
        if columns := self._model.target_form.columns:
            return chances[:, columns] / chances[:, columns].sum(axis=1, keepdims=True)
        return chances

    def __sklearn_clone__(self) -> Self:
        from sklearn.base import clone

        twin, estimator = copy(self), clone(awake(self._specification.estimator))
        twin._specification, twin._trained = replace(self._specification, estimator=estimator), None
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True, multi_output=True),
            classifier_tags=ClassifierTags(multi_label=True),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )
