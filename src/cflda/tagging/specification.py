"""All that training needs besides the documents. It is saved with the model that it made."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np

from cflda.checks import check_choice, check_flag, check_keywords, check_number
from cflda.errors import InputError
from cflda.features.counting import COUNT_OPTIONS, Counting
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import WORDS
from cflda.models.registry import MODEL_NAMES, make_model
from cflda.models.stacking.ngram_scorer import NgramLearner
from cflda.models.stacking.scorer import Learner
from cflda.state import awake, current, stored
from cflda.storage.values import can_hold


@stored("specification")
@dataclass(frozen=True, eq=False)
class Specification:
    """The fields after the first four are `Tagger`'s keywords, and its docstring explains them."""

    name: str
    estimator: Any  # stands for the model and its parameters: training starts from a clone
    counting: Counting = field(default_factory=Counting)
    missing: dict[str, str] = field(default_factory=dict)  # by keyword: what a file couldn't hold
    ngrams: bool = True
    precision: float | None = None
    one_label: bool | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    encoder: str | None = None
    blank_labels: str | None = None
    scorers: list[Learner] = field(default_factory=list)
    views: dict[str, Any] = field(default_factory=dict)  # each a `View`, or a class of them

    @classmethod
    def of(cls, model: Any, **params: Any) -> Self:
        """From a model's name, or an estimator, and any of a tagger's parameters."""
        from sklearn.base import clone

        from cflda.models.base import MultiLabelClassifier

        if isinstance(model, str):
            return cls(model, make_model(model)).changed(**params)
        if not isinstance(model, MultiLabelClassifier):
            raise InputError(f"model must be a name or a cflda estimator, not {model!r}.")
        return cls(type(model).__name__, clone(model)).changed(**params)

    def params(self) -> dict[str, Any]:
        """The keywords that give a tagger this specification."""
        from sklearn.base import clone

        estimator = awake(self.estimator)
        model = self.name if self.name in MODEL_NAMES else clone(estimator)
        own = {name: getattr(self, name) for name in KEYWORDS}
        return {"model": model} | own | vars(self.counting) | estimator.get_params(deep=False)

    def changed(self, **params: Any) -> Self:
        """With other parameters. Another `model` starts from its own, but for seed and threads."""
        estimator, model = awake(self.estimator), params.pop("model", self.name)
        if model != self.name:
            other, shared = self.of(model), ("random_state", "n_jobs")
            params = {name: getattr(estimator, name) for name in shared} | params
            missing = {name: what for name, what in self.missing.items() if name in KEYWORDS}
            base = replace(self, name=other.name, estimator=other.estimator, missing=missing)
            return base.changed(**params)
        of_model = estimator.get_params(deep=False)
        check_keywords(self.name, "parameter", params, [*of_model, *KEYWORDS, *COUNT_OPTIONS])

        def given(names: Any) -> dict[str, Any]:
            return {name: params[name] for name in names if name in params}

        own = given(KEYWORDS)
        for name, kind in (("scorers", list), ("views", dict), ("descriptions", dict)):
            own[name] = kind(own.get(name, getattr(self, name)) or ())
        if isinstance(own.get("encoder"), os.PathLike):
            own["encoder"] = os.fspath(own["encoder"])
        result = replace(
            self,
            estimator=copy(estimator).set_params(**given(of_model)),
            counting=Counting.of(self.name, vars(self.counting) | given(COUNT_OPTIONS)),
            missing={name: what for name, what in self.missing.items() if name not in params},
            **own,
        )
        result._check()
        return result

    @property
    def is_stack(self) -> bool:
        """Whether the model has a decision stage, and so gives calibrated probabilities."""
        return hasattr(self.estimator, "takes_ngrams")

    def text_parts(self, allows_ngrams: bool) -> tuple[list[Learner], dict[str, Any]]:
        """The learners that are added to the model's own where there are texts, and their views."""
        has_ngrams = self.ngrams and allows_ngrams and self.estimator.takes_ngrams
        learners = [*[NgramLearner()] * has_ngrams, *self.scorers]
        views = {NGRAMS: NgramView, **self.views}
        return learners, {name: views[name] for name in _read_by(learners) if name != WORDS}

    def check_whole(self) -> None:
        """Raise `InputError` if training would give another model than the one in the file."""
        missing = dict(self.missing)
        if callable(getattr(self.estimator, "weighting", None)):
            missing.pop("weighting", None)
        if missing:
            raise InputError(
                f"This model was made with {' and '.join(missing.values())}, which its file can't "
                f"hold. To train it again, first call set_params({'=…, '.join(missing)}=…)."
            )

    def for_file(self) -> Self:
        """With a name in place of each part that is code."""
        missing, held = dict(self.missing), dict[str, Any]()
        for name, parts in (("scorers", self.scorers), ("views", self.views.values())):
            if lost := [_name_of(part) for part in parts if not can_hold(part)]:
                missing[name], held[name] = ", ".join(lost), type(getattr(self, name))()
        estimator = current(self.estimator)
        if callable(weighting := vars(estimator).get("weighting")):
            missing["weighting"] = f"the weighting {_name_of(weighting)}"
        counting = replace(self.counting, tokenizer=plain_tokenizer(self.counting.tokenizer))
        return replace(self, estimator=estimator, counting=counting, missing=missing, **held)

    def described(self) -> dict[str, Any]:
        """The parameters in JSON's types. `n_jobs` belongs to the machine."""
        params = self.params() | {"model": self.name} | self.missing
        return {name: _described(value) for name, value in params.items() if name != "n_jobs"}

    def _check(self) -> None:
        check_flag("ngrams", self.ngrams)
        if self.one_label is not None:
            check_flag("one_label", self.one_label)
        if self.precision is not None:
            check_number("precision", self.precision, above=0, most=1)
        if not all(isinstance(text, str) for pair in self.descriptions.items() for text in pair):
            raise InputError("descriptions must give a text for each label's name.")
        if self.blank_labels is not None:
            check_choice("blank_labels", self.blank_labels, ("none", "unknown"))
        if self.encoder is not None and not (self.encoder and isinstance(self.encoder, str)):
            raise InputError(f"encoder must be a name or a folder, not {self.encoder!r:.60}.")
        for name in ("scorers", "precision", "one_label", "encoder"):
            if getattr(self, name) and not self.is_stack:
                raise InputError(f"{self.name} is not a stack, so it takes no {name}. Try fused.")
        for name in _read_by(self.scorers):
            if name not in (WORDS, NGRAMS, *self.views) and "views" not in self.missing:
                raise InputError(f"A scorer reads {name!r}, which isn't among the views.")


KEYWORDS = tuple(option.name for option in fields(Specification))[4:]


def plain_tokenizer(tokenizer: Any) -> Tokenizer:
    """The same tokenizer as a file holds it."""
    if not Tokenizer.is_plain(tokenizer):
        raise InputError(
            f"A model file holds no code, so it can't keep how {type(tokenizer).__name__} splits "
            "text. Pickle the tagger, or change the texts before they reach it."
        )
    return tokenizer.without_code()


def _read_by(learners: list[Learner]) -> list[str]:
    return [name for learner in learners for name in np.atleast_1d(learner.view).tolist()]


def _name_of(thing: Any) -> str:
    return getattr(thing, "__name__", type(thing).__name__)


def _described(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return list(map(_described, value))
    if isinstance(value, Mapping):
        return {str(name): _described(item) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        settings = {option.name: getattr(value, option.name) for option in fields(value)}
        return {"kind": _name_of(value)} | _described(settings)
    return value if isinstance(value, str | int | float | None) else _name_of(value)
