"""Model files of formats 1 to 3."""

from typing import Any

from cflda.core.model import Model
from cflda.features.tokenizer import Tokenizer
from cflda.features.words import WordView
from cflda.legacy.old_models import (
    part_fields,
    second_model,
    shown_by_stack,
    stored_specification,
    third_model,
)
from cflda.legacy.version_1 import FirstDecoder
from cflda.models.fitted import FittedEstimator
from cflda.models.registry import ESTIMATOR_HOMES
from cflda.storage.manifest import Manifest
from cflda.storage.values import ValueReader

# In the order in which they were written, since a later one may refer to a part of an earlier.
_SECOND_KEYS = ("stack", "views", "one_label_from", "training_keys")
_THIRD_KEYS = (
    *("views", "stack", "documents", "held_out", "text_columns", "label_uris", "target_form"),
    *("word_keys", "text_keys"),
)


class LaterDecoder(ValueReader):
    """Reads formats 2 and 3, in which an estimator was a part under the name of its class."""

    def build(self, kind: str, values: dict[str, Any]) -> Any:
        if kind in ESTIMATOR_HOMES:
            return FittedEstimator(kind, values)
        if kind == "specification":
            return stored_specification(fitted=values.pop("estimator"), **values)
        return super().build(kind, part_fields(kind, values))


def read_old_model(manifest: Manifest) -> Model:
    settings = manifest.plain("tokenizer", dict | None)
    tokenizer = None if settings is None else Tokenizer(**settings)
    words = WordView(manifest.plain("vocabulary", list[str]), tokenizer)
    labels = manifest.plain("labels", list[str])
    if manifest.version == 1:
        manifest.decoder = FirstDecoder(manifest.array)
        fitted = FittedEstimator.of(manifest.value("estimator", object))
        fitted.build()
    else:
        manifest.decoder = LaterDecoder(manifest.array)
        fitted = manifest.value("estimator", FittedEstimator)
    keys = {1: (), 2: _SECOND_KEYS, 3: ("specification", *_THIRD_KEYS)}[manifest.version]
    values = {key: manifest.value(key, object) for key in keys}
    values["cflda_version"] = manifest.written_by
    if manifest.version == 3:
        return third_model(fitted=fitted, words=words, labels=labels, **values)
    asked = shown_by_stack(values.get("stack"), values.get("views"), fitted)
    specification = stored_specification(manifest.plain("name", str), fitted, **asked)
    return second_model(specification, fitted, words, labels, **values)
