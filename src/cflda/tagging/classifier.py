"""What makes a tagger a scikit-learn classifier. Inheriting would import it, and slow the start."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from cflda.errors import InputError, input_error
from cflda.state import awake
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
        """The tags, in the form of the labels that `fit` was given.

        Lists of names and a 0/1 matrix hold just what `tag` gives. After one name a document, each
        text gets its likeliest, as scikit-learn demands, even where `tag` withholds it.
        """
        model = self._model
        parts = (self._tags(batch.scored(model)) for batch in text_batches(model, texts))
        return model.target_form.answer([tags for part in parts for tags in part], model.labels)

    @property
    def predict_proba(self) -> Callable[[Texts], np.ndarray]:
        if not self._specification.is_stack:
            raise AttributeError(f"{self._specification.name} has no probabilities. Use scores.")

        def predict_proba(texts: Texts) -> np.ndarray:  # scikit-learn goes by this name
            chances = self.scores(texts)
            if columns := self._model.target_form.columns:
                return chances[:, columns] / chances[:, columns].sum(axis=1, keepdims=True)
            return chances

        return predict_proba

    def decision_function(self, texts: Texts) -> np.ndarray:
        """`scores` with the columns of `classes_`. Two classes share one, as in scikit-learn."""
        scores, columns = self.scores(texts), self._model.target_form.columns
        if len(columns) == 2:
            return scores[:, columns[1]] - scores[:, columns[0]]
        return scores[:, columns] if columns else scores

    def score(
        self, texts: Texts, labels: LabelSets | None = None, sample_weight: Any = None
    ) -> float:
        """The Micro-F1 of `predict`."""
        hits, sizes = [], []
        for batch in labelled_batches(self._model, texts, labels, None):
            given = self._tags(batch.scored(self._model))
            for document, tags in zip(batch.documents, given, strict=True):
                true = set(document.labels or ())
                hits.append(len(true & tags.keys()))
                sizes.append(len(true) + len(tags))
        weights = np.ones(len(hits)) if sample_weight is None else np.asarray(sample_weight, float)
        if weights.shape != (len(hits),):
            raise InputError("sample_weight must have one number for each document.")
        return float(2 * (weights @ hits) / ((weights @ sizes) or 1))

    def get_metadata_routing(self) -> Any:
        """What a pipeline or a search passes on, when scikit-learn routes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="unlabelled", alias=True)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    @property
    def classes_(self) -> np.ndarray:
        form, labels = self._model.target_form, self._model.labels
        return np.array(form.classes or (labels if form.kind == "lists" else range(len(labels))))

    @property
    def _model(self) -> TextModel:
        if self._trained is None:
            from sklearn.exceptions import NotFittedError

            message = "This Tagger isn't fitted yet. Call fit, or use Tagger.load."
            raise input_error(NotFittedError, message)
        return self._trained

    def _tags(self, scored: Any) -> list[dict[str, float]]:
        """With one class a document, the best of those that `fit` saw, however unlikely."""
        model = self._model
        if not (columns := model.target_form.columns):
            return name_tags(model.labels, scored, Cutoff())
        is_class = scored.candidates.by_label(np.isin(np.arange(len(model.labels)), columns))
        scores = np.where(is_class, scored.scores, scored.scores.min() - 1)
        return name_tags(model.labels, scored._replace(scores=scores), Cutoff(top_k=1))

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
