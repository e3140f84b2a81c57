"""The paper's Tables 2 and 3: the data sets, and Dependency-LDA's settings."""

from typing import NamedTuple

from cflda.models.topics.dependency_settings import table_3_settings
from cflda.study.report.csv_files import Record, number, read_records
from cflda.study.report.document import Findings, Table
from cflda.study.report.study import Study
from cflda.study.report.wording import NOT_RUN, NOTHING

_Facts = dict[str, Record]  # by data set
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


class _Column(NamedTuple):
    title: str
    form: str = "g"
    published_form: str | None = "g"  # None if the paper has no such column
    places: int | None = None  # to which the paper rounds


_SIZES = {
    "documents": _Column("Documents", ",", ","),
    "words": _Column("Words", ",", None),
    "labels": _Column("Labels", ",", ","),
    "cardinality": _Column("Cardinality", ".3f", ",", places=1),
}


def findings(study: Study) -> Findings:
    path = study.published_folder / "published-settings.csv"
    rows = read_records(path, {"dataset": str} | dict.fromkeys(_SETTINGS, number))
    published = {row["dataset"]: row for row in rows}
    settings = {name: _settings(study.datasets[name]["labels"]) for name in study.run}
    columns = {key: _Column(title) for key, title in _SETTINGS.items()}
    return {
        "sizes": _beside_paper(study, "table-2", _SIZES, study.datasets, study.published_datasets),
        "settings": _beside_paper(study, "table-3", columns, settings, published),
    }


def _beside_paper(
    study: Study, name: str, columns: dict[str, _Column], ours: _Facts, published: _Facts
) -> Findings:
    """A table of our values with the paper's in brackets, and the data sets where they differ."""
    rows, records, differing = [], [], []
    for dataset in study.listed:
        here = ours.get(dataset, {})
        there = published.get(dataset, {}) if study.has_published(dataset) else {}
        row = [study.title_of(dataset)]
        record = {"dataset": dataset} | {key: here.get(key) for key in columns}
        for key, (_, form, published_form, places) in columns.items():
            row.append(format(here[key], form) if here else NOT_RUN if len(row) == 1 else NOTHING)
            if published_form:
                record[f"published_{key}"] = there.get(key)
            if key in there:
                row[-1] += f" ({there[key]:{published_form}})"
                if here and (round(here[key], places) if places else here[key]) != there[key]:
                    differing.append(dataset)
        rows.append(row)
        records.append(record)
    header = ["Data set", *(column.title for column in columns.values())]
    table = Table(header, rows, 1, name, records)
    return {"differing": list(dict.fromkeys(differing)), "table": table}


def _settings(n_labels: int) -> Record:
    # Training has no α_d to set: a document's prior covers its own labels alone.
    return {"label_prior": 0} | table_3_settings(n_labels)._asdict()
