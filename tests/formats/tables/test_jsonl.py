import json

import pytest
from support.corpus_files import assert_refused, read, rows

OBJECTS = [{"text": "one", "labels": ["a", "b"]}, {"text": "two", "labels": []}]


@pytest.mark.parametrize(
    "content",
    [
        "\n" + "\n\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        "\n".join(json.dumps(entry, indent=2) for entry in OBJECTS),
        '{"Text": "one", "Tags": "a;b"}\n{"tags": null, "text": "two"}',
        '{"text": "one", "a": true, "b": 1}\n{"text": "two", "a": false}',
        '{"body": ["one"], "labels": {"a": 1, "b": 1}}\n{"body": "two", "labels": {"a": 0}}',
    ],
)
def test_ways_of_writing_the_same_objects(content):
    assert rows(content) == [("one", ("a", "b")), ("two", ())]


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
    ],
)
def test_broken_arrays(content, line, cause):
    assert_refused(content, line, cause)


def test_a_label_key_that_first_comes_after_the_sample_is_not_lost():
    content = '{"text": "w", "a": 1}\n' * 1000 + '{"text": "w", "b": 1}'
    assert_refused(content, 1001, "'b' looks like a label")
