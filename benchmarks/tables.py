"""The benchmarks' records as the tables that the docs show."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.convergence import fewest_enough, mean_curves
from benchmarks.labeled import OURS

Table = list[list[Any]]


class Comparison(NamedTuple):
    """One of our contenders against a peer, in one column of the records."""

    title: str
    ours: str
    peer: str
    column: str


TOPIC_COMPARISONS = (
    Comparison("Training sweep, ns a token", OURS, "tomotopy", "sweep_ns"),
    Comparison("Training sweep, ns a token", OURS, "MALLET", "sweep_ns"),
    Comparison("Inference draw, ns", OURS, "tomotopy", "draw_ns"),
    Comparison("Inference draw, ns", OURS, "MALLET", "draw_ns"),
    Comparison(
        "Variational inference, s", "wl-lda-v, unweighted", "scikit-learn LDA", "inference_s"
    ),
    Comparison("Expected-count inference, s", "dep-lda, expected", "dep-lda", "inference_s"),
)
PAIR_HEADER = ["Set", "Peer", "Ours", "Theirs", "Ratio", "Micro-F1", "Peak MB"]


def median_ratio(rows: pd.DataFrame, top: str, bottom: str, column: str) -> float:
    """The median over the rounds of one contender's figure over another's."""
    by_round = rows.pivot(index="round", columns="contender", values=column)
    return float((by_round[top] / by_round[bottom]).median())


def compared(
    rows: pd.DataFrame, comparisons: Iterable[Comparison]
) -> Iterator[tuple[Comparison, str, pd.DataFrame]]:
    """The comparisons that the records allow, by data set."""
    for comparison in comparisons:
        for dataset, part in rows.groupby("dataset", sort=False):
            if {comparison.ours, comparison.peer} <= set(part["contender"]):
                yield comparison, str(dataset), part


def topics(rows: pd.DataFrame) -> Table:
    body = [[c.title, *_pair(c, *rest)] for c, *rest in compared(rows, TOPIC_COMPARISONS)]
    return [["Measure", *PAIR_HEADER], *body]


def equal_accuracy(rows: pd.DataFrame) -> Table:
    header = ["Set", "Peer", "Best held-out Micro-F1", "Our setting", "Its setting", "Seconds"]
    table: Table = [[*header, "Ratio", "Test Micro-F1"]]
    best = rows.query("stage == 'search'").groupby(["dataset", "contender"])["micro_f1"].max()
    for (dataset, peer), part in rows.groupby(["dataset", "peer"], sort=False):
        picks = part.groupby("contender").first().loc[[OURS, peer]]
        seconds = part.groupby("contender")["seconds"].median()[[OURS, peer]]
        table.append(
            [
                *(dataset, peer, _scores(best[dataset][[OURS, peer]])),
                *(f"{p.sweeps} + {p.test_sweeps}, {p.variant}" for p in picks.itertuples()),
                " / ".join(map(_figure, seconds)),
                f"**{_figure(median_ratio(part, peer, OURS, 'seconds'))}×**",
                _scores(picks["micro_f1"]),
            ]
        )
    return table


def release(rows: pd.DataFrame) -> Table:
    table: Table = [["Job", "Set", "Seconds", "Ratio", "Micro-F1"]]
    for (job, dataset), part in rows.groupby(["job", "dataset"], sort=False):
        medians = part.groupby("contender").median(numeric_only=True).loc[["now", "release"]]
        seconds = " / ".join(map(_figure, medians["seconds"]))
        ratio = median_ratio(part, "release", "now", "seconds")
        table.append([job, dataset, seconds, f"**{ratio:.2f}×**", _scores(medians["micro_f1"])])
    return table


def trees(rows: pd.DataFrame) -> Table:
    body = []
    for sizes, part in rows.groupby(["trees", "documents"], sort=False):
        peers = [Comparison("", "rakel", peer, "fit_s") for peer in ("scikit-learn trees", "J48")]
        body += [[*sizes, *_pair(*found)] for found in compared(part, peers)]
    return [["Trees", "Documents", *PAIR_HEADER], *body]


def threads(rows: pd.DataFrame) -> Table:
    table: Table = [["Job", "Set", "One thread, s", "Two threads", "Two processes", "Same result"]]
    for (job, dataset), part in rows.groupby(["job", "dataset"], sort=False):
        alone = part.loc[part["contender"] == "one thread", "seconds"].median()
        gains = [
            f"{median_ratio(part, 'one thread', how, 'seconds'):.2f}×"
            for how in ("two threads", "two processes")
        ]
        same = "yes" if part["result"].nunique() == 1 else "NO"
        table.append([job, dataset, _figure(alone), *gains, same])
    return table


def scale(rows: pd.DataFrame) -> Table:
    table: Table = [
        ["Model", "Generated corpus", "Seconds", "Peak MB", "Growth in time", "In memory"]
    ]
    for model, part in rows.groupby("model", sort=False):
        for size, runs in part.groupby("contender", sort=False):
            growth = [
                f"{median_ratio(part, str(size), '15,000 documents', column):.1f}×"
                if size == "150,000 documents"
                else ""
                for column in ("seconds", "peak_mb")
            ]
            seconds, peak = _figure(runs["seconds"].median()), f"{runs['peak_mb'].max():,.0f}"
            table.append([f"`{model}`", size, seconds, peak, *growth])
    return table


def convergence(rows: pd.DataFrame) -> Table:
    table: Table = [["Models", "Setting", "Fewest that are enough", "Default"]]
    defaults = rows.groupby(["family", "setting"])["default"].first()
    for key, curve in mean_curves(rows).groupby(level=[0, 1], sort=False):
        table.append([key[0], f"`{key[1]}`", fewest_enough(curve.droplevel([0, 1])), defaults[key]])
    return table


def choice(rows: pd.DataFrame) -> Table:
    scores = rows.pivot_table("micro_f1", "contender", "dataset", sort=False)
    scores["mean"] = scores.mean(axis=1)
    body = [[f"`{name}`", *(f"{x:.3f}" for x in row)] for name, row in scores.iterrows()]
    return [["Model", *scores.columns], *body]


def libmultilabel(rows: pd.DataFrame, records: Path) -> Table:
    """For each measure, fused against the trainer that does better beside it."""
    study = pd.read_csv(records.parent / "scores.csv", dtype={"variant": str})
    fused = study.query("method == 'fused' and headline == 1 and variant.isna()")
    trainers = {"T": rows.query("contender == 'LibMultiLabel'")}
    trainers["C"] = pd.read_csv(records / "cost-sensitive.csv")
    table: Table = [["Set", "Micro-F1", "Splits won", "Macro-F1", "Splits won", "Training (T), s"]]
    seconds = rows.pivot_table("fit_s", "dataset", "contender")[["fused", "LibMultiLabel"]]
    for dataset in rows["dataset"].unique():
        row = [dataset]
        for measure in ("micro_f1", "macro_f1"):
            scores = pd.DataFrame(
                {
                    name: frame[frame["dataset"] == dataset].set_index("split")[measure]
                    for name, frame in (trainers | {"fused": fused}).items()
                }
            )
            better = scores[list(trainers)].sub(scores["fused"], axis=0).mean().idxmax()
            pair = scores[["fused", better]].dropna()
            won = (pair["fused"] > pair[better]).sum()
            row += [f"{_scores(pair.mean())} ({better})", f"{won} of {len(pair)}"]
        table.append([*row, " / ".join(map(_figure, seconds.loc[dataset]))])
    return [*table, ["all six", "", "", "", "", " / ".join(map(_figure, seconds.sum()))]]


def reuters(rows: pd.DataFrame) -> Table:
    table: Table = [["Options of `cflda train`", "Micro-F1", "Macro-F1", "Train and evaluate, s"]]
    for row in rows.itertuples():
        options = "none" if row.options == "none" else f"`{row.options}`"
        options += "" if row.compiled else ", on first use, which compiles"
        table.append([options, f"{row.micro_f1:.3f}", f"{row.macro_f1:.3f}", f"{row.seconds:.0f}"])
    return table


def markdown(table: Table) -> str:
    """A table for GitHub."""
    lines = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _pair(comparison: Comparison, dataset: str, rows: pd.DataFrame) -> list[str]:
    _, ours, peer, column = comparison
    medians = rows.groupby("contender").median(numeric_only=True).loc[[ours, peer]]

    def both(name: str, show: Callable[[float], str]) -> list[str]:
        return ["–" if np.isnan(value) else show(value) for value in medians[name]]

    return [
        dataset,
        peer,
        *both(column, _figure),
        f"**{_figure(median_ratio(rows, peer, ours, column))}×**",
        " / ".join(both("micro_f1", "{:.3f}".format)),
        " / ".join(both("peak_mb", "{:,.0f}".format)),
    ]


def _scores(values: Iterable[float]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)


def _figure(value: float) -> str:
    """About two significant digits, which is all that a timing here is good for."""
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}".rstrip(".")
