"""The weight's effect on the measures that need no cutoff."""

from cflda.study.report.claims import TOPIC_MODELS, WEIGHT_PAIRS
from cflda.study.report.comparisons import beats, compare
from cflda.study.report.document import Findings
from cflda.study.report.readings import Reading
from cflda.study.report.scores import RANKING
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, gains_table, score_record, score_table
from cflda.study.report.wording import METRICS, run_title


def findings(study: Study) -> Findings:
    effect = beats(WEIGHT_PAIRS, RANKING)
    if not (headline := compare(study, effect, study.main)):
        return {}
    one_sample = study.readings.get(Reading(samples="1"))
    one = compare(study, effect, study.main, scores=one_sample) if one_sample else None
    families = {"": headline} | ({", one sample": one} if one else {})
    groups = [
        (
            f"{METRICS[metric]}, {study.title_of(dataset)}",
            [score_record(study, dataset, run, metric) for run in TOPIC_MODELS],
        )
        for metric in RANKING
        for dataset in study.main
    ]
    header = [run_title(run) for run in TOPIC_MODELS]
    parts = {
        title + suffix: family.where(title=title)
        for suffix, family in families.items()
        for title in family.titles
    }
    return {
        "headline": headline,
        "one": one,
        "gains": gains_table("ranking-effect", "Comparison", parts, RANKING),
        "differences": differences_table(study, "ranking-differences", headline),
        "scores": score_table(
            study, "ranking", header, groups, "Measure, data set", mark_best=False
        ),
    }
