"""The one rule for the files that verbs write.

An output may replace an earlier output of its own kind that holds nobody's work. Anything else
needs --force, and nothing may replace an input.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from cflda.atomic import atomic_path
from cflda.cli.output.checksum import attach_checksum, differs_from_attached
from cflda.errors import InputError
from cflda.formats.folder import is_read

_NOT_PLAIN = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".bz2", ".xz", ".zip")


class Kind(NamedTuple):
    """A kind of output, and how to know one that nobody has worked on."""

    name: str
    is_untouched: Callable[[Path], bool]  # may raise ValueError for a file of another kind
    streams: bool = True  # whether standard output (-), a pipe or a device will do
    suffixes: str = ""  # to advise, if its name must not promise a workbook, tabs or compression


class Outputs:
    """All that one run of a verb writes. Claim each output before the work begins."""

    def __init__(self, inputs: Iterable[str], *, force: bool) -> None:
        self._inputs = list(inputs)
        self._force = force
        self._claimed: set[str] = set()

    def claim(self, name: str, kind: Kind) -> "Output":
        """Raise `InputError` unless an output of this kind may be written there."""
        if kind.suffixes and name.lower().endswith(_NOT_PLAIN):
            advice = f"Name it {kind.suffixes}."
            raise InputError(f"{name}: this verb writes plain CSV or JSON. {advice}")
        place = name if name == "-" else os.path.realpath(name)
        if place in self._claimed:
            raise InputError(f"{name}: two outputs can't share this. Give each another place.")
        self._claimed.add(place)
        output = Output(name, kind, self._inputs, self._force)
        if not _is_stream(name):
            _check_writable(name)
            output.check()
        elif not kind.streams:
            raise InputError(f"{name}: this output must be an ordinary file.")
        return output


@dataclass(frozen=True)
class Output:
    """A place that has been claimed."""

    name: str
    kind: Kind
    inputs: list[str]
    force: bool

    def check(self) -> None:
        """Raise `InputError` if what is there now must be kept."""
        path = Path(self.name).resolve()
        if any(_is_same_file(path, source) for source in self.inputs):
            raise InputError(f"{self.name}: this is also an input, and writing would destroy it.")
        for folder in self.inputs:
            for parent in path.parents:
                if _is_same_file(parent, folder) and (
                    is_read(path.relative_to(parent)) or not self._is_free(path)
                ):
                    raise InputError(
                        f"{self.name}: this is in the folder {folder}, whose files are inputs. "
                        "Write it somewhere else."
                    )
        if not (self.force or self._is_free(path)):
            raise InputError(
                f"{self.name} exists already, and may hold someone's work: it isn't "
                f"{self.kind.name} as cflda wrote it. Give another name, or --force to replace it."
            )

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield a temporary path, whose file takes this place if the block succeeds."""
        with atomic_path(self.name) as temporary:
            yield temporary
            attach_checksum(temporary)
            self.check()  # People type while a job runs.

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Yield standard output for -, or else a file that appears only if the block succeeds."""
        if self.name == "-":
            yield sys.stdout
        elif _is_stream(self.name):
            with _open_text(Path(self.name)) as stream:
                yield stream
        else:
            with self.replacing() as temporary, _open_text(temporary) as stream:
                yield stream

    def _is_free(self, path: Path) -> bool:
        try:
            if not path.exists() or not path.stat().st_size:
                return True
            return not differs_from_attached(path) and self.kind.is_untouched(path)
        except (OSError, ValueError, RecursionError):
            return False


def _check_writable(name: str) -> None:
    path = Path(name)
    if path.is_dir() or name.endswith(("/", os.sep)):
        raise InputError(f"{name or '.'}: this is a folder. Give a file's name.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{name}: the file is read-only.")
    try:
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as error:  # RuntimeError is a loop of links.
        cause = getattr(error, "strerror", error)
        raise InputError(f"{name}: can't write there: {cause}.") from None


def _open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def _is_stream(name: str) -> bool:
    """Standard output, or a pipe or a device, which renaming a file over it would destroy."""
    path = Path(name)
    return name == "-" or (path.exists() and not (path.is_file() or path.is_dir()))


def _is_same_file(path: Path, source: str) -> bool:
    with suppress(OSError, AttributeError):
        other = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        return os.path.samestat(path.stat(), other)
    return False
