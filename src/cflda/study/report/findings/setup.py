"""The paper's Tables 2 and 3: the data sets, and Dependency-LDA's settings."""

from cflda.models.topics.dependency_settings import table_3_settings
from cflda.study.report.csv_files import Record, number, read_records
from cflda.study.report.document import Findings, Table
from cflda.study.report.study import Study
from cflda.study.report.wording import NOT_RUN, NOTHING

_SIZES = {"documents": ",", "words": ",", "labels": ",", "cardinality": ".3f"}
_SETTINGS = {
    "prior_strength": "η_d",
    "label_prior": "α_d",
    "label_word_prior": "β",
    "n_topics": "T",
    "topic_label_prior": "β′",
    "doc_topic_prior": "α′",
    "test_prior_strength": "Test η_d",
    "test_label_prior_sum": "Test α_d (sum)",
    "test_topic_prior_sum": "Test α′ (sum)",
}


def findings(study: Study) -> Findings:
    return {"sizes": _table_2(study), "settings": _table_3(study)}


def _table_2(study: Study) -> Findings:
    rows, records, differing = [], [], []
    for dataset in study.listed:
        ours = study.datasets.get(dataset, {})
        theirs = study.published_datasets[dataset] if study.has_published(dataset) else {}
        row = [study.title_of(dataset)]
        for key, form in _SIZES.items():
            entry = format(ours[key], form) if ours else NOT_RUN if key == "documents" else NOTHING
            row.append(f"{entry} ({theirs[key]:,})" if key in theirs else entry)
        rows.append(row)
        published = [key for key in _SIZES if key != "words"]
        records.append(
            {"dataset": dataset}
            | {key: ours.get(key) for key in _SIZES}
            | {f"published_{key}": theirs.get(key) for key in published}
        )
        # The paper rounds cardinality to one decimal.
        if ours and theirs and any(round(ours[key], 1) != theirs[key] for key in published):
            differing.append(dataset)
    header = ["Data set", *map(str.capitalize, _SIZES)]
    return {"differing": differing, "table": Table(header, rows, 1, "table-2", records)}


def _table_3(study: Study) -> Findings:
    columns = {"dataset": str} | dict.fromkeys(_SETTINGS, number)
    path = study.published_folder / "published-settings.csv"
    published = {row["dataset"]: row for row in read_records(path, columns)}
    rows, records, differing = [], [], []
    for dataset in study.listed:
        theirs = published.get(dataset, {}) if study.has_published(dataset) else {}
        ours = _settings(study.datasets[dataset]["labels"]) if dataset in study.run else {}
        row = [study.title_of(dataset)]
        for key in _SETTINGS:
            entry = f"{ours[key]:g}" if ours else NOT_RUN if len(row) == 1 else NOTHING
            row.append(f"{entry} ({theirs[key]:g})" if theirs else entry)
        rows.append(row)
        records.append(
            {"dataset": dataset}
            | {key: ours.get(key) for key in _SETTINGS}
            | {f"published_{key}": theirs.get(key) for key in _SETTINGS}
        )
        if ours and theirs and any(ours[key] != theirs[key] for key in _SETTINGS):
            differing.append(dataset)
    header = ["Data set", *_SETTINGS.values()]
    return {"differing": differing, "table": Table(header, rows, 1, "table-3", records)}


def _settings(n_labels: int) -> Record:
    # Training has no α_d to set: a document's prior covers its own labels alone.
    return {"label_prior": 0} | table_3_settings(n_labels)._asdict()
