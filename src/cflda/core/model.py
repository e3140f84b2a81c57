"""What a fitted tagger holds, and its file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self, get_type_hints

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.held_out import Agreement, Estimate
from cflda.core.hierarchy import Hierarchy
from cflda.core.predictors.base import Fail, Predictor
from cflda.core.predictors.student import StudentPredictor as StudentPredictor  # for files
from cflda.core.specification import Specification
from cflda.core.target_form import TargetForm
from cflda.errors import InputError
from cflda.features.boilerplate import Boilerplate
from cflda.features.copies import document_keys, text_keys
from cflda.features.idle_words import IdleWords
from cflda.features.near_copies import resembles
from cflda.features.phrases import is_among
from cflda.features.sentences import SENTENCES
from cflda.features.view import Views
from cflda.features.words import WordView
from cflda.labels import LabelSet
from cflda.models.fitted import FittedEstimator
from cflda.models.stacking.decision_rule import Scored
from cflda.state import Uncached, check_array, check_names
from cflda.storage.manifest import Manifest
from cflda.version import __version__


@dataclass(frozen=True, eq=False)
class Model(Uncached):
    """What was asked for, what was learned, and from what."""

    specification: Specification
    label_set: LabelSet
    predictor: Predictor
    trainer: str
    trainer_reason: str | None = None
    documents: int | None = None  # how many it was trained on
    held_out: Estimate | None = None
    text_columns: tuple[str, ...] = ()
    group_column: str | None = None
    target_form: TargetForm = field(default_factory=TargetForm)
    # Sorted checksums of the training documents' sets of words, and of their texts.
    word_keys: np.ndarray | None = None
    text_keys: np.ndarray | None = None
    sketch: np.ndarray | None = None  # sorted checksums of their phrases, to know near-copies by
    boilerplate: Boilerplate | None = None
    idle_words: IdleWords | None = None
    agreement: Agreement | None = None  # with its teacher, if it is a student
    # The fields above are the keys of the file.
    cflda_version: str = __version__
    n_jobs: int | None = None

    @cached_property
    def labels(self) -> list[str]:
        return list(self.label_set.names)

    @property
    def words(self) -> WordView:
        return self.predictor.words

    def read(self, texts: Sequence[str], fail: Fail | None = None) -> Views:
        """Some texts in all of its views."""
        return self.predictor.read(self.own_parts(texts), self.n_jobs, fail)

    def own_parts(self, texts: Sequence[str]) -> Sequence[str]:
        """What is read of some texts."""
        return list(map(self.own_part, texts))

    def own_part(self, text: str) -> str:
        """The text without the boilerplate, and nothing if only idle words are left."""
        text = self.boilerplate.removed(text) if self.boilerplate else text
        return "" if self.idle_words and self.idle_words.fill(text) else text

    def decide(self, views: Views) -> Scored:
        scored = self.predictor.decide(views, self.n_jobs)
        return self.hierarchy.applied(scored, self.predictor.gives_one_label)

    @cached_property
    def tag_one(self) -> Callable[[str], dict[str, float]] | None:
        """A quick way to the tags that its own rule gives a single text, if there is one."""
        if self.label_set.parents or (one_text := self.predictor.one_text()) is None:
            return None
        labels, own_part = self.labels, self.own_part
        return lambda text: {labels[at]: -score for score, at in sorted(one_text(own_part(text)))}

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.label_set)

    def keys(self, X: csr_matrix, texts: Sequence[Any]) -> tuple[np.ndarray, np.ndarray | None]:
        """Some documents' checksums, and the training documents' of the same kind, if known."""
        if self.text_keys is not None and None not in texts:
            return text_keys(texts), self.text_keys
        return document_keys(X), self.word_keys

    def recognises(self, X: csr_matrix, texts: Sequence[Any]) -> np.ndarray:
        """Which documents it was trained on, from their counts and each one's text or None."""
        keys, known = self.keys(X, texts)
        return np.zeros(len(keys), bool) if known is None else is_among(keys, known) & (keys != 0)

    def count_known(self, X: csr_matrix, texts: Sequence[Any]) -> np.ndarray:
        """How many of some documents it was trained on, and how many others are near-copies."""
        is_trained = is_near = self.recognises(X, texts)
        if self.sketch is not None and None not in texts:
            is_near = resembles(self.sketch, self.own_parts(texts))
        return np.array([is_trained.sum(), (is_near & ~is_trained).sum()])

    def with_encoder_at(self, place: str | os.PathLike[str]) -> Self:
        """The same model, with its encoder read from another folder or name."""
        view: Any = self.predictor.views.get(SENTENCES)
        if view is None:
            raise InputError("This model was trained without an encoder, so it can't take one.")
        view = view.moved(place)
        return replace(
            self,
            specification=replace(self.specification, encoder=view.name),
            predictor=replace(self.predictor, views=self.predictor.views | {SENTENCES: view}),
        )

    def stored_values(self) -> dict[str, Any]:
        """By the keys of the file."""
        return {name: getattr(self, name) for name in _KEYS}

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        """Read a file of today's format. Call `check` before using the result."""
        hints = get_type_hints(cls)
        values = {name: manifest.value(name, hints[name]) for name in _KEYS}
        # What a later release has added must show now, not when an estimator is first used.
        for part in manifest.decoder.parts.values() if manifest.is_from_later_release else ():
            if isinstance(part, FittedEstimator):
                part.build()
        return cls(**values, cflda_version=manifest.written_by)

    def check(self) -> None:
        """Raise `ValueError` unless a model from a file is sound."""
        check_names("labels", self.labels)
        for keys, dtype in (
            (self.word_keys, np.uint32),
            (self.text_keys, np.uint64),
            (self.sketch, np.uint64),
        ):
            if keys is not None:
                check_array("its training documents' keys", keys, (keys.size,), dtype)
        for view in (self.words, *self.predictor.views.values()):
            view.check()
        if self.boilerplate:
            self.boilerplate.check()
        self.label_set.check()
        self.target_form.check(len(self.labels))
        self.predictor.check(len(self.labels))


_KEYS = [each.name for each in fields(Model) if each.name not in ("cflda_version", "n_jobs")]
