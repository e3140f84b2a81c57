"""Writing and reading a model file's named values. Whatever goes wrong names the file."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from cflda.atomic import atomic_path
from cflda.checks import check_path
from cflda.errors import InputError, ModelFileError, input_error
from cflda.state import FORMAT_VERSION, UnknownNameError, conforms
from cflda.storage.archive import ArchiveReader, is_model_file, write_archive
from cflda.storage.values import ValueReader, ValueWriter
from cflda.version import __version__

Contents = TypeVar("Contents")


class Manifest:
    """An open file's values, each held to a type."""

    def __init__(self, archive: ArchiveReader, code: Sequence[Any] = ()) -> None:
        self._values, self.array = archive.manifest(), archive.array
        self.version = self.plain("format_version", int)
        if self.version < 1:
            raise ValueError(f"there is no format version {self.version}")
        self.written_by = str(self._values.get("cflda_version", "?"))[:20]
        self.is_from_later_release = _numbers(self.written_by) > _numbers(__version__)
        self.decoder = ValueReader(self.array, code)

    def plain(self, key: str, hint: Any) -> Any:
        """A value in JSON's own types."""
        if not isinstance(self._values, dict) or key not in self._values:
            raise ValueError(f"its manifest has no {key}")
        return _checked(key, self._values[key], hint)

    def value(self, key: str, hint: Any) -> Any:
        return _checked(key, self.decoder.decode(self.plain(key, Any)), hint)


def write_file(path: str | os.PathLike[str], values: dict[str, Any]) -> None:
    """Write the file atomically: if this fails or is killed, the old file stays whole."""
    check_path("path", path)
    encoder = ValueWriter()
    manifest = _manifest(values, encoder)
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{path}: a model can only be saved as an ordinary file.")
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            write_archive(file, manifest, encoder.arrays)
    except OSError as error:
        raise _unwritable(Path(path), error) from None


def as_bytes(values: dict[str, Any]) -> tuple[bytes, list[Any]]:
    """For a pickle: the file's bytes, and the user's code that those refer to."""
    code, file = list[Any](), io.BytesIO()
    encoder = ValueWriter(code)
    write_archive(file, _manifest(values, encoder), encoder.arrays)
    return file.getvalue(), code


def _manifest(values: dict[str, Any], encoder: ValueWriter) -> dict[str, Any]:
    versions = {"format_version": FORMAT_VERSION, "cflda_version": __version__}
    return versions | {key: encoder.encode(value) for key, value in values.items()}


def _unwritable(path: Path, error: OSError) -> InputError:
    in_the_way = [folder for folder in path.parents if os.path.isfile(folder)]  # noqa: PTH113
    cause = f"{in_the_way[0]} is a file, not a folder" if in_the_way else error.strerror or error
    ours: Any = input_error(type(error), f"{path}: the model can't be saved there: {cause}.")
    ours.errno, ours.strerror, ours.filename = error.errno, error.strerror, str(path)
    return ours


def read_file(path: str | os.PathLike[str], read: Callable[[Manifest], Contents]) -> Contents:
    """What `read` makes of a file. Whatever is wrong with it is a `ModelFileError`."""
    check_path("path", path)
    try:
        with Path(path).open("rb") as file:
            if not file.seekable():
                raise ModelFileError(f"{path}: a model must be a file, not a pipe.")
            return read_stream(file, str(path), read)
    except OSError as error:
        raise ModelFileError(f"{path}: {error.strerror or error}.") from None


def read_stream(
    file: BinaryIO, source: str, read: Callable[[Manifest], Contents], code: Sequence[Any] = ()
) -> Contents:
    """The same for an open file, or for what `as_bytes` gave."""
    if not is_model_file(file):
        raise ModelFileError(f"{source}: this is not a cflda model file.")
    size = file.seek(0, os.SEEK_END)
    with _explained(source, "?"), zipfile.ZipFile(file) as archive:
        manifest = Manifest(ArchiveReader(archive, size), code)
        with _explained(source, manifest.written_by):
            if manifest.version > FORMAT_VERSION:
                raise UnknownNameError(f"format version {manifest.version}")
            return read(manifest)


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
