"""This project's own models: on the paper's data sets, on the fresh ones, and part by part."""

from collections.abc import Sequence
from functools import partial

from cflda.study.report.claims import (
    DEP_LDA,
    DEP_LDA_IDF,
    L_LDA,
    SVM,
    TOPIC_MODELS,
    WD_LDA,
    WEIGHT_PAIRS,
)
from cflda.study.report.comparisons import BOTH, Family, beats, compare, titled
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Entry, Figure, Findings, Table, strong_if
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.scores import MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.tables import (
    differences_table,
    gains_table,
    our_score,
    score_record,
    score_table,
)
from cflda.study.report.wording import METRICS, OUR_METHODS, PAPER_METHODS, run_title, score, signed

CHI_LDA, TUNED_LDA, FUSED = OURS = tuple(map(Run, OUR_METHODS))
SVM_ONLY = Run("fused", "svm-only")
LITTLE = 0.01

# What each known variant leaves out.
_PARTS = {
    "no-weight": "word weight",
    "no-damping": "damped counts",
    "fixed-priors": "chosen priors",
    "svm-only": "topic model",
}


def findings(study: Study) -> Findings:
    runs = [run for run in OURS if run in study.scores.runs]
    if not runs and not study.fresh:
        return {}
    others = [name for name in study.run if name not in study.fresh]
    seen = [name for name in study.main if name not in study.fresh]
    chi_square = {"seen": _chi_square(study, seen), "fresh": _chi_square(study, study.fresh)}
    families = [part["family"] for part in chi_square.values() if part]
    cells = Family([cell for family in families for cell in family.cells])
    draw = partial(intervals, study, cells, "Difference in F1")
    return {
        "methods": [run.method for run in runs],
        "tables": _tables(study, "beyond", others, [DEP_LDA, WD_LDA, SVM, *runs]) if runs else {},
        "chi_square": chi_square,
        "chi_square_figure": Figure("chi-square-effect", draw) if cells else None,
        "chi_square_table": differences_table(study, "chi-lda", *families),
        "idf": _idf_control(study, seen),
        "fresh": _fresh(study),
        "tuned_lda": _against_published(study, TUNED_LDA, [WD_LDA]),
        "fused": _against_published(study, FUSED, [Run(method) for method in PAPER_METHODS]),
        "ablation": _ablation(study),
    }


def _tables(study: Study, name: str, datasets: list[str], runs: list[Run]) -> dict[str, Table]:
    """Our scores alone, for each metric."""
    runs = [run for run in runs if run in study.scores.runs]
    unpublished = dict.fromkeys(("published_mean", "published_std", "difference"))
    tables = {}
    for metric in BOTH if datasets and runs else ():
        groups = [
            (study.title_of(d), [score_record(study, d, run, metric) | unpublished for run in runs])
            for d in datasets
        ]
        header = [run_title(run) for run in runs]
        tables[metric] = score_table(study, f"{name}-{metric.replace('_', '-')}", header, groups)
    return tables


def _chi_square(study: Study, datasets: list[str]) -> Findings:
    """For each metric, where chi-lda is ahead of both its rivals, and where behind one."""
    family = compare(study, beats([(CHI_LDA, DEP_LDA), (CHI_LDA, WD_LDA)]), datasets)
    found: Findings = {"family": family}
    for metric in BOTH:
        groups = {name: family.where(metric=metric, dataset=name) for name in datasets}
        if groups := {name: group for name, group in groups.items() if len(group) == 2}:
            found[metric] = {
                "count": len(groups),
                "ahead": sum(group.wins == 2 for group in groups.values()),
                "significantly": sum(group.better == 2 for group in groups.values()),
                "behind": [name for name, group in groups.items() if group.worse],
            }
    return found if family else {}


def _idf_control(study: Study, seen: list[str]) -> Findings:
    """How much of chi-lda's gain a weight without labels gives."""
    pairs = {"IDF − no weight": (DEP_LDA_IDF, DEP_LDA), "χ² − IDF": (CHI_LDA, DEP_LDA_IDF)}
    groups = {"the paper's sets" if study.judged else "the data sets": seen}
    groups["the fresh sets"] = study.fresh
    families = {name: compare(study, titled(pairs), sets) for name, sets in groups.items()}
    families = {name: family for name, family in families.items() if family.titles == [*pairs]}
    if not families:
        return {}
    parts = {
        f"{title}, on {name}": family.where(title=title)
        for name, family in families.items()
        for title in pairs
    }
    idf, chi = pairs
    return {
        "groups": {
            name: {"idf": family.where(title=idf), "chi": family.where(title=chi)}
            for name, family in families.items()
        },
        "table": gains_table("idf-control", "Comparison", parts, BOTH),
        "differences": differences_table(study, "idf-control-differences", *families.values()),
    }


def _fresh(study: Study) -> Findings:
    if not study.fresh:
        return {}
    rivals = compare(study, beats([(TUNED_LDA, SVM), (FUSED, SVM)]), study.fresh)
    return {
        "tables": _tables(study, "fresh", study.fresh, [*TOPIC_MODELS, SVM, *OURS]),
        "weight": compare(study, beats(WEIGHT_PAIRS), study.fresh),
        "against_svm": {title.split()[0]: rivals.where(title=title) for title in rivals.titles},
        "differences": differences_table(study, "fresh-differences", rivals),
        "chi_square": _chi_square_rivals(study),
    }


def _chi_square_rivals(study: Study) -> Findings:
    """On the fresh sets, where chi-lda's mean is behind a method that isn't its own kin."""
    rivals = {
        "the SVM with its own decisions": SVM,
        "the SVM under the same cutoff": SVM._replace(cutoff="proportional"),
        "L-LDA": L_LDA,
    }
    pairs = {f"chi-lda − {name}": (CHI_LDA, rival) for name, rival in rivals.items()}
    if not (family := compare(study, titled(pairs), study.fresh)):
        return {}
    behind = {
        name: {
            metric: [
                cell.contrast.datasets[0]
                for cell in family.where(title=title, metric=metric).cells
                if cell.estimate.mean < 0
            ]
            for metric in BOTH
        }
        for name, title in zip(rivals, pairs, strict=True)
        if title in family.titles
    }
    return {"behind": behind, "table": differences_table(study, "chi-lda-rivals", family)}


def _against_published(study: Study, run: Run, rivals: Sequence[Run]) -> Findings:
    rows: list[list[Entry]] = []
    records: list[Record] = []
    for dataset in study.judged:
        row: list[Entry] = [dataset]
        for metric in BOTH:
            figures = {rival: study.published.mean(dataset, rival, metric) or 0 for rival in rivals}
            best = max(figures, key=figures.__getitem__)
            record = score_record(study, dataset, run, metric)
            if record["mean"] is None:
                break
            gap = round(record["mean"] - figures[best], 12)
            record |= {"published_mean": figures[best], "difference": gap}
            record["published_std"] = study.published_deviations.mean(dataset, best, metric)
            records.append(record | {"published_method": best.method})
            whose = f" ({run_title(best)})" if len(rivals) > 1 else ""
            row += [our_score(study, record), score(figures[best]) + whose]
            row.append(strong_if(gap > 0, signed(gap)))
        else:
            rows.append(row)
    if not rows:
        return {}
    header = [title for metric in BOTH for title in (METRICS[metric], "Paper", "Gap")]
    return {
        "count": len(rows),
        "short": {
            metric: [
                r["dataset"] for r in records if r["metric"] == metric and r["difference"] <= 0
            ]
            for metric in BOTH
        },
        "table": Table(["Data set", *header], rows, 1, f"{run.method}-against-published", records),
    }


def _part_title(variant: Run) -> str:
    part = _PARTS.get(variant.variant)
    if part is None:
        return f"{variant.method} − {variant.variant}"
    return f"{variant.method}: {part} (over {variant.variant})"


def _ablation(study: Study) -> Findings:
    variants = [run for run in study.scores.runs if run.method in OUR_METHODS and run.variant]
    pairs = {_part_title(run): (Run(run.method), run) for run in variants}
    pairs |= {
        "tuned-lda: its own decisions (over the proportional cutoff)": (
            TUNED_LDA,
            TUNED_LDA._replace(cutoff="proportional"),
        ),
        "tuned-lda: all of its additions (over chi-lda)": (TUNED_LDA, CHI_LDA),
        "fused: SVM scores (over tuned-lda)": (FUSED, TUNED_LDA),
        "svm-only: all of its additions (over SVM)": (SVM_ONLY, SVM),
    }
    ordered = dict(sorted(pairs.items(), key=lambda item: OUR_METHODS.index(item[1][0].method)))
    if not (family := compare(study, titled(ordered), study.main)):
        return {}
    topic_model = family.where(title=_part_title(SVM_ONLY))
    gains = {metric: topic_model.where(metric=metric).mean or 0.0 for metric in BOTH}
    draw = partial(intervals, study, family.where(metric=MICRO), "Gain in Micro-F1")
    parts = {title: family.where(title=title) for title in family.titles}
    return {
        "topic_model": topic_model,
        "gains": gains,
        "little": [metric for metric in BOTH if gains[metric] < LITTLE],
        "table": gains_table("ablation", "Part", parts, BOTH),
        "figure": Figure("ablation", draw),
        "differences": differences_table(study, "ablation-differences", family),
    }
