"""This project's own models: against ours of the paper, against its figures, and part by part."""

from collections.abc import Iterator, Sequence
from functools import partial

from cflda.study.report.claims import DEP_LDA, SVM, WD_LDA
from cflda.study.report.comparisons import BOTH, Family, beats, compare, titled
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Block, Entry, Figure, Folded, Heading, Table, strong_if
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.scores import MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, our_score, score_record, score_table
from cflda.study.report.wording import (
    METRICS,
    OUR_METHODS,
    PAPER_METHODS,
    counted,
    listing,
    run_title,
    score,
    signed,
)

CHI_LDA, TUNED_LDA, FUSED = map(Run, OUR_METHODS)
SVM_ONLY = Run("fused", "svm-only")
LITTLE = 0.01

_DESCRIPTIONS = {
    CHI_LDA: "is Dependency-LDA with a chi-square word weight, and no other change",
    TUNED_LDA: "adds damped counts, priors chosen on the training documents, and a decision stage",
    FUSED: "gives that decision stage a linear SVM's scores too",
}
# What each known variant leaves out.
_PARTS = {
    "no-weight": "word weight",
    "no-damping": "damped counts",
    "fixed-priors": "chosen priors",
    "svm-only": "topic model",
}


def blocks(study: Study) -> Iterator[Block]:
    runs = [run for run in _DESCRIPTIONS if run in study.scores.runs]
    if not runs:
        return
    yield Heading("Beyond the paper")
    yield "These models are this project's own. They ran on the same splits and enter no verdict."
    yield "\n".join(f"- `{run.method}` {_DESCRIPTIONS[run]}." for run in runs)
    if study.judged:
        yield (
            "The chi-square weight was the best of three tried on the test parts of the paper's "
            "data sets, so the evidence from them isn't independent. "
            "[docs/accuracy.md](../docs/accuracy.md) has a check on Reuters, and a comparison with "
            "LibMultiLabel."
        )
    shown = [run for run in (DEP_LDA, WD_LDA, SVM) if run in study.scores.runs] + runs
    for metric in BOTH:
        groups = [
            (study.title_of(name), [_ours_alone(study, name, run, metric) for run in shown])
            for name in study.run
        ]
        name, header = f"beyond-{metric.replace('_', '-')}", [run_title(run) for run in shown]
        table = score_table(study, name, f"{METRICS[metric]} in our runs.", header, groups)
        yield table if metric == MICRO else Folded(METRICS[metric], [table])
    yield from _chi_square(study)
    yield from _against_published(study, TUNED_LDA, [WD_LDA], "the published WD-LDA")
    rivals = [Run(method) for method in PAPER_METHODS]
    yield from _against_published(study, FUSED, rivals, "the best published figure")
    yield from _ablation(study)


def _ours_alone(study: Study, dataset: str, run: Run, metric: str) -> Record:
    published = dict.fromkeys(("published_mean", "published_std", "difference"))
    return score_record(study, dataset, run, metric) | published


def _chi_square(study: Study) -> Iterator[Block]:
    datasets = study.judged or study.run
    family = compare(study, beats([(CHI_LDA, DEP_LDA), (CHI_LDA, WD_LDA)]), datasets)
    if not family:
        return
    yield Heading("The chi-square weight", 3)
    sentences = []
    for metric in BOTH:
        cells = family.where(metric=metric).cells
        groups = [Family([c for c in cells if c.contrast.datasets == (d,)]) for d in datasets]
        if groups := [group for group in groups if len(group) == 2]:
            sentences.append(
                f"In {METRICS[metric]}, `chi-lda` is ahead of both Dep-LDA and WD-LDA on "
                f"{sum(group.wins == 2 for group in groups)} of {counted(len(groups), 'data set')}"
                f", significantly on {sum(group.better == 2 for group in groups)}, and "
                f"significantly behind one of them on {sum(group.worse > 0 for group in groups)}."
            )
    if sentences:
        yield " ".join(sentences)
    yield Figure(
        "chi-square-effect",
        "The chi-square weight against no weight and against the paper's. Bars are 95% intervals.",
        partial(intervals, study, family, "Difference in F1"),
    )
    caption = "chi-lda against the two models that differ from it in the weight alone."
    yield Folded("The paired differences", [differences_table(study, "chi-lda", caption, family)])


def _against_published(
    study: Study, run: Run, rivals: Sequence[Run], target: str
) -> Iterator[Block]:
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
        return

    def tally(metric: str) -> str:
        own = [record for record in records if record["metric"] == metric]
        short = [record["dataset"] for record in own if record["difference"] <= 0]
        exceptions = f" (not on {listing(short)})" if 0 < len(short) < len(own) else ""
        return f"{METRICS[metric]} on {len(own) - len(short)} of {len(own)}{exceptions}"

    yield Heading(f"{run.method} against {target}", 3)
    yield f"`{run.method}` is above {target} in {', and in '.join(map(tally, BOTH))}."
    yield Table(
        ["Data set", *(title for metric in BOTH for title in (METRICS[metric], "Paper", "Gap"))],
        rows,
        name=f"{run.method}-against-published",
        caption=f"{run.method} against {target}. The paper's splits and cutoff aren't ours, so "
        "these gaps have no interval.",
        records=records,
    )


def _part_title(variant: Run) -> str:
    part = _PARTS.get(variant.variant)
    if part is None:
        return f"{variant.method} − {variant.variant}"
    return f"{variant.method}: {part} (over {variant.variant})"


def _ablation(study: Study) -> Iterator[Block]:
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
    family = compare(study, titled(ordered), study.judged or study.run)
    if not family:
        return
    yield Heading("What each part adds", 3)
    if topic_model := family.where(title=_part_title(SVM_ONLY)):
        yield _topic_model_share(topic_model)
    rows, records = [], []
    for title in family.titles:
        row = [title]
        for metric in BOTH:
            part = family.where(title=title, metric=metric)
            row += [signed(part.mean), f"{part.better} / {part.worse} / {len(part)}"]
            records.append(
                {"part": title, "metric": metric, "mean_gain": part.mean, "datasets": len(part)}
                | {"significant_gains": part.better, "significant_losses": part.worse}
            )
        rows.append(row)
    yield Table(
        ["Part", *(title for metric in BOTH for title in (METRICS[metric], "Up / down / of"))],
        rows,
        name="ablation",
        caption="Each part's mean gain over the data sets, and on how many of them F1 goes "
        "significantly up or down. The svm-only variant is fused without its topic model: the "
        "decision stage alone, on an SVM with damped counts, the word weight and a squared loss.",
        records=records,
    )
    yield Figure(
        "ablation",
        "What each part adds to Micro-F1. Bars are 95% intervals.",
        partial(intervals, study, family.where(metric=MICRO), "Gain in Micro-F1"),
    )
    table = differences_table(study, "ablation-differences", "What each part adds.", family)
    yield Folded("The paired differences", [table])


def _topic_model_share(family: Family) -> str:
    gains = {metric: family.where(metric=metric).mean or 0.0 for metric in BOTH}
    little = [METRICS[metric] for metric in BOTH if gains[metric] < LITTLE]
    figures = listing(f"{signed(gain)} {METRICS[metric]}" for metric, gain in gains.items())
    if not little:
        finding = "The topic model adds to the SVM with the decision stage"
    else:
        where = "" if len(little) == len(BOTH) else f" in {little[0]}"
        finding = f"The topic model adds little{where} to the SVM with the decision stage"
    return (
        f"**{finding}:** {figures} on the mean, with a significant gain in "
        f"{family.better} of {counted(len(family), 'cell')} and a loss in {family.worse}."
    )
