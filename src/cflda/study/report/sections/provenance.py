"""Where the scores came from: data, seeds, software, hardware and time."""

from collections.abc import Iterator

from cflda.study.report.document import Block, Folded, Heading, Table
from cflda.study.report.study import Study
from cflda.study.report.wording import counted, percent


def blocks(study: Study) -> Iterator[Block]:
    facts = study.provenance
    yield Heading("Provenance")
    yield (
        "This page is generated from [scores.csv](scores.csv), [datasets.csv](datasets.csv), "
        "[provenance.json](provenance.json) and the files in `evidence/`. `./run verify` renders "
        "the committed report again, and trains a sample of its runs again."
    )
    software = {"Python": facts["python"]} | facts.get("packages", {})
    rows = [
        ["Seed", str(facts["seed"])],
        ["Splits", f"{study.scores.n_splits}, with {percent(study.train_share)} for training"],
        ["Software", ", ".join(f"{name} {version}" for name, version in software.items())],
    ]
    if machine := facts.get("hardware"):
        cores = counted(machine["cores"], "core")
        rows.append(["Hardware", f"{machine['cpu']}, {cores}, {machine['memory_gb']:g} GB"])
    if (seconds := facts.get("wall_seconds")) is not None:
        runs = counted(facts.get("invocations", 1), "run")
        rows.append(
            ["Wall time", f"{_duration(seconds)} up to the scores, in {runs} of the workflow"]
        )
    if (overhead := facts.get("overhead_share")) is not None:
        rows.append(["Start-up and scheduling", f"{overhead:.1%} of the cores' time"])
    yield Table(["Item", "Value"], rows, text_columns=2)

    if stages := facts.get("stages"):
        rows = [
            [name, str(stage["jobs"]), _duration(stage["seconds"]), f"{stage['peak_mb']:,.0f} MB"]
            for name, stage in stages.items()
        ]
        header = ["Stage", "Jobs", "Time of all jobs", "Peak memory"]
        yield Folded("The time of each stage", [Table(header, rows)])
    if checksums := facts.get("checksums"):
        yield Folded("The data's checksums", [Table(["File", "SHA-256"], [*checksums.items()], 2)])


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"
