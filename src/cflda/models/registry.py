"""The models by name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from cflda.errors import InputError

if TYPE_CHECKING:
    from cflda.models.base import MultiLabelClassifier


class Recipe(NamedTuple):
    """A named model: an estimator, and its settings that differ from the class's defaults."""

    module: str
    estimator: str
    settings: dict[str, Any]


_LABELED = ("cflda.models.labeled_lda", "LabeledLDA")
_DEPENDENCY = ("cflda.models.dependency_lda", "DependencyLDA")
_SVM = ("cflda.models.svm", "LinearSVM")
_RAKEL = ("cflda.models.rakel", "RAkEL")

RECIPES = {
    "l-lda": Recipe(*_LABELED, {}),
    "wl-lda-v": Recipe(*_LABELED, {"weighting": "class-frequency", "algorithm": "variational"}),
    "wl-lda-g": Recipe(*_LABELED, {"weighting": "class-frequency"}),
    "dep-lda": Recipe(*_DEPENDENCY, {}),
    "wd-lda": Recipe(*_DEPENDENCY, {"weighting": "class-frequency"}),
    "svm": Recipe(*_SVM, {}),
    "rakel": Recipe(*_RAKEL, {}),
    "svm-selected": Recipe(*_SVM, {"selector": "chi-square"}),
    "rakel-selected": Recipe(*_RAKEL, {"selector": "chi-square"}),
    "chi-lda": Recipe(*_DEPENDENCY, {"weighting": "chi-square"}),
    "tuned-lda": Recipe("cflda.models.tuned_lda", "TunedLDA", {}),
    "fused": Recipe("cflda.models.fused", "FusedLDA", {}),
}
MODEL_NAMES = tuple(RECIPES)


def make_model(name: str, **params: Any) -> "MultiLabelClassifier":
    """Return the named estimator with the paper's settings, changed by any `params`.

    >>> make_model("wd-lda", random_state=0)
    DependencyLDA(random_state=0, weighting='class-frequency')
    """
    if name not in RECIPES:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    model = getattr(import_module(recipe.module), recipe.estimator)(**recipe.settings)
    known = model.get_params(deep=False)
    for param in params:
        if param not in known:
            raise InputError(f"{name} has no parameter {param!r}. It has {', '.join(known)}.")
    return model.set_params(**params)
