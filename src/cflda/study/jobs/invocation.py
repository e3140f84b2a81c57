"""What the Snakefile does around its jobs: their environment, the lock, and the last words."""

import fcntl
import json
import os
import sys
import time
from pathlib import Path

from cflda.atomic import write_text
from cflda.errors import CfldaError
from cflda.study.jobs.fork_server import start_server
from cflda.study.jobs.job import RECORDS_VARIABLE, process_age
from cflda.study.jobs.origin import machine
from cflda.study.jobs.timing import INVOCATION, Record, read_records


def show_results(summary: Path) -> None:
    """Print a report's table of results, and where its page is."""
    print(f"\n{summary.read_text('utf-8')}\nThe report is {summary.with_name('index.html')}")


class Invocation:
    """One run of the workflow on a results folder."""

    def __init__(self, results: str) -> None:
        self.results = Path(results)
        self.records = self.results / "logs" / "records"
        self.started = time.time() - process_age()
        # A rule's `python` is the one that runs Snakemake, whether or not it was activated.
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        os.environ[RECORDS_VARIABLE] = str(self.records.absolute())

    def begin(self, cores: int | None) -> None:
        """Lock the folder, start the fork server and note the time. `cores` is None on a cluster.

        Snakemake's own lock outlives a kill and blocks the next run. This one doesn't.
        """
        self.records.mkdir(parents=True, exist_ok=True)
        self._lock = (self.results / ".lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CfldaError(f"Another run is working in {self.results}. Wait for it.") from None
        except OSError as error:  # some cluster file systems have no locks
            print(f"Going on without a lock on {self.results}: {error.strerror}.", file=sys.stderr)
        # macOS's system libraries don't survive a fork.
        if cores is not None and sys.platform == "linux":
            self._server = start_server()
        self._record = {"stage": INVOCATION, "ended": self.started, "cores": cores, **machine()}
        self._note(finished=False)

    def finish(self) -> None:
        """Note that it was not cut off."""
        self._note(finished=True)

    def _note(self, *, finished: bool) -> None:
        record = self._record | {"finished": finished}
        write_text(self.records / f"{INVOCATION}-{self.started:.3f}.json", json.dumps(record))

    def failures(self) -> list[Record]:
        """The records of its jobs that failed."""
        return [
            r for r in read_records(self.records) if "error" in r and r["ended"] >= self.started
        ]
