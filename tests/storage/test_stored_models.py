"""Every later release must open these files and pickles, and predict as their maker did."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from support.command import read_sample
from support.model_files import unpack

from cflda import MODEL_NAMES, DependencyLDA, LabeledLDA, Tagger
from cflda.models.stacking import linear_scorer, stage, topic_learner
from cflda.models.topics import base, dependency_lda, dependency_settings, labeled_lda

HERE = Path(__file__).parent
FILES, PICKLES = (sorted(HERE.glob(f"version_*/*.{suffix}")) for suffix in ("cflda", "pickle"))
TEXTS = read_sample()[0][::10]


def named(path):
    return f"{path.parent.name}/{path.name}"


def opened(path):
    return Tagger.load(path) if path.suffix == ".cflda" else unpickled(path)["tagger"]


def unpickled(path):
    return pickle.loads(path.read_bytes())


def test_every_model_is_stored_in_the_newest_format():
    newest = {path.stem for path in FILES if path.parent == FILES[-1].parent}
    assert newest >= set(MODEL_NAMES), "Run tests/storage/make_stored_models.py."


@pytest.mark.parametrize("path", FILES + PICKLES, ids=named)
def test_a_stored_model_predicts_as_it_did(path, tmp_path):
    tagger = opened(path)
    assert tagger.name == path.name.partition(".")[0]
    for row in map(json.loads, path.with_suffix(".jsonl").read_text().splitlines()):
        assert sorted(tagger.explain([row["text"]])[0].tags) == row["labels"]
        # A sampler's draws may differ a little between processors.
        assert tagger.tag([row["text"]], top_k=6)[0] == pytest.approx(row["scores"], abs=0.005)
    tagger.save(tmp_path / "again")
    assert Tagger.load(tmp_path / "again").tag(TEXTS, top_k=6) == tagger.tag(TEXTS, top_k=6)


@pytest.mark.parametrize("path", PICKLES, ids=named)
def test_the_releases_other_pickles(path):
    things = unpickled(path)
    decisions = things["one_class"].decision_function(things["X"])
    np.testing.assert_allclose(decisions, things["decisions"], atol=0.01)
    assert clone(things["one_class"]).get_params() == things["one_class"].get_params()
    for why in things["explanations"]:
        [now] = things["tagger"].explain([why.text])
        assert (list(now.words), set(why.against) - set(why.words)) == (list(why.words), set())
    assert things["unfitted"].fit(things.get("corpus", TEXTS), *labels_for(things)).labels


def test_the_second_releases_results_and_decision_rules():
    things = unpickled(HERE / "version_2" / "fused.pickle")
    for tagger, tags in things["others"]:
        texts = [why.text for why in things["explanations"]]
        assert tagger.tag(texts) == [pytest.approx(own, abs=0.005) for own in tags]
    assert tagger.get_params()["precision"] == 0.9
    evaluation, review, held_out = things["results"]
    assert (evaluation.documents, len(review.suspects), held_out) == (120, 1, tagger.held_out)


def labels_for(things):
    return [] if "corpus" in things else [read_sample()[1][::10]]


def change_every_default(monkeypatch):
    other = base.Sweeps(3, 2)
    for module, name, value in [
        (labeled_lda, "GIBBS_SWEEPS", other),
        (labeled_lda, "VARIATIONAL_SWEEPS", other),
        (labeled_lda, "PAPER_PRIOR_SUM", 1.0),
        (dependency_lda, "SWEEPS", other),
        (base, "EXPECTED_SWEEPS", 1),
        (
            dependency_settings,
            "_BY_LABEL_COUNT",
            {1: dependency_settings.DependencySettings(3, 2, 9)},
        ),
        (stage, "CURVED_SCALE", 0.9),
        (stage, "KNOT_QUANTILES", (0.5,)),
        (stage, "LEAST_PROBABILITY", 1e-3),
        (topic_learner, "SETTINGS", {"threshold": 0.5}),
        (linear_scorer, "WEIGHT_SMOOTHING", 9.0),
    ]:
        monkeypatch.setattr(module, name, value)
    for estimator in (LabeledLDA, DependencyLDA):
        changes = {"estimate": "last-state", "n_test_chains": 1, "label_word_prior": 0.5}
        for name, value in changes.items():
            monkeypatch.setitem(estimator.__init__.__kwdefaults__, name, value)


@pytest.mark.parametrize("path", FILES + PICKLES, ids=named)
def test_a_changed_default_moves_no_stored_models_scores(path, monkeypatch):
    tagger = opened(path)
    before, pickled_now = tagger.tag(TEXTS, top_k=6), pickle.dumps(tagger)
    change_every_default(monkeypatch)
    assert opened(path).tag(TEXTS, top_k=6) == before
    assert pickle.loads(pickled_now).tag(TEXTS, top_k=6) == before


@pytest.mark.parametrize("name", ["l-lda", "dep-lda", "fused"])
def test_those_defaults_do_move_a_new_model(name, monkeypatch):
    def scores():
        return Tagger(name, random_state=0).fit(*read_sample()).tag(TEXTS, top_k=6)

    before = scores()
    change_every_default(monkeypatch)
    assert scores() != before


def test_the_file_has_each_defaults_value_and_a_new_fit_gets_new_ones(tmp_path):
    Tagger("l-lda", threshold=0.5).fit(*read_sample()).save(tmp_path / "m")
    params = unpack(tmp_path / "m")[0]["estimator"]["state"]["params"]["items"]
    assert (params["n_test_sweeps"], params["doc_label_prior"]) == (8, 50 / 6)
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.estimator.get_params() == LabeledLDA(threshold=0.5).get_params()
    assert tagger.fit(["aa", "bb"], ["x", "y"]).estimator.defaults_["doc_label_prior"] == 25


@pytest.mark.parametrize("path", [p for p in FILES if p.stem == "fused"], ids=named)
def test_only_the_whole_gets_threads(path):
    estimator = Tagger.load(path, n_jobs=2).estimator
    assert estimator.n_jobs == 2
    assert {scorer.model.n_jobs for scorer in estimator.stack_.panel.scorers} == {None}
