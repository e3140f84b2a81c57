"""All that training needs besides the documents. It is saved with the model that it made."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np

from cflda.checks import check_choice, check_flag, check_keywords, check_number
from cflda.errors import InputError
from cflda.features.counting import COUNT_OPTIONS, Counting
from cflda.features.ngrams import NGRAMS
from cflda.features.view import WORDS
from cflda.formats.tables.column_profile import is_blank
from cflda.label_tree import LabelTree
from cflda.models.registry import (
    DEFAULT_MODEL,
    MODEL_NAMES,
    NAMED_MODELS,
    estimator_class,
    kind_of,
    make_model,
)
from cflda.models.stacking.scorer import Learner
from cflda.state import stored
from cflda.storage.values import can_hold


@stored("specification")
@dataclass(frozen=True, eq=False)
class Specification:
    """Plain data. The fields from `trainer` on are `Tagger`'s keywords, which it explains."""

    name: str  # one of `MODEL_NAMES`, or the name of an estimator's class
    estimator_kind: str | type  # the name of one of our estimators' classes, or a user's class
    estimator_params: dict[str, Any]  # all of them but `n_jobs`, which belongs to the machine
    counting: Counting = field(default_factory=Counting)
    missing: dict[str, str] = field(default_factory=dict)  # by keyword: what a file couldn't hold
    label_precision: dict[str, float] = field(default_factory=dict)  # from a dict as `precision`

    trainer: str | None = None
    ngrams: bool = True
    precision: float | None = None
    one_label: bool | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    encoder: str | None = None
    blank_labels: str | None = None
    scorers: list[Learner] = field(default_factory=list)
    views: dict[str, Any] = field(default_factory=dict)  # each a `View`, or a class of them

    @classmethod
    def of(cls, model: Any) -> Self:
        """From a model's name, or from an estimator."""
        from cflda.models.base import MultiLabelClassifier  # loading needs no scikit-learn

        estimator = make_model(model) if isinstance(model, str) else model
        if not isinstance(estimator, MultiLabelClassifier):
            raise InputError(f"model must be a name or a cflda estimator, not {model!r}.")
        params = estimator.get_params(deep=False)
        params.pop("n_jobs")
        name = model if isinstance(model, str) else type(model).__name__
        return cls(name, kind_of(type(estimator)) or type(estimator), deepcopy(params))

    def make_estimator(self, n_jobs: int | None = None) -> Any:
        """A new, unfitted estimator. It gets a copy of any generator of random numbers."""
        kind = self.estimator_kind
        constructor = estimator_class(kind) if isinstance(kind, str) else kind
        return constructor(**deepcopy(self.estimator_params), n_jobs=n_jobs)

    def params(self) -> dict[str, Any]:
        """The keywords that give a tagger this specification."""
        model = self.name if self.name in MODEL_NAMES else self.make_estimator()
        return {"model": model} | self._settings()

    def asked_for(self) -> list[str]:
        """The keywords and the estimator's parameters that are not at their defaults."""
        default = self.of(self.name if self.name in MODEL_NAMES else type(self.make_estimator())())
        defaults = default._settings()
        changed = [
            name
            for name, value in self._settings().items()
            if isinstance(value, np.ndarray) or np.any(value != defaults[name])
        ]
        is_default_model = self.estimator_kind == NAMED_MODELS[DEFAULT_MODEL].estimator
        return changed if is_default_model else ["model", *changed]

    def changed(self, **params: Any) -> Self:
        """With other parameters. Another `model` starts from its own, but for the seed."""
        if (model := params.pop("model", self.name)) != self.name:
            seed = {"random_state": self.estimator_params["random_state"]}
            kept = {
                name: getattr(self, name) for name in (*KEYWORDS, "counting", "label_precision")
            }
            missing = {name: what for name, what in self.missing.items() if name in KEYWORDS}
            return replace(self.of(model), missing=missing, **kept).changed(**seed | params)
        check_keywords(self.name, "parameter", params, [*self._settings(), "n_jobs"])

        def given(names: Iterable[str]) -> dict[str, Any]:
            return {name: params[name] for name in names if name in params}

        keywords = given(KEYWORDS)
        for name, container in (("scorers", list), ("views", dict), ("descriptions", dict)):
            keywords[name] = container(keywords.get(name, getattr(self, name)) or ())
        if "parents" in keywords:
            keywords["parents"] = _parent_lists(keywords["parents"] or {})
        if "precision" in keywords:
            asked = keywords["precision"]
            targets = dict(asked) if isinstance(asked, Mapping) else {None: asked}
            keywords["precision"] = targets.pop(None, None)
            keywords["label_precision"] = {str(label): p for label, p in targets.items()}
        if isinstance(keywords.get("encoder"), os.PathLike):
            keywords["encoder"] = os.fspath(keywords["encoder"])
        result = replace(
            self,
            estimator_params=self.estimator_params | given(self.estimator_params),
            counting=Counting.of(self.name, vars(self.counting) | given(COUNT_OPTIONS)),
            missing={name: what for name, what in self.missing.items() if name not in params},
            **keywords,
        )
        result._check_values()
        return result

    @property
    def views_read(self) -> list[str]:
        """The names of the views that the user's scorers read."""
        return [name for learner in self.scorers for name in np.atleast_1d(learner.view).tolist()]

    def check_complete(self) -> None:
        """Raise `InputError` if training would lack a part, or leave one unused."""
        if self.missing:
            raise InputError(
                f"This model was made with {' and '.join(self.missing.values())}, which its file "
                f"can't hold. To train it again, first call set_params({'=…, '.join(self.missing)}"
                "=…)."
            )
        for name in self.views_read:
            if name not in (WORDS, NGRAMS, *self.views):
                raise InputError(f"A scorer reads {name!r}, which isn't among the views.")
        for name in self.views:
            if name not in (NGRAMS, *self.views_read):
                raise InputError(f"No scorer reads the view {name!r}.")

    def without_targets(self) -> Self:
        """With a target precision, a model would withhold labels that it doesn't doubt."""
        return replace(self, precision=None, label_precision={})

    def without_code(self) -> Self:
        """For a file: with a name in place of each part that is code."""
        missing, result = dict(self.missing), self
        if lost := [_name_of(part) for part in self.scorers if not can_hold(part)]:
            missing["scorers"], result = ", ".join(lost), replace(result, scorers=[])
        if lost := [_name_of(part) for part in self.views.values() if not can_hold(part)]:
            missing["views"], result = ", ".join(lost), replace(result, views={})
        if callable(weighting := self.estimator_params.get("weighting")):
            missing["weighting"] = f"the weighting {_name_of(weighting)}"
            result = replace(result, estimator_params=self.estimator_params | {"weighting": None})
        return replace(result, missing=missing)

    def described(self) -> dict[str, Any]:
        """The parameters in JSON's types."""
        return _described({"model": self.name} | self._settings() | self.missing)

    def _settings(self) -> dict[str, Any]:
        keywords = {name: getattr(self, name) for name in KEYWORDS}
        if self.label_precision:
            overall = {} if self.precision is None else {None: self.precision}
            keywords["precision"] = overall | self.label_precision
        return keywords | vars(self.counting) | self.estimator_params

    def _check_values(self) -> None:
        check_flag("ngrams", self.ngrams)
        if self.one_label is not None:
            check_flag("one_label", self.one_label)
        if self.precision is not None:
            check_number("precision", self.precision, above=0, most=1)
        for label, precision in self.label_precision.items():
            check_number(f"The precision of {label!r}", precision, above=0, most=1)
        if not all(isinstance(text, str) for pair in self.descriptions.items() for text in pair):
            raise InputError("descriptions must give a text for each label's name.")
        if self.blank_labels is not None:
            check_choice("blank_labels", self.blank_labels, ("none", "unknown"))
        if self.encoder is not None and not (self.encoder and isinstance(self.encoder, str)):
            raise InputError(f"encoder must be a name or a folder, not {self.encoder!r:.60}.")


_FIELDS = [each.name for each in fields(Specification)]
KEYWORDS = tuple(_FIELDS[_FIELDS.index("trainer") :])


def _parent_lists(given: Any) -> dict[str, list[str]]:
    """From a parent or several for each child. A cycle is refused."""
    if not isinstance(given, Mapping):
        raise InputError("parents must be a dict from each child to its parent, or a list of them.")
    lists = {}
    for child, own in given.items():
        parents = own if isinstance(own, Iterable) and not isinstance(own, str) else [own]
        names = (str(parent).strip() for parent in parents if not is_blank(parent))
        if found := list(dict.fromkeys(names)):
            lists[str(child)] = found
    LabelTree(lists)
    return lists


def _name_of(thing: Any) -> str:
    return getattr(thing, "__name__", type(thing).__name__)


def _described(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return list(map(_described, value))
    if isinstance(value, Mapping):
        return {"" if name is None else str(name): _described(item) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        settings = {option.name: getattr(value, option.name) for option in fields(value)}
        return {"kind": _name_of(value)} | _described(settings)
    return value if isinstance(value, str | int | float | None) else _name_of(value)
