"""Exports of survey tools, forms and Argilla."""

import csv
import json

import pytest
from support.corpus_files import CASES, as_parquet, as_workbook, assert_refused, rows, sizes

R, D, P = "repairs", "delivery", "prices"
TICKS = [(R,), (D,), (P,), (R, P), (D,), (R,), (D, P), (P,)]
FIRST = "The rear brake still squeals after the service."
QUALTRICS = {"text_columns": "Q2", "label_columns": "Q1"}
MONKEY = {"text_columns": "3", "label_columns": "4-6"}
RECORDS = json.loads((CASES / "argilla.json").read_text())


def cells(name):
    return list(csv.reader((CASES / name).read_text().splitlines()))


def as_csv(table):
    quoted = ([cell.replace('"', '""') for cell in row] for row in table)
    return "".join('"' + '","'.join(row) + '"\n' for row in quoted)


def assert_ticks(content, expected=TICKS, **options):
    found = rows(content, **options)
    assert [labels for _, labels in found] == expected
    assert found[0][0] == FIRST


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("qualtrics.csv --text-column Q2 --label-column Q1", (8, 3, 1.25)),
        ("surveymonkey.csv --text-column 3 --label-column 4-6", (8, 3, 1.25)),
        ("surveymonkey.csv", (8, 3, 1.25)),
        ("forms-commas.csv", (8, 3, 1.25)),
        ("argilla.json", (7, 3, 1.29)),
    ],
)
def test_the_sizes_of_each_export(line, expected):
    name, *options = line.split()
    assert sizes(CASES / name, *options) == expected


@pytest.mark.parametrize("save", [as_csv, as_workbook])
@pytest.mark.parametrize("columns", [slice(None), slice(3, None), slice(4, None)], ids=str)
@pytest.mark.parametrize("has_import_ids", [True, False])
def test_qualtrics_has_questions_under_its_header(save, columns, has_import_ids):
    table = [row[columns] for row in cells("qualtrics.csv")]
    if not has_import_ids:
        del table[2]
    assert_ticks(save(table), **QUALTRICS)


def test_two_exports_that_were_pasted_together():
    assert_ticks(as_csv(cells("qualtrics.csv") * 2), TICKS * 2, **QUALTRICS)
    assert_ticks(as_csv(cells("surveymonkey.csv") * 2), TICKS * 2, **MONKEY)


@pytest.mark.parametrize("save", [as_csv, as_workbook])
@pytest.mark.parametrize("known", [(), (R, D, P)])
@pytest.mark.parametrize("under_text", ["Open-Ended Response", ""])
def test_a_second_row_names_the_tick_boxes(save, known, under_text):
    table = cells("surveymonkey.csv")
    table[1][2] = under_text
    assert_ticks(save(table), known_labels=known, **MONKEY)


@pytest.mark.parametrize(
    "written", [(" repairs ", "DELIVERY", "Prices"), ("1", "2", "3"), (R, D, "cost"), "xxx"]
)
def test_ways_of_writing_a_tick(written):
    table = cells("surveymonkey.csv")
    for row in table[2:]:
        row[3:] = [cell and tick for cell, tick in zip(row[3:], written, strict=True)]
    assert_ticks(as_csv(table))


@pytest.mark.parametrize(
    "content",
    [
        "Q1,Q2\na,Where is my parcel?\na,It came late.\nb,It broke at once.\n",
        "Q1,Q2,Status\na,Start date,Finished\na,It came late.,Open\nb,It broke.,Open\n",
    ],
)
def test_a_first_answer_is_no_heading(content):
    assert len(rows(content, **QUALTRICS)) == 3


@pytest.mark.parametrize("option", ["Repairs (brakes, gears, wheels)", "Brakes, gears and wheels"])
def test_an_option_with_commas_is_one_label(option):
    content = (CASES / "forms-commas.csv").read_text()
    content = content.replace("Repairs (brakes, gears, wheels)", option)
    names = {R: option, D: "Delivery", P: "Prices"}
    expected = [tuple(names[tick] for tick in ticks) for ticks in TICKS]
    assert_ticks(content, expected)
    assert_ticks(content, expected, known_labels=names.values())


def labels_of(*cells, **options):
    content = "text,labels\n" + "".join(f'w{n},"{cell}"\n' for n, cell in enumerate(cells))
    return [labels for _, labels in rows(content, **options)]


def test_the_whole_file_decides_which_parts_are_one_label():
    assert labels_of(*["a, b"] * 1100, "c")[0] == ("a, b",)
    assert labels_of(*["a, b"] * 1100, "b")[0] == ("a", "b")
    assert labels_of(*"c" * 1100, "a, b, c", "a, b")[-2:] == [("a, b", "c"), ("a, b",)]
    assert labels_of("Food, drink", "Art") == [("Food, drink",), ("Art",)]
    assert labels_of("a, b", "c") == [("a", "b"), ("c",)]
    assert labels_of("a, b", "a, b", label_separator=",")[0] == ("a", "b")


def test_a_model_gets_the_labels_that_it_knows_whatever_their_commas():
    assert labels_of("a, b, c", known_labels=["a, b", "c"]) == [("a, b", "c")]
    assert labels_of("a, b", "a, b", known_labels="ab")[0] == ("a", "b")
    assert labels_of("x (a, b)", known_labels=["x (a", "b)"]) == [("x (a", "b)")]


def flat_columns():
    responses = [record["responses"].get("label", []) for record in RECORDS]
    return {
        "id": [record["id"] for record in RECORDS],
        "text": [record["fields"]["text"] for record in RECORDS],
        "label.responses": [[one["value"] for one in some] or None for some in responses],
        "label.responses.users": [[one["user_id"] for one in some] for some in responses],
        "label.responses.status": [["submitted"] * len(some) for some in responses],
        "label.suggestion": [[P]] * len(RECORDS),
        "label.suggestion.agent": ["first-model"] * len(RECORDS),
    }


def test_argilla_gives_what_at_least_half_chose():
    for content in (json.dumps(RECORDS), as_parquet(flat_columns())):
        assert_ticks(content, TICKS[:7])
        assert len(rows(content, labels="ignored")) == 8
    paths = {"text_columns": "fields.text", "label_columns": "responses.label.value"}
    assert_ticks(json.dumps(RECORDS), TICKS[:7], **paths)


def test_a_draft_casts_no_vote():
    columns = flat_columns()
    columns["label.responses.status"][0] = ["draft", "discarded", "submitted"]
    assert rows(as_parquet(columns))[0] == (FIRST, (D,))


def test_several_questions_ask_which():
    records = json.loads(json.dumps(RECORDS))
    records[5]["responses"]["mood"] = [{"value": "glad", "user_id": "u"}]
    content = json.dumps(records)
    assert_refused(content, 1, "give --label-column label, or --label-column mood")
    assert_ticks(content, TICKS[:7], label_columns="label")
    assert [labels for _, labels in rows(content, label_columns="mood")] == [("glad",)]
    assert_refused(content, None, "nobody answered 'kind'", label_columns="kind")
