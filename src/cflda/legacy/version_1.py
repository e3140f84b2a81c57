"""Files of format 1 and the pickles of their time, which hold an estimator's own attributes.

This module is frozen. Its numbers are that release's, whatever the defaults are now.
"""

import re
from types import SimpleNamespace
from typing import Any

from cflda.models.fitted import FittedEstimator
from cflda.models.registry import estimator_class
from cflda.models.stacking.decision_rule import DecisionRule
from cflda.models.stacking.linear_scorer import LinearScorer
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.scorer import Scorer
from cflda.models.stacking.stack import Panel, Stack
from cflda.models.stacking.stage import DecisionStage, Terms
from cflda.models.stacking.topic_scorer import TopicScorer
from cflda.state import UnknownNameError
from cflda.storage.values import ValueReader

ESTIMATORS = ("DependencyLDA", "FusedLDA", "LabeledLDA", "LinearSVM", "RAkEL", "TunedLDA")
FITTED_NAME = re.compile(r"[A-Za-z]\w*_", re.ASCII)
# Parameters that came later, with a value under which a stored model scores as it did.
LATER_PARAMETERS = {"TopicModel": {"estimate": "averaged"}, "FusedLDA": {"shortlist": "auto"}}
# By label count: `n_topics`, `topic_label_prior` and `test_topic_prior_sum`.
TABLE_3 = {
    **dict.fromkeys((26, 32), (20, 1.0, 1.0)),
    **dict.fromkeys((45, 53, 101), (100, 10.0, 10.0)),
    **dict.fromkeys((159, 208), (200, 10.0, 10.0)),
}


class FirstDecoder(ValueReader):
    """Reads format 1, whose plain values are written as in format 2."""

    def decode(self, value: Any) -> Any:
        match value:
            case {"type": "estimator", "class": "DecisionStage", "fitted": dict(fitted)}:
                return self._filled(SimpleNamespace(), fitted)
            case {"type": "estimator", "class": str(name), "params": dict(), "fitted": dict()}:
                return self._estimator(name, self.each(value["params"]), value["fitted"])
        return super().decode(value)

    def _estimator(self, name: str, params: dict[str, Any], fitted: dict[str, Any]) -> Any:
        if name not in ESTIMATORS:
            raise UnknownNameError(f"the estimator {name!r:.60}")
        kind = estimator_class(name)
        for unknown in sorted(params.keys() - set(kind._get_param_names())):
            raise UnknownNameError(f"{name}'s parameter {unknown!r:.60}")
        estimator = kind.__new__(kind)
        vars(estimator).update(params, n_jobs=None)
        upgrade(self._filled(estimator, fitted))
        estimator.get_params()  # raises if one is missing
        return estimator

    def _filled(self, holder: Any, fitted: dict[str, Any]) -> Any:
        for name, value in self.each(fitted).items():
            if not FITTED_NAME.fullmatch(name):
                raise ValueError(f"a model can't have the attribute {name!r:.60}")
            vars(holder)[name] = value
        return holder


def upgrade(model: Any) -> Any:
    """Turn an estimator's attributes into today's, in place."""
    family = {kind.__name__ for kind in type(model).__mro__}
    for name in family & LATER_PARAMETERS.keys():
        model.__dict__.update(LATER_PARAMETERS[name] | model.__dict__)
    if not hasattr(model, "classes_"):
        return model
    model._keep_defaults(_released_defaults(model, family))
    if family & {"TunedLDA", "FusedLDA"}:
        model.stack_ = _stack(model.__dict__)
    return model


def _released_defaults(model: Any, family: set[str]) -> dict[str, Any]:
    n_labels = len(model.classes_)
    if "RAkEL" in family:
        return {"n_label_sets": 2 * n_labels}
    if "LabeledLDA" in family:
        training, testing = (64, 8) if model.algorithm == "gibbs" else (8, 32)
        testing = {"gibbs": 8, "expected": 16}.get(model.inference, testing)
        return {"n_sweeps": training, "n_test_sweeps": testing, "doc_label_prior": 50.0 / n_labels}
    if "DependencyLDA" in family:
        row = TABLE_3[min(TABLE_3, key=lambda count: abs(count - n_labels))]
        names = ("n_topics", "topic_label_prior", "test_topic_prior_sum")
        sweeps = {"n_sweeps": 16, "n_test_sweeps": 16 if model.inference == "expected" else 32}
        return sweeps | dict(zip(names, row, strict=True))
    return {}


def _stack(attributes: dict[str, Any]) -> Any:
    parts, old = attributes.pop("scorers_"), attributes.pop("stage_")
    tokens = values = "damped" if attributes["damping"] else "raw"
    if not attributes.get("tfidf", True):
        tokens, values = "presence", "raw"
    scorers: list[Scorer] = []
    if "topics" in parts:
        scorers.append(TopicScorer(FittedEstimator.of(parts["topics"]), tokens))
    if "linear" in parts:
        svm = FittedEstimator.of(parts["linear"])
        scorers.append(LinearScorer(svm, values, parts["linear_weights"]))
    views: list[Any] = ["words"] * len(scorers)
    proposer = AllLabels(len(attributes["classes_"]))
    panel = Panel(proposer, scorers, views, parts["label_share"], parts["known_words"], tokens)
    terms = Terms(old.low_, old.high_, old.mean_, old.spread_, old.knots_, curved_scale=0.3)
    [intercept] = old.intercept_.tolist()
    stage = DecisionStage(terms, old.coef_, intercept, old.label_changes_, least_probability=1e-12)
    return Stack(panel, stage, DecisionRule(attributes.pop("thresholds_")))
