"""The `cflda` command. Only a verb that runs imports NumPy or rich, so that help is quick."""

import gc
import mmap
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

import typer

from cflda.cli.app import app
from cflda.cli.output.messages import printed_notes, say
from cflda.errors import CfldaError

# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141
# Importing scikit-learn and numba makes so many objects that the usual 700 slow the start.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
LARGEST_LIBRARY = 2**28  # bytes, with room to spare


def main() -> NoReturn:
    """Run the command line, and exit."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The caller closed it.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    if status:
        with suppress(OSError):
            sys.stdout.flush()
        # An orderly exit would wait for the kernels' threads, and flush to a dead pipe again.
        os._exit(status)
    gc.freeze()  # or Python searches every module for cycles on its way out
    sys.exit(0)


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status. A user's mistake becomes a short message."""
    command = typer.main.get_command(app)
    try:
        with warnings.catch_warnings(), printed_notes():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            with command.make_context("cflda", list(arguments) or ["--help"]) as context:
                command.invoke(context)
        sys.stdout.flush()
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        verb = getattr(getattr(error, "ctx", None), "command_path", "cflda")
        say(f"Error: {error.format_message()}")
        say(f"Try '{verb} --help'.")
        return error.exit_code
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except CfldaError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("Out of memory. A model trained with --max-words needs less.")
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            place = f"{error.filename}: " if error.filename else ""
            return _fail(f"{place}{error.strerror}.")
        if _is_short_of_addresses():
            return _fail(
                f"Out of memory ({type(error).__name__}). If `ulimit -v` sets a limit, raise it: "
                "libraries and threads reserve far more than they use."
            )
        if isinstance(error, OSError):
            return _fail(f"{error}.")
        raise
    return 0


def _is_short_of_addresses() -> bool:
    """Then loading a library or starting a thread fails, with an error of any kind."""
    try:
        mmap.mmap(-1, LARGEST_LIBRARY).close()
    except (OSError, MemoryError):
        return True
    return False


def _fail(message: str) -> int:
    say(f"Error: {message}")
    return 1
