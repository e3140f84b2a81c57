"""A study's times and origins, from the records that its jobs and each invocation leave."""

import json
from bisect import bisect
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

Record = dict[str, Any]

EXCLUSIVE = ("download", "check", "compile")  # these hold every core
# In the order of the report's table.
STAGES = (
    *EXCLUSIVE,
    *("prepare", "split", "class-frequency"),
    *("train", "readings", "evaluate", "evidence", "smoothing", "protocols"),
)
INVOCATION = "invocation"


def read_records(folder: Path) -> list[Record]:
    """All records, oldest first. That of an invocation ends when the workflow starts."""
    records = [json.loads(path.read_bytes()) for path in folder.glob("[!.]*.json")]
    return sorted(records, key=lambda record: record["ended"])


def summarise_origins(records: list[Record], outputs: Collection[str]) -> Record:
    """The commits, the arithmetic and the invocations of the jobs that last made `outputs`."""
    current = _current(records, outputs)
    known = current + [{}] * (len(outputs) - len(current))  # a record may have been deleted
    commits = Counter((job.get("commit"), job.get("clean")) for job in known)
    invocations = [record for record in records if record["stage"] == INVOCATION]
    starts = [invocation["ended"] for invocation in invocations]
    made = Counter(bisect(starts, job["ended"]) - 1 for job in current)
    return {
        "commits": [
            {"commit": commit, "clean": clean, "jobs": jobs}
            for (commit, clean), jobs in commits.items()
        ],
        "arithmetic": list(dict.fromkeys(job.get("arithmetic") for job in known)),
        "history": [
            {key: each[key] for key in ("python", "packages", "hardware") if key in each}
            # The last one is still at work.
            | {"jobs": made[n], "cut_off": each.get("finished") is False and n + 1 < len(starts)}
            for n, each in enumerate(invocations)
            if made[n]
        ],
    }


def _current(records: list[Record], outputs: Collection[str]) -> list[Record]:
    jobs = {job["output"]: job for job in records if "work" in job and job["output"] in outputs}
    return list(jobs.values())


def summarise_times(records: list[Record], outputs: Collection[str]) -> Record:
    """Time and memory of the jobs that last made `outputs`, and of the invocations that ran them.

    The overhead is the share of cores × wall time in which no step was at its work: starting
    Snakemake and Python, importing, loading kernels, scheduling, and idle cores.
    """
    invocations = [record for record in records if record["stage"] == INVOCATION]
    starts = [invocation["ended"] for invocation in invocations]
    jobs = [record for record in records if "work" in record]
    current = _current(records, outputs)

    stages = {}
    for stage in STAGES:
        if done := [job for job in current if job["stage"] == stage]:
            stages[stage] = {
                "jobs": len(done),
                "seconds": round(sum(job["seconds"] for job in done), 1),
                "peak_mb": round(max(job["peak_mb"] for job in done)),
            }

    used = {bisect(starts, job["ended"]) - 1 for job in current}
    summary = {"stages": stages, "invocations": len(used)}
    if len(current) < len(outputs) or -1 in used:
        return summary | {"wall_seconds": None, "overhead_share": None}
    wall = available = work = 0.0
    for index in used:
        cores = invocations[index]["cores"] or 0
        own = [job for job in jobs if bisect(starts, job["ended"]) - 1 == index]
        seconds = own[-1]["ended"] - starts[index]
        wall += seconds
        available += seconds * cores
        work += sum(job["work"] * (cores if job["stage"] in EXCLUSIVE else 1) for job in own)
    on_cluster = any(invocations[index]["cores"] is None for index in used)
    overhead = None if on_cluster else round(1 - work / available, 4)
    return summary | {"wall_seconds": round(wall, 1), "overhead_share": overhead}
