"""Running Snakemake for a command, and again without any data set that couldn't be had."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from cflda.study.project import ROOT

WATCHED_VARIABLE = "CFLDA_WATCHED"  # asks for the progress display
MISSING_VARIABLE = "CFLDA_MISSING_DATA"  # the sets to go without, and why, as JSON
REPLY_VARIABLE = "CFLDA_MISSING_REPLY"  # a file, in which the workflow names further such sets
SNAKEMAKE = ("-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"))


def missing_data() -> dict[str, str]:
    """From within the workflow: the data sets to go without, each with what went wrong."""
    return json.loads(os.environ.get(MISSING_VARIABLE, "{}"))


def reply(missing: dict[str, str], *, others_left: bool, skipped: list[str]) -> bool:
    """From within the workflow: hand these sets' faults to the supervisor, if there is one."""
    if path := os.environ.get(REPLY_VARIABLE):
        Path(path).write_text(json.dumps([missing, others_left, skipped]))
    return bool(path)


def supervise(arguments: list[str], typed: list[str]) -> int:
    """Return Snakemake's status, or 1 if a set is missing. `typed` is the user's own command."""
    missing: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "reply.json")
        variables = {REPLY_VARIABLE: str(path), WATCHED_VARIABLE: "1" * _is_watched(arguments)}
        while True:
            status = _call(arguments, variables | {MISSING_VARIABLE: json.dumps(missing)})
            if not path.exists():
                break
            found, others_left, skipped = json.loads(path.read_bytes())
            path.unlink()
            missing |= found
            if not others_left:
                break
            _say(*dict.fromkeys(found.values()), f"Going on without {', '.join(found)}.")
    if not missing:
        return status
    _say(
        f"Not run, for want of the data: {', '.join(missing)}.",
        *dict.fromkeys(missing.values()),
        f"When that is mended, this runs only what is left:  {shlex.join(typed)}",
        f"To do without:  {shlex.join(skipping(typed, [*skipped, *missing]))}"
        if others_left
        else "To try without any data:  ./run demo" * (typed[0] == "./run"),
    )
    return status or 1


def skipping(typed: list[str], datasets: list[str]) -> list[str]:
    """The command with these sets left out. Snakemake heeds only one --config."""
    kept = [word for word in typed if not word.startswith("skip_datasets=")]
    if not (flags := [word for word in kept if word in ("--config", "-C")]):
        kept, flags = [*kept, "--config"], ["--config"]
    kept.insert(kept.index(flags[-1]) + 1, f"skip_datasets={','.join(datasets)}")
    return kept


def _call(arguments: list[str], variables: dict[str, str]) -> int:
    command = [sys.executable, *SNAKEMAKE, *arguments]
    with subprocess.Popen(command, env=os.environ | variables) as process:
        signal.signal(signal.SIGINT, lambda *_: None)  # the terminal sends it to Snakemake too
        signal.signal(signal.SIGTERM, lambda number, _: process.send_signal(number))
        status = process.wait()
    return status if status >= 0 else 128 - status


def _is_watched(arguments: list[str]) -> bool:
    """On a terminal, unless the user has chosen what Snakemake says."""
    chosen = ("-q", "--quiet", "--verbose", "-p", "--printshellcmds", "--logger", "--debug")
    return sys.stderr.isatty() and not any(option.startswith(chosen) for option in arguments)


def _say(*lines: str) -> None:
    print("", *lines, sep="\n", file=sys.stderr, flush=True)
