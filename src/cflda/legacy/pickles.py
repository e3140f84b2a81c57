"""From the attributes in an earlier release's pickle to today's."""

from typing import Any

from cflda.legacy.version_1 import upgrade
from cflda.legacy.version_2 import part_fields
from cflda.models.base import MultiLabelClassifier
from cflda.tagging.specification import Specification


def upgraded(kind: type, attributes: dict[str, Any]) -> dict[str, Any]:
    if issubclass(kind, MultiLabelClassifier):
        estimator: Any = kind.__new__(kind)
        vars(estimator).update(attributes)
        upgrade(estimator)
        return vars(estimator)
    return _tagger(**attributes) if "_trained" in attributes else part_fields(kind, attributes)


def _tagger(
    name: str,
    estimator: Any,
    _trained: Any,
    _recipe: Any = None,
    held_out: Any = None,
    _ranker: Any = None,
    **own: Any,
) -> dict[str, Any]:
    asked = vars(_recipe) if _recipe else {}
    model = _trained and _trained.text_model(asked, held_out=held_out, cflda_version="0.1.0")
    specification = model.specification if model else Specification(name, estimator, **asked)
    return own | {"_specification": specification, "_trained": model}
