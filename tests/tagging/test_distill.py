"""A student of a teacher, on generated texts."""

import pickle
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from support.command import ROOT, cflda, read_sample, refusal, write_jsonl
from support.encoders import needs_encoder

from cflda import InputError, Tagger
from cflda.models.linear.soft_labels import SoftRegression

SUBJECTS = {
    "post": "parcel courier depot tracking doorstep van",
    "money": "invoice refund bank charge receipt fee",
    "access": "password login account reset email locked",
    "app": "screen crash battery update tablet button",
}
FILLERS = [f"{first}{second}" for first in ("ka", "lo", "mi", "su", "te") for second in "bdfgnprs"]


def generated(n, seed, most_labels=1):
    """A fifth of the telling words are of another subject."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(n):
        own = random.choice(
            list(SUBJECTS), random.integers(most_labels) + 1, replace=False
        ).tolist()
        sources = [
            name if random.random() < 0.8 else random.choice(list(SUBJECTS)) for name in own * 3
        ]
        words = [random.choice(SUBJECTS[name].split()) for name in sources]
        texts.append(" ".join(random.permutation([*words, *random.choice(FILLERS, 4)])))
        labels.append(own)
    return texts, labels


@cache
def pair(most_labels):
    teacher = Tagger(random_state=0).fit(*generated(200, 0, most_labels))
    return teacher, teacher.distill(generated(1500, 1, most_labels)[0])


@pytest.mark.parametrize("most_labels", [1, 2])
def test_a_student_is_nearly_as_good_and_no_surer(most_labels):
    (teacher, student), (texts, labels) = pair(most_labels), generated(1000, 2, most_labels)
    assert student.labels == teacher.labels
    assert (
        student.evaluate(texts, labels).micro_f1 > teacher.evaluate(texts, labels).micro_f1 - 0.02
    )
    assert student.scores(texts).max(axis=1).mean() <= teacher.scores(texts).max(axis=1).mean()
    assert max(map(len, student.tag(texts))) == 1 or most_labels > 1
    agreement = student.evaluate(texts, [list(tags) for tags in teacher.tag(texts)]).micro_f1
    assert student.card["agreement"]["micro_f1"] == pytest.approx(agreement, abs=0.04)
    assert student.held_out is None
    assert student.tag(["", "the", "xyzzy"]) == [{}, {}, {}]


@pytest.mark.parametrize("most_labels", [1, 2])
def test_it_is_a_model_like_any_other(most_labels, tmp_path):
    student, texts = pair(most_labels)[1], [*generated(50, 2, 2)[0], "Un colis: PARCEL, van!", ""]
    student.save(tmp_path / "m")
    for twin in Tagger.load(tmp_path / "m"), pickle.loads(pickle.dumps(student)):
        assert [twin.tag([text])[0] for text in texts] == student.tag(texts)
        assert twin.card == student.card
    [why] = student.explain(["kab courier lod"])
    assert next(iter(why.words["post"])) == "courier"
    assert set(student.top_words(6)["money"]) == set(SUBJECTS["money"].split())
    assert len(student.pick(texts, 5)) == 5


def test_it_keeps_the_tree_of_a_teacher_with_only_descriptions():
    parents = {"access": "software", "app": "software"}
    teacher = Tagger(descriptions=SUBJECTS, parents=parents).fit([], [])
    student = teacher.distill(generated(600, 1)[0])
    assert list(student.tag(["password login"])[0]) == ["software", "access"]
    assert student.get_params()["parents"] == teacher.get_params()["parents"]


def test_true_labels_teach_and_give_an_estimate_only_where_the_teacher_never_saw_them():
    teacher, pool = pair(1)[0], generated(600, 1)[0]
    assert teacher.distill(pool, generated(200, 0)).held_out is None
    texts, labels = generated(100, 3)
    texts, labels = texts + [f"gizmo {word}" for word in FILLERS], labels + [["app"]] * len(FILLERS)
    student = teacher.distill(pool, (texts, labels))
    assert student.held_out.documents == 140
    assert list(student.tag(["gizmo"])[0]) == ["app"]
    with pytest.raises(InputError, match="lack 'other'"):
        teacher.distill(pool, (["a text"], ["other"]))


def test_a_teacher_that_is_too_old_to_know_its_documents_allows_no_estimate():
    teacher, (texts, labels) = (
        Tagger.load(ROOT / "tests/storage/version_1/svm.cflda"),
        read_sample(),
    )
    assert teacher.distill(texts[:60], (texts[60:], labels[60:])).held_out is None


def test_near_copies_make_no_pool_and_0_no_target():
    texts = [f"courier depot parcel kab lod {10**7 + number}" for number in range(60)]
    with pytest.raises(InputError, match="near-copies the pool has 1 text,"):
        pair(1)[0].distill(texts)
    with pytest.raises(InputError, match="precision must be"):
        pair(1)[0].distill(texts, precision=0)


def test_a_target_precision_is_checked_on_true_labels_or_refused():
    seen, pool = generated(600, 0, 2), generated(1000, 1, 2)[0]
    teacher = Tagger(precision=0.95, random_state=0).fit(*seen)
    for labelled in (None, seen):
        with pytest.raises(InputError, match="needs true labels"):
            teacher.distill(pool, labelled)
    student = teacher.distill(pool, generated(600, 3, 2))
    assert student.evaluate(*generated(2000, 4, 2)).micro_precision > 0.94
    with pytest.raises(InputError, match="too few labelled"):
        teacher.distill(pool, generated(10, 3, 2))


def test_the_command_speaks_of_agreement_and_of_a_small_pool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pair(1)[0].save("teacher")
    rows = [{"text": text} for text in generated(100, 1)[0]]
    said = cflda("distill", "teacher", write_jsonl(tmp_path / "pool.jsonl", rows), "-o", "m").err
    assert "Agreement with the teacher" in said
    assert "which is small" in said
    assert "accura" not in said.lower()
    assert "with its teacher" in cflda("info", "m").out
    few = write_jsonl(tmp_path / "few.jsonl", rows[:10] * 50)
    assert "10 distinct unlabelled texts" in refusal("distill", "teacher", few, "-o", "m")
    assert "also an input" in refusal("distill", "teacher", "pool.jsonl", "-o", "teacher")


def test_the_regression_reaches_scikit_learns_optimum():
    random = np.random.default_rng(0)
    X = random.random((20_000, 5)) / 3
    chances = 1 / (1 + np.exp(2 - X @ random.normal(2, 4, 5)))
    ours = SoftRegression.fit(csr_matrix(X), chances[:, None], np.ones(5), False, 0)
    theirs = LogisticRegression(C=np.inf, tol=1e-8)
    theirs.fit(np.vstack([X, X]), np.repeat([1, 0], len(X)), np.r_[chances, 1 - chances])
    assert np.allclose(ours.chances(csr_matrix(X))[:, 0], theirs.predict_proba(X)[:, 1], atol=0.01)


@needs_encoder
def test_a_student_has_no_encoder():
    teacher = Tagger(descriptions=SUBJECTS, encoder="minilm").fit([], [])
    student = teacher.distill(generated(200, 1)[0])
    assert student.get_params()["encoder"] is None
    assert list(student._model.predictor.views) == ["ngrams"]
    assert list(student.tag(["invoice refund bank"])[0]) == ["money"]
