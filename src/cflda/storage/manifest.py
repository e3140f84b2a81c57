"""Writing and reading a model file's named values. Whatever goes wrong names the file."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from cflda import __version__
from cflda.atomic import atomic_path
from cflda.checks import check_path
from cflda.errors import InputError, ModelFileError, input_error
from cflda.storage.archive import ArchiveReader, is_model_file, write_archive
from cflda.storage.values import UnknownNameError, ValueReader, ValueWriter, conforms

# Raise this when an older release would misread a new file, and go on reading every older one.
FORMAT_VERSION = 3
Model = TypeVar("Model")


class Manifest:
    """An open file's values, each held to a type."""

    def __init__(self, archive: ArchiveReader, source: str) -> None:
        self._values, self.array = archive.manifest(), archive.array
        self.version = self.plain("format_version", int)
        if self.version < 1:
            raise ValueError(f"there is no format version {self.version}")
        self.written_by = str(self._values.get("cflda_version", "?"))[:20]
        self.guard = partial(_explained, source, self.written_by)
        # What a later release has added must show now, not when the estimator is first used.
        is_later = _numbers(self.written_by) > _numbers(__version__)
        self.decoder = ValueReader(self.array, None if is_later else self.guard)

    def plain(self, key: str, hint: Any) -> Any:
        """A value in JSON's own types."""
        if not isinstance(self._values, dict) or key not in self._values:
            raise ValueError(f"its manifest has no {key}")
        return _checked(key, self._values[key], hint)

    def value(self, key: str, hint: Any) -> Any:
        return _checked(key, self.decoder.decode(self.plain(key, Any)), hint)

    def names(self, key: str) -> list[str]:
        names = self.plain(key, list)
        if set(map(type, names)) != {str} or len(set(names)) < len(names):
            raise ValueError(f"its {key} must be distinct names")
        return names


def write_file(path: str | os.PathLike[str], values: dict[str, Any], plain: dict[str, Any]) -> None:
    """Write the file atomically: if this fails or is killed, the old file stays whole."""
    check_path("path", path)
    encoder, versions = (
        ValueWriter(),
        {"format_version": FORMAT_VERSION, "cflda_version": __version__},
    )
    manifest = versions | {key: encoder.encode(value) for key, value in values.items()} | plain
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{path}: a model can only be saved as an ordinary file.")
        with atomic_path(path) as temporary:
            write_archive(temporary, manifest, encoder.arrays)
    except OSError as error:
        raise _unwritable(Path(path), error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    in_the_way = [folder for folder in path.parents if os.path.isfile(folder)]  # noqa: PTH113
    cause = f"{in_the_way[0]} is a file, not a folder" if in_the_way else error.strerror or error
    ours: Any = input_error(type(error), f"{path}: the model can't be saved there: {cause}.")
    ours.errno, ours.strerror, ours.filename = error.errno, error.strerror, str(path)
    return ours


def read_file(path: str | os.PathLike[str], read: Callable[[Manifest], Model]) -> Model:
    """What `read` makes of a file. Whatever is wrong with it is a `ModelFileError`."""
    check_path("path", path)
    try:
        with Path(path).open("rb") as file:
            if not file.seekable():
                raise ModelFileError(f"{path}: a model must be a file, not a pipe.")
            if not is_model_file(file):
                raise ModelFileError(f"{path}: this is not a cflda model file.")
            size = file.seek(0, os.SEEK_END)
            with _explained(str(path), "?"), zipfile.ZipFile(file) as archive:
                manifest = Manifest(ArchiveReader(archive, size), str(path))
                with manifest.guard():
                    if manifest.version > FORMAT_VERSION:
                        raise UnknownNameError(f"format version {manifest.version}")
                    return read(manifest)
    except OSError as error:
        raise ModelFileError(f"{path}: {error.strerror or error}.") from None


@contextmanager
def _explained(source: str, written_by: str) -> Iterator[None]:
    try:
        yield
    except (ModelFileError, MemoryError):
        raise
    except UnknownNameError as unknown:
        raise ModelFileError(
            f"{source}: cflda {written_by} wrote this model with {unknown}, which cflda "
            f"{__version__} doesn't know. Upgrade cflda to read it or, for a part of your own, "
            "import its module first."
        ) from None
    # Which errors zipfile, zlib, json, NumPy and SciPy raise on bad bytes is not documented.
    except Exception as error:
        cut_short = "not a zip file" in str(error)
        cause = "its end is missing" if cut_short else " ".join(str(error).split()).rstrip(".")
        cause = cause or type(error).__name__
        raise ModelFileError(f"{source}: the model file is damaged: {cause:.200}.") from error


def _checked(key: str, value: Any, hint: Any) -> Any:
    if not conforms(value, hint):
        raise ValueError(f"its manifest has no valid {key}")
    return value


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)]
