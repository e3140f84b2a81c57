"""Run the benchmarks, record them in reports/benchmarks/, and refresh their tables in docs/."""

import argparse
import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from benchmarks import (
    accuracy,
    convergence,
    discovery,
    documents,
    ensembles,
    equal_accuracy,
    estimates,
    few_labels,
    labelling,
    latency,
    many_labels,
    picking,
    plots,
    release,
    reuters,
    scale,
    serving,
    students,
    tables,
    text,
    threads,
    topics,
)
from benchmarks.data import ROOT
from benchmarks.harness import Row
from cflda.atomic import write_text
from cflda.errors import CfldaError
from cflda.study.jobs.origin import hardware
from cflda.study.report.figures import style
from cflda.version import __version__

RECORDS = ROOT / "reports" / "benchmarks"
TABLE_IN_DOCS = re.compile(r"(<!-- bench: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


class Benchmark(NamedTuple):
    """How to measure, given a number of rounds, and how to show the records."""

    measure: Callable[[int], Iterator[Row]]
    table: Callable[[pd.DataFrame], tables.Table] | None
    plot: Callable[[pd.DataFrame], Figure] | None = None


BENCHMARKS = {
    "equal-accuracy": Benchmark(
        equal_accuracy.measure, tables.equal_accuracy, plots.equal_accuracy
    ),
    "topics": Benchmark(topics.measure, tables.topics),
    "release": Benchmark(release.measure_inference, tables.release),
    "paper": Benchmark(release.measure_paper, tables.release),
    "trees": Benchmark(ensembles.measure, tables.trees),
    "threads": Benchmark(threads.measure, tables.threads),
    "scale": Benchmark(scale.measure, tables.scale),
    "convergence": Benchmark(convergence.measure, tables.convergence, plots.convergence),
    "default-model": Benchmark(accuracy.measure_choice, tables.choice),
    "cost-sensitive": Benchmark(accuracy.measure_cost_sensitive, None),
    "libmultilabel": Benchmark(
        accuracy.measure_peer, partial(tables.libmultilabel, records=RECORDS)
    ),
    "reuters": Benchmark(reuters.measure, tables.reuters),
    "text": Benchmark(text.measure, text.table),
    "trust": Benchmark(text.measure_trust, text.trust_table),
    "copies": Benchmark(estimates.measure_copies, estimates.copies_table),
    "groups": Benchmark(estimates.measure_groups, estimates.groups_table),
    "blanks": Benchmark(estimates.measure_blanks, estimates.blanks_table),
    "many-labels": Benchmark(many_labels.measure, many_labels.table),
    "few-labels": Benchmark(few_labels.measure, few_labels.table),
    "encoder": Benchmark(few_labels.measure_encoder, few_labels.encoder_table),
    "setfit": Benchmark(few_labels.measure_setfit, few_labels.setfit_table),
    "picking": Benchmark(picking.measure, picking.table, picking.plot),
    "discover": Benchmark(discovery.measure, discovery.table),
    "gaps": Benchmark(discovery.measure_gaps, text.trust_table),
    "labelling": Benchmark(labelling.measure, labelling.table),
    "review": Benchmark(labelling.measure_review, labelling.review_table),
    "distill": Benchmark(students.measure, students.table),
    "eight-bits": Benchmark(students.measure_eight_bits, students.eight_bits_table),
    "long-texts": Benchmark(documents.measure_long, documents.long_table),
    "passages": Benchmark(documents.measure_passages, documents.passages_table),
    "label-tree": Benchmark(documents.measure_tree, documents.tree_table),
    "latency": Benchmark(latency.measure, latency.table),
    "serving": Benchmark(serving.measure, serving.table),
    "calibration": Benchmark(reuters.measure_calibration, None, plots.reliability),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3, help="alternating runs of each timing")
    parser.add_argument("--render", action="store_true", help="only redraw from the records")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    # Contenders inherit this, so that no library starts threads of its own.
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"))

    for name in options.names or BENCHMARKS:
        print(f"{name}:", file=sys.stderr)
        if not options.render:
            record(name, pd.DataFrame(BENCHMARKS[name].measure(options.rounds)))
        if (RECORDS / f"{name}.csv").exists():
            render(name)


def record(name: str, rows: pd.DataFrame) -> None:
    """Store the rows and the machine. A benchmark that could not run keeps its old record."""
    if rows.empty:
        return
    write_text(RECORDS / f"{name}.csv", rows.to_csv(index=False, float_format="%.5g"))
    packages = {package: version(package) for package in ("numba", "numpy", "scikit-learn")}
    packages["cflda"] = __version__
    machine = {"hardware": hardware(), "python": platform.python_version(), "packages": packages}
    write_text(RECORDS / f"{name}.json", json.dumps(machine, indent=2) + "\n")


def table_text(name: str) -> str:
    """A benchmark's table, with the machine where the table has timings."""
    rows, table = pd.read_csv(RECORDS / f"{name}.csv"), BENCHMARKS[name].table
    if table is None:
        return ""
    machine = json.loads((RECORDS / f"{name}.json").read_text(encoding="utf-8"))["hardware"]
    where = (
        f" on {machine['cpu']}, {machine['cores']} cores"
        if {"seconds", "fit_s"} & set(rows)
        else ""
    )
    return f"{tables.markdown(table(rows))}\nFrom `./run bench {name}`{where}.\n"


def render(name: str) -> None:
    """Draw the figure, print the table, and put it between its markers in docs/."""
    if plot := BENCHMARKS[name].plot:
        style.save(partial(plot, pd.read_csv(RECORDS / f"{name}.csv")), RECORDS / f"{name}.svg")
    print(shown := table_text(name))
    for page in (ROOT / "docs").rglob("*.md"):
        old = page.read_text(encoding="utf-8")
        new = TABLE_IN_DOCS.sub(lambda m: m[1] + shown + m[3] if m[2] == name else m[0], old)
        if new != old:
            write_text(page, new)


if __name__ == "__main__":
    try:
        main()
    except CfldaError as error:
        sys.exit(str(error))
