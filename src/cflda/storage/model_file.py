"""Saving and loading a trained model with its words and labels."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from cflda import __version__
from cflda.atomic import atomic_path
from cflda.checks import check_jobs, check_path
from cflda.errors import InputError, ModelFileError, input_error
from cflda.features import ngrams  # noqa: F401 - so that a file can name its view
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import WORDS, View
from cflda.features.words import WordView
from cflda.models.base import MultiLabelClassifier
from cflda.models.stacking.stack import Stack
from cflda.state import check_array
from cflda.storage.archive import MANIFEST, ArchiveReader, starts_like_a_model, write_archive
from cflda.storage.values import Decoder, Encoder, UnknownNameError, conforms
from cflda.storage.version_1 import ReleasedDecoder

# Raise this when an older release would misread a new file, and go on reading every older one.
FORMAT_VERSION = 2
_SINCE_VERSION_2 = {
    "stack": Stack | None,
    "views": dict[str, View],
    "one_label_from": float | None,
    "training_keys": np.ndarray | None,
}


class TrainedModel(NamedTuple):
    """All that a model file holds. Pickles hold it too, by position, so new fields come last."""

    name: str
    estimator: MultiLabelClassifier  # a whole model over word counts
    words: WordView
    labels: list[str]
    views: Mapping[str, View] = {}  # those besides the words
    stack: Stack | None = None  # reads all views, and tags texts in the estimator's place
    # If each training document had one label: below this total probability a text is unknown.
    one_label_from: float | None = None
    training_keys: np.ndarray | None = None  # sorted checksums of the training documents


def save_model(model: TrainedModel, path: str | os.PathLike[str]) -> None:
    """Write the file atomically: if this fails or is killed, the old file stays whole."""
    check_path("path", path)
    encoder, tokenizer = Encoder(), model.words.tokenizer
    settings = None if tokenizer is None else _tokenizer_settings(tokenizer)
    manifest = {
        "format_version": FORMAT_VERSION,
        "cflda_version": __version__,
        "name": model.name,
        "estimator": encoder.encode(model.estimator),
        "stack": encoder.encode(model.stack),
        "views": encoder.encode(dict(model.views)),
        "one_label_from": model.one_label_from,
        "training_keys": encoder.encode(model.training_keys),
        "labels": model.labels,
        "tokenizer": settings,
        "vocabulary": model.words.vocabulary,
    }
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{path}: a model can only be saved as an ordinary file.")
        with atomic_path(path) as temporary:
            write_archive(temporary, manifest, encoder.arrays)
    except OSError as error:
        raise _unwritable(Path(path), error) from None


def _tokenizer_settings(tokenizer: Any) -> dict[str, Any]:
    if not Tokenizer.is_plain(tokenizer):
        raise InputError(
            f"A model file holds no code, so it can't keep how {type(tokenizer).__name__} splits "
            "text. Pickle the tagger, or change the texts before they reach it."
        )
    return tokenizer.without_code().settings()


def _unwritable(path: Path, error: OSError) -> InputError:
    in_the_way = [folder for folder in path.parents if os.path.isfile(folder)]  # noqa: PTH113
    cause = f"{in_the_way[0]} is a file, not a folder" if in_the_way else error.strerror or error
    ours: Any = input_error(type(error), f"{path}: the model can't be saved there: {cause}.")
    ours.errno, ours.strerror, ours.filename = error.errno, error.strerror, str(path)
    return ours


def load_model(path: str | os.PathLike[str], n_jobs: int | None = None) -> TrainedModel:
    """Read and check a file. Whatever is wrong with it is a `ModelFileError`."""
    check_path("path", path)
    check_jobs(n_jobs)
    try:
        with Path(path).open("rb") as file:
            if not file.seekable():
                raise ModelFileError(f"{path}: a model must be a file, not a pipe.")
            return _load(file, str(path), n_jobs)
    except OSError as error:
        raise ModelFileError(f"{path}: {error.strerror or error}.") from None


def _load(file: BinaryIO, source: str, n_jobs: int | None) -> TrainedModel:
    is_ours = starts_like_a_model(file.read(100))
    try:
        size = file.seek(0, os.SEEK_END)
        with zipfile.ZipFile(file) as archive:
            is_ours = is_ours or MANIFEST in archive.namelist()
            return _read(ArchiveReader(archive, size), source, n_jobs)
    except (ModelFileError, MemoryError):
        raise
    # Which errors zipfile, zlib, json, NumPy and SciPy raise on bad bytes is not documented.
    except Exception as error:
        if not is_ours:
            raise ModelFileError(f"{source}: this is not a cflda model file.") from None
        cut_short = "not a zip file" in str(error)
        cause = "its end is missing" if cut_short else " ".join(str(error).split()).rstrip(".")
        cause = cause or type(error).__name__
        raise ModelFileError(f"{source}: the model file is damaged: {cause:.200}.") from error


def _read(archive: ArchiveReader, source: str, n_jobs: int | None) -> TrainedModel:
    manifest = archive.manifest()
    version = _field(manifest, "format_version", int)
    if version < 1:
        raise ValueError(f"there is no format version {version}")
    try:
        if version > FORMAT_VERSION:
            raise UnknownNameError(f"format version {version}")
        decoder = (ReleasedDecoder if version == 1 else Decoder)(archive.array)
        estimator = decoder.decode(_field(manifest, "estimator", dict))
        later = {
            key: decoder.decode(_field(manifest, key, dict, float, type(None)))
            for key in (_SINCE_VERSION_2 if version > 1 else ())
        }
    except UnknownNameError as unknown:
        raise ModelFileError(
            f"{source}: cflda {manifest.get('cflda_version', '?')!s:.20} wrote this model with "
            f"{unknown}, which cflda {__version__} doesn't know. Upgrade cflda to read it or, for "
            "a part of your own, import its module first."
        ) from None
    settings = _field(manifest, "tokenizer", dict, type(None))
    tokenizer = None if settings is None else Tokenizer.from_settings(settings)
    words = WordView(_names(manifest, "vocabulary"), tokenizer)
    name, labels = _field(manifest, "name", str), _names(manifest, "labels")
    model = TrainedModel(name, estimator, words, labels, **later)
    _check(model)
    estimator.set_params(n_jobs=n_jobs)  # Its parts keep to one thread each, as after `fit`.
    return model


def _field(manifest: Any, key: str, *kinds: type) -> Any:
    if not isinstance(manifest, dict) or key not in manifest or type(manifest[key]) not in kinds:
        raise ValueError(f"its manifest has no valid {key}")
    return manifest[key]


def _names(manifest: Any, key: str) -> list[str]:
    names = _field(manifest, key, list)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < max(len(names), 1):
        raise ValueError(f"its {key} must be distinct names")
    return names


def _check(model: TrainedModel) -> None:
    if not isinstance(model.estimator, MultiLabelClassifier):
        raise ValueError("it holds no model")
    model.estimator.check_sizes(model.words.n_columns, len(model.labels))
    for name, hint in _SINCE_VERSION_2.items():
        if not conforms(getattr(model, name), hint):
            raise ValueError(f"its manifest has no valid {name}")
    if (keys := model.training_keys) is not None:
        check_array("training_keys", keys, (keys.size,), np.uint32)
    for view in model.views.values():
        view.check()
    if model.stack is not None:
        views = {**model.views, WORDS: model.words}
        model.stack.check({name: view.n_columns for name, view in views.items()}, len(model.labels))
