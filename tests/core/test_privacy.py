"""A model file is not the data: what someone who has only the file can find in it."""

import json
import re
from dataclasses import fields, is_dataclass
from itertools import islice, pairwise, product

import numpy as np
import pytest
from scipy.sparse import csr_matrix, issparse
from support.command import read_sample
from support.encoders import needs_encoder
from support.model_files import unpack

from cflda import Tagger
from cflda.features.ngrams import NgramView

TEXTS, LABELS = read_sample()
LABELLED_SECRETS = ["4929 1837 6650 2214", "5105738291046673", "zofia.qwerlund@plovmail.example"]
OTHER_SECRETS = ["6011 9473 5528 7306", "4716820539174482", "xavi.jubbrant@krezpost.example"]
LABELLED_SECRETS += ["8817 Vexmoor Road"]
OTHER_SECRETS += ["7342 Yarnwick Street"]
SECRET_WORDS = [
    word
    for word in re.findall(r"\w+", " ".join(LABELLED_SECRETS + OTHER_SECRETS).lower())
    if word not in ("example", "road", "street")
]
PLANTED = "Charge {} or {}, write to {} and send the {word} to {} please."
N_LABELLED = 83  # with the planted text, a number of rows that no array has by chance
TRAINING = [*TEXTS[: N_LABELLED - 1], PLANTED.format(*LABELLED_SECRETS, word="gazebo")]
TRAINING_LABELS = [*LABELS[: N_LABELLED - 1], ["only-once"]]
# Enough for the neighbours: the other tickets, and near-copies of them, which must hide nothing.
UNLABELLED = [*TEXTS[N_LABELLED:], *(" ".join(text.split()[::-1]) for text in TEXTS[N_LABELLED:])]
UNLABELLED += [PLANTED.format(*OTHER_SECRETS, word="trellis")]

TRAINERS = {
    "stack": {"trainer": "stack"},
    "shortlist": {"trainer": "stack", "shortlist": 3},
    "few": {"trainer": "few-examples"},
}
MODELS = [
    *(pytest.param({"model": name}, id=name) for name in ("svm", "l-lda")),
    *(pytest.param(options, id=name) for name, options in TRAINERS.items()),
    *(
        pytest.param(options | {"encoder": "minilm"}, id=f"{name}-encoder", marks=needs_encoder)
        for name, options in TRAINERS.items()
    ),
]


@pytest.fixture(scope="module", params=MODELS)
def file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("privacy") / "m.cflda"
    unlabelled = None if "model" in request.param else UNLABELLED
    tagger = Tagger(**request.param, random_state=0)
    tagger.fit(TRAINING, TRAINING_LABELS, unlabelled=unlabelled).save(path)
    return path


def tokens_of(view, text):
    return "".join(map(chr, view.codes_of(text))).split()


def arrays_in(part):
    if issparse(part) or isinstance(part, np.ndarray):
        yield part
    elif is_dataclass(part):
        yield from arrays_in([getattr(part, field.name) for field in fields(part)])
    elif isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from arrays_in(each)


def matrices_in(part):
    """Each way round."""
    return [each for array in arrays_in(part) if array.ndim == 2 for each in (array, array.T)]


def unit(rows):
    rows = np.asarray(rows.toarray() if issparse(rows) else rows, np.float64)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def nearest_stored(predictor, view, texts):
    """By text: the highest cosine of its row with any stored one."""
    rows = unit(view.transform(texts))
    stored = [each for each in matrices_in(predictor) if each.shape[1] == view.n_columns]
    return np.max([np.zeros(len(texts)), *((rows @ unit(s).T).max(axis=1) for s in stored)], axis=0)


def keys_of(view, texts):
    return view._keys(*view._codes(texts))[0]


def chained(predictor, texts, most_guesses=100):
    """The texts that come back when each stored row's word pairs are linked end to end."""
    view, guesses = predictor.views["ngrams"], set()
    words = [*predictor.words.vocabulary, *".,?!'-"]
    pairs = list(product(words, repeat=2))
    keys, places, starts = view._keys(*view._codes([" ".join(pair) for pair in pairs]))
    owners = np.repeat(np.arange(len(pairs)), np.diff(starts))
    is_known = (places[:, 0] != places[:, 1]) & np.isin(keys, view.keys)
    columns = view.keys.searchsorted(keys[is_known])
    pair_of = {c: pairs[owner] for c, owner in zip(columns, owners[is_known], strict=True)}

    def chains(chain, links):
        onward = [link for link in links if link[0] == chain[-1]]
        if not onward:
            yield chain
        for link in sorted(onward):
            yield from chains((*chain, link[1]), links - {link})

    for matrix in matrices_in(predictor):
        for row in csr_matrix(matrix > 0) if matrix.shape[1] == view.n_columns else ():
            links = {pair_of[column] for column in row.indices if column in pair_of}
            for first in {left for left, _ in links}:
                guesses.update(islice(chains((first,), links), most_guesses))
    return [text for text in texts if tuple(tokens_of(view, text)) in guesses]


def test_no_secret_is_among_the_words(file):
    written = json.dumps(unpack(file)[0]).lower()
    assert "gazebo" in written
    assert not set(SECRET_WORDS) & set(re.findall(r"\w+", written))


def test_no_secret_is_among_the_ngrams(file):
    predictor = Tagger.load(file)._model.predictor
    for view in predictor.views.values():
        if isinstance(view, NgramView):
            innocent = [*TEXTS, PLANTED, "gazebo trellis only once"]
            secret = np.setdiff1d(keys_of(view, SECRET_WORDS), keys_of(view, innocent))
            assert len(secret) > 200
            assert not np.isin(secret, view.keys).any()
            assert np.isin(keys_of(view, ["the"]), view.keys).all()


def test_no_array_has_a_row_for_each_text(file):
    predictor = Tagger.load(file)._model.predictor
    sizes = {size for array in arrays_in(predictor) for size in array.shape}
    counts = [len(TRAINING), len(UNLABELLED), len(TRAINING) + len(UNLABELLED)]
    # With the labels' names after them, or as the ends of ragged rows.
    n_labels = len({label for own in TRAINING_LABELS for label in own})
    assert sizes
    assert sizes & {n + more for n in counts for more in (0, 1, n_labels, n_labels + 1)} == set()


def test_no_stored_row_is_a_texts(file):
    predictor = Tagger.load(file)._model.predictor
    # A label's weights point at its only document. The manual says so.
    texts = TRAINING[:-1] + UNLABELLED
    for view in [predictor.words, *predictor.views.values()]:
        assert nearest_stored(predictor, view, texts).max() < 0.98


@needs_encoder
def test_a_labels_prototype_less_its_name_is_not_its_only_document():
    tagger = Tagger(encoder="minilm", trainer="stack", shortlist=3, random_state=0)
    predictor = tagger.fit(TRAINING, TRAINING_LABELS)._model.predictor
    label = tagger.labels.index("only-once")
    both, name = (each.prototypes.matrix[label] for each in predictor.stack.panel.scorers[-2:])
    documents = 2 * (both @ name) * both - name  # as both is the mean direction of two unit rows
    cleared = PLANTED.format(*"    ", word="gazebo")
    [likeness] = predictor.views["sentences"].transform([cleared]) @ documents
    assert 0.5 < likeness < 0.9


@pytest.mark.parametrize("n_texts", [6, 30])
def test_no_text_can_be_chained_together_from_word_pairs(n_texts):
    texts = TEXTS[:n_texts]
    predictor = Tagger(trainer="few-examples").fit(texts, LABELS[:n_texts])._model.predictor
    assert chained(predictor, texts) == []
    view = predictor.views["ngrams"]
    pairs = [pair for text in texts for pair in set(pairwise(tokens_of(view, text)))]
    keys, places, _ = view._keys(*view._codes([" ".join(pair) for pair in pairs]))
    is_stored = np.isin(keys[places[:, 0] != places[:, 1]], view.keys)
    assert is_stored.tolist() == [pairs.count(pair) > 1 for pair in pairs]
