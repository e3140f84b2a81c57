"""Where the scores came from: data, software, hardware and time, for each part of the study."""

from collections.abc import Callable

from cflda.study.report.csv_files import Record
from cflda.study.report.document import Findings, Table
from cflda.study.report.study import Study
from cflda.study.report.wording import NOTHING, counted, duration


def findings(study: Study) -> Findings:
    facts = study.provenance
    parts = facts.get("parts") or [facts | {"datasets": study.run}]
    columns = [_described(part) for part in parts]
    items = dict.fromkeys(item for column in columns for item in column)
    header = ["Item", *(f"Part {n + 1}" if parts[1:] else "Value" for n in range(len(parts)))]
    rows = [[item, *(column.get(item, NOTHING) for column in columns)] for item in items]
    stages = [
        [
            str(n),
            name,
            str(stage["jobs"]),
            duration(stage["seconds"]),
            f"{stage['peak_mb']:,.0f} MB",
        ]
        for n, part in enumerate(parts, 1)
        for name, stage in part.get("stages", {}).items()
    ]
    return {
        "table": Table(header, rows, len(header)),
        "stages": Table(["Part", "Stage", "Jobs", "Time of all jobs", "Peak memory"], stages, 2),
        "checksums": Table(["File", "SHA-256"], [*facts.get("checksums", {}).items()], 2),
    }


def _described(part: Record) -> dict[str, str]:
    items = {
        "Data sets": ", ".join(part["datasets"]),
        **({"Only": ", ".join(part["added"])} if "added" in part else {}),
        "Software": _software(part),
    }
    if any(each["commit"] for each in part.get("commits", [])):
        items["Commit"] = "; ".join(map(_commit, part["commits"]))
    if part.get("hardware"):
        items["Hardware"] = _hardware(part)
    history = part.get("history", [])
    for n, run in enumerate(history, 1):
        facts = [counted(run["jobs"], "job")]
        facts += [tell(run) for tell in (_hardware, _software) if _differs(tell, run, part)]
        facts += ["cut off, and resumed"] * run["cut_off"]
        if history[1:] or facts[1:]:
            items[f"Run {n} of the workflow"] = "; ".join(facts)
    if (seconds := part.get("wall_seconds")) is not None:
        runs = counted(part.get("invocations", 1), "run")
        items["Wall time up to the scores"] = f"{duration(seconds)}, in {runs} of the workflow"
    if (overhead := part.get("overhead_share")) is not None:
        items["Cores' time in start-up and scheduling"] = f"{overhead:.1%}"
    return items


def _commit(source: Record) -> str:
    jobs = counted(source["jobs"], "job")
    if not source["commit"]:
        return f"unknown ({jobs})"
    state = "clean" if source["clean"] else "with uncommitted changes"
    return f"{source['commit'][:12]}, {state} ({jobs})"


def _software(facts: Record) -> str:
    software = {"Python": facts["python"]} | facts.get("packages", {})
    return ", ".join(f"{name} {version}" for name, version in software.items())


def _hardware(facts: Record) -> str:
    machine = facts["hardware"]
    return f"{machine['cpu']}, {counted(machine['cores'], 'core')}, {machine['memory_gb']:g} GB"


def _differs(tell: Callable[[Record], str], run: Record, part: Record) -> bool:
    """Whether a run had another machine than the one that collected the scores."""
    return "hardware" in run and tell(run) != tell(part)
