"""Finding and loading `module:name`, a researcher's own classifier or weight."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from cflda.errors import CfldaError

# The folders of the config files. Jobs inherit it.
FOLDERS_VARIABLE = "CFLDA_CODE_FOLDERS"


class OwnCodeError(CfldaError):
    """A mistake in a researcher's module."""


def is_reference(value: Any) -> bool:
    """Whether a config's value is `module:name`, and not one of our names."""
    return isinstance(value, str) and ":" in value


def look_in(folders: Iterable[str | Path]) -> None:
    """Have this process and its jobs find modules in these folders before installed ones."""
    resolved = dict.fromkeys(str(Path(folder).resolve()) for folder in folders)
    os.environ[FOLDERS_VARIABLE] = os.pathsep.join(resolved)


def code_folders() -> list[str]:
    return list(filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)))


def load(reference: str) -> Any:
    """Import the module, and return what it has under the name."""
    module, _, name = reference.partition(":")
    sys.path[:0] = [folder for folder in code_folders() if folder not in sys.path]
    # Cached bytecode misses an edit of the same length within the same second.
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with blamed_on(reference):
            return reduce(getattr, name.split("."), import_module(module))
    finally:
        sys.dont_write_bytecode = caching


@contextmanager
def blamed_on(reference: str) -> Iterator[None]:
    """Turn any error into one line that names their code. The job's log gets the traceback."""
    try:
        yield
    except OwnCodeError:
        raise
    except CfldaError as error:
        raise OwnCodeError(f"Error in {reference}: {error}") from None
    except Exception as error:
        traceback.print_exc()
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if str(Path(frame.filename).parent) in code_folders()]
        place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise OwnCodeError(f"Error in {reference}{place}: {cause:.500}") from None
