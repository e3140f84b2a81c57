"""`cflda.compare`, on generated documents whose right answers are known."""

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.command import TICKETS, read_sample, sample_tagger

import cflda

NAMES = ["north", "south", "east", "west"]


def reader(prefix):
    """A tagger that gives the label named after its prefix, and ignores other words."""
    texts = [f"{prefix}{name} again" for name in NAMES * 10]
    return cflda.Tagger("svm", cost=8, random_state=0).fit(texts, NAMES * 10)


@pytest.fixture(scope="module")
def readers():
    return {"old": reader("a"), "new": reader("b")}


def documents(seed, n, *accuracies):
    """Texts on which each reader is right with its own chance, their labels, and the answers."""
    random = np.random.default_rng(seed)
    truth = random.integers(4, size=n)
    a, b = ((truth + (random.random(n) > p) * random.integers(1, 4, n)) % 4 for p in accuracies)
    truth, a, b = (np.array(NAMES)[own].tolist() for own in (truth, a, b))
    return [f"a{x} b{y}" for x, y in zip(a, b, strict=True)], truth, a, b


def verdicts(readers, trials, *accuracies):
    found = (cflda.compare(readers, *documents(s, 120, *accuracies)[:2]) for s in range(trials))
    return [each.differences["new"].verdict for each in found]


def test_its_level_on_two_equal_models(readers):
    """At a level of 5%, over 7 false alarms in 80 have a chance of 4.7%."""
    assert 80 - verdicts(readers, 80, 0.8, 0.8).count("no clear difference") <= 7


def test_its_power_on_two_that_differ(readers):
    """McNemar's test finds such a gap about nine times in ten."""
    assert verdicts(readers, 20, 0.85, 0.65).count("worse") >= 16
    assert verdicts(readers, 5, 0.5, 0.9) == ["better"] * 5


def test_a_few_changed_documents_prove_nothing(readers):
    texts = ["anorth bsouth"] * 4 + ["anorth bnorth"] * 96
    found = cflda.compare(readers, texts, ["north"] * 100).differences["new"]
    assert (found.verdict, found.micro_f1.p) == ("no clear difference", pytest.approx(1 / 8, 0.2))


def test_the_scores_the_labels_and_the_documents(readers):
    texts, truth, a, b = documents(0, 200, 0.8, 0.75)
    found = cflda.compare(readers, iter(texts), iter(truth))
    for name, answers in (("old", a), ("new", b)):
        expected = [f1_score(truth, answers, average=kind) for kind in ("micro", "macro")]
        assert found.models[name][:2] == pytest.approx(expected)
    own, (old, new) = found.differences["new"], found.models.values()
    assert own.macro_f1.difference == pytest.approx(new.macro_f1 - old.macro_f1)
    assert own.micro_f1.low < own.micro_f1.difference < own.micro_f1.high
    gains = f1_score(truth, b, labels=NAMES, average=None)
    gains -= f1_score(truth, a, labels=NAMES, average=None)
    assert {c.label for c in own.worse_labels} == set(np.array(NAMES)[gains < 0])
    assert {c.label for c in own.better_labels} == set(np.array(NAMES)[gains > 0])
    assert {c.id - 1 for c in own.changed} == set(np.flatnonzero(np.array(a) != b))
    worst = own.changed[0]
    assert (worst.before, worst.fewer_errors) == (worst.labels, -2)


def test_a_warning_of_training_documents_names_the_model():
    texts, labels = read_sample()
    half = cflda.Tagger("svm").fit(texts[:60], labels[:60])
    with pytest.warns(UserWarning, match="was trained on") as caught:
        found = cflda.compare([half, sample_tagger("l-lda")], texts[60:], labels[60:])
    assert [str(each.message)[:40] for each in caught] == [
        "l-lda was trained on 60 of these 60 docu"
    ]
    assert [own.training_documents for own in found.models.values()] == [0, 60]


@pytest.mark.filterwarnings("ignore:.*was trained on")
def test_a_renamed_label_is_the_same_label():
    data = cflda.DataFile(TICKETS, relabel={"billing": "money"})
    taggers = [sample_tagger("svm"), cflda.Tagger("svm", random_state=0).fit(data)]
    found = cflda.compare(taggers, data)
    assert list(found.models) == ["svm (1)", "svm (2)"]
    assert found.models["svm (1)"] == found.models["svm (2)"]


def test_what_cannot_be_compared(readers):
    with pytest.raises(cflda.InputError, match="two or more"):
        cflda.compare([readers["old"]], ["a"], ["north"])
    with pytest.raises(cflda.InputError, match="No document has a label"):
        cflda.compare(readers, ["a", "b"], [[], []])
    with pytest.raises(cflda.InputError, match="piped"):
        cflda.compare(readers, cflda.DataFile("-"))
