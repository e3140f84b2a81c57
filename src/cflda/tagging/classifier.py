"""What makes a tagger a scikit-learn classifier. Inheriting would import it, and slow the start."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from cflda.checks import check_jobs
from cflda.core.model import Model
from cflda.core.specification import Specification
from cflda.core.trainers.choice import choose_trainer
from cflda.errors import InputError, input_error
from cflda.features.view import Views
from cflda.state import Upgradable
from cflda.tagging.inputs import LabelSets, Texts, labelled_batches, text_batches
from cflda.tagging.persistence import pack, unpack
from cflda.tagging.tags import Cutoff, name_tags


class TextClassifier(Upgradable, ABC):
    """A specification and, once fitted, the model that was made from it."""

    _specification: Specification
    _trained: Model | None = None
    _n_jobs: int | None = None

    @abstractmethod
    def scores(self, texts: Texts) -> np.ndarray: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The tagger's own parameters, the counting options and the model's parameters."""
        return self._specification.params() | {"n_jobs": self._n_jobs}

    def set_params(self, **params: Any) -> Self:
        """Change parameters for the next `fit`. Another `model` keeps only the seed and threads."""
        n_jobs = params.pop("n_jobs", self._n_jobs)
        specification = self._specification.changed(**params)
        choose_trainer(specification, None)  # which refuses what it would ignore
        self._hold(specification, self._trained, n_jobs)
        return self

    def predict(self, texts: Texts) -> Any:
        """The tags, in the form of the labels that `fit` was given.

        Lists of names and a 0/1 matrix hold just what `tag` gives. After one name a document, each
        text gets its likeliest, as scikit-learn demands, even where `tag` withholds it.
        """
        model = self._model
        parts = (self._tags(batch.views) for batch in text_batches(model, texts))
        return model.target_form.answer([tags for part in parts for tags in part], model.labels)

    @property
    def predict_proba(self) -> Callable[[Texts], np.ndarray]:
        trained = self._trained
        predictor = (
            trained.predictor if trained else choose_trainer(self._specification, None)[0].predictor
        )
        if not predictor.has_probabilities:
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
            given = self._tags(batch.views)
            for document, tags in zip(batch.documents, given, strict=True):
                true = set(document.labels or ())
                if self._model.target_form.columns:
                    true = set(self._model.label_set.tree.most_specific(true))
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
        for param in ("unlabelled", "groups", "dates"):
            request.fit.add_request(param=param, alias=True)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    @property
    def classes_(self) -> np.ndarray:
        form, labels = self._model.target_form, self._model.labels
        return np.array(form.classes or (labels if form.kind == "lists" else range(len(labels))))

    @property
    def _model(self) -> Model:
        if self._trained is None:
            from sklearn.exceptions import NotFittedError

            message = "This Tagger isn't fitted yet. Call fit, or use Tagger.load."
            raise input_error(NotFittedError, message)
        return self._trained

    def _hold(self, specification: Specification, model: Model | None, n_jobs: int | None) -> None:
        check_jobs(n_jobs)
        self._specification, self._n_jobs = specification, n_jobs
        self._trained = None if model is None else replace(model, n_jobs=n_jobs)

    def _tags(self, views: Views) -> list[dict[str, float]]:
        """With one class a document, the best of those that `fit` saw, however unlikely."""
        model = self._model
        if not (columns := model.target_form.columns):
            return name_tags(model.labels, model.decide(views), Cutoff())
        scored = model.predictor.decide(views, model.n_jobs)  # In a tree a parent would always win.
        is_class = scored.candidates.by_label(np.isin(np.arange(len(model.labels)), columns))
        scores = np.where(is_class, scored.scores, scored.scores.min() - 1)
        return name_tags(model.labels, scored._replace(scores=scores), Cutoff(top_k=1))

    def __getstate__(self) -> dict[str, Any]:
        attributes = super().__getstate__()
        packed = pack(attributes.pop("_specification"), attributes.pop("_trained"))
        return attributes | {"_packed": packed}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        packed = attributes.pop("_packed", None)
        super().__setstate__(attributes)
        if packed is not None:
            self._hold(*unpack(**packed), self._n_jobs)

    def __sklearn_clone__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _trained=None)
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
