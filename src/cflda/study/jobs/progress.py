"""One progress display in place of Snakemake's pages of job blocks, which go to a log."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from cflda.escaping import terminal_text

WATCHED_VARIABLE = "CFLDA_WATCHED"
_PLAN = "cflda plan: "
_STARTED = re.compile(r"Job \d+: (.*)")
_FINISHED = re.compile(r"Finished jobid: (\d+)")
# Beside a fit, in the units of a run's cost.
_SMALL_JOB = 0.3
_LAST_LINES = 25


def announce(jobs: Iterable[tuple[int, float | None]], log: Path) -> None:
    """From within the workflow: tell a watcher each job's number and cost, and where to log."""
    if os.environ.get(WATCHED_VARIABLE):
        costs = {number: cost or _SMALL_JOB for number, cost in jobs}
        print(_PLAN + json.dumps([costs, str(log)]), file=sys.stderr, flush=True)


def watch(command: list[str]) -> int:
    """Run Snakemake under a progress bar, and return its status.

    If it starts no jobs, as in a dry run or after a mistake, all that it said is shown.
    """
    console, environment = Console(stderr=True), os.environ | {WATCHED_VARIABLE: "1"}
    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with (
        tempfile.TemporaryFile("w+") as last_words,
        subprocess.Popen(
            command,
            stdout=last_words,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=environment,
        ) as process,
    ):
        signal.signal(signal.SIGINT, lambda *_: None)  # the terminal sends it to Snakemake too
        signal.signal(signal.SIGTERM, lambda number, _: process.send_signal(number))
        with Progress(*columns, console=console, transient=True, refresh_per_second=2) as progress:
            said, log = _follow(iter(process.stderr or ()), progress)
        status = process.wait()
        last_words.seek(0)
        words = last_words.read()
    if log is None or (status and not words.strip()):
        sys.stderr.writelines(said if log is None else said[-_LAST_LINES:])
    print(words, end="", flush=True)
    if log:
        print(f"The log is {log}", file=sys.stderr)
    return status if status >= 0 else 128 - status


def _follow(lines: Iterator[str], progress: Any) -> tuple[list[str], Path | None]:
    task, said = progress.add_task("Planning", total=None), []
    for line in lines:
        if line.startswith(_PLAN):
            break
        said.append(line)
    else:
        return said, None
    costs, log = json.loads(line.removeprefix(_PLAN))
    done, began, doing = set(), time.monotonic(), ""
    with Path(log).open("w", encoding="utf-8", buffering=1) as file:
        file.writelines(said)
        for line in lines:
            file.write(line)
            said.append(line)
            if started := _STARTED.match(line):
                doing = terminal_text(started[1])
            elif finished := _FINISHED.match(line):
                done.add(finished[1])
            share = sum(costs.get(number, 0) for number in done) / sum(costs.values())
            left = time_left(share, time.monotonic() - began)
            description = f"{len(done)} of {len(costs)} jobs, {left}. {doing}"
            progress.update(task, total=1, completed=share, description=description)
    return said, Path(log)


def time_left(share_done: float, seconds: float) -> str:
    """By the jobs' costs so far. Too few of them say nothing."""
    if share_done < 0.02:
        return "time left unknown"
    return f"about {timedelta(seconds=round(seconds * max(1 / share_done - 1, 0)))} left"
