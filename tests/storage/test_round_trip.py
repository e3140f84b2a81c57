import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.sparse import csr_matrix
from support.command import NEW_TICKETS, read_sample, sample_tagger

from cflda import MODEL_NAMES, CfldaError, LinearSVM, Tagger
from cflda.storage.archive import write_archive
from cflda.storage.values import ValueReader, ValueWriter

NEW, _ = read_sample(NEW_TICKETS)
NUMBERS = st.sampled_from(["?", "i1", "u2", "i4", "i8", "u8", "f4", "f8"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | arrays.arrays(NUMBERS, arrays.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.just("type"), inner),
    max_leaves=5,
)


def round_trip(value):
    encoder = ValueWriter()
    text = json.dumps(encoder.encode(value), allow_nan=False)
    return ValueReader(encoder.arrays.pop).decode(json.loads(text))


def test_every_model_predicts_the_same_in_a_new_process(tmp_path):
    for name in MODEL_NAMES:
        sample_tagger(name).save(tmp_path / name)
    script = f"""if True:
        import json, cflda
        taggers = [cflda.Tagger.load(name, n_jobs=2) for name in cflda.MODEL_NAMES]
        print(json.dumps([[t.tag({NEW}), t.tag({NEW}, top_k=6), t.top_words()] for t in taggers]))
    """
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    taggers = map(sample_tagger, MODEL_NAMES)
    assert json.loads(printed) == [
        [t.tag(NEW), t.tag(NEW, top_k=6), t.top_words()] for t in taggers
    ]


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_saving_a_loaded_model_gives_the_same_bytes(name, tmp_path):
    sample_tagger(name).save(tmp_path / "first")
    loaded = Tagger.load(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert vars(loaded.estimator).keys() == vars(sample_tagger(name).estimator).keys()


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(VALUES)
def test_values_come_back_as_they_were(value):
    assert repr(round_trip(value)) == repr(value)


def test_a_sparse_matrix_comes_back():
    table = round_trip(csr_matrix(np.eye(3, 4, dtype=np.float32)))
    assert table.dtype == np.float32
    assert np.array_equal(table.toarray(), np.eye(3, 4))


def test_a_weight_vector_and_a_random_state_come_back(tmp_path):
    random, weights = np.random.RandomState(3), np.array([1.0, 2.5])
    random.standard_normal()
    tagger = Tagger("l-lda", weighting=weights, random_state=random)
    tagger.fit(["aa", "bb"], [["x"], ["y"]]).save(tmp_path / "m")
    loaded = Tagger.load(tmp_path / "m").estimator
    assert np.array_equal(loaded.weighting, weights)
    expected = tagger.estimator.random_state.standard_normal(5)
    assert np.array_equal(loaded.random_state.standard_normal(5), expected)


@pytest.mark.parametrize(
    "value", [print, np.array([None]), {1: 2}, type("Own", (LinearSVM,), {})()]
)
def test_what_would_need_pickle_is_refused(value):
    with pytest.raises(CfldaError, match="can't hold"):
        ValueWriter().encode(value)


def test_we_never_write_what_we_would_take_for_a_zip_bomb(tmp_path, monkeypatch):
    monkeypatch.setattr("cflda.storage.archive.MAX_EXPANSION", 5)
    with (tmp_path / "m").open("wb") as file:
        write_archive(file, {}, {"zeros.npy": np.zeros(10_000)})
    assert (tmp_path / "m").stat().st_size > 80_000
    assert not np.load(tmp_path / "m")["zeros"].any()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGHUP"])
def test_a_signal_during_saving_leaves_the_old_file_whole(tmp_path, ending):
    sample_tagger("svm").save(tmp_path / "old")
    before = (tmp_path / "old").read_bytes()
    script = f"""if True:
        import os, signal, numpy, cflda
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        numpy.lib.format.write_array = lambda *_, **__: os.kill(os.getpid(), signal.{ending})
        cflda.Tagger.load("old").save("old")
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert done.returncode == -getattr(signal, ending)
    assert (tmp_path / "old").read_bytes() == before
    assert ending == "SIGKILL" or [path.name for path in tmp_path.iterdir()] == ["old"]
