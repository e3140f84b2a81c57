"""Saving and loading a trained model with its words and labels."""

import os
import zipfile
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from cflda import __version__
from cflda.atomic import atomic_path
from cflda.corpus.tokenizer import Tokenizer
from cflda.corpus.vectorizer import Vectorizer
from cflda.errors import InputError, ModelFileError
from cflda.models.base import MultiLabelClassifier
from cflda.storage.archive import MANIFEST, ArchiveReader, starts_like_a_model, write_archive
from cflda.storage.values import UnknownNameError, decode, encode

# Raise this when an older release would misread a new file, and go on reading every older one.
FORMAT_VERSION = 1


class TrainedModel(NamedTuple):
    """All that a model file holds."""

    name: str
    estimator: MultiLabelClassifier
    vectorizer: Vectorizer
    labels: list[str]


def save_model(model: TrainedModel, path: str | os.PathLike[str]) -> None:
    """Write the file atomically: if this fails or is killed, the old file stays whole."""
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{path}: a model can only be saved as an ordinary file.")
    tokenizer = model.vectorizer.tokenizer
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format_version": FORMAT_VERSION,
        "cflda_version": __version__,
        "name": model.name,
        "estimator": encode(model.estimator, arrays),
        "labels": model.labels,
        "tokenizer": None if tokenizer is None else tokenizer.settings(),
        "vocabulary": list(model.vectorizer.vocabulary),
    }
    with atomic_path(path) as temporary:
        write_archive(temporary, manifest, arrays)


def load_model(path: str | os.PathLike[str], n_jobs: int | None = None) -> TrainedModel:
    """Read and check a file. Whatever is wrong with it is a `ModelFileError`."""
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
        estimator = decode(_field(manifest, "estimator", dict), archive.array, n_jobs)
    except UnknownNameError as unknown:
        raise ModelFileError(
            f"{source}: cflda {manifest.get('cflda_version', '?')!s:.20} wrote this model with "
            f"{unknown}, which cflda {__version__} doesn't know. Upgrade cflda to read it."
        ) from None
    vocabulary, labels = _names(manifest, "vocabulary"), _names(manifest, "labels")
    _check_estimator(estimator, len(vocabulary), len(labels))
    settings = _field(manifest, "tokenizer", dict, type(None))
    tokenizer = None if settings is None else Tokenizer.from_settings(settings)
    name = _field(manifest, "name", str)
    return TrainedModel(name, estimator, Vectorizer(vocabulary, tokenizer), labels)


def _field(manifest: Any, key: str, *kinds: type) -> Any:
    if not isinstance(manifest, dict) or key not in manifest or type(manifest[key]) not in kinds:
        raise ValueError(f"its manifest has no valid {key}")
    return manifest[key]


def _names(manifest: Any, key: str) -> list[str]:
    names = _field(manifest, key, list)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < max(len(names), 1):
        raise ValueError(f"its {key} must be distinct names")
    return names


def _check_estimator(estimator: Any, n_words: int, n_labels: int) -> None:
    if not isinstance(estimator, MultiLabelClassifier):
        raise ValueError("it holds no model")
    if type(estimator.n_features_in_) is not int or estimator.n_features_in_ != n_words:
        raise ValueError("its vocabulary doesn't fit its model")
    classes = estimator.classes_
    if not isinstance(classes, np.ndarray) or not np.array_equal(classes, np.arange(n_labels)):
        raise ValueError("its labels don't fit its model")
    if estimator.multilabel_ is not True or np.dtype(estimator.label_dtype_).kind not in "biuf":
        raise ValueError("its model doesn't give label sets")
    if type(estimator.seed_) is not int or not 0 <= estimator.seed_ < 2**31:
        raise ValueError("its seed is not valid")
    estimator.check_state()
