"""Labels that form a tree."""

import pickle
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse, serialize
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer
from support import command

import cflda
from cflda import DataError, DataFile, InputError, Tagger
from cflda.core.hierarchy import Hierarchy
from cflda.labels import LabelSet
from cflda.models.stacking.candidates import Candidates, Listed
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.descriptions import read_label_list

CASES = Path(__file__).parents[1] / "formats" / "cases"
PARENTS = {
    "tea": "drinks",
    "coffee": "drinks",
    "drinks": "food",
    "bread": "food",
    "buses": "travel",
}
ABOVE = {"tea": ["drinks", "food"], "coffee": ["drinks", "food"], "drinks": ["food"]}
ABOVE |= {"bread": ["food"], "buses": ["travel"]}
WORDS = {
    "tea": "teapot leaves steeping jasmine cup",
    "coffee": "espresso roast beans barista cup",
    "bread": "loaf crust flour yeast oven",
    "buses": "timetable driver route stop fare",
}
VOCABULARY = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix : <http://example.org/> .
:all a skos:ConceptScheme ; skos:prefLabel "Everything"@en .
:1 skos:prefLabel "drinks"@en-GB, "juomat"@fi ; skos:narrower :3 .
:2 skos:prefLabel "tea"@en, "tee"@fi ; skos:altLabel "chai"@en ; skos:broader :1, :4 ;
   skos:definition "Leaves in hot water"@en .
:3 skos:prefLabel "coffee"@en .
:4 skos:prefLabel "plants"@en, "kasvit"@fi .
:5 skos:prefLabel "cocoa"@en ; owl:deprecated true .
"""


def generated(n, most_labels=1, seed=0):
    random, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(n):
        own = random.choice(list(WORDS), random.integers(1, most_labels + 1), False).tolist()
        words = " ".join(WORDS[label] for label in own).split()
        noise = [f"w{number}" for number in random.integers(300, size=4)]
        texts.append(" ".join([*random.choice(words, 2 * len(own)), *noise]))
        labels.append(own)
    return texts, labels


def closed(labels):
    return {*labels, *(up for label in labels for up in ABOVE.get(label, ()))}


@st.composite
def scored_in_a_tree(draw):
    n = draw(st.integers(2, 7))
    order = draw(st.permutations(range(n)))
    edges = draw(st.sets(st.tuples(st.integers(0, n - 1), st.integers(0, n - 1)), min_size=1))
    below = np.eye(n, dtype=bool)  # ancestor × descendant
    parents = {str(order[1]): [str(order[0])]}
    for up, down in [(0, 1), *(sorted(edge) for edge in edges if len(set(edge)) == 2)]:
        below[order[up], order[down]] = True
        parents.setdefault(str(order[down]), []).append(str(order[up]))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    width = draw(st.integers(1, n))
    listed = np.sort([random.permutation(n)[:width] for _ in range(3)])
    candidates = Listed(n, listed) if width < n else Candidates(n)
    scores = random.dirichlet(np.ones(width + 1), 3)[:, :width]
    labels = LabelSet(tuple(map(str, range(n)))).under(parents)
    scored = Scored(scores, scores - 0.3, scores > 0.3, candidates)
    return labels, scored, np.linalg.matrix_power(below, n)


@given(scored_in_a_tree(), st.booleans())
def test_a_parent_has_the_sum_or_the_highest_of_its_branch(case, one_label):
    labels, scored, below = case
    result = Hierarchy(labels).applied(scored, one_label)
    own = scored.candidates.dense(scored.scores)
    branches = own[:, None, :] * below
    expected = branches.sum(axis=2) if one_label else branches.max(axis=2)
    np.testing.assert_allclose(result.candidates.dense(result.scores), expected, atol=1e-9)
    tags = result.candidates.dense(result.given)
    np.testing.assert_array_equal(tags, (branches > 0.3).any(axis=2))


@pytest.mark.parametrize(
    ("options", "n", "most_labels"),
    [
        ({}, 24, 1),
        ({}, 40, 2),
        ({}, 300, 1),
        ({}, 300, 2),
        ({"shortlist": 3}, 300, 2),
        ({"model": "svm"}, 100, 2),
    ],
    ids=str,
)
def test_no_tag_lacks_its_parents_under_any_cutoff(options, n, most_labels, tmp_path):
    tagger = Tagger(parents=PARENTS, random_state=0, **options).fit(*generated(n, most_labels))
    texts, labels = generated(60, most_labels, seed=1)
    for cutoff in ({}, {"top_k": 1}, {"top_k": 2}, {"threshold": 0.3}, {"max_tags": 2}):
        for tags in tagger.tag(texts, **cutoff):
            assert closed(tags) == set(tags)
            assert all(tags[up] >= tags[label] for label in tags for up in ABOVE.get(label, ()))
    result = tagger.evaluate(texts, labels)
    assert result.hierarchical_f1 == result.micro_f1 > 0.85
    assert result.labels["food"].support == sum("food" in closed(own) for own in labels)
    assert not tagger.held_out or tagger.held_out.micro_f1 > 0.8
    [why] = tagger.explain(["jasmine teapot steeping"])
    assert set(why.tags) == {"tea", "drinks", "food"}
    assert next(iter(why.words["food"])) in WORDS["tea"]
    tagger.save(tmp_path / "model")
    for again in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert again.tag(texts) == tagger.tag(texts)


def test_where_no_child_is_sure_the_parent_alone_is_given():
    texts, labels = generated(240)
    siblings = [f"{name} {n}" for name in ("tea", "coffee") for n in (1, 2)]
    drinks = iter(siblings * 100)  # which no word tells apart
    labels = [[next(drinks)] if own[0] in ("tea", "coffee") else own for own in labels]
    tagger = Tagger(parents=dict.fromkeys(siblings, "drinks"), random_state=0).fit(texts, labels)
    texts, labels = generated(60, seed=1)
    pairs = zip(labels, tagger.tag(texts), strict=True)
    given = Counter((own, *tags) for [own], tags in pairs if own in ("tea", "bread"))
    assert {key for key, _ in given.most_common(2)} == {("tea", "drinks"), ("bread", "bread")}


def test_a_tree_needs_no_documents():
    tagger = Tagger(descriptions=WORDS, parents=PARENTS).fit([], [])
    assert list(tagger.tag(["fresh espresso beans"])[0]) == ["food", "drinks", "coffee"]


def test_a_cycle_and_a_tree_of_other_labels_are_refused():
    with pytest.raises(InputError, match=r"cycle: '(a|b)' is under '(a|b)' is under"):
        Tagger(parents={"a": ["c", "b"], "b": "a"})
    with pytest.raises(InputError, match="gives none of the labels a parent"):
        Tagger(parents={"trains": "travel"}).fit(*generated(20))


def test_a_flat_model_is_judged_by_the_tree_of_its_label_names(tmp_path):
    texts, labels = generated(80, 2, seed=2)
    tagger = Tagger("l-lda", random_state=0).fit(*generated(12, 2))
    (tmp_path / "tree.csv").write_text("label,parent\n" + "\n".join(map(",".join, PARENTS.items())))
    frame = {"text": texts, "labels": labels}
    result = tagger.evaluate(DataFile(frame, label_names=tmp_path / "tree.csv"))
    levels = [["food", "travel"], ["drinks", "bread", "buses"], ["tea", "coffee"]]

    def expected(names):
        encode = MultiLabelBinarizer(classes=names).fit_transform
        true, tags = ([closed(x) & set(names) for x in own] for own in (labels, tagger.tag(texts)))
        return precision_recall_fscore_support(encode(true), encode(tags), average="micro")[:3]

    ours = result.hierarchical_precision, result.hierarchical_recall, result.hierarchical_f1
    assert ours == pytest.approx(expected([name for level in levels for name in level]))
    assert [own.f1 for own in result.levels] == pytest.approx([expected(n)[2] for n in levels])
    assert result.most_specific.f1 == result.micro_f1 < result.hierarchical_f1 < 1


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "nt", "jsonld"])
def test_the_case_of_skos_reads_under_its_preferred_labels(suffix, tmp_path):
    path = tmp_path / f"skos.{suffix}"
    path.write_bytes(
        serialize(parse(path=CASES / "skos.ttl"), format=RdfFormat.from_extension(suffix))
    )
    for names in (CASES / "skos.ttl", path, shutil.copy(path, tmp_path / "vocabulary.skos")):
        if suffix in ("ttl", "rdf") or Path(names).suffix != ".skos":
            corpus = cflda.load_corpus(CASES / "skos-documents.tsv", label_names=names)
            assert (corpus.X.shape[0], corpus.cardinality) == (8, 1.25)
            assert sorted(corpus.labels) == ["delivery", "prices", "repairs"]


def test_skos_gives_names_in_one_language_with_other_names_and_parents(tmp_path):
    (path := tmp_path / "vocabulary.ttl").write_text(VOCABULARY)
    descriptions, _, parents = read_label_list(path)
    assert descriptions == {
        "drinks": "",
        "tea": "chai; Leaves in hot water",
        "coffee": "",
        "plants": "",
    }
    assert parents == {"tea": ["drinks", "plants"], "coffee": ["drinks"]}
    assert read_label_list(path, "fi").parents == {
        "tee": ["juomat", "kasvit"],
        "coffee": ["juomat"],
    }
    frame = {"text": ["a b", "c d", "e f"], "label": ["Chai", "http://example.org/3", "coffee"]}
    corpus = cflda.load_corpus(frame, label_names=path)
    assert [corpus.labels[column] for column in corpus.Y.indices] == ["tea", "coffee", "coffee"]
    with pytest.raises(DataError, match="no names in 'de', only in 'en', 'fi'"):
        read_label_list(path, "de")
    path.write_text(VOCABULARY + ":1 skos:broader :2 .")
    with pytest.raises(DataError, match=r"vocabulary.ttl.*cycle: .*'drinks' is under 'tea'"):
        read_label_list(path)
    path.write_text(VOCABULARY.replace(":3 skos", ":3 skis"))
    with pytest.raises(DataError, match=r"vocabulary.ttl, line 8: it isn't valid"):
        read_label_list(path)


@pytest.mark.parametrize(
    "table",
    [
        "label,description,parent\ntea,Leaves,drinks; plants\ncoffee,Beans,drinks\ndrinks,,\n",
        "Label;Parent\ntea;drinks\ntea;plants\ncoffee;drinks\n",
    ],
)
def test_descriptions_have_a_column_of_parents(table, tmp_path):
    (path := tmp_path / "labels.csv").write_text(table)
    assert read_label_list(path).parents == {"tea": ["drinks", "plants"], "coffee": ["drinks"]}


def test_a_parent_in_the_label_names_is_a_key_or_a_name_and_follows_a_relabelling(tmp_path):
    (path := tmp_path / "names.csv").write_text(
        "id,parent,name\n1,,food\n2,1,drinks\n3,2,tea\n4,drinks,coffee\n"
    )
    frame = {"text": ["a b", "c d"], "label": ["3", "4"]}
    parents = {"drinks": ["food"], "tea": ["drinks"], "coffee": ["drinks"]}
    assert cflda.load_corpus(frame, label_names=path).label_parents == parents
    renamed = cflda.load_corpus(frame, label_names=path, relabel={"drinks": "", "tea": "chai"})
    assert renamed.label_parents == {"chai": ["food"], "coffee": ["food"]}


def test_the_command_trains_on_skos_and_gives_a_row_for_each_level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vocabulary.ttl").write_text(VOCABULARY)
    uris = {"tea": "<http://example.org/2>", "coffee": "<http://example.org/3>"}
    rows = [f"{t}\t{uris[own]}\n" for t, [own] in zip(*generated(60), strict=True) if own in uris]
    (tmp_path / "data.tsv").write_text("".join(rows))
    command.cflda("train", "data.tsv", "--descriptions", "vocabulary.ttl", "-o", "model.cflda")
    scores = command.cflda("evaluate", "model.cflda", "data.tsv", "--json").records[0]
    assert scores["hierarchical_f1"] > 0.9
    assert (len(scores["levels"]), scores["levels"][1]["support"]) == (2, len(rows))
    printed = command.cflda("evaluate", "model.cflda", "data.tsv").out
    assert all(row in printed for row in ("Level", "Most specific", "Hierarchical F1"))
