"""Files in the shapes that people bring: each case, and others of its kind."""

import json
import shlex
import sys
from pathlib import Path

import pyarrow
import pytest
from support.command import cflda, refusal
from support.corpus_files import CASES, as_parquet, as_workbook, assert_refused, read, rows, sizes

from cflda import DataFile, Tagger, load_corpus

EXPORTED = CASES / "exported"
NAMES = f"--label-names {shlex.quote(str(CASES / 'names.txt'))}"
GARDEN = (8, 3, 1.25)
ONE, TWO = "slugs ate the lettuce", "the hose leaks again"


def labels(path, **options):
    with DataFile(path, **options).open("required") as documents:
        return [set(document.labels) for document in documents]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("aspects.csv --label-column 2-4", (8, 8, 3)),
        ("aspects.csv --label-column 2-4 --label-separator ''", (8, 3, 2.25)),
        ("pecos-relevance.txt --no-header", GARDEN),
        ("hf-minus-one.jsonl", (6, 3, 1)),
        ("hf-classlabel.parquet", (8, 3, 1)),
        ("doccano-fasttext.txt", (6, 3, 1.17)),
        ("labelstudio-votes.csv", (2, 2, 1)),
        ("labelstudio-old-label.csv", (2, 2, 1)),
        ("labelstudio-empty-answer.json", (3, 2, 0.67)),
        ("labelstudio-unsorted.json", (2, 2, 1)),
        ("labelstudio-two-results.json", (2, 3, 2)),
        ("labelstudio-own-id.csv", (3, 4, 1.33)),
        ("merged.xlsx", (4, 2, 1)),
        ("annif-folder", GARDEN),
        (f"multihot.csv {NAMES}", GARDEN),
        ("unscored-rows.csv", (6, 3, 1.17)),
        ("automl-ragged.csv --no-header --text-column 2 --label-column 3-", GARDEN),
        ("papers.ris", GARDEN),
        ("annif-labels-only.jsonl", (2, 2, 1.5)),
        ("far-date.parquet", (2, 2, 1)),
    ],
)
def test_the_sizes_of_each_case(line, expected):
    name, *options = shlex.split(line)
    assert sizes(CASES / name, *options) == expected


@pytest.mark.parametrize(
    ("content", "given", "advice", "expected"),
    [
        ("vote-shares.csv", "", "--label-threshold 0.5", GARDEN),
        ("wrapped-splits.json", "", "--records train", (6, 3, 1)),
        ("vertex.jsonl", "", "--label-column classificationAnnotations.displayName", GARDEN),
        ("single-quotes.csv", "--no-header", '--quote-char "\'"', (8, 3, 1)),
        ("stray-byte.csv", "", "--encoding-errors replace", GARDEN),
        ("unknown-header.csv", "", "--text-column 2 --label-column 3", GARDEN),
        ("automl-ragged.csv", "--no-header", "--label-column 3-", GARDEN),
        ("text,a,b\nu,.9,.2\nv,30%,70%\n", "", "--label-threshold 0.5", (2, 2, 1)),
        ("text,a,b\nu,.9,.2\nv,.3,.7\n", "--label-column 2-3", "--label-threshold 0.5", (2, 2, 1)),
        ("text,a,b\nu,1,-1\nv,-1,-1\n", "--label-column 2-3", "--label-threshold 0.5", (2, 2, 0.5)),
        ('{"text": "u", "cats": {"a": 0.8, "b": 0.1}}', "", "--label-threshold 0.5", (1, 1, 1)),
        ('{"text": "u", "label": {"id": 4, "v": "a"}}', "", "--label-column label.v", (1, 1, 1)),
        ('{"text": "u", "tags": [{"slug": "a"}]}', "", "--label-column tags.slug", (1, 1, 1)),
        ("text,labels\n" + "w,a\n" * 300 + "'u, v',b\n", "", '--quote-char "\'"', (301, 2, 1)),
        ("text,labels\nu,a\nv,a,b\n", "", "--label-column 2-", (2, 2, 1.5)),
        (b"text,labels\n\xff,a\ncaf\xc3\xa9,b\n", "", "--encoding-errors replace", (2, 2, 1)),
        ("'text','labels'\n'u','a'\n", "", '--quote-char "\'"', (1, 1, 1)),
        ("text,rude\nu,.8\nv,.1\n", "--label-column rude", "--label-threshold 0.5", (2, 1, 0.5)),
        ("<html>,labels\nu,a\n", "", "--format csv", (1, 1, 1)),
    ],
    ids=lambda value: str(value)[:20].encode().hex(),
)
def test_a_refusals_advice_reads_the_file(content, given, advice, expected):
    if isinstance(content, bytes) or not (path := CASES / content[:40]).exists():
        (path := Path("data")).write_bytes(content.encode() if type(content) is str else content)
    assert advice in refusal("train", path, "-o", "m", *shlex.split(given))
    assert sizes(path, *shlex.split(f"{given} {advice}")) == expected


def test_the_values_of_the_cases():
    def first(name, **options):
        return read((CASES / name).read_bytes(), name, **options)[1]

    assert labels(CASES / "aspects.csv", label_columns="2-4")[0] == {
        "pests=pos",
        "soil=neut",
        "watering=neut",
    }
    assert labels(CASES / "hf-classlabel.parquet")[:3] == [{"pests"}, {"watering"}, {"soil"}]
    assert labels(CASES / "labelstudio-old-label.csv") == [{"pos"}, {"neg"}]
    assert labels(CASES / "labelstudio-votes.csv") == [{"grain"}, {"weather"}]
    assert labels(CASES / "multihot.csv", label_names=["p", "s", "w"])[2] == {"s", "w"}
    assert [document.id for document in first("prodigy-ids.jsonl")] == ["X0", "X1", "X2", "X3"]
    assert [document.text for document in first("doccano-fasttext.txt")][1:3] == [
        "How often should I water ferns in winter?",
        "Clay ground stays soggy.\nIt never drains",
    ]
    assert "(café plot)" in first("stray-byte.csv", encoding_errors="replace")[0].text
    assert first("papers.ris")[0].text.endswith(
        "flies\nA field note on this question over two seasons."
    )
    assert first("unsaved-formula.xlsx", labels="ignored")[1].text == "rain\ntoday\vnow"
    ticket = first("servicenow.csv", label_columns="Assignment group")[0]
    assert ticket.text.startswith("The tomato leaves\nThe tomato leaves have")
    Path("a.tsv").write_text("u\t<http://e.org/a> <http://e.org/b>\n")
    assert labels("a.tsv", label_names=CASES / "annif-vocabulary.csv") == [{"stones", "bones"}]
    for name in ("hf-minus-one.jsonl", "unscored-rows.csv"):
        assert "for not labelled: 2." in cflda("info", CASES / name).err


@pytest.mark.parametrize("form", ["json", "min.json", "csv", "tsv"])
def test_what_label_studio_exports(form):
    for name in ("single", "same-name"):
        assert labels(EXPORTED / f"studio-{name}.{form}") == [{"pests"}, {"soil"}, {"watering"}]
    many = EXPORTED / f"studio-many.{form}"
    assert labels(many) == [{"pests"}, {"soil", "watering"}, {"watering"}]
    assert "at least half chose: 1." in cflda("info", many).err
    assert [d.id for d in read(many.read_bytes(), labels="ignored")[1]] in ([1, 2, 3, 4], [*"1234"])


def test_exports_as_a_spreadsheet_may_save_them():
    header, _, rest = (CASES / "labelstudio-votes.csv").read_text().partition("\n")
    assert [own for _, own in rows(f"{header.title().replace('_', ' ')}\n{rest}")] == [
        ("grain",),
        ("weather",),
    ]
    assert rows("text,a,b\nu,1E+00,0\nv,-1E+00,-1\nw,-1E+00,-1\n") == [("u", ("a",))]


def test_what_hugging_face_and_xlsxwriter_export():
    assert labels(EXPORTED / "hf-one.parquet") == [{"pests"}, {"soil"}, {"watering"}]
    assert labels(EXPORTED / "hf-many.parquet") == [{"pests"}, {"soil", "watering"}, {"watering"}]
    assert labels(EXPORTED / "hf-two.parquet") == [{"pests"}, {"soil"}, {"soil"}]
    assert labels(EXPORTED / "hf-one.parquet", label_names=[*"abc"]) == [{"a"}, {"b"}, {"c"}]
    assert labels(EXPORTED / "formula-saved.xlsx") == [{"soil"}, {"soil"}, {"watering"}]
    assert load_corpus(EXPORTED / "formula-saved.xlsx").texts[0] == "one\vtwo"
    for path in (EXPORTED / "formula-unsaved.xlsx", CASES / "unsaved-formula.xlsx"):
        assert "never calculated; open the file in a spreadsheet" in refusal("info", path)


def test_a_spreadsheets_error_is_no_label():
    assert_refused(as_workbook([["text", "labels"], ["u", "#REF!"]]), 2, "gave #REF!; open")
    assert_refused("text,a,b\nu,1,0\nv,1,0\nw,#VALUE!,1\n", 4, "gave #VALUE!")
    assert rows("text,labels,sum\n#REF!,a,#REF!\n") == [("#REF!", ("a",))]


@pytest.mark.parametrize(
    "cell",
    [
        "[0, 1, 1]",
        "[0. 1. 1.]",
        "[0 1\n 1]",
        "[False  True  True]",
        "0 1 1",
        "tensor([0., 1., 1.])",
    ],
)
def test_vectors(cell):
    Path("a.csv").write_text(f'text,labels\nu,"{cell}"\nv,\n')
    assert labels("a.csv", label_names=[*"abc"]) == [{"b", "c"}, set()]
    assert "--label-names" in refusal("info", "a.csv")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,label\nu,-1\nv,1\n", ["-1", "1"]),
        ("text,label\nu,-1\nv,0\nw,1\n", ["-1", "0", "1"]),
        ("text,labels\nu,C::1\nv,std::io\n", ["C::1", "std::io"]),
        ('{"text": "u", "labels": [0, 1]}', ["0 1"]),
        ("text,Labels,Labels\nu,a,b\nv,b,\n", ["a b", "b"]),
        ("text,label1,label2\nu,a,a\nv,a,b\n", ["a", "a b"]),
        ("text,a,b\nu,0,0\nv,-1,-1\nw,-1,-1\nx,-1,-1\n", [""]),
        ('{"title": "u", "comments": [{"body": "a long comment here"}], "tags": ["a"]}', ["a"]),
    ],
)
def test_values_that_only_look_like_something_else(content, expected):
    assert [" ".join(own) for _, own in rows(content)] == expected


def test_a_first_and_a_second_label_are_no_aspects():
    content = "text,first,second\nu,a,b\nv,b,a\n"
    assert rows(content, label_columns="2-3") == [("u", ("a", "b")), ("v", ("b", "a"))]


@pytest.mark.parametrize(
    ("cells", "first"),
    [("1,-1,0 0,0,1 -1,-1,1", ("a=1", "b=-1", "c=0")), ("y1,, ,n1, n1,,y1 ,y1,", ("a=y1",))],
)
def test_aspects_that_are_ratings_or_mostly_blank(cells, first):
    content = "text,a,b,c\n" + "".join(f"w{n},{own}\n" for n, own in enumerate(cells.split()))
    assert rows(content, label_columns="2-4")[0][1] == first


def test_minus_one_in_a_sorted_file():
    lines = [f"w{n},{n // 600}.0\n" for n in range(1800)]
    assert len(rows("".join(["text,label\n", *lines, "z,-1.0\n"]))) == 1800
    assert len(rows("".join(["text,label\n", "z,-1.0\n", *lines]))) == 1800


@pytest.mark.parametrize(
    "value",
    [
        {"text": [*"uvw"], "label": [*"aba"]},
        {"text": dict(enumerate("uvw")), "label": dict(enumerate("aba"))},
        {text * 2: {"text": text, "label": own} for text, own in ("ua", "vb", "wa")},
    ],
    ids=range(3),
)
def test_an_object_of_columns_or_of_records(value):
    assert rows(json.dumps(value)) == [("u", ("a",)), ("v", ("b",)), ("w", ("a",))]


def test_ragged_rows_that_are_padded_or_grow_late():
    Path("a.csv").write_text(f"{ONE},a,\n{TWO},b,a\n{ONE}!,a,\n")
    assert (
        "give --label-column 2-." in cflda("info", "a.csv", "--no-header", "--label-column", 2).err
    )
    assert sizes("a.csv", "--no-header", "--label-column", "2-") == (3, 2, 1.33)
    late = f"{ONE},a\n" * 2000 + f"{TWO},a,b,c\n"
    assert rows(late, header=False, label_columns="2-", long_form=False)[-1][1] == ("a", "b", "c")


PAIR = [{"text": ONE, "labels": ["a"]}, {"text": TWO, "labels": ["a", "b"]}]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "value",
    [
        {"data": PAIR},
        {"message": "it all went well", "labels": ["a", "b"], "page": {"items": PAIR}},
        {"schema": {"fields": [{"name": "text"}]}, "data": PAIR},
        {"hits": {"hits": [{"_id": "x", "_source": one} for one in PAIR]}},
        {"issues": [{"self": "https://e.org/" + "x" * 99, "fields": one} for one in PAIR]},
        {"values": [["text", "labels"], [ONE, "a"], [TWO, "a|b"]]},
    ],
    ids=range(6),
)
def test_the_records_within_a_reply(value, indent):
    assert rows(json.dumps(value, indent=indent)) == [(ONE, ("a",)), (TWO, ("a", "b"))]


def test_pages_of_a_reply_and_paths_in_any_table():
    pages = "\n".join(json.dumps({"next": "x", "results": [one]}) for one in PAIR)
    assert rows(pages) == rows(pages, records="results") == [(ONE, ("a",)), (TWO, ("a", "b"))]
    assert_refused(pages, 1, "no list under 'next'", records="next")
    nested = {"doc": [{"a.b": {"c": ONE}, "n": 7}], "x": [[{"y": [{"z": "k"}, {"z": "l"}]}]]}
    options = {"text_columns": "doc.a.b.c", "label_columns": "x.y.z", "id_column": "doc.n"}
    for content in (as_parquet(nested), json.dumps({key: own[0] for key, own in nested.items()})):
        assert read(content, **options)[1][0][:4] == (7, 1, ("k", "l"), ONE)


def test_answers_are_gathered_across_files():
    def answers(label, verdicts):
        lines = ({"text": f"text {n}", "label": label, "answer": a} for n, a in enumerate(verdicts))
        return "\n".join(map(json.dumps, lines))

    for k in range(6):
        verdicts = ["accept" if n % 6 == k else "reject" for n in range(120)]
        Path(f"{k}.jsonl").write_text(answers(f"l{k}", verdicts))
    files = [f"{k}.jsonl" for k in range(6)]
    assert sizes(*files) == (120, 6, 1)
    Path("no.jsonl").write_text(answers("l0", ["reject"]))
    assert labels([*files, "no.jsonl"])[0] == {"l0"}
    assert labels([*files, "no.jsonl", "no.jsonl"])[0] == set()
    assert "at least half chose: 1." in cflda("info", *files, "no.jsonl").err
    assert len(labels([EXPORTED / "studio-many.csv", EXPORTED / "studio-many.json"])) == 3
    for name, own in {
        "a": ["x"],
        "b": ["x", "y"],
        "c": ["x"],
        "d": [],
        "e": [],
        "f": [],
        "g": [],
    }.items():
        Path(name).write_text(json.dumps({"id": 5, "text": "u", "label": own, "Comments": []}))
    assert labels([*"abcdefg"]) == [{"x"}]


def test_each_task_of_label_studio_is_a_document_and_a_prediction_is_no_label():
    result = [{"from_name": "k", "type": "choices", "value": {"choices": ["a"]}}]
    tasks = [{"data": {"text": "u"}, "annotations": [{"result": result}]}] * 3
    assert [document.id for document in read(json.dumps(tasks))[1]] == [1, 2, 3]
    unanswered = json.dumps(
        [{"data": {"text": "u", "label": "x"}, "predictions": [{"result": result}]}]
    )
    assert rows(unanswered) == [("u", None)]
    assert_refused(unanswered, None, "no annotation", labels="required")


MEDLINE = """
PMID- 11
TI  - Slugs in
      the garden.
AB  - They eat.
MH  - *Soil/chemistry/*analysis
MH  - Pest Control, Biological/methods/statistics & numerical
      data
OT  - slug

PMID- 12
TI  - No abstract.
"""


def test_bibliographies():
    assert [document[:4] for document in read(MEDLINE)[1]] == [
        ("11", 2, ("Soil", "Pest Control, Biological"), "Slugs in the garden.\nThey eat."),
        ("12", 11, (), "No abstract.\n"),
    ]
    assert rows(MEDLINE, label_columns="OT")[0][1] == ("slug",)
    ris = "From X\r\n\r\nTY  - JOUR\r\nT1  - u\r\nN2  - v\r\nw\r\nKW  - a, b; c\r\nd\r\nER  -\n"
    assert rows("\ufeff" + ris) == [("u\nv w", ("a, b", "c", "d"))]
    assert_refused(ris + "TY  - JOUR\nTI  - cut", None, "record on line 10 is damaged or cut short")


@pytest.mark.parametrize(
    ("module", "content"), [("rispy", "TY  - X\nER  - "), ("Bio.Medline", MEDLINE)]
)
def test_bibliographies_need_their_extra(module, content, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    assert_refused(content, None, r"cflda\[references\]")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("nlu.yml", (CASES / "rasa-nlu.yml").read_text()),
        ("nlu", (CASES / "rasa-nlu.yml").read_text()),
        ("nlu.md", "## intent:a\n- one, two\n- three\n\n## intent:b\n- four\n"),
        ("data", '<?xml version="1.0"?>\n<a b="c">d, e</a>\n'),
        ("refs.txt", "@article{a,\n  title = {One},\n  year = 2020\n}\n@book{b,\n}\n"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_table(name, content):
    Path(name).write_text(content)
    assert "this is not a table" in refusal("train", name, "-o", "m")


def test_parquet_reads_only_the_columns_that_are_used():
    huge = pyarrow.DictionaryArray.from_arrays([0] * 50, ["w" * 17_000_000])
    times = pyarrow.array([2**62] * 50, pyarrow.timestamp("ms"))
    table = {"text": [ONE] * 50, "labels": ["a"] * 50, "page": huge, "when": times}
    assert rows(as_parquet(table, compression="zstd", store_schema=False)) == [(ONE, ("a",))] * 50


def test_predict_tells_of_a_late_key(model):
    Path("a.jsonl").write_text('{"text": "w"}\n' * 1000 + '{"text": "w", "more": "v"}')
    assert "'more' first appears on line 1,001" in cflda("predict", model, "a.jsonl").err


@pytest.mark.parametrize(
    ("name", "options", "known"),
    [
        ("hf-classlabel.parquet", {}, ["0", "1", "2"]),
        ("hf-classlabel.parquet", {}, ["pests", "soil", "watering"]),
        ("hf-minus-one.jsonl", {}, ["-1", "0", "1", "2"]),
        ("aspects.csv", {"label_columns": "2-4"}, ["neg", "neut", "pos"]),
        ("pecos-relevance.txt", {"header": False}, [f"{n}::{w}.0" for n in "012" for w in "12"]),
        ("labelstudio-old-label.csv", {}, ["OLD1", "OLD2"]),
    ],
)
def test_a_model_gets_the_labels_that_it_was_trained_on(name, options, known):
    tagger = Tagger("svm").fit([f"word{n}" for n in range(len(known))], [[own] for own in known])
    result = tagger.evaluate(DataFile(CASES / name, **options))
    assert not result.unseen_labels
    assert all(result.labels[own].support for own in known)


def test_a_model_gets_the_text_that_it_was_trained_on():
    path, group = CASES / "servicenow.csv", ("--label-column", "Assignment group")
    cflda("train", path, "-o", "both", "-m", "svm", *group)
    assert Tagger.load("both").card["text_columns"] == ["Short description", "Description"]
    for trained_on, lines in [
        ((), 1),
        (["Description"], 1),
        (Tagger.load("both").card["text_columns"], 2),
    ]:
        with DataFile(path).open("ignored", ["GRP_0"], trained_on) as documents:
            assert len(next(iter(documents)).text.splitlines()) == lines
            assert any("never saw it: 'Short description'" in own for own in documents.notices) == (
                not trained_on
            )


def test_bad_rows_can_be_passed_over_and_cells_kept():
    Path("a.csv").write_text("text,n\nu,1\nv,2,3\nw,4\n")
    Path("a.jsonl").write_text('{"text": "u", "n": "1"}\n{"text": oops\n{"text": "w", "n": "4"}\n')
    for name, line in (("a.csv", 3), ("a.jsonl", 2)):
        faults = []
        with DataFile(name, on_bad_row=faults.append, keep_columns=["n"]).open("ignored") as file:
            [batch] = file.batches()
        assert [(d.id, d.kept) for d in batch] == [(1, {"n": "1"}), (3, {"n": "4"})]
        assert [fault.line for fault in faults] == [line]
