"""Joining the stored files of studies that ran different data sets or methods."""

import json
from pathlib import Path
from typing import Any

from cflda.atomic import write_text
from cflda.study.plan.config import Config
from cflda.study.report import csv_files
from cflda.study.steps.collect import CHECKED, evidence_checksums, sha256
from cflda.study.steps.rows import read_rows, write_records

Provenance = dict[str, Any]

# What a provenance says of one machine's work, and not of the whole study.
_MACHINE = ("python", "packages", "hardware")
_RUN = ("dataset", "method", "variant", "eta")
_TIMES = ("stages", "invocations", "wall_seconds", "overhead_share")
_ORIGINS = ("commits", "arithmetic", "history")


def read_provenance(folder: Path) -> Provenance:
    """With the keys that publishing and verifying need."""
    required = ("scores_sha256", "evidence_sha256", "mean_weights", "seed", "splits", "train_share")
    return csv_files.read_provenance(folder, required)


def published_datasets(folder: Path) -> list[str]:
    """The data sets that a report folder has results of."""
    return [row["dataset"] for row in read_rows(folder / "datasets.csv")]


def merge_parts(old: Path, new: Path, config: Config, out: Path, *, add: bool = False) -> None:
    """Write to `out` the stored files of `new`, with the rows of the other data sets of `old`.

    With `add`, each run that `new` lacks stays too.
    """
    order = list(config["datasets"])
    replaced = [] if add else published_datasets(new)
    evidence = {
        f"evidence/{path.name}" for part in (old, new) for path in part.glob("evidence/*.csv")
    }
    for name in ("datasets.csv", *CHECKED, *sorted(evidence)):
        rows, newer = read_rows(old / name), read_rows(new / name)
        runs = set(map(_run_of, newer))
        rows = [r for r in rows if r["dataset"] not in replaced and _run_of(r) not in runs] + newer
        rows.sort(key=lambda row: order.index(row["dataset"]))
        if rows:
            write_records(out / name, list(newer[0]) if newer else [], rows)
        elif name in CHECKED:
            write_text(out / name, (new / name).read_text("utf-8"))

    earlier, later = read_provenance(old), read_provenance(new)
    parts = []
    for part in _parts(earlier, old):
        if kept := [name for name in part["datasets"] if name not in replaced]:
            # Its times would count work that is no longer in the report.
            stale = _TIMES if kept != part["datasets"] else ()
            parts.append({key: part[key] for key in part if key not in stale} | {"datasets": kept})
    merged = {key: value for key, value in later.items() if key not in (*_TIMES, *_ORIGINS)}
    added = {"added": _contents(new)} if add else {}
    merged["parts"] = parts + [part | added for part in _parts(later, new)]
    for key in ("checksums", "mean_weights"):
        merged[key] = earlier[key] | later[key]
    for key in ("datasets", "fresh"):
        merged[key] = [name for name in order if name in earlier.get(key, []) + later[key]]
    merged["paper_only"] = earlier.get("paper_only", False) and (
        later["paper_only"] or not read_rows(new / "scores.csv")
    )
    merged["article"] = bool(read_rows(out / "readings.csv")) and (
        earlier.get("article", False) or later["article"]
    )
    merged |= {key: sha256(out / name) for name, key in CHECKED.items()}
    merged["evidence_sha256"] = evidence_checksums(out)
    write_text(out / "provenance.json", json.dumps(merged, indent=2) + "\n")


def _run_of(row: dict[str, str]) -> tuple[str | None, ...]:
    return tuple(map(row.get, _RUN))


def _contents(folder: Path) -> list[str]:
    """The runs that a part has scores of, and its tables of the search for the paper's figures."""
    runs = (f"{r['method']}.{r['variant']}".rstrip(".") for r in read_rows(folder / "scores.csv"))
    searched = [name for name in ("smoothing", "protocols") if read_rows(folder / f"{name}.csv")]
    return [*dict.fromkeys(runs), *searched]


def _parts(provenance: Provenance, folder: Path) -> list[Provenance]:
    own = {key: provenance[key] for key in (*_MACHINE, *_ORIGINS, *_TIMES) if key in provenance}
    return provenance.get("parts") or [{"datasets": published_datasets(folder)} | own]
