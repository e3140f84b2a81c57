"""Files that the command writes: checked before the work, and replaced only after it."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from cflda.atomic import atomic_path
from cflda.errors import InputError

_NOT_PLAIN = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".bz2", ".xz", ".zip")


def check_output(output: str, *inputs: str | None, stream: bool = False, plain: str = "") -> None:
    """Raise `InputError` if `output` can't be written, or is one of the `inputs`.

    With `stream`, it may also be standard output (-), a pipe or a device. `plain` names the
    suffixes to advise, if its name must not promise a workbook, tabs or compression.
    """
    path = Path(output)
    if plain and output.lower().endswith(_NOT_PLAIN):
        raise InputError(f"{output}: this verb writes plain CSV or JSON. Name it {plain}.")
    if output == "-" or _is_special(path):
        if stream:
            return
        raise InputError(f"{output}: this output must be an ordinary file.")
    if path.is_dir() or output.endswith(("/", os.sep)):
        raise InputError(f"{output or '.'}: this is a folder. Give a file's name.")
    if any(_is_same_file(path, source) for source in inputs if source is not None):
        raise InputError(f"{output}: this is also an input, and writing would destroy it.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{output}: the file is read-only.")
    try:
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as error:  # RuntimeError is a loop of links.
        cause = getattr(error, "strerror", error)
        raise InputError(f"{output}: can't write there: {cause}.") from None


@contextmanager
def open_output(output: str) -> Iterator[TextIO]:
    """Yield standard output for -, or else a file that appears only if the block succeeds."""
    if output == "-":
        yield sys.stdout
    elif _is_special(Path(output)):
        with _open_text(Path(output)) as stream:
            yield stream
    else:
        with atomic_path(output) as temporary, _open_text(temporary) as stream:
            yield stream


def _open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def _is_special(path: Path) -> bool:
    """A pipe or a device, which renaming a file over it would destroy."""
    return path.exists() and not (path.is_file() or path.is_dir())


def _is_same_file(path: Path, source: str) -> bool:
    with suppress(OSError, AttributeError):
        other = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        return os.path.samestat(path.stat(), other)
    return False
