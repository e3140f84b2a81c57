import gzip
import subprocess
import sys
from pathlib import Path

import pytest
from support.corpus_files import ARFF, assert_refused, read, rows

HEADER = """@relation 'news: -C -2'
@attribute w numeric
@attribute v {0,1}
@attribute a {0,1}
@attribute b {0,1}
@data
"""
DATA = "{0 2.5,2 1}\n{}\n0,1,1,1\n"
ROWS = [({"w": 2.5}, ("a",)), ({}, ()), ({"v": 1}, ("a", "b"))]
PLAIN = HEADER.replace(": -C -2", "") + DATA
XML = """<?xml version="1.0" encoding="utf-8"?>
<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="b"><label name="a"/></label>
</labels>"""


@pytest.mark.parametrize(
    "content",
    [
        HEADER + DATA,
        "% about\n\n"
        + HEADER.replace("\n", " % it's so\n")
        + "% rows\n"
        + DATA.replace("\n", "%\n"),
        HEADER.replace(" ", "\t").replace("@attribute", "  @ATTRIBUTE") + DATA.replace(" ", "\t"),
        HEADER.replace("{0,1}", "{ 0 , '1' }") + "{ 2 '1' , 0 2.5 }\n{ }\n0 , 1, 1 ,1\n",
        HEADER.replace(" {", "{").replace("numeric", "INTEGER") + DATA,
        HEADER + "2.5\t0\t1\t0\n0 0 0 0\n0.0,1,1,1\n",
        HEADER.replace("{0,1}", "{no,yes}") + "{0 2.5,2 yes}\n{}\n0,yes,yes,yes\n",
        HEADER.replace("{0,1}", "{1,0}") + "{0 2.5,1 0,3 0}\n0,0,0,0\n{}\n",
    ],
)
def test_ways_of_writing_one_file(content):
    assert rows(content) == ROWS


@pytest.mark.parametrize(
    ("written", "name"),
    [("'a b'", "a b"), (r"'don\'t'", "don't"), ("\"'em'\"", "'em'"), ("'5%'", "5%"), ("?", "?")],
)
def test_quoted_names(written, name):
    assert read(HEADER.replace(" w ", f" {written} ") + DATA)[0].vocabulary == [name, "v"]


def test_each_way_of_saying_which_are_labels(tmp_path):
    (tmp_path / "other.xml").write_text(XML)
    assert rows(PLAIN, xml=tmp_path / "other.xml") == ROWS
    assert rows(PLAIN, "set.arff", beside={"set.xml": XML.encode("utf-16")}) == ROWS
    assert rows(gzip.compress(PLAIN.encode()), "set-test.arff.gz", beside={"set.xml": XML}) == ROWS
    assert rows(PLAIN, n_labels=-2) == ROWS
    assert rows(PLAIN, known_labels=["a", "b", "c"]) == ROWS
    assert rows(HEADER.replace("-2", "2") + "1,0,0,1\n") == [({"b": 1}, ("w",))]
    assert_refused(PLAIN, None, "nothing says which attributes are labels")
    assert_refused(PLAIN, None, "has no labels", n_labels=0, labels="required")


def test_a_stale_count_in_the_relation_is_never_used():
    stale = HEADER.replace("-2", "2 -weka.filters.unsupervised.attribute.Remove-R1-2") + DATA
    assert rows(stale, "set.arff", beside={"set.xml": XML}) == ROWS
    assert_refused(stale, None, "Weka has moved attributes")


def test_files_to_predict_need_no_labels():
    assert rows(HEADER + "1,0,?,?\n") == [({"w": 1}, None)]
    assert rows(HEADER + "1,0,?,7\n", labels="ignored") == [({"w": 1}, None)]
    assert rows(PLAIN, labels="ignored")[0] == ({"w": 2.5, "a": 1}, None)


def test_a_string_is_the_id_beside_counts_and_else_the_text():
    start = "@relation 'r: -C 1'\n@attribute a {0,1}\n@attribute s string\n"
    assert rows(start + "@data\n1,'5%, up'\n") == [("5%, up", ("a",))]
    _, (document,) = read(start + "@attribute w real\n@data\n{1 'x,y',2 3}\n")
    assert (document.id, document.counts) == ("x,y", {0: 3})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,0,1", "3 values for 4 attributes"),
        ("{0 1,4 1}", "past the last attribute"),
        ("{0 1,0 2}", "twice"),
        ("{0 1,2", "no closing }"),
        ("{0 1}, {2}", "instance weight"),
        ("{0 -1}", "not a count"),
        ("{0 nan}", "not a count"),
        ("{0 ?}", "'w' is missing"),
        ("1,0,?,?", "'a' is missing"),
        ("{2 2}", "may only be '0', '1'"),
        ("{0 'a}", "not a valid list"),
    ],
)
def test_broken_rows(row, cause):
    assert_refused(HEADER + DATA + row, 10, cause, labels="required")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (" v ", " w ", 3, "already declared on line 2"),
        ("v {0,1}", "v {red,green}", 3, "must be counts"),
        ("b {0,1}", "b string", 5, "must be 0 or 1"),
        ("w numeric", "big word numeric", 2, "quote a name"),
        ("v {0,1}", "v {" + "a," * 100, 3, "nominal list"),
        ("@data\n", "", 5, "ends before its @data"),
        ("-2", "-4", None, "leave no words"),
    ],
)
def test_broken_headers(old, new, line, cause):
    assert_refused(HEADER.replace(old, new), line, cause)


@pytest.mark.parametrize(
    ("xml", "line", "cause"),
    [
        (XML.replace('"a"', '"c"'), None, "not attributes here: 'c'"),
        (XML.replace("</label>", ""), 4, "not well formed"),
        ("<labels/>", None, "no <label"),
        ('<!DOCTYPE x [<!ENTITY a "aa">]>\n<label name="&a;"/>', 1, "declares an entity"),
    ],
)
def test_broken_xml(xml, line, cause):
    assert_refused(PLAIN, line, cause, "set.arff", beside={"set.xml": xml})


def test_which_arff_attributes_are_labels():
    body = "\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute c {0,1}\n@data\n1,0,1\n"
    assert_refused("@relation 'vitamin -C 2'" + body, None, "nothing says which")
    assert rows("@relation 'vitamin -C 2: -C -1'" + body) == [({"a": 1}, ("c",))]
    xml = {"set.xml": '<labels><label name="c"/></labels>'}
    assert rows("@relation r" + body, "set-test-sparse.arff", beside=xml) == [({"a": 1}, ("c",))]


def test_no_reader_needs_a_package_called_arff():
    Path("a.arff").write_text(ARFF + "@data\n1,'w'\n")
    script = "import sys; sys.modules['arff'] = None; import cflda; cflda.load_corpus('a.arff')"
    subprocess.run([sys.executable, "-c", script], check=True)
