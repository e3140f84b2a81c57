import csv

import pytest
from support.corpus_files import assert_refused, read, rows

ROWS = [("one, two", ("a", "b")), ("three", ("a",))]


@pytest.mark.parametrize(
    "content",
    [
        'text,labels\n"one, two",a|b\nthree,a',
        "text;labels\none, two;a,b\nthree;a\n",
        'text;labels\none, two;"a;b"\nthree;a\n',
        "text\tlabels\none, two\ta, b\nthree\ta\n",
        "text|labels\none, two|a;b\nthree|a\n",
        "sep=~\ntext~labels\none, two~a;b\nthree~a\n",
        '"sep=;"\nMy export\ntext;labels\none, two;a|b\nthree;a\n',
        ' TEXT , Tags \n"one, two", "a, b"\nthree, a \n',
        'Our news\nMade on 1 May, 2024\n\ntext,labels\n"one, two",a|b\nthree,a\n',
        'Topics, 2024\nid,text,labels\n1,"one, two",a|b\n2,three,a\n',
        'Text\nid,text,labels\n1,"one, two",a|b\n2,three,a\n',
        'Our news,,\n,,\ntext,a,b\n"one, two",1,1\nthree,1,0\n',
        'text,labels,,\n\n"one, two",a|b,,\n,,,\n  \nthree,a\n',
        ',text,labels\n0,"one, two",a|b\n1,three,a\n',
        'text,labels\n"one, two",a|b\n\ufefftext,labels\nthree,a\n\x1a',
        'text,a,b\n"one, two",TRUE,yes\nthree,1.0,\n',
        'text,a,b\n"one, two",x,X\nthree,x,\n',
        "text;a;b\none, two;1,0;1.00E+00\nthree;１;0\n",
        'id,story,lang,tags\n1,"one, two",e,a|b\n2,three,e,a\n',
        'story,a,b\n"one, two",1,1\nthree,1,0\n',
    ],
)
def test_ways_of_saving_one_table(content):
    assert rows(content) == ROWS


def test_everything_that_is_skipped_is_reported():
    stream, _ = read("Title\ntext,labels,date\na,b|c,d\n,,\ntext,labels,date\n")
    assert stream.notices == [
        "Skipped line 1, above the header.",
        "Skipped rows with only empty cells: 1.",
        "Skipped rows that repeat the header: 1.",
        "Text: 'text'. Labels: 'labels'. Not used: 'date'.",
        "Labels are separated by '|'.",
    ]


def test_ids_lines_and_quoted_line_breaks():
    _, documents = read('ID,text\r\n007,"a\r\n\r\n""b"""\r\n,c\r\nx,\r\n')
    assert [document[:4] for document in documents] == [
        ("007", 2, None, 'a\n\n"b"'),
        (2, 5, None, "c"),
        ("x", 6, None, ""),
    ]


def test_a_very_long_cell_leaves_the_csv_modules_limit_alone():
    limit, text = csv.field_size_limit(), "word, " * 100_000
    assert rows(f'text,labels\n"{text}",a\n') == [(text, ("a",))]
    assert csv.field_size_limit() == limit


def test_one_column_keeps_its_commas_and_its_empty_texts():
    content = 'My notes\ntext\na, comment; c\n""\n"Yes," she said\ntext\n'
    assert [text for text, _ in rows(content)] == ["a, comment; c", "", '"Yes," she said', "text"]


def test_a_tsv_without_quoting_may_start_a_text_with_a_quotation():
    assert rows('text\tlabels\n"Yes" she said\ta\n') == [('"Yes" she said', ("a",))]


def test_a_document_that_holds_familiar_words_is_not_the_header():
    assert rows("body,kind\nreview,topic\n", label_columns="kind") == [("review", ("topic",))]


def test_title_and_abstract_are_joined_unless_there_is_a_text():
    assert rows("title,abstract\na,b\n") == [("a\nb", None)]
    assert rows("title,text\na,b\n") == [("b", None)]


def test_options_name_the_columns():
    content = "clé~Titre~Corps~t_a~t_b~ok\nk~x~y~0~1~1\n"
    options = {"text_columns": ["titre", "Corps"], "label_columns": "t_*", "id_column": "CLÉ"}
    stream, (document,) = read(content, delimiter="~", **options)
    assert document[:4] == ("k", 2, ("t_b",), "x\ny")
    assert stream.label_names == ["t_a", "t_b"]


def test_a_label_column_that_is_blank_throughout_the_sample():
    assert rows("text,a,b\n" + "w,x,\nw,,\n" * 600 + "w,,x\n")[-1] == ("w", ("b",))


def test_a_0_1_column_may_be_called_class():
    assert rows("text,class,race\nw,1,0\nw,0,1\n") == [("w", ("class",)), ("w", ("race",))]


def test_headers_in_another_case_are_the_models_labels():
    assert rows("TEXT,FOOD,MONEY\nw,1,0\n", known_labels=["food", "money"]) == [("w", ("food",))]


def test_ignored_labels_never_fail():
    content = "text,tags,topics\nw,['a,b\n"
    assert rows(content, labels="ignored", label_columns="absent") == [("w", None)]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("text,labels\na,b\nc, d,e\n", 3, "this row has 3; quote"),
        ("text,labels,\na,b,\nc, d,e\n", 3, "this row has 3; quote"),
        ("labels,text\na,some words\nc\nd,e\n", 3, "this row has 1"),
        ("id,text,labels\n1,some words,a\n2,broken\nin two,b\n", 4, "this row has 2"),
        ("text,a,b\nsome words,1,0\nmore,0,1\ncut,1\n", 4, "cut short"),
        ('text,labels\na,b\n"c,d\ne,f\n', 3, "never closed"),
        ('text,labels\n"a,b\n"c",d\n', 2, "not closed, or one on line 3"),
        ('text,labels\n"a \\"b\\"",c\n', 2, "follows a closing quote"),
        ("a first document,x1\nanother one,x2\n", 1, "--no-header"),
        ("a first document\nanother one\n", 1, "--no-header"),
        ("id,left,right,labels\n1,aa,bb,c\n", 1, "--text-column"),
        ("text,Text,labels\na,b,c\n", 1, "same name"),
        ("text,tags,topics\na,b,c\n", 1, "could each hold the labels"),
        ("text,date\na,b\n", 1, "found no labels"),
        ("text,a,a\nw,1,0\n", 1, "same name"),
        ("text,a,b\nw,1,0\nw,0,1\nw,2,0\n", 4, "'a' is '2', not 0 or 1"),
        ("\n\n", None, "no header"),
    ],
)
def test_broken_or_ambiguous_tables(content, line, cause):
    assert_refused(content, line, cause, labels="required")


def test_a_missing_column_lists_those_there_are():
    assert_refused("text,labels\na,b\n", 1, "'body' among 'text', 'labels'", text_columns="body")


def labels_of(*cells, **options):
    quoted = ('w,"' + cell.replace('"', '""') + '"\n' for cell in cells)
    return [labels for _, labels in rows("text,labels\n" + "".join(quoted), **options)]


@pytest.mark.parametrize(
    "cell",
    [
        "a|b c",
        " a ; b\xa0 c;",
        "a,b c,a",
        "a\nb c",
        '["a", "b c"]',
        '["\\u0061", "b c"]',
        "['a', 'b c']",
        "['a' 'b c']",
        "('\\x61', 'b c',)",
        "{'a', 'b c'}",
        '{a,"b c"}',
        'c("a", "b c")',
        "[a, b c]",
    ],
)
def test_ways_of_writing_two_labels(cell):
    assert labels_of(cell) == [("a", "b c")]


@pytest.mark.parametrize("cell", ["", " ", "[]", "set()", "()", "NA", "nan"])
def test_ways_of_writing_no_label(cell):
    assert labels_of("a", cell) == [("a",), ()]


@pytest.mark.parametrize("cell", ["(other)", "C++", "TCP/IP", "[a] or [b]", "New York"])
def test_names_that_stay_whole(cell):
    assert labels_of(cell, "a") == [(cell,), ("a",)]


def test_separators():
    assert labels_of("Food, Drink|Art") == [("Food, Drink", "Art")]
    assert labels_of("Food, Drink", label_separator="") == [("Food, Drink",)]
    assert labels_of("Food, Drink", known_labels=["Food, Drink"]) == [("Food, Drink",)]
    assert labels_of("a  b", "NA", label_separator=" ") == [("a", "b"), ("NA",)]
    assert labels_of(*"a" * 1100, "a;b")[-1] == ("a", "b")


def test_composed_and_decomposed_accents_are_one_label():
    assert labels_of("th\xe9", "the\u0301") == [("th\xe9",)] * 2


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["a", "b", "a b"], "one label or several"),
        (["a|b", "a;b"], "one label or several"),
        (["a,b"] * 1100 + ["c|d"], "one label or several"),
        (["['a', 'b"], "isn't a whole one"),
        (["[0, 1, 0]"], "vector of 0 and 1"),
        (["[0 1 0]"], "vector of 0 and 1"),
    ],
)
def test_ambiguous_label_cells(cells, cause):
    content = "text,labels\n" + "".join(f'w,"{cell}"\n' for cell in cells)
    assert_refused(content, len(cells) + 1, cause)


def test_nothing_is_reported_where_nothing_is_guessed():
    assert read("ID,Text,Labels\n1,w,a\n")[0].notices == []
    assert read("story,labels\nw,a\n", text_columns="story")[0].notices == []
    assert read("body,labels\nw,a\n")[0].notices == ["Text: 'body'. Labels: 'labels'."]
