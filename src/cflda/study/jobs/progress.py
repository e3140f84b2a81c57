"""One progress display in place of Snakemake's pages of job blocks, which go to a log."""

import logging
import sys
import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from cflda.escaping import terminal_text

# Beside a fit, in the units of a run's cost.
_SMALL_JOB = 0.3


class ProgressDisplay(logging.Handler):
    """Follows the events that Snakemake gives its logger plugins, until it is closed."""

    def __init__(self, costs: Mapping[int, float | None], log: Path) -> None:
        """`costs` has each job that is to run, by its number."""
        super().__init__()
        self._costs = {number: cost or _SMALL_JOB for number, cost in costs.items()}
        self._done: set[int] = set()
        self._doing, self._began, self._log = "", time.monotonic(), log
        self.errors: list[str] = []
        [self._terminal] = [each for each in logger.handlers if each.name == "DefaultStreamHandler"]
        file = logging.FileHandler(log, "w", encoding="utf-8")
        file.formatter, file.filters = self._terminal.formatter, self._terminal.filters
        logger.removeHandler(self._terminal)
        logger.addHandler(file)
        logger.addHandler(self)
        columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        self._bar = Progress(*columns, console=console, transient=True, refresh_per_second=2)
        self._task = self._bar.add_task("Starting", total=1)
        self._bar.start()

    def emit(self, record: logging.LogRecord) -> None:
        facts = vars(record)
        if facts.get("event") == LogEvent.JOB_INFO:
            self._doing = terminal_text(facts["rule_msg"] or "")
        elif facts.get("event") == LogEvent.JOB_FINISHED:
            self._done.add(facts["job_id"])
        elif record.levelno >= logging.ERROR:
            self.errors.append(self._terminal.format(record))
        share = sum(self._costs.get(number, 0) for number in self._done) / sum(self._costs.values())
        left = time_left(share, time.monotonic() - self._began)
        description = f"{len(self._done)} of {len(self._costs)} jobs, {left}. {self._doing}"
        self._bar.update(self._task, completed=share, description=description)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.refresh()
            self._bar.stop()
            print(f"The log is {self._log}", file=sys.stderr)
        super().close()


def time_left(share_done: float, seconds: float) -> str:
    """By the jobs' costs so far. Too few of them say nothing."""
    if share_done < 0.02:
        return "time left unknown"
    return f"about {timedelta(seconds=round(seconds * max(1 / share_done - 1, 0)))} left"
