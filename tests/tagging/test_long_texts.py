"""Long documents: what the views read of them, their boilerplate, and their passages."""

import csv
import io
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.command import cflda, read_sample, sample_tagger, write_jsonl
from support.encoders import needs_encoder, tiny_encoder

from cflda import InputError, Tagger, load_corpus
from cflda.features.counting import Counting
from cflda.features.excerpts import evenly_spaced
from cflda.features.ngrams import NgramView
from cflda.features.segments import passages
from cflda.features.sentences import SentenceView

TEXTS, LABELS = read_sample()
PREAMBLE = (
    "This message is meant for its addressee alone. If it has reached you by mistake, tell us and "
    "then destroy it. We take no payment by mail, and never ask for a password or an invoice. "
)
LETTER = (
    "Dear shop\n\nMy parcel is late and the courier never came.\n\n"
    "I was also charged twice on the invoice.\n \nAnd the app crashes when I open it.\n\nAda"
)


def generated_story(topic, n_words, seed=0):
    words = np.random.default_rng(seed).integers(40, size=n_words)
    return " ".join(f"{topic}{word}" + "." * (n % 10 == 9) for n, word in enumerate(words))


@given(st.text("ab \n", max_size=400), st.integers(5, 60), st.integers(1, 8))
def test_stretches_are_bounded_and_cover_a_text_that_fits(text, length, most):
    stretches = evenly_spaced(text, length, most)
    assert len(stretches) <= most
    assert all(end - start <= length + 20 for start, end in stretches)
    assert all(a[1] <= b[0] for a, b in pairwise(stretches))
    if len(text) <= length * most:
        read = "".join(text[start:end] for start, end in stretches)
        assert "".join(read.split()) == "".join(text.split())


def test_the_ngrams_read_beyond_the_start_at_a_bounded_cost():
    view, _ = NgramView.learn(["same start", "same start", "zebra", "zebra"], Counting())
    text = "same start " * 5000 + "zebra " * 5000
    found = list(view.locate(text))
    assert {text[start:end] for _, start, end in found} > {"same start", "zebra"}
    assert {column for column, _, _ in found} == set(view.transform([text]).indices)
    assert len({start for _, start, _ in found}) < 700


def test_a_long_texts_vector_is_the_mean_of_its_passages(tmp_path):
    view = SentenceView.of(str(tiny_encoder(tmp_path)))
    halves = ["lost my card " * 46 + "a ", "my dog barks " * 46 + "a "]
    mean = view.encoder.encode(halves).mean(axis=0) - view.centre
    [row] = view.transform(["".join(halves)])
    np.testing.assert_allclose(row, mean / np.linalg.norm(mean), atol=1e-5)
    spans, parts = view.word_parts("".join(halves))
    assert "".join(halves)[slice(*spans[-2])] == "barks"
    np.testing.assert_allclose(
        parts.sum(axis=0) * np.linalg.norm(mean) - view.centre, mean, atol=1e-4
    )


@pytest.mark.parametrize("rows", [slice(None), slice(0, 120, 4)], ids=["stack", "few examples"])
def test_text_that_all_documents_share_decides_nothing(rows, tmp_path):
    texts, labels = TEXTS[rows], LABELS[rows]
    plain = Tagger(random_state=0).fit(texts, labels)
    Tagger(random_state=0).fit([PREAMBLE * 12 + text for text in texts], labels).save(
        tmp_path / "m"
    )
    framed, new = Tagger.load(tmp_path / "m"), ["Where is my parcel?", "The app crashes"]
    for form in (new, [PREAMBLE * 12 + text for text in new], [f"{t} {PREAMBLE}" for t in new]):
        np.testing.assert_allclose(framed.scores(form), framed.scores(new), atol=1e-6)
    assert list(map(list, framed.tag(new))) == list(map(list, plain.tag(new)))
    assert sorted(framed.vocabulary) == sorted(plain.vocabulary)
    assert framed.tag([PREAMBLE]) == plain.tag([""])
    [why], [passage] = framed.explain([PREAMBLE + new[0]]), framed.passages([PREAMBLE + new[0]])[0]
    assert why.text[slice(*max(why.spans, key=lambda span: span.strength)[:2])] == "parcel"
    assert why.text[passage["start"] : passage["end"]] == new[0]


def test_a_form_that_tells_one_label_from_another_is_read():
    texts = [f"{PREAMBLE} Order {n}" for n in range(45)] + TEXTS[:5]
    tagger = Tagger("svm", random_state=0).fit(texts, ["automatic"] * 45 + ["written"] * 5)
    assert "addressee" in tagger.vocabulary


@given(st.text("ab .\n\f", max_size=200), st.integers(1, 12))
def test_passages_hold_all_of_a_text_once(text, repeats):
    text *= repeats
    found = passages(text)
    assert all(a[1] <= b[0] for a, b in pairwise(found))
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in found)
    assert "".join("".join(text[slice(*at)] for at in found).split()) == "".join(text.split())


def test_a_long_paragraph_is_cut_where_its_words_change():
    stories = [generated_story(topic, n) for topic, n in (("a", 300), ("b", 120), ("c", 200))]
    text = " ".join(stories)
    assert [text[start:end] for start, end in passages(text)] == stories
    assert max(end - start for start, end in passages("字" * 2000)) <= 400


def test_each_paragraph_gets_its_own_tags():
    tagger = sample_tagger("fused")
    [found, blank, short] = tagger.passages([LETTER, " ", TEXTS[0]])
    assert [LETTER[own["start"] : own["end"]].split()[0] for own in found] == ["Dear", "I", "And"]
    assert [next(iter(own["tags"])) for own in found] == ["delivery", "billing", "app"]
    assert (blank, [own["tags"] for own in short]) == ([], tagger.tag(TEXTS[:1]))
    [why] = tagger.explain([LETTER], passages=True)
    assert [(start, end, own.tags) for start, end, own in why.passages] == [
        tuple(own.values()) for own in found
    ]
    marked = [LETTER[s["start"] : s["end"]] for s in why.to_json()["passages"][1]["spans"]]
    assert "invoice" in marked


def test_a_tag_must_be_surer_among_many_passages():
    tagger, doubtful = sample_tagger("fused"), []
    for text in read_sample()[0]:
        half = " ".join(text.split()[:3]) + "."
        doubtful += [half] if 0.5 < max(tagger.tag([half])[0].values(), default=0) < 0.8 else []
    [alone, among] = tagger.passages([doubtful[0], "\n\n".join([doubtful[0]] * 100)])
    assert (bool(alone[0]["tags"]), any(own["tags"] for own in among)) == (True, False)
    [asked] = tagger.passages(["\n\n".join([doubtful[0]] * 100)], threshold=0.5)
    assert all(own["tags"] for own in asked)


def test_passages_need_texts():
    corpus = load_corpus({"text": TEXTS, "labels": LABELS})
    counts = type(corpus)(corpus.X, corpus.Y, corpus.vocabulary, corpus.labels)
    with pytest.raises(InputError, match="must be texts"):
        sample_tagger("fused").passages(counts)


def test_the_commands_give_each_passages_place(tmp_path):
    sample_tagger("fused").save(model := tmp_path / "model")
    data = write_jsonl(tmp_path / "letter.jsonl", [{"text": LETTER.replace("Ada", "<b>Ada")}])
    [record] = cflda("predict", model, data, "--passages").records
    for _ in range(2):  # Its own output may be replaced.
        cflda("predict", model, data, "--passages", "-o", tmp_path / "tags.csv")
    whole, *rows = csv.DictReader(io.StringIO((tmp_path / "tags.csv").read_text("utf-8-sig")))
    assert (whole["start"], whole["labels"].split("|")) == ("", record["labels"])
    assert [(int(row["start"]), int(row["end"]), row["labels"].split("|")) for row in rows] == [
        (own["start"], own["end"], own["labels"]) for own in record["passages"]
    ]
    page = cflda("explain", model, data, "--passages", "--html", "-").out
    assert (page.count('class="passage"'), "<b>Ada" in page) == (3, False)
    assert cflda("explain", model, data, "--passages").out.count("Characters") == 3


@needs_encoder
def test_with_no_examples_the_unlabelled_texts_mean_is_kept_and_no_batch_matters(tmp_path):
    descriptions = dict.fromkeys(["delivery", "billing", "app", "returns"], "")
    tagger = Tagger(descriptions=descriptions, encoder="minilm").fit([], [], unlabelled=TEXTS[:40])
    view = tagger._model.predictor.views["sentences"]
    np.testing.assert_allclose(view.centre, view.encoder.encode(TEXTS[:40]).mean(axis=0), atol=0.01)
    tagger.save(tmp_path / "model")
    together = Tagger.load(tmp_path / "model").scores(TEXTS[40:44])
    np.testing.assert_allclose(tagger.scores(TEXTS[42:43])[0], together[2], atol=1e-5)
