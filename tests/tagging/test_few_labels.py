"""Tagging from a list of labels, from few documents, and with a sentence encoder."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.command import NEW_TICKETS, ROOT, TICKETS, cflda, read_sample, refusal
from support.encoders import encoder_copy, needs_encoder

from cflda import Tagger, load_corpus
from cflda.encoders.runtimes import OnnxRuntime
from cflda.errors import InputError
from cflda.models.likeness.stages import SmallStage
from cflda.tagging.descriptions import read_descriptions

TEXTS, LABELS = read_sample()
CATEGORIES = ROOT / "examples" / "categories.csv"
DESCRIPTIONS = read_descriptions(CATEGORIES)
SPACE = {"astronomy": "the moon, planets and stars"}
OFF_TOPIC = [
    "The striker scored twice in the final.",
    "Simmer the lentils with garlic.",
    "Parliament debated the treaty all night.",
    "Owls hunt mostly by ear.",
    "The sonata ends in a minor key.",
    "Prime numbers never run out.",
]
ENCODERS = [None, pytest.param("minilm", marks=needs_encoder)]


def best(tagger, *texts):
    return [next(iter(tags), None) for tags in tagger.tag(texts)]


@pytest.fixture(scope="module")
def from_names():
    return Tagger(encoder="minilm", descriptions=DESCRIPTIONS).fit([], [], unlabelled=TEXTS)


@pytest.fixture(scope="module")
def from_all():
    # A shortlist that has every label makes it a full stack, however few the documents.
    return Tagger(encoder="minilm", shortlist=6, random_state=0).fit(TEXTS, LABELS)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_list_of_labels_is_enough(encoder, tmp_path, caplog):
    tagger = Tagger(encoder=encoder, descriptions=DESCRIPTIONS).fit([], [])
    assert "too few labelled documents to estimate" in caplog.text
    assert (tagger.held_out, tagger.card["documents"]) == (None, 0)
    texts = ["The courier lost my parcel.", "There is a mistake on the invoice.", ""]
    assert best(tagger, *texts) == ["delivery", "billing", None]
    assert next(iter(tagger.explain(texts)[1].words["billing"])) == "invoice"
    tagger.save(tmp_path / "m.cflda")
    loaded = Tagger.load(tmp_path / "m.cflda")
    assert np.array_equal(loaded.scores(texts), tagger.scores(texts))
    assert np.array_equal(loaded.fit([], []).scores(texts), tagger.scores(texts))


def test_names_are_evidence_without_descriptions():
    texts, labels = ["where is it", "what is this", "it is broken"], ["lost_parcel", "Refund", "7"]
    tagger = Tagger().fit(texts, labels)
    assert best(tagger, "my parcels", "refunds", "broken") == labels
    assert tagger.held_out is None


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("shortlist", ["auto", 4])
def test_a_label_with_no_document_is_given_beside_the_others(encoder, shortlist, tmp_path):
    tagger = Tagger(encoder=encoder, descriptions=SPACE, shortlist=shortlist, random_state=0)
    tagger.fit(TEXTS, LABELS).save(tmp_path / "m.cflda")
    tagger = Tagger.load(tmp_path / "m.cflda")
    [why] = tagger.explain(["Can I see the planets and the moon?"])
    assert next(iter(why.tags)) == "astronomy"
    assert {"moon", "planets"} <= set(list(why.words["astronomy"])[:3])
    assert sum("astronomy" in tags for tags in tagger.tag(TEXTS[::4])) <= 1


def test_a_group_is_held_out_whole(tmp_path):
    """Each group has a word of its own and a random label, so only a leak could predict it."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmnprstvz"), 9)) for _ in range(400)]
    texts = [f"{words[row // 3]} {words[100 + row]}" for row in range(120)]
    labels = np.repeat(random.choice(["a1", "b2", "c3", "d4"], 40), 3).tolist()
    lines = ["text,label", *map(",".join, zip(texts, labels, strict=True))]
    (tmp_path / "data.csv").write_text("\n".join(lines))
    corpus = load_corpus(tmp_path / "data.csv")
    tagger = Tagger(trainer="few-examples", random_state=0)
    assert tagger.fit(corpus).held_out.micro_f1 > 0.9
    grouped = replace(corpus, groups=[str(row // 3) for row in range(120)])
    assert tagger.fit(grouped).held_out.micro_f1 < 0.45


def test_with_dates_only_the_latest_are_held_out():
    corpus = replace(load_corpus(TICKETS), dates=np.arange(120.0))
    unlabelled = [" ".join(text.split()[::-1]) for text in TEXTS]
    estimate = Tagger(trainer="few-examples").fit(corpus, unlabelled=unlabelled).held_out
    assert (estimate.documents, estimate.held_out_by) == (36, "dates")
    assert estimate.micro_f1 > 0.7


def test_the_estimate_from_three_examples_a_label_is_near_the_score_on_new_texts():
    if not (folder := os.environ.get("CFLDA_TEXT_DATA")):
        pytest.skip("set CFLDA_TEXT_DATA to the folder that has banking77")
    corpus = load_corpus(f"{folder}/banking77/train.csv")
    by_label = corpus.Y.T.tolil().rows
    first, last = ([row for own in by_label for row in own[at]] for at in (np.s_[:3], np.s_[-20:]))
    texts, labels = np.array(corpus.texts), np.array(corpus.labels)[corpus.Y.indices]
    tagger = Tagger(random_state=0).fit(texts[first].tolist(), labels[first].tolist())
    score = tagger.evaluate(texts[last].tolist(), labels[last].tolist()).micro_f1
    assert score - 0.1 < tagger.held_out.micro_f1 < score + 0.03


def test_macro_corrects_for_sizes_where_nothing_can_be_estimated():
    texts = [f"the parcel {end}" for end in ("is late", "never came", "went missing", "was wet")]
    texts, labels = [*texts, "the parcel costs more"], [*["1"] * 4, "2"]
    plain, macro = (Tagger(optimize=aim, descriptions={"2": "price"}) for aim in ("micro", "macro"))
    [for_plain], [for_macro] = (t.fit(texts, labels).scores(["parcel"]) for t in (plain, macro))
    assert macro.held_out is None
    assert for_macro[1] / for_macro[0] == pytest.approx(4**1.25 * for_plain[1] / for_plain[0], 1e-3)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Tagger("svm", descriptions=SPACE).fit([], []), "would ignore descriptions"),
        (lambda: Tagger(descriptions={"1": "", "2": ""}).fit([], []), "that are words"),
        (lambda: Tagger("svm", encoder="minilm"), "would ignore encoder"),
        (lambda: Tagger(encoder=True), "must be a name or a folder"),
        (lambda: Tagger(blank_labels="maybe"), "blank_labels"),
        (lambda: Tagger().fit(TEXTS, LABELS, unlabelled="one text"), "a list of texts"),
    ],
)
def test_what_cannot_be_learned_is_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@needs_encoder
def test_the_encoder_tags_well_from_the_names_alone(from_names):
    right = [tag in own for tag, own in zip(best(from_names, *TEXTS), LABELS, strict=True)]
    assert np.mean(right) >= 0.85
    assert isinstance(from_names._model.predictor.stack.stage, SmallStage)


@needs_encoder
@pytest.mark.parametrize("fixture", ["from_names", "from_all"])
def test_off_its_topic_a_model_gives_no_tag(fixture, request):
    tagger = request.getfixturevalue(fixture)
    assert sum(map(bool, tagger.tag(OFF_TOPIC))) <= 1  # so few texts set only a low bar
    assert tagger.tag(["", " "]) == [{}, {}]
    assert all(tagger.tag(read_sample(NEW_TICKETS)[0][:3]))


@needs_encoder
@pytest.mark.parametrize("fixture", ["from_names", "from_all"])
def test_scores_depend_on_neither_batch_nor_threads(fixture, request, tmp_path):
    tagger, texts = request.getfixturevalue(fixture), read_sample(NEW_TICKETS)[0]
    tagger.save(tmp_path / "m.cflda")
    together = Tagger.load(tmp_path / "m.cflda", n_jobs=2).scores(texts)
    assert np.vstack([tagger.scores([text]) for text in texts]) == pytest.approx(together, abs=1e-4)


@needs_encoder
def test_deleting_the_named_words_costs_more_than_deleting_others():
    tagger = Tagger(encoder="minilm", descriptions=DESCRIPTIONS, ngrams=False)
    tagger.fit(TEXTS[:12], LABELS[:12])
    random, named, others = np.random.default_rng(0), [], []
    for why in tagger.explain(TEXTS[40:64], top_k=1):
        [label], words = why.tags, why.text.lower().replace(".", " ").replace(",", " ").split()
        top = list(why.words[label])[:2]
        rest = random.permutation(sorted(set(words) - set(top)))[:2].tolist()
        shorter = [" ".join(word for word in words if word not in gone) for gone in (top, rest)]
        left = tagger.scores(shorter)[:, tagger.labels.index(label)]
        named.append(why.tags[label] - left[0])
        others.append(why.tags[label] - left[1])
    assert np.mean(named) > np.mean(others) + 0.2
    assert np.mean(np.greater(named, others)) >= 0.8


@needs_encoder
def test_a_fit_encodes_each_text_once(monkeypatch):
    monkeypatch.setenv("CFLDA_CACHE_MB", "0")
    encoded = []

    def vectors(_, texts, n_jobs):
        encoded.extend(texts)
        return np.random.default_rng(len(encoded)).normal(size=(len(texts), 8)).astype("f4") / 9

    monkeypatch.setattr(OnnxRuntime, "vectors", vectors)
    Tagger(encoder="minilm").fit(TEXTS[:60], LABELS[:60], unlabelled=TEXTS[50:])
    assert [encoded.count(text) for text in [*TEXTS, "billing"]] == [1] * 121


@needs_encoder
def test_a_missing_or_different_encoder_is_an_error(tmp_path):
    here, there, model = encoder_copy(tmp_path / "here"), tmp_path / "there", tmp_path / "m.cflda"
    cflda("train", "--descriptions", CATEGORIES, "--encoder", here, "-o", model)
    expected = cflda("predict", model, NEW_TICKETS).out
    shutil.move(here, there)
    assert "is missing. Say where it now is" in refusal("predict", model, NEW_TICKETS)
    assert cflda("predict", model, NEW_TICKETS, "--encoder", there).out == expected
    assert Tagger.load(model, encoder="minilm").get_params()["encoder"] == "minilm"
    encoder_copy(here, sentence_bert_config={"max_seq_length": 8})
    for option in ([], ["--encoder", here]):
        error = refusal("predict", model, NEW_TICKETS, *option)
        assert error.endswith("changed, missing or new: sentence_bert_config.json.")


def test_the_command_goes_from_labels_to_a_tagger_and_imports_no_encoder(tmp_path):
    model, given = tmp_path / "m.cflda", ["--descriptions", CATEGORIES, "--unlabelled", TICKETS]
    said = cflda("train", *given, "--many-labels", "-o", model).err
    assert "on 0 documents" in said
    assert "F1" not in said
    assert cflda("predict", model, NEW_TICKETS).records[0]["labels"][0] == "delivery"
    assert "give DATA" in refusal("train", "-o", model)
    assert "also an input" in refusal("train", *given, "-o", CATEGORIES)
    assert "without an encoder" in refusal("predict", model, NEW_TICKETS, "--encoder", "minilm")
    program = (
        "import sys, cflda; cflda.Tagger.load(sys.argv[1]).tag(['parcel']); "
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub', 'sklearn'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", program, model], check=True)
