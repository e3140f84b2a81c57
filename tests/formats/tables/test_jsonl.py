import json

import pytest
from support.corpus_files import assert_refused, read, rows

from cflda.formats import limits

OBJECTS = [{"text": "one", "labels": ["a", "b"]}, {"text": "two", "labels": []}]


@pytest.mark.parametrize(
    "content",
    [
        "\n" + "\n\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        "\n".join(json.dumps(entry, indent=2) for entry in OBJECTS),
        "[\n" + "".join(f"{json.dumps(entry)},\n" for entry in OBJECTS) + "]",
        ",\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS, indent="\t"),
        '{"Text": "one", "Tags": "a;b"}\n{"tags": null, "text": "two"}',
        '{"text": "one", "a": true, "b": 1}\n{"text": "two", "a": false}',
        '{"body": ["one"], "labels": {"a": 1, "b": 1}}\n{"body": "two", "labels": {"a": 0}}',
    ],
)
def test_ways_of_writing_the_same_objects(content):
    assert rows(content) == [("one", ("a", "b")), ("two", ())]


@pytest.mark.parametrize(
    "entry",
    [
        r'{"text": "cut \ud83d", "labels": ["\ude00 \ud83d\u0041 \ud83d\ude00"]}',
        r'{"text": "NaN \\ud83d \"Infinity\"", "labels": NaN, "x": -Infinity}',
        '{"id": 123456789012345678901234567890, "text": "a\tb", "labels": [1.50, 2e0]}',
    ],
)
def test_an_array_reads_as_pythons_json_reads_a_line(entry):
    assert rows(f"[{entry}]") == rows(entry)
    assert read(f"[{entry}]")[1][0].id == read(entry)[1][0].id


def test_an_object_over_many_lines_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE", 1000)
    content = json.dumps([{"text": "a"}, {"text": ["ten letters"] * 200}], indent=1)
    assert_refused(content, 5, "object is longer than the limit")


def test_a_long_array_keeps_its_lines():
    objects = [{"text": "w" * (200_000 if n == 5 else 100)} for n in range(2000)]
    _, documents = read(json.dumps(objects, indent=1))
    assert [(d.line, d.text) for d in documents] == [
        (2 + 3 * n, entry["text"]) for n, entry in enumerate(objects)
    ]


def test_values_of_other_types():
    content = '{"id": 7.0, "text": null, "labels": [3, 4.0, "a, b"]}\n{"text": 12, "labels": 3}'
    assert [document[:4] for document in read(content)[1]] == [
        (7, 1, ("3", "4", "a, b"), ""),
        (2, 2, ("3",), "12"),
    ]


def test_half_of_a_surrogate_pair_becomes_printable():
    content = '{"id": "\\ud83d", "text": "\\ud83d", "labels": ["\\ud83d"]}'
    assert read(content)[1][0][:4] == ("\ufffd", 1, ("\ufffd",), "\ufffd")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "b", "labels": ["x"', "not valid at character 29"),
        ('"b"', "must be an object"),
        ('{"labels": []}', "no 'text'"),
        ('{"text": "b", "tags": ["y"]}', "'tags' and no 'labels'"),
        ('{"text": "b", "text": "c", "labels": []}', "'text' is given twice"),
        ('{"text": {}, "labels": []}', "must be a string"),
        ('{"text": "b", "labels": [["x"]]}', "name or a number"),
        ('{"text": "b", "labels": [0, 1, 0]}', "vector of 0 and 1"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
        ('{"text": ' + "1" * 10_000 + "}", "too long a number"),
    ],
    ids=lambda value: value[:40],
)
def test_broken_lines(line, cause):
    assert_refused('{"text": "a", "labels": ["x"]}\n' + line, 2, cause, labels="required")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('[\n{"text": "a"},\n', 2, "no closing ]"),
        ('[\n{"text": "a"},\n{"text":\n oops}]', 4, "not valid"),
        ('[{"text": "a"}]\n[{"text": "b"}]', 2, "more follows"),
        ('[\n{"text": "a"},\n{"text": "b",\n"text": "c"}]', 3, "'text' is given twice"),
        ('[\n{"text": "a"},\n{"text": "b', 3, "not valid"),
        ('{\n"text": "a"\n}\n{\n"text": "b"', 5, "no closing }"),
        pytest.param('[\n{"text": ' + "[" * 100_000, 2, "nested too deeply", id="deep"),
        pytest.param('[\n{"text": ' + "1" * 10_000 + "}]", 2, "too long a number", id="long"),
        ('[\n{"text": 1e99999999999999999999}]', 2, "too long a number"),
    ],
)
def test_broken_arrays(content, line, cause):
    assert_refused(content, line, cause)


def test_a_label_key_that_first_comes_after_the_sample_is_not_lost():
    content = '{"text": "w", "a": 1}\n' * 1000 + '{"text": "w", "b": 1}'
    assert_refused(content, 1001, "'b' looks like a label")
