"""The methods across data sets: a table for each measure, and Demšar's (2006) tests of ranks."""

from functools import partial
from itertools import combinations, count

import numpy as np
from scipy.stats import friedmanchisquare, rankdata, wilcoxon

from cflda.study.plan.measures import LOSSES
from cflda.study.report.comparisons import BOTH
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Entry, Figure, Findings, Table, strong_if
from cflda.study.report.figures.ranks import critical_difference
from cflda.study.report.scores import Run, run_named
from cflda.study.report.significance import LEVEL, holm
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS, NOT_RUN, NOTHING, decimals, p_value, run_title

# With fewer, Wilcoxon's two-sided p can't fall below LEVEL even if one method wins on every set.
LEAST_DATASETS = 6
FEW_DATASETS = 10


def findings(study: Study) -> Findings:
    """A study of one's own has all of its runs here, and the paper's those that are compared."""
    claims = study.provenance.get("comparisons", {}).values()
    named = {run_named(claim[side]) for claim in claims for side in ("better", "than")}
    runs = [run for run in study.scores.runs if study.provenance.get("own") or run in named]
    measures = [*BOTH, *(metric for claim in claims for metric in claim["metrics"])]
    measures += study.provenance.get("measures", [])
    if not runs:
        return {}
    return {
        "least": LEAST_DATASETS,
        "measures": [_measure(study, runs, measure) for measure in dict.fromkeys(measures)],
    }


def _measure(study: Study, runs: list[Run], measure: str) -> Findings:
    means = np.array(
        [[study.scores.mean(name, run, measure) for name in study.run] for run in runs], float
    ).round(12)
    merits = -means if measure in LOSSES else means
    complete = merits[:, ~np.isnan(merits).any(axis=0)]
    ranks = rankdata(-complete, axis=0).mean(axis=1) if complete.size else [None] * len(runs)
    titles, places = [run_title(run) for run in runs], decimals(measure)
    is_best = (merits == np.fmax.reduce(merits)) & (len(runs) > 1)
    rows: list[list[Entry]] = [
        [
            title,
            *(
                NOT_RUN if np.isnan(mean) else strong_if(best, f"{mean:.{places}f}")
                for mean, best in zip(own, bests, strict=True)
            ),
            NOTHING if rank is None else f"{rank:.2f}",
        ]
        for title, own, bests, rank in zip(titles, means, is_best, ranks, strict=True)
    ]
    records: list[Record] = [
        {"method": f"{run.method}.{run.variant}".rstrip(".")}
        | {
            name: None if np.isnan(mean) else mean
            for name, mean in zip(study.run, own, strict=True)
        }
        | {"mean rank": rank}
        for run, own, rank in zip(runs, means, ranks, strict=True)
    ]
    header = ["Method", *map(study.title_of, study.run), "Mean rank"]
    found = {
        "name": measure,
        "is_loss": measure in LOSSES,
        "count": complete.shape[1],
        "methods": len(runs),
        "table": Table(header, rows, 1, f"across-{measure}", records, "across", METRICS[measure]),
    }
    if complete.shape[1] >= LEAST_DATASETS and len(runs) > 1:
        found["tests"] = _tests(
            measure, dict(zip(titles, np.asarray(ranks), strict=True)), complete
        )
    return found


def _tests(measure: str, ranks: dict[str, float], merits: np.ndarray) -> Findings:
    """Pairs count as different only if Friedman's test finds any difference, which needs three."""
    friedman = None
    if len(ranks) > 2:
        friedman = friedmanchisquare(*merits).pvalue if np.ptp(merits, axis=0).any() else 1.0
    titles, pairs = list(ranks), list(combinations(range(len(ranks)), 2))
    differences = [(merits[a] - merits[b]).round(12) for a, b in pairs]
    raw = [float(wilcoxon(each).pvalue) if each.any() else 1.0 for each in differences]
    records: list[Record] = [
        {"first": titles[a], "second": titles[b]}
        | {"wins": int((each > 0).sum()), "losses": int((each < 0).sum())}
        | {"p": p, "p_holm": adjusted, "friedman_p": friedman}
        | {"significant": int(max(adjusted, friedman or 0) < LEVEL)}
        for (a, b), each, p, adjusted in zip(pairs, differences, raw, holm(raw), strict=True)
    ]
    rows: list[list[Entry]] = [
        [
            *(r["first"], r["second"], str(r["wins"]), str(r["losses"])),
            strong_if(r["significant"], p_value(r["p_holm"])),
        ]
        for r in records
    ]
    header = ["Method", "Against", "Sets won", "Sets lost", "p (Holm)"]
    apart = [(r["first"], r["second"]) for r in records if r["significant"]]
    n_sets = merits.shape[1]
    # A method that wins on every set has the least p that the correction leaves possible.
    needed = next(n for n in count(1) if len(pairs) * 2.0 ** (1 - n) < LEVEL)
    note = "A bar means that no difference was shown, not that the methods are equal."
    if n_sets < needed:
        note += (
            f"\nWith {n_sets} data sets, not even a method that wins on all can be told apart:"
            f"\n{len(ranks)} methods need at least {needed} sets."
        )
    elif n_sets < FEW_DATASETS:
        note += f"\nWith {n_sets} data sets, only a method that wins on nearly all is told apart."
    return {
        "friedman": None if friedman is None else p_value(friedman),
        "apart": len(apart),
        "hopeless": n_sets < needed,
        "table": Table(
            header, rows, 2, f"wilcoxon-{measure}", records, "wilcoxon", METRICS[measure]
        ),
        "figure": Figure(
            f"ranks-{measure}", partial(critical_difference, ranks, apart, note), "ranks"
        ),
    }
