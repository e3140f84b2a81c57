"""The one model that a tagger holds, and its file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, get_type_hints

import numpy as np
from scipy.sparse import csr_matrix

from cflda import __version__
from cflda.checks import check_jobs
from cflda.errors import InputError
from cflda.features import ngram_cosines  # noqa: F401
from cflda.features.copies import document_keys, text_keys
from cflda.features.sentences import SENTENCES
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import WORDS, View
from cflda.features.words import WordView
from cflda.models.likeness import familiar, scorers, spreading, stages  # noqa: F401
from cflda.models.stacking import linear_scorer  # noqa: F401 - so that a file can name its part
from cflda.models.stacking.stack import Stack
from cflda.state import Dormant, Uncached, awake, check_array, current, state_of
from cflda.storage.manifest import FORMAT_VERSION, Manifest, read_file, write_file
from cflda.tagging.estimator_judge import EstimatorJudge
from cflda.tagging.held_out import Estimate
from cflda.tagging.specification import Specification, plain_tokenizer
from cflda.tagging.target_form import TargetForm


@dataclass(frozen=True, eq=False)
class TextModel(Uncached):
    """What was asked for, what was learned, and from what. Each field is a key of the file."""

    specification: Specification  # its estimator is the model's restriction to word counts
    words: WordView
    labels: list[str]
    views: dict[str, View] = field(default_factory=dict)  # those besides the words
    stack: Stack | None = None  # reads all views; None where the model reads only counts
    documents: int | None = None  # how many it was trained on
    held_out: Estimate | None = None
    text_columns: tuple[str, ...] = ()
    label_uris: dict[str, str] = field(default_factory=dict)
    target_form: TargetForm = field(default_factory=TargetForm)
    # Sorted checksums of the training documents' sets of words, and of their texts.
    word_keys: np.ndarray | None = None
    text_keys: np.ndarray | None = None
    cflda_version: str = __version__

    @property
    def estimator(self) -> Any:
        return awake(self.specification.estimator)

    @property
    def n_jobs(self) -> int | None:
        return current(self.specification.estimator).n_jobs

    @cached_property
    def over_counts(self) -> EstimatorJudge:
        """The estimator by its own interface, which knows the words for each label."""
        return EstimatorJudge(self.estimator)

    def judge(self, has_texts: bool) -> Stack | EstimatorJudge:
        """What decides on documents that come with their texts, or as counts alone."""
        return (has_texts and self.stack) or self._stack_over_counts() or self.over_counts

    def explainer(self, has_texts: bool) -> Stack | EstimatorJudge:
        """The same, but a stack with a single score is explained as that scorer's own model is."""
        judge = self.judge(has_texts)
        is_single = isinstance(judge, Stack) and judge.panel.views == [WORDS]
        return self.over_counts if is_single and judge.panel.n_scores == 1 else judge  # type: ignore[union-attr]

    def keys(self, X: csr_matrix, texts: Sequence[Any]) -> tuple[np.ndarray, np.ndarray | None]:
        """Some documents' checksums, and the training documents' of the same kind, if known."""
        if self.text_keys is not None and None not in texts:
            return text_keys(texts), self.text_keys
        return document_keys(X), self.word_keys

    def recognises(self, X: csr_matrix, texts: Sequence[Any]) -> np.ndarray:
        """Which documents it was trained on, from their counts and each one's text or None."""
        keys, known = self.keys(X, texts)
        if known is None or not len(known):
            return np.zeros(len(keys), bool)
        return (known[known.searchsorted(keys).clip(max=len(known) - 1)] == keys) & (keys != 0)

    def save(self, path: str | os.PathLike[str]) -> None:
        tokenizer, specification = self.words.tokenizer, self.specification.for_file()
        values = {name: getattr(self, name) for name in _KEYS} | {"specification": specification}
        names = {
            "name": specification.name,
            "labels": self.labels,
            "tokenizer": tokenizer and plain_tokenizer(tokenizer).settings(),
            "vocabulary": self.words.vocabulary,
        }
        write_file(path, {"estimator": specification.estimator} | values, names)

    @classmethod
    def load(cls, path: str | os.PathLike[str], n_jobs: int | None = None) -> "TextModel":
        """Read and check a file. Whatever is wrong with it is a `ModelFileError`."""
        check_jobs(n_jobs)
        model = read_file(path, _read)
        current(model.specification.estimator).n_jobs = n_jobs  # Its parts keep to one thread.
        return model

    def with_encoder_at(self, place: str | os.PathLike[str]) -> "TextModel":
        """The same model, with its encoder read from another folder or name."""
        view: Any = self.views.get(SENTENCES)
        if view is None:
            raise InputError("This model was trained without an encoder, so it can't take one.")
        view = view.moved(place)
        specification = replace(self.specification, encoder=view.name)
        return replace(self, specification=specification, views=self.views | {SENTENCES: view})

    def _stack_over_counts(self) -> Stack | None:
        estimator = current(self.specification.estimator)
        if isinstance(estimator, Dormant):
            return getattr(estimator.state(), "stack", None)
        return getattr(estimator, "stack_", None)

    def _check(self) -> None:
        widths = {name: view.n_columns for name, view in {**self.views, WORDS: self.words}.items()}
        estimator, restricted = self.specification.estimator, self._stack_over_counts()
        state_of(
            estimator if restricted else awake(estimator), None, widths[WORDS], len(self.labels)
        )
        for keys, dtype in ((self.word_keys, np.uint32), (self.text_keys, np.uint64)):
            if keys is not None:
                check_array("its training documents' keys", keys, (keys.size,), dtype)
        for view in self.views.values():
            view.check()
        self.target_form.check(len(self.labels))
        if self.stack is not None:
            self.stack.check(widths, len(self.labels))
        if restricted is not None:
            restricted.check_for_counts(widths[WORDS], len(self.labels))


_KEYS = [
    own.name for own in fields(TextModel) if own.name not in ("words", "labels", "cflda_version")
]


def read_names(manifest: Manifest) -> tuple[WordView, list[str]]:
    """A file's words and labels."""
    settings = manifest.plain("tokenizer", dict | None)
    tokenizer = None if settings is None else Tokenizer.from_settings(settings)
    return WordView(manifest.names("vocabulary"), tokenizer), manifest.names("labels")


def _read(manifest: Manifest) -> TextModel:
    if manifest.version < FORMAT_VERSION:
        from cflda.legacy.files import read_old_model

        model = read_old_model(manifest)
    else:
        manifest.value("estimator", object)  # The specification refers to it.
        hints, (words, labels) = get_type_hints(TextModel), read_names(manifest)
        values = {name: manifest.value(name, hints[name]) for name in _KEYS}
        model = TextModel(words=words, labels=labels, cflda_version=manifest.written_by, **values)
    model._check()
    return model
