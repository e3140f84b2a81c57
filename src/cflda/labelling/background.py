"""The learner in a process of its own. In a thread, its Python code would keep the page waiting."""

import multiprocessing
import os
import signal
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from cflda.errors import CfldaError, InputError
from cflda.formats.notes import quietly

if TYPE_CHECKING:
    from cflda.labelling.learner import Learner

NICENESS = 10


class Background:
    """Calls a learner's methods, one at a time. If its process dies, the next call starts one."""

    def __init__(self, learner: "Learner") -> None:
        self._learner, self._turn, self._is_closed = learner, Lock(), False
        self._process: Any = None

    def call(self, method: str, *arguments: Any) -> Any:
        """Wait for the result. Any failure is an `InputError`, fit to show."""
        with self._turn:
            try:
                if not (self._is_closed or (self._process and self._process.is_alive())):
                    self._start()
                self._pipe.send((method, arguments))
                result, fault = self._pipe.recv()
            except (EOFError, OSError):
                result, fault = None, "Training was cut off. It may have run out of memory."
        if fault:
            raise InputError(fault)
        return result

    def close(self) -> None:
        self._is_closed = True
        if self._process:
            self._process.terminate()
            self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_answer_calls, args=[theirs], daemon=True)
        process.start()
        self._process = process
        theirs.close()
        self._pipe.send(self._learner)


def _answer_calls(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(AttributeError, OSError):
        os.nice(NICENESS)
    warnings.simplefilter("ignore")
    # Slow imports wait until now, since a Ctrl-C during one would print a traceback.
    from cflda.features.sentences import remembering

    with suppress(EOFError, OSError), quietly():
        learner = pipe.recv()
        with remembering(learner.n_jobs):
            while True:
                method, arguments = pipe.recv()
                pipe.send(_outcome(getattr(learner, method), arguments))


def _outcome(method: Any, arguments: Any) -> tuple[Any, str | None]:
    try:
        return method(*arguments), None
    except (CfldaError, OSError) as fault:
        return None, str(fault)
    except Exception as fault:  # Whatever it is, people can go on labelling.
        return None, f"Training failed: {fault!r:.300}"


def _end_with_parent() -> None:
    """Even if that is killed, and so can't say."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
