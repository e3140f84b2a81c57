"""tuned-lda, fused and their decision stage."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score
from support.corpora import small_corpus

import cflda
from cflda.errors import InputError
from cflda.models.stacking import stack
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.logits import lead_over_others
from cflda.models.stacking.stage import LABEL_PENALTIES, Evidence, _label_changes, fit_stage

X, Y = small_corpus(documents=300, words=300)
each_model = pytest.mark.parametrize("name", ["tuned-lda", "fused"])


def generated_evidence(seed):
    """Scores whose true probabilities are known, with a bias that differs by label."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=(6000, 20))
    chances = expit(2 * scores + lead_over_others(scores) + np.linspace(-3.5, -1.5, 20))
    evidence = Evidence(
        scores[None], np.full(scores.shape, 0.05), np.full((1, len(scores)), 3.4), Candidates(20)
    )
    return evidence, random.random(scores.shape) < chances, chances


def test_the_stage_recovers_known_probabilities_although_it_samples_pairs():
    stage = fit_stage(*generated_evidence(0)[:2], seed=0)
    evidence, truth, chances = generated_evidence(1)
    found = stage.probabilities(evidence)
    assert np.abs(found - chances)[chances > 0.05].mean() < 0.03
    observed, predicted = calibration_curve(truth.ravel(), found.ravel(), n_bins=5)
    np.testing.assert_allclose(observed, predicted, atol=0.04)


def test_the_kernel_adds_up_the_terms():
    evidence, truth, _ = generated_evidence(0)
    stage, features = fit_stage(evidence, truth, seed=0), evidence.features(1e-12)[:, :300]
    terms = np.array(list(stage.terms.each(features)))
    expected = stage.intercept + np.tensordot(stage.coefficients, terms, 1)
    np.testing.assert_allclose(stage.shared_logits(features), expected, atol=1e-9)


def test_leaving_a_pair_out_is_close_to_fitting_its_label_without_it():
    """With few documents a label, its own change leans on each of them."""
    (scores, share, facts, candidates), truth, _ = generated_evidence(0)
    evidence, truth = Evidence(scores[:, :60], share[:60], facts[:, :60], candidates), truth[:60]
    stage = fit_stage(evidence, truth, seed=0)
    logits, exact = stage.shared_logits(evidence.features(1e-12)), np.empty(truth.shape)
    for row in range(60):
        changes = _label_changes(logits, truth, np.arange(60)[:, None] != row, candidates)
        exact[row] = replace(stage, label_changes=changes).probabilities(evidence)[row]
    assert np.abs(stage.probabilities(evidence) - exact).max() > 0.02
    np.testing.assert_allclose(stage.left_out(evidence, truth), exact, atol=0.003)


def test_a_labels_own_change_is_the_optimum_that_scipy_finds():
    evidence, truth, _ = generated_evidence(0)
    logits, known = 2 * evidence.scores[0] - 2, np.arange(len(truth))[:, None] % 3 > 0
    x, y = logits[known[:, 0], 4], truth[known[:, 0], 4]

    def loss(change):
        z = x + change[0] + change[1] * x
        return (np.logaddexp(0, z) - y * z).sum() + LABEL_PENALTIES @ change**2 / 2

    changes = _label_changes(logits, truth, known, evidence.candidates)
    np.testing.assert_allclose(changes[4], minimize(loss, [0, 0]).x, atol=1e-4)


def test_lead_over_others():
    assert lead_over_others(np.array([[1, 5, 3], [2, 2, 0]])).tolist() == [[-4, 2, -2], [0, 0, -2]]


@each_model
def test_the_stage_learns_from_documents_that_its_scorers_never_saw(name):
    """Each document has a word of its own and a random label, so only leakage gives confidence."""
    labels = np.eye(4, dtype=int)[np.random.default_rng(0).integers(4, size=200)]
    model = cflda.make_model(name, random_state=0).fit(5 * np.eye(200), labels)
    assert model.predict_proba(5 * np.eye(200)).max() < 0.6


def test_only_calibrated_models_have_probabilities():
    having = [
        name for name in cflda.MODEL_NAMES if hasattr(cflda.make_model(name), "predict_proba")
    ]
    assert having == ["tuned-lda", "fused"]


@each_model
def test_macro_thresholds_give_rare_labels_more_often(name):
    counts, labels = small_corpus(documents=900, words=300, labels=40)
    counts = np.random.default_rng(0).binomial(counts.astype(int), 0.25)
    micro, macro = (
        cflda.make_model(name, optimize=aim, random_state=0).fit(counts[:400], labels[:400])
        for aim in ("micro", "macro")
    )
    assert np.array_equal(micro.predict_proba(counts), macro.predict_proba(counts))
    assert np.array_equal(macro.predict(counts), macro.predict_proba(counts) > macro.thresholds_)
    scores = [
        f1_score(labels[400:], model.predict(counts[400:]), average="macro", zero_division=0)
        for model in (micro, macro)
    ]
    assert scores[1] > scores[0]


@each_model
def test_thirty_documents_whose_labels_all_occur_once(name):
    counts = np.kron(np.eye(30), [3, 2, 1])
    predicted = cflda.make_model(name, random_state=0).fit(counts, np.eye(30)).predict(counts)
    assert np.array_equal(predicted, np.eye(30))


def test_given_priors_are_kept_and_the_others_searched():
    def priors(**params):
        model = cflda.TunedLDA(random_state=0, **params).fit(X, Y).topic_model_
        return model.label_word_prior, model.test_prior_strength

    assert priors(label_word_prior=0.02, test_prior_strength=7) == (0.02, 7)
    assert priors(label_word_prior=0.02)[1] in (10, 30, 100)


def test_damping_is_one_plus_log():
    damped = np.where(X > 0, 1 + np.log(X.clip(1)), 0)
    by_hand = cflda.TunedLDA(damping=False, random_state=0).fit(damped, Y).predict_proba(damped)
    np.testing.assert_allclose(cflda.TunedLDA(random_state=0).fit(X, Y).predict_proba(X), by_hand)


def test_blocks_of_documents_change_nothing(monkeypatch):
    model = cflda.FusedLDA(random_state=0, n_jobs=2).fit(X, Y)
    whole = model.predict_proba(X)
    monkeypatch.setattr(stack, "PAIRS_PER_BLOCK", 1)
    assert np.array_equal(model.predict_proba(X), whole)


def test_the_svm_and_the_stage_alone():
    model = cflda.FusedLDA(topics=False, random_state=0).fit(X[:200], Y[:200])
    model.check_state()
    assert f1_score(Y[200:], model.predict(X[200:]), average="micro") > 0.7
    with pytest.raises(AttributeError, match="without a topic model"):
        model.transform(X)
    assert not hasattr(model, "topic_label_")


@pytest.mark.parametrize("params", [{"optimize": "f1"}, {"topics": "no"}, {"label_word_prior": 0}])
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        cflda.FusedLDA(**params).fit(X, Y)
