"""The models by name."""

from importlib import import_module
from typing import Any, NamedTuple

from cflda.errors import InputError


class NamedModel(NamedTuple):
    """An estimator, and its settings that differ from the class's defaults."""

    module: str
    estimator: str
    settings: dict[str, Any]


_LABELED = ("cflda.models.topics.labeled_lda", "LabeledLDA")
_DEPENDENCY = ("cflda.models.topics.dependency_lda", "DependencyLDA")
_SVM = ("cflda.models.linear.svm", "LinearSVM")
_RAKEL = ("cflda.models.trees.rakel", "RAkEL")

NAMED_MODELS = {
    "l-lda": NamedModel(*_LABELED, {}),
    "wl-lda-v": NamedModel(*_LABELED, {"weighting": "class-frequency", "algorithm": "variational"}),
    "wl-lda-g": NamedModel(*_LABELED, {"weighting": "class-frequency"}),
    "dep-lda": NamedModel(*_DEPENDENCY, {}),
    "wd-lda": NamedModel(*_DEPENDENCY, {"weighting": "class-frequency"}),
    "svm": NamedModel(*_SVM, {}),
    "rakel": NamedModel(*_RAKEL, {}),
    "svm-selected": NamedModel(*_SVM, {"selector": "chi-square"}),
    "rakel-selected": NamedModel(*_RAKEL, {"selector": "chi-square"}),
    "chi-lda": NamedModel(*_DEPENDENCY, {"weighting": "chi-square"}),
    "tuned-lda": NamedModel("cflda.models.stacking.presets", "TunedLDA", {}),
    "fused": NamedModel("cflda.models.stacking.presets", "FusedLDA", {}),
}
MODEL_NAMES = tuple(NAMED_MODELS)
DEFAULT_MODEL = "fused"
ESTIMATOR_HOMES = {model.estimator: model.module for model in NAMED_MODELS.values()}


def estimator_class(kind: str) -> Any:
    """Our estimator of this class name, or None."""
    return getattr(import_module(ESTIMATOR_HOMES[kind]), kind) if kind in ESTIMATOR_HOMES else None


def kind_of(estimator: type) -> str | None:
    """The name of an estimator's class, if that is ours."""
    is_ours = ESTIMATOR_HOMES.get(estimator.__name__) == estimator.__module__
    return estimator.__name__ if is_ours else None


def make_model(name: str, **params: Any) -> Any:
    """Return the named estimator with the paper's settings, changed by any `params`.

    A score is θ, the label's share of the document, in the topic models; a calibrated probability
    in `tuned-lda` and `fused`; the margin in the SVM; and the share of the trees' votes in RAkEL.

    Examples
    --------
    >>> make_model("wd-lda", random_state=0)
    DependencyLDA(random_state=0, weighting='class-frequency')
    """
    from cflda.checks import check_keywords  # `cflda --help` reads this module, without NumPy

    if not isinstance(name, str) or name not in NAMED_MODELS:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(NAMED_MODELS)}.")
    named = NAMED_MODELS[name]
    model = getattr(import_module(named.module), named.estimator)(**named.settings)
    check_keywords(name, "parameter", params, model.get_params(deep=False))
    return model.set_params(**params)
