"""The kinds of table that recur: scores beside the paper's, paired differences, and gains."""

from collections.abc import Iterable, Sequence
from statistics import stdev

from cflda.study.report.comparisons import Cell, Family
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Entry, Table, strong_if
from cflda.study.report.scores import Run
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS, NOT_RUN, NOTHING, decimals, p_value, score, signed

_OUTCOMES = {1: "for", -1: "against", 0: ""}


def score_record(study: Study, dataset: str, run: Run, metric: str) -> Record:
    """One cell of a table of scores, with the paper's figure if it has one."""
    values = list(study.scores.series(dataset, run, metric).values())
    mean = study.scores.mean(dataset, run, metric)
    published = deviation = None
    if study.has_published(dataset):
        published = study.published.mean(dataset, run, metric)
        deviation = study.published_deviations.mean(dataset, run, metric)
    return {
        "dataset": dataset,
        "method": run.method,
        "variant": study.scores.resolve(dataset, run).variant,
        "eta": run.eta,
        "metric": metric,
        "splits": len(values),
        "mean": mean,
        "std": stdev(values) if len(values) > 1 else None,
        "published_mean": published,
        "published_std": deviation,
        "difference": None if mean is None or published is None else mean - published,
    }


def our_score(study: Study, record: Record) -> str:
    if record["mean"] is None:
        return NOT_RUN
    is_fixed = record["dataset"] in study.provenance.get("fixed", [])
    is_short = record["splits"] < study.scores.n_splits and not is_fixed
    fewer = f" (n={record['splits']})" if is_short else ""
    return _with_deviation(record["mean"], record["std"]) + fewer


def score_table(
    study: Study,
    name: str,
    header: Sequence[str],
    groups: Iterable[tuple[str, list[Record]]],
    subject: str = "Data set",
    *,
    mark_best: bool = True,
) -> Table:
    """For each titled group of records, a row of our scores, then the paper's and the gap."""
    rows: list[list[Entry]] = []
    records = []
    for title, group in groups:
        records += group
        ours = [our_score(study, record) for record in group]
        rows.append([title, "ours", *(_best_in_bold(group, "mean", ours) if mark_best else ours)])
        if any(record["published_mean"] is not None for record in group):
            theirs = [_with_deviation(r["published_mean"], r["published_std"]) for r in group]
            rows.append(["", "paper", *_best_in_bold(group, "published_mean", theirs)])
        if any(record["difference"] is not None for record in group):
            rows.append(["", "difference", *(signed(record["difference"]) for record in group)])
    if any(record["published_mean"] is not None for record in records):
        return Table([subject, "", *header], rows, 2, name, records)
    rows = [[title, *entries] for title, _, *entries in rows]
    return Table([subject, *header], rows, 1, name, records)


def differences_table(study: Study, name: str, *families: Family) -> Table:
    cells = [cell for family in families for cell in family.cells]
    compared = any(cell.published is not None for cell in cells)
    header = ["Comparison", "Metric", "Data set", "Difference", "95% interval", "p (Holm)"]
    header += ["Significant", "Paper"] if compared else ["Significant"]
    rows = []
    above = None
    for cell in cells:
        contrast, estimate = cell.contrast, cell.estimate
        lead = [contrast.title, METRICS[contrast.metric]]
        mean, low, high = (
            signed(value, decimals(contrast.metric))
            for value in (estimate.mean, estimate.low, estimate.high)
        )
        row: list[Entry] = [
            *(["", ""] if lead == above else lead),
            ", ".join(map(study.title_of, contrast.datasets)),
            strong_if(cell.outcome != 0, mean),
            NOTHING if estimate.p is None else f"{low} to {high}",
            p_value(cell.adjusted_p),
            _OUTCOMES[cell.outcome],
            signed(cell.published),
        ]
        rows.append(row[: len(header)])
        above = lead
    records = [_difference_record(study, cell) for cell in cells]
    return Table(header, rows, 3, name, records)


def gains_table(name: str, subject: str, parts: dict[str, Family], metrics: Sequence[str]) -> Table:
    """Each part's mean gain over the data sets, and on how many it is significant either way."""
    rows, records = [], []
    for title, family in parts.items():
        row = [title]
        for metric in metrics:
            part = family.where(metric=metric)
            row += [signed(part.mean), f"{part.better} / {part.worse} / {len(part)}"]
            records.append(
                {subject.lower(): title, "metric": metric, "mean_gain": part.mean}
                | {"datasets": len(part)}
                | {"significant_gains": part.better, "significant_losses": part.worse}
            )
        rows.append(row)
    header = [title for metric in metrics for title in (METRICS[metric], "Up / down / of")]
    return Table([subject, *header], rows, 1, name, records)


def _difference_record(study: Study, cell: Cell) -> Record:
    return {
        "comparison": cell.contrast.title,
        "metric": cell.contrast.metric,
        "dataset": " ".join(cell.contrast.datasets),
        "paper_dataset": int(all(name in study.judged for name in cell.contrast.datasets)),
        "splits": cell.estimate.splits,
        "difference": cell.estimate.mean,
        "low": cell.estimate.low,
        "high": cell.estimate.high,
        "p": cell.estimate.p,
        "p_holm": cell.adjusted_p,
        "significant": _OUTCOMES[cell.outcome],
        "published_difference": cell.published,
    }


def _with_deviation(mean: float | None, deviation: float | None) -> str:
    return (
        score(mean) if deviation is None else f"{score(mean)} ±{score(deviation).removeprefix('0')}"
    )


def _best_in_bold(group: list[Record], key: str, texts: list[str]) -> list[Entry]:
    values = [record[key] for record in group if record[key] is not None]
    best = max(values) if len(values) > 1 else -1.0
    return [strong_if(record[key] == best, text) for record, text in zip(group, texts, strict=True)]
