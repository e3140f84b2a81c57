"""Categories in generated texts, whose subjects are known."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from support.command import TICKETS, cflda, read_sample, refusal, write_jsonl
from support.encoders import needs_encoder

from cflda import InputError, Tagger, discover
from cflda.discovery import categories
from cflda.discovery.clusters import _ward_joinings
from cflda.discovery.naming import telling_words
from cflda.tagging.descriptions import read_descriptions

SUBJECTS = [
    "parcel courier depot tracking doorstep van",
    "invoice refund bank charge receipt fee",
    "password login account reset email locked",
    "screen crash battery update tablet button",
    "fabric seam zip colour stain thread",
]
FILLERS = ["please", "help", "today", "again", "really", "thanks", "hello", "problem"]


def generated(sizes, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    words = ([*random.choice(SUBJECTS[n].split(), 4), *random.choice(FILLERS, 2)] for n in truth)
    return ["the " + " ".join(random.permutation(own)) for own in words], truth


def test_it_finds_the_subjects_and_their_number_and_names_them():
    texts, truth = generated([60, 100, 80, 50])
    chosen = discover(texts)
    assert len(chosen.categories) in (4, 5, 6)  # It may split a subject, but mixes none.
    assert homogeneity_score(truth, chosen.assignments) == pytest.approx(1)
    found = discover([*texts, "", "zzz"], 4)
    assert found.assignments[-2:] == [-1, -1]
    assert adjusted_rand_score(truth, found.assignments[:-2]) == 1
    assert [own["size"] for own in found.categories] == [100, 80, 60, 50]
    for place, subject in enumerate([1, 2, 0, 3]):
        own, words = found.categories[place], set(SUBJECTS[subject].split())
        assert list(own) == ["name", "words", "size", "examples"]
        assert set(own["name"].split()) <= set(own["words"][:6]) == words
        assert {found.assignments[texts.index(text)] for text in own["examples"]} == {place}
    assert list(found.to_frame().columns) == list(found.categories[0])
    assert found.categories[0]["name"] in found._repr_html_()


def test_a_seed_repeats_it_in_any_order_of_the_texts():
    texts, _ = read_sample()
    first, again = discover(texts, 9), discover(texts[::-1], 9)
    assert (first.categories, first.assignments) == (again.categories, again.assignments[::-1])
    assert len(first.descriptions) == 9
    assert discover(texts, 9, random_state=1).assignments != first.assignments


def test_texts_beyond_the_sample_join_their_subject(monkeypatch):
    monkeypatch.setattr(categories, "MOST_CLUSTERED", 100)
    monkeypatch.setattr(categories, "BATCH", 70)
    texts, truth = generated([200, 150, 100])
    found = discover((text for text in texts), 3)
    assert len(found._sample.texts) == 100
    assert adjusted_rand_score(truth, found.assignments) == 1


def test_a_footer_decides_nothing():
    texts, _ = generated([40, 40, 40])
    footer = " Sent from the desk of Acme Limited and meant only for the person that it names"
    with_footer = discover([text + footer for text in texts], 3)
    assert not {"acme", "desk"} & {word for own in with_footer.categories for word in own["words"]}


def test_beside_a_tagger_it_lists_only_what_that_lacks():
    known, labels = generated([40, 40, 40], seed=1)
    tagger = Tagger(random_state=0).fit(known, [f"label{n}" for n in labels])
    texts, truth = generated([60] * 5)
    found = discover(texts, tagger=tagger)
    assert adjusted_rand_score(np.maximum(truth, 2), found.assignments) == 1
    assert set(np.array(found.assignments)[truth < 3]) == {-1}
    assert len(discover(texts, 1, tagger=tagger).categories) == 1
    nothing = discover(texts[:180], tagger=tagger)
    assert (nothing.categories, set(nothing.assignments)) == ([], {-1})


def test_chinese_categories_are_named_by_words_and_not_by_characters():
    subjects, random = (
        [["快递", "包裹", "物流"], ["退款", "发票", "银行"]],
        np.random.default_rng(0),
    )
    texts = ["我的" + "".join(random.choice(subjects[n % 2], 4)) for n in range(60)]
    names = [sorted(name.split()) for name in discover(texts, 2).descriptions]
    assert sorted(names) == sorted(map(sorted, subjects))


def test_an_address_or_an_account_describes_no_category():
    texts = [f"gizmo {word} mia.kowalski@example.org DE44500105175407324931" for word in "ab"]
    words = telling_words([*generated([20])[0], *texts], np.repeat([0, 1], [20, 2]))
    assert list(words[1]) == ["gizmo"]


def test_half_a_contraction_describes_no_category():
    texts = ["my rent hasn't arrived", "the rent hasn’t come", "a new card", "the card is new"]
    assert list(telling_words(texts, np.array([0, 0, 1, 1]))[0]) == ["rent"]


def test_wards_joinings_are_scipys():
    points = np.random.default_rng(0).normal(size=(40, 3))
    tree = linkage(points, "ward")
    for groups in _ward_joinings(points, np.arange(40)):
        assert adjusted_rand_score(groups, fcluster(tree, groups.max() + 1, "maxclust")) == 1


@pytest.mark.parametrize(
    ("texts", "n", "cause"),
    [
        (["one text"] * 50, None, "4 or more distinct texts, not 1"),
        (["a", "b", "c", "d"], None, "share any words"),
        (["a b", "a c", "a d", "b d"], 0, "at least 1"),
    ],
)
def test_too_little_is_refused(texts, n, cause):
    with pytest.raises(InputError, match=cause):
        discover(texts, n)


def test_a_few_texts_give_what_they_can():
    texts = ["late parcel", "lost parcel", "wrong invoice", "unpaid invoice"]
    assert sorted(discover(texts).descriptions) == ["invoice", "parcel"]
    assert len(discover(texts, 50).categories) <= 4
    assert discover(texts, 1).assignments == [0] * 4


def test_the_table_is_descriptions_also_after_a_spreadsheet():
    texts, _ = generated([50, 40, 30, 20])
    data = write_jsonl(Path("d.jsonl"), [{"text": f"=1+1 {text}"} for text in texts])
    [found] = cflda("discover", data, "-n", "4", "-o", "found.csv", "--json").records
    assert list(read_descriptions("found.csv")) == [own["name"] for own in found["categories"]]
    cflda("discover", data, "-n", "4", "-o", "found.csv")  # It may replace what nobody has edited.
    with Path("found.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert all(row[3].startswith("'=1+1") for row in rows)
    rows[0][0], rows[1][0], rows[2][0] = "post, and money", "post, and money", "access"
    with Path("found.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows[:3], ["other", *[""] * 6]])
    assert "someone's work" in refusal("discover", data, "-o", "found.csv")
    cflda("train", "--descriptions", "found.csv", "-o", "m")
    tagger = Tagger.load("m")
    assert tagger.labels == ["post, and money", "access", "other"]
    assert [list(tags) for tags in tagger.tag(["courier", "invoice"])] == [["post, and money"]] * 2


@needs_encoder
def test_an_encoder_finds_the_samples_labels():
    [found] = cflda("discover", TICKETS, "--encoder", "minilm", "-n", "6", "--json").records
    labels = read_sample()[1]
    pairs = [
        (own[0], n) for own, n in zip(labels, found["assignments"], strict=True) if not own[1:]
    ]
    assert adjusted_rand_score(*zip(*pairs, strict=True)) > 0.5
