"""Today's model, from what the taggers of formats 1 to 3 held."""

from dataclasses import dataclass, replace
from typing import Any

from cflda.core.model import Model
from cflda.core.predictors.base import Predictor
from cflda.core.predictors.estimator import EstimatorPredictor
from cflda.core.predictors.stack import StackPredictor
from cflda.core.specification import Specification
from cflda.features.counting import Counting
from cflda.features.ngrams import NGRAMS
from cflda.features.tokenizer import Tokenizer
from cflda.labels import LabelSet
from cflda.models.fitted import FittedEstimator
from cflda.models.likeness.stages import SmallStage
from cflda.models.stacking.decision_rule import DecisionRule
from cflda.models.stacking.ngram_scorer import SparseLinearScorer
from cflda.models.stacking.proposers import AllLabels
from cflda.state import checked_fields, stored


@stored("few-examples-with-estimator")
@dataclass(frozen=True, eq=False)
class FewExamplesWithEstimator(StackPredictor):
    """Format 3 kept an estimator beside a model for few examples. It still scores word counts."""

    label_words = Predictor.label_words


def part_fields(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A panel's or a stack's fields as they are today."""
    fields = dict(fields)
    if kind == "panel" and "shortlist" in fields:
        fields["proposer"] = fields.pop("shortlist") or AllLabels(len(fields["label_share"]))
    if kind == "stack" and "thresholds" in fields:
        fields["rule"] = DecisionRule(fields.pop("thresholds"))
    if kind == "stack" and "topic" in fields:
        fields["off_topic"] = fields.pop("topic")
    return fields


def stored_specification(name: str, fitted: FittedEstimator, **asked: Any) -> Specification:
    """With the parameters that a file's estimator had been given."""
    params = fitted.state.params | dict.fromkeys(fitted.state.automatic)
    values = {"name": name, "estimator_kind": fitted.kind, "estimator_params": params} | asked
    return Specification(**checked_fields(Specification, values))


def third_model(
    specification: Specification,
    fitted: FittedEstimator,
    words: Any,
    labels: list[str],
    views: dict[str, Any],
    stack: Any,
    label_uris: dict[str, str] | None = None,
    **facts: Any,
) -> Model:
    """Format 3 had one class for all models. Its `stack` was None if it read only counts."""
    predictor: Predictor
    if "stack" not in fitted.fields:
        trainer, predictor = "estimator", EstimatorPredictor(words, {}, fitted)
    elif stack is not None and isinstance(stack.stage, SmallStage):
        trainer, predictor = "few-examples", FewExamplesWithEstimator(words, views, stack, fitted)
    else:
        stack = stack or fitted.state.stack
        trainer, predictor = "stack", StackPredictor(words, views, stack, fitted)
    checked_fields(type(predictor), vars(predictor))
    label_set = LabelSet(tuple(labels), specification.descriptions, label_uris or {})
    values = {"specification": specification, "label_set": label_set, "predictor": predictor}
    return Model(**checked_fields(Model, values | {"trainer": trainer} | facts))


def second_model(
    specification: Specification,
    fitted: FittedEstimator,
    words: Any,
    labels: list[str],
    views: Any = (),
    stack: Any = None,
    one_label_from: float | None = None,
    training_keys: Any = None,
    **facts: Any,
) -> Model:
    """Format 2 kept a part of the decision rule apart. Format 1 has the first four arguments."""

    def ruled(stack: Any) -> Any:
        return stack and replace(stack, rule=replace(stack.rule, one_label_from=one_label_from))

    if "stack" in fitted.fields:
        fitted = replace(fitted, fields=fitted.fields | {"stack": ruled(fitted.state.stack)})
    specification = replace(specification, counting=Counting(words.tokenizer or Tokenizer()))
    parts = fitted, words, labels, dict(views), ruled(stack)
    return third_model(specification, *parts, word_keys=training_keys, **facts)


def shown_by_stack(stack: Any, views: Any, fitted: FittedEstimator) -> dict[str, Any]:
    """A file of format 2 doesn't say what was asked for, but its model shows some of that."""
    if stack is None:
        return {}
    asked: dict[str, Any] = {"ngrams": NGRAMS in views}
    added = stack.panel.scorers[len(fitted.state.stack.panel.scorers) :]
    if others := [type(each).__name__ for each in added if type(each) is not SparseLinearScorer]:
        asked["missing"] = {"scorers": f"the learners of {', '.join(others)}"}
    return asked
