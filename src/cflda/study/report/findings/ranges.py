"""Each published figure of a topic model, beside our range over the readings and our ceiling."""

from collections import Counter
from functools import partial

from cflda.study.report.claims import GIBBS_PAIRS, TOPIC_MODELS
from cflda.study.report.comparisons import BOTH
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Figure, Findings, Table, strong_if
from cflda.study.report.figures.readings import published_ranges
from cflda.study.report.findings.results import CLOSE
from cflda.study.report.readings import TRUE_COUNT, Reading
from cflda.study.report.scores import CEILING, MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS, run_title, score

DECIMALS = 3  # of the published figures


def findings(study: Study) -> Findings:
    records = [
        record
        for metric in BOTH
        for dataset in study.judged
        for run in TOPIC_MODELS
        if (record := _cell(study, dataset, run, metric))
    ]
    if not records:
        return {}
    rows = [
        [
            *(METRICS[r["metric"]], r["dataset"], run_title(Run(r["method"]))),
            strong_if(bool(r["above_ceiling"]), score(r["published"])),
            *(f"{score(r['low'])} to {score(r['high'])}", r["place"]),
            f"{score(r['low_with_true_count'])} to {score(r['high_with_true_count'])}",
            *(r["place_with_true_count"], score(r["ceiling"])),
        ]
        for r in records
    ]
    header = ["Metric", "Data set", "Model", "Paper", "Our range", "Paper is"]
    header += ["With true count", "Paper is", "Ceiling"]
    above = [record for record in records if record["above_ceiling"]]
    return {
        "count": len(records),
        "places": Counter(record["place"] for record in records),
        "below_on": Counter(record["dataset"] for record in records if record["place"] == "below"),
        "places_with_true_count": Counter(record["place_with_true_count"] for record in records),
        "with_ceiling": sum(record["ceiling"] is not None for record in records),
        "above_ceiling": Counter(record["dataset"] for record in above),
        "nearest": _nearest_reading(study),
        "figure": Figure("published-ranges", partial(published_ranges, records)),
        "table": Table(header, rows, 3, "published-ranges", records),
    }


def _means(study: Study, dataset: str, run: Run, metric: str) -> dict[Reading, float]:
    means = {key: scores.mean(dataset, run, metric) for key, scores in study.readings.items()}
    return {reading: mean for reading, mean in means.items() if mean is not None}


def _cell(study: Study, dataset: str, run: Run, metric: str) -> Record:
    means, published = (
        _means(study, dataset, run, metric),
        study.published.mean(dataset, run, metric),
    )
    if not means or published is None:
        return {}
    record: Record = {"dataset": dataset, "method": run.method, "metric": metric}
    record |= {"published": published, "headline": means.get(Reading())}
    blind = [mean for reading, mean in means.items() if reading.cutoff != TRUE_COUNT]
    for suffix, values in {"": blind, "_with_true_count": list(means.values())}.items():
        low, high = min(values), max(values)
        is_above, is_below = published > round(high, DECIMALS), published < round(low, DECIMALS)
        place = "above" if is_above else "below" if is_below else "inside"
        record |= {f"low{suffix}": low, f"high{suffix}": high, f"place{suffix}": place}
    ceilings = _means(study, dataset, run, CEILING) if metric == MICRO else {}
    ceiling = max(ceilings.values(), default=None)
    above = None if ceiling is None else int(published > round(ceiling, DECIMALS))
    return record | {"ceiling": ceiling, "above_ceiling": above}


def _nearest_reading(study: Study) -> Findings:
    """The most cells that any one reading brings close. Only the Gibbs models have them all."""
    gaps: dict[Reading, list[float]] = {reading: [] for reading in study.readings}
    for run in (run for pair in GIBBS_PAIRS for run in pair):
        for dataset in study.judged:
            for metric in BOTH:
                published = study.published.mean(dataset, run, metric) or 0.0
                for reading, mean in _means(study, dataset, run, metric).items():
                    gaps[reading].append(round(abs(mean - published), 12))
    close = max(sum(gap <= CLOSE for gap in own) for own in gaps.values())
    return {"close": close, "count": max(map(len, gaps.values()))}
