"""Tables on standard output, and progress on standard error."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from cflda.escaping import terminal_text

Result = TypeVar("Result")
# A longer cell sticks out, so that it doesn't push every other row off the screen.
MAX_COLUMN_WIDTH = 40


class OutputConsole(Console):
    """Standard output, which takes no text for markup and leaves a closed pipe to `run`."""

    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def print_table(rows: Iterable[Iterable[str]], align: str) -> None:
    """Print one line a row, cutting nothing. `align` has a < or > for each column."""
    cells = [[terminal_text(cell) for cell in row] for row in rows]
    widths = [min(max(map(cell_len, c)), MAX_COLUMN_WIDTH) for c in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for cell, width, side in zip(row, widths, align, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(cell + padding if side == "<" else padding + cell)
        print("  ".join(padded).rstrip())


@contextmanager
def progress_bar(
    description: str, total: float | None = None, *, wanted: bool = True
) -> Iterator[Callable[..., None]]:
    """Show a bar, only on a terminal. Yields a function of `completed` and `description`."""
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    progress = Progress(
        *columns,
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = progress.add_task(description, total=total)
    if wanted and sys.stderr.isatty():
        with progress:
            yield lambda **state: progress.update(task, **state)
    else:
        yield lambda **state: None


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do long work on another thread: compiled code would keep Ctrl-C waiting until it returns."""
    outcome: Future[Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.2)  # On Windows, Ctrl-C doesn't end a wait.
    return outcome.result()
