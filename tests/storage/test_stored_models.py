"""Every later release must open these files and pickles, and predict as their maker did."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from support import own_parts
from support.command import ROOT, TICKETS, read_sample
from support.encoders import needs_encoder
from support.model_files import estimator_fields, unpack

from cflda import MODEL_NAMES, DependencyLDA, LabeledLDA, Tagger, Tokenizer
from cflda.models.stacking import linear_scorer, stage, topic_learner
from cflda.models.topics import base, dependency_lda, dependency_settings, labeled_lda
from cflda.state import FORMAT_VERSION

HERE = Path(__file__).parent
TEXTS = read_sample()[0][::10]
# The table under the two promises.
RELEASED = re.findall(r"^\| (\d+) \| `\w{7}` \|", (ROOT / "CONTRIBUTING.md").read_text(), re.M)


def stored(pattern):
    return [
        pytest.param(
            path,
            id=f"{path.parent.name}/{path.name}",
            marks=[needs_encoder] if "encoder" in path.name else [],
        )
        for path in sorted(HERE.glob(pattern))
    ]


FILES, PICKLES = stored("version_*/*.cflda"), stored("version_*/*.pickle")


def opened(path):
    return Tagger.load(path) if path.suffix == ".cflda" else unpickled(path)["tagger"]


def unpickled(path):
    return pickle.loads(path.read_bytes())


def test_only_the_newest_format_may_be_unreleased():
    assert list(map(int, RELEASED)) in (
        list(range(1, FORMAT_VERSION)),
        list(range(1, FORMAT_VERSION + 1)),
    )


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_format_has_a_file_of_every_model_and_pickles(version):
    files = list(HERE.glob(f"version_{version}/*.cflda"))
    assert {path.stem for path in files} >= set(MODEL_NAMES), "Run make_stored_models.py."
    assert {unpack(path)[0]["format_version"] for path in files} == {int(version)}
    assert (HERE / f"version_{version}" / "fused.pickle").exists()


@pytest.mark.parametrize("path", FILES + PICKLES)
def test_a_stored_model_predicts_as_it_did(path, tmp_path):
    tagger = opened(path)
    assert tagger.name == path.name.partition(".")[0]
    again = [pickle.loads(pickle.dumps(tagger))]
    if "own-code" not in path.name:
        tagger.save(tmp_path / "again")
        again.append(Tagger.load(tmp_path / "again"))
    # A sampler's draws may differ a little between processors. The stacks draw nothing.
    tolerance = 1e-4 if tagger.name in ("fused", "tuned-lda") else 0.005
    for row in map(json.loads, path.with_suffix(".jsonl").read_text().splitlines()):
        assert sorted(tagger.explain([row["text"]])[0].tags) == row["labels"]
        assert tagger.tag([row["text"]], top_k=6)[0] == pytest.approx(row["scores"], abs=tolerance)
        for each in (tagger, *again) if "scores_of_counts" in row else ():
            counts = 1.0 * np.isin([tagger.vocabulary], Tokenizer().tokens(row["text"]))
            [scores] = each.estimator.label_scores(counts)
            assert scores == pytest.approx(row["scores_of_counts"], abs=tolerance)
    for each in again:
        assert each.tag(TEXTS, top_k=6) == tagger.tag(TEXTS, top_k=6)
        assert repr(each.predict(TEXTS)) == repr(tagger.predict(TEXTS))
        assert each.top_words() == tagger.top_words()


@pytest.mark.parametrize("path", PICKLES)
def test_the_releases_other_pickles(path):
    things = unpickled(path)
    if "one_class" in things:
        decisions = things["one_class"].decision_function(things["X"])
        np.testing.assert_allclose(decisions, things["decisions"], atol=0.01)
        assert clone(things["one_class"]).get_params() == things["one_class"].get_params()
    for why in things["explanations"]:
        [now] = things["tagger"].explain([why.text])
        assert (list(now.words), set(why.against) - set(why.words)) == (list(why.words), set())
    assert things["unfitted"].fit(things.get("corpus", TEXTS), *labels_for(things)).labels


def test_the_third_releases_results(tmp_path, monkeypatch):
    things = unpickled(HERE / "version_3" / "fused.pickle")
    tagger, (evaluation, review, held_out) = things["tagger"], things["results"]
    assert things["loaded"].tag(TEXTS, top_k=6) == tagger.tag(TEXTS, top_k=6)
    assert (evaluation.documents, len(review.suspects), held_out) == (120, 1, tagger.held_out)
    assert things["comparison"].to_frame().model.tolist() == ["svm", "fused"]
    assert things["tagged"][0].explanation.withheld.keys() == {"app"}
    (tmp_path / "tickets.csv").write_bytes(TICKETS.read_bytes())
    monkeypatch.chdir(tmp_path)
    assert tagger.evaluate(things["data_file"]).unseen_labels == ["phone"]
    assert unpickled(HERE / "version_3" / "svm.pickle")["corpus"].texts == read_sample()[0]


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("fused.few-settings.cflda", {"cost": 2.0, "topics": False, "random_state": 0}),
        ("fused.precision.cflda", {"precision": 0.9, "ngrams": False, "min_documents": 3}),
        ("fused.new-label.pickle", {"descriptions": {"legal": "A lawyer or a court"}}),
        ("fused.own-parts.cflda", {"views": {"codes": own_parts.Codes(size=8)}}),
        ("fused.own-code.pickle", {"tokenizer": own_parts.Stemmer()}),
        ("l-lda.own-weight.pickle", {"weighting": own_parts.by_position}),
    ],
)
def test_the_third_releases_parameters(name, params):
    found = opened(HERE / "version_3" / name).get_params()
    assert {key: found[key] for key in params} == params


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


@pytest.mark.parametrize("path", FILES + PICKLES)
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
    params = estimator_fields(unpack(tmp_path / "m")[0])["params"]["items"]
    assert (params["n_test_sweeps"], params["doc_label_prior"]) == (8, 50 / 6)
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.estimator.get_params() == LabeledLDA(threshold=0.5).get_params()
    assert tagger.fit(["aa", "bb"], ["x", "y"]).estimator.defaults_["doc_label_prior"] == 25


@pytest.mark.parametrize("path", stored("version_*/fused.cflda"))
def test_only_the_whole_gets_threads(path):
    estimator = Tagger.load(path, n_jobs=2).estimator
    assert estimator.n_jobs == 2
    assert {scorer.model.estimator.n_jobs for scorer in estimator.stack_.panel.scorers} == {None}
