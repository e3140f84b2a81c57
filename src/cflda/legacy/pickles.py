"""From the attributes in an earlier release's pickle to today's."""

from dataclasses import replace
from typing import Any, NamedTuple

from cflda.core.specification import Specification
from cflda.legacy.old_models import part_fields, second_model, third_model
from cflda.legacy.version_1 import upgrade
from cflda.models.fitted import FittedEstimator


class TrainedModel(NamedTuple):
    """What a tagger of format 2 had learned. Format 1 has the first four fields."""

    name: str
    estimator: Any
    words: Any
    labels: list[str]
    views: Any = ()
    stack: Any = None
    one_label_from: float | None = None
    training_keys: Any = None


class Origin(NamedTuple):
    """A corpus's texts, with the counts that they gave."""

    X: Any
    texts: list[str]
    counting: Any = None


def awake(estimator: Any) -> Any:
    """A pickle of a loaded tagger of format 3 calls this on its estimators."""
    return estimator


def upgraded(kind: type, attributes: dict[str, Any], version: int | None) -> dict[str, Any]:
    """Only estimators said their `version`, and those of format 1 didn't."""
    family = {each.__name__ for each in kind.__mro__}
    if "MultiLabelClassifier" in family and version is None:
        estimator: Any = object.__new__(kind)
        vars(estimator).update(attributes)
        return vars(upgrade(estimator))
    if "Tagger" in family:
        convert = _third_tagger if "_specification" in attributes else _second_tagger
        return convert(**attributes)
    if "Corpus" in family:
        return _corpus(kind, **attributes)
    if family & {"TopicScorer", "LinearScorer", "Shortlister"}:
        return attributes | {"model": FittedEstimator.of(attributes["model"])}
    if "Explanation" in family:
        return {"against": {}, "withheld": {}} | attributes
    if "Estimate" in family:
        return {"withheld_labels": []} | attributes
    if "Evaluation" in family:
        return {"precision_at": {}, "ndcg_at": {}} | attributes
    return part_fields(kind.__name__.lower(), attributes)


def _corpus(kind: type, origin: Any = None, **fields: Any) -> dict[str, Any]:
    texts = origin.texts if origin and origin.X is fields["X"] else None
    return vars(kind(**{"counting": origin and origin.counting} | fields, texts=texts))


def specification_from(name: str, estimator: Any, **asked: Any) -> Specification:
    specification = replace(Specification.of(estimator), name=name, **asked)
    if callable(specification.estimator_params.get("weighting")):  # given again after loading
        specification.missing.pop("weighting", None)
    return specification


def _third_tagger(_specification: Any, _trained: Any, **others: Any) -> dict[str, Any]:
    model = None
    if _trained is not None:
        values = vars(_trained).copy()
        asked = values.pop("specification")
        fitted = FittedEstimator.of(asked.estimator)
        model = third_model(specification_from(**vars(asked)), fitted, **values)
    specification = specification_from(**vars(_specification))
    return _tagger(specification, model, _specification.estimator) | others


def _second_tagger(
    name: str,
    estimator: Any,
    _trained: TrainedModel | None,
    _recipe: Any = None,
    held_out: Any = None,
    _ranker: Any = None,
    **others: Any,
) -> dict[str, Any]:
    asked = vars(_recipe) if _recipe else {}
    specification, model = specification_from(name, estimator, **asked), None
    if _trained is not None:
        fitted = FittedEstimator.of(_trained.estimator)
        facts: dict[str, Any] = {"cflda_version": "0.1.0", "held_out": held_out}
        model = second_model(specification, fitted, *_trained[2:], **facts)
    return _tagger(model.specification if model else specification, model, estimator) | others


def _tagger(specification: Specification, model: Any, estimator: Any) -> dict[str, Any]:
    """The estimator held the number of threads."""
    model = model and replace(model, n_jobs=estimator.n_jobs)
    return {"_specification": specification, "_trained": model, "_n_jobs": estimator.n_jobs}
