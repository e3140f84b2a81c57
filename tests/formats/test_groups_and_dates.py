"""Groups and dates, from every kind of table."""

import json
import logging
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from cflda import DataError, load_corpus

EVE, AFTERNOON = datetime(2024, 12, 31, tzinfo=UTC).timestamp(), 15 * 3600 + 300
ROWS = {
    "text": ["late parcel", "wrong invoice", "lost parcel"],
    "label": ["delivery", "billing", "delivery"],
    "thread": [7, None, 8],
    "day": [datetime(2024, 12, 31), datetime(2024, 12, 30), None],
}
BOTH = {"group_column": "thread", "date_column": "day"}


def written(folder, text, name="data.csv"):
    (folder / name).write_text(text)
    return folder / name


def dates_of(folder, *values, **options):
    rows = "".join(f'text {n},a,"{value}"\n' for n, value in enumerate(values))
    path = written(folder, "text,label,day\n" + rows)
    return load_corpus(path, date_column="day", **options).dates.tolist()


@pytest.mark.parametrize(
    ("value", "time"),
    [
        *[(day, 0) for day in ("2024-12-31", "31.12.2024", "12/31/2024", "31/12/24", "2024/12/31")],
        *[(day, 0) for day in ("31 Dec 2024", "20241231", "45657", "1735603200", "1735603200000")],
        *[(day, 0) for day in ("31. 12. 2024", "December 31st, 2024", "12/31/2024 12:00 AM")],
        ("45657,5", 43200),
        ("2024", -365 * 86400),
        ("2024-12", -30 * 86400),
        ("2024-12-31T15:05:00Z", AFTERNOON),
        ("2024-12-31 16:05+01:00", AFTERNOON),
        ("2024-12-31 15:05:00 UTC", AFTERNOON),
        ("20241231150500", AFTERNOON),
        ("Dec 31, 2024 3:05 PM", AFTERNOON),
        ("31/Dec/24 3:05 PM", AFTERNOON),
        ("05/Dec/24 3:05 PM", AFTERNOON - 26 * 86400),
        ("Tue, 31 Dec 2024 10:05:00 -0500 (EST)", AFTERNOON),
        ("Tue, 31 Dec 2024 07:05:00 PST", AFTERNOON),
        ("Tue Dec 31 15:05:00 +0000 2024", AFTERNOON),
        ("Tue Dec 31 2024 16:05:00 GMT+0100 (Central European Standard Time)", AFTERNOON),
    ],
)
def test_dates_as_people_export_them(tmp_path, value, time):
    assert dates_of(tmp_path, value) == [EVE + time]


@pytest.mark.parametrize("value", ["soon", "May", "3:05 PM", "31/02/2024", "12", "2024-13-01"])
def test_a_value_that_is_no_date_is_refused_with_its_line(tmp_path, value):
    with pytest.raises(DataError, match=f"data.csv.*3.*'{value}' is not a date"):
        dates_of(tmp_path, "2024-12-31", value)


def test_the_whole_column_says_whether_the_day_comes_first(tmp_path):
    def on(*days):
        return dates_of(tmp_path, *(f"2024-{day}" for day in days))

    assert dates_of(tmp_path, "01/02/2024", "13/01/2024") == on("02-01", "01-13")
    assert dates_of(tmp_path, "01/02/2024", "01/13/2024") == on("01-02", "01-13")
    assert np.argsort(dates_of(tmp_path, "01/03/2024", "01/02/2024")).tolist() == [1, 0]
    both = "01/02/2024", "02/01/2024"
    with pytest.raises(DataError, match="--date-format day-first"):
        dates_of(tmp_path, *both)
    assert dates_of(tmp_path, *both, date_format="day-first") == on("02-01", "01-02")
    assert dates_of(tmp_path, *both, date_format="%m/%d/%Y") == on("01-02", "02-01")
    with pytest.raises(DataError, match="'13/01/2024' doesn't fit"):
        dates_of(tmp_path, "13/01/2024", date_format="month-first")
    with pytest.raises(DataError, match=r"'01/13/2024' has one order.*'13/01/2024'"):
        dates_of(tmp_path, "13/01/2024", "01/13/2024")


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet", "json", "frame"])
def test_every_kind_of_table(tmp_path, kind):
    data = frame = pd.DataFrame(ROWS)
    if kind != "frame":
        data = tmp_path / f"data.{kind.replace('excel', 'xlsx')}"
        options = {"orient": "records", "date_format": "iso"} if kind == "json" else {}
        getattr(frame, f"to_{kind}")(data, index=False, **options)
    corpus = load_corpus(data, **BOTH)
    assert corpus.groups == ["7", None, "8"]
    np.testing.assert_array_equal(corpus.dates, [EVE, EVE - 86400, np.nan])


def test_a_group_is_its_value():
    columns = {"text": list("abcde"), "label": list("xyxyx"), "g": [7, " 7 ", 7.0, "007", " "]}
    columns["d"] = np.full(5, date(1970, 1, 2), "datetime64[ns]")
    corpus = load_corpus(columns, group_column="g", date_column="d")
    assert corpus.groups == ["7", "7", "7", "007", None]
    assert corpus.dates.tolist() == [86400] * 5


CHOICE = {"from_name": "topic", "type": "choices", "value": {"choices": ["a"]}}
RESPONSES = {"responses": {"topic": [{"value": "a"}]}, "suggestions": {}}


@pytest.mark.parametrize(
    ("task", "group", "day"),
    [
        ({"text": "x", "label": "a", "answer": "accept", "meta": {"g": 7}}, "meta.g", "_timestamp"),
        ({"data": {"text": "x", "g": 7}, "annotations": [{"result": [CHOICE]}]}, "g", "created_at"),
        (
            {"text": "x", "topic": "a", "g": 7, "annotation_id": 1, "annotator": 1},
            "g",
            "created_at",
        ),
        ({"fields": {"text": "x"}, "metadata": {"g": 7}} | RESPONSES, "metadata.g", "inserted_at"),
    ],
)
def test_labelling_tools(tmp_path, task, group, day):
    path = written(tmp_path, (json.dumps(task | {day: EVE}) + "\n") * 2, "data.jsonl")
    corpus = load_corpus(path, group_column=group, date_column=day)
    assert (corpus.labels, {*corpus.groups}, {*corpus.dates}) == (["a"], {"7"}, {EVE})


def test_the_column_is_no_text_and_no_label_but_may_be_the_id(tmp_path):
    path = written(tmp_path, "id,subject,body,a,b,shop\n1,re,late,1,0,1\n2,re,lost,0,1,0\n")
    assert load_corpus(path, group_column="subject").texts == ["late", "lost"]
    assert load_corpus(path, group_column="shop").labels == ["a", "b"]
    assert load_corpus(path, group_column="shop", label_columns="4-6").labels == ["a", "b"]
    assert load_corpus(path, group_column="id").groups == ["1", "2"]
    with pytest.raises(DataError, match="can't also be"):
        load_corpus(path, group_column="a", label_columns="a")


def test_long_form_corrections_and_our_own_tables(tmp_path):
    data = written(tmp_path, "id,text,label,thread,day\n1,x,a,,\n1,x,b,t,2024-12-31\n2,y,a,u,\n")
    bare = written(tmp_path, "id,text,labels ([] for none)\n3,z,a\n", "bare.csv")
    kept = written(tmp_path, "id,text,labels ([] for none),thread,day\n4,w,b,t,45657\n", "kept.csv")
    fixes = written(tmp_path, "id,text,label\n2,y,c\n", "fixes.csv")
    corpus = load_corpus([bare, data, kept], corrections=fixes, **BOTH)
    assert (corpus.groups, corpus.labels) == ([None, "t", "u", "t"], ["a", "b", "c"])
    np.testing.assert_array_equal(corpus.dates, [np.nan, EVE, np.nan, EVE])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,label\nx,a\n", "no column 'thread'"),
        ("text,label,thread\nx,a,\n", "blank in every row"),
        ("__label__a late parcel\n", "no columns for --group-column"),
    ],
)
def test_data_without_the_groups_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        load_corpus(written(tmp_path, text, "data.txt"), group_column="thread")


def test_a_note_names_the_option_until_it_is_given(tmp_path, caplog):
    rows = "".join(f"x {n},a,t{n // 2},u{n},2024-01-0{n},{n}\n" for n in range(1, 6))
    path = written(tmp_path, "text,label,threadId,user,dateAdded,time\n" + rows)
    caplog.set_level(logging.INFO, "cflda")
    load_corpus(path)
    assert "give --group-column threadId." in caplog.text
    assert "give --date-column dateAdded." in caplog.text
    caplog.clear()
    load_corpus(path, group_column="user", date_column="dateAdded")
    assert "-column" not in caplog.text


def test_a_short_year_that_comes_first_is_not_read_as_a_day(tmp_path):
    with pytest.raises(DataError, match="may start with the year"):
        dates_of(tmp_path, "24-12-30", "24-12-31")
    assert dates_of(tmp_path, "24-12-30", "24-12-31", date_format="%y-%m-%d") == [EVE - 86400, EVE]
