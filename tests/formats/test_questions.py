"""Files with two readings are refused, and an option then gives each."""

from pathlib import Path

import pytest
from support.corpus_files import assert_refused, label_sets, rows

from cflda import load_corpus
from cflda.errors import DataError

TURKISH = (
    "Siparişim hâlâ gelmedi, lütfen paramı geri gönderin. Şifremi değiştiremiyorum ve fatura "
    "yanlış, teşekkür ederim, kartım çalışmıyor."
)
SLOVENE = (
    "Račun še ni prišel, čeprav sem ga že večkrat naročil. Prosim, če ga pošljete čim prej, "
    "ker je plačilo že zapadlo in nočem več čakati."
)


@pytest.mark.parametrize(("text", "encoding"), [(TURKISH, "cp1254"), (SLOVENE, "cp1250")])
def test_a_code_page_that_fits_clearly_better_is_asked_for(text, encoding):
    data = f'text,labels\n"{text}",a\n'.encode(encoding)
    assert_refused(data, 2, f"looks more like {encoding} than cp1252; name it with --encoding")
    assert rows(data, encoding=encoding) == [(text, ("a",))]


def test_a_short_row_that_could_go_on_in_the_next_line():
    table = "text,label\nit rains all day,a\nit snows at night\nand it hails too,b\n"
    assert_refused(table, 3, "its text goes on in line 4", "a.csv")
    assert rows(table, "a.csv", quote_char='"')[1] == ("it snows at night", ())
    # A writer that quotes one line break quotes them all.
    assert len(rows(table + '"fog at dawn\nand dusk",a\n', "a.csv")) == 4


def test_the_rest_of_a_broken_text_is_not_taken_for_an_id():
    table = "id,text,label\nT1,it rains all day,a\nT2,it snows at night\nfor 3 hours,b\n"
    assert_refused(table, 4, "line break that is not quoted", "a.csv")


def test_numbers_that_may_count_from_1():
    Path("a.csv").write_text("text,label\nrain,1\nsnow,2\n")
    with pytest.raises(DataError, match="could count from 0 or from 1"):
        load_corpus("a.csv", label_names=["wet", "cold", "hot"])
    assert label_sets(load_corpus("a.csv", label_names={1: "wet", 2: "cold"})) == [
        {"wet"},
        {"cold"},
    ]


def test_corrections_need_not_have_the_number_0():
    Path("a.csv").write_text("text,label\nrain,0\nsnow,0\nsun,0\n")
    Path("b.csv").write_text("text,label\nsnow,1\nsun,2\n")
    corpus = load_corpus("a.csv", label_names=["wet", "cold", "hot"], corrections="b.csv")
    assert label_sets(corpus) == [{"wet"}, {"cold"}, {"hot"}]


@pytest.mark.parametrize("sign", [" & ", " and "])
def test_names_that_also_occur_alone_may_be_joined(sign):
    table = f"text,label\nrain,wet\nsnow,cold\nsleet,wet{sign}cold\n"
    assert_refused(table, 4, "one label or several", "a.csv")
    assert rows(table, "a.csv", label_separator=sign)[2] == ("sleet", ("wet", "cold"))


def test_na_among_regions():
    assert_refused("text,label\nrain,Europe\nsnow,NA\nsun,Asia\n", 3, "could be a label", "a.csv")


def test_fasttext_with_a_line_for_each_label():
    lines = "__label__a rain\n__label__b rain\n__label__a snow\n__label__c snow\n"
    assert_refused(lines, 1, "give --long-form")
    assert rows(lines, long_form=True) == [("rain", ("a", "b")), ("snow", ("a", "c"))]
    assert len(rows(lines, long_form=False)) == 4


def test_annifs_subjects_after_spaces_are_not_text():
    lines = "rain\t<http://a.org/1>\nsnow\t<http://a.org/2>\nhail    <http://a.org/1>\n"
    assert_refused(lines, 3, "expected a tab", "a.tsv")
