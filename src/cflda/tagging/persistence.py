"""A tagger's model to and from a file, and its pickle, which holds the same bytes."""

import io
import os
from dataclasses import replace
from typing import Any

from cflda.core.model import Model
from cflda.core.specification import Specification
from cflda.legacy.files import read_old_model
from cflda.state import FORMAT_VERSION
from cflda.storage.manifest import Manifest, as_bytes, read_file, read_stream, write_file


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    without_code = replace(model, specification=model.specification.without_code())
    write_file(path, without_code.stored_values())


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read and check a file. Whatever is wrong with it is a `ModelFileError`."""
    return read_file(path, _checked_model)


def pack(specification: Specification, model: Model | None) -> dict[str, Any]:
    """The model's file with the specification for the next `fit`, and the code that those name."""
    values = {} if model is None else model.stored_values()
    file, code = as_bytes(values | {"next_specification": specification})
    return {"file": file, "code": code, "is_fitted": model is not None}


def unpack(file: bytes, code: list[Any], is_fitted: bool) -> tuple[Specification, Model | None]:
    """Undo `pack`."""

    def read(manifest: Manifest) -> tuple[Specification, Model | None]:
        model = _model(manifest) if is_fitted else None
        return manifest.value("next_specification", Specification), model

    return read_stream(io.BytesIO(file), "the pickle", read, code)


def _checked_model(manifest: Manifest) -> Model:
    model = _model(manifest)
    model.check()
    return model


def _model(manifest: Manifest) -> Model:
    if manifest.version < FORMAT_VERSION:
        return read_old_model(manifest)
    return Model.from_manifest(manifest)
