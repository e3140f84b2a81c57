"""Damaged, foreign, newer and lying files each get a clear error."""

import io
import pickle
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support.command import sample_tagger
from support.model_files import estimator_fields, estimator_record, npy_bytes, pack, unpack

from cflda import ModelFileError, Tagger
from cflda.storage.values import ValueReader, ValueWriter

ARRAY = "arrays/0.npy"


@pytest.fixture
def path(tmp_path):
    sample_tagger("svm").save(tmp_path / "model")
    return tmp_path / "model"


def refused(path, words):
    tracemalloc.start()
    try:
        with pytest.raises(ModelFileError, match=words) as error:
            Tagger.load(path)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert str(error.value).startswith(f"{path}: ")
    assert "\n" not in str(error.value)


def word_view(manifest):
    return manifest["predictor"]["state"]["words"]["state"]


def labels(manifest):
    return manifest["label_set"]["state"]["names"]


def npz_bytes():
    buffer = io.BytesIO()
    np.savez(buffer, weights=np.ones(3))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [b"", b"id,text\n", pickle.dumps([1]), npz_bytes()],
    ids=["empty", "csv", "pickle", "npz"],
)
def test_a_foreign_file(path, content):
    path.write_bytes(content)
    refused(path, "not a cflda model")


def test_a_missing_file(tmp_path):
    refused(tmp_path / "missing", "No such file")


@pytest.mark.parametrize("end", [50, 5000, -1])
def test_a_truncated_file(path, end):
    path.write_bytes(path.read_bytes()[:end])
    refused(path, "damaged: its end is missing")


def test_a_changed_letter(path):
    path.write_bytes(path.read_bytes().replace(b'"parcel"', b'"parcek"'))
    refused(path, "damaged.*CRC")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: m.update(format_version=5, cflda_version="9.1"), "9.1.*version 5.*Upgrade"),
        (lambda m: estimator_fields(m)["params"]["items"].update(novel=1), "'novel'.*Upgrade"),
        (lambda m: m["predictor"].update(kind="os.system"), "'os.system'.*doesn't know"),
        (lambda m: estimator_record(m).update(kind="os.system"), "'os.system'.*doesn't know"),
        (lambda m: m.update(held_out={"type": "code", "number": 0}), "damaged"),
        (lambda m: m.update(format_version=True), "format_version"),
        (lambda m: estimator_fields(m).update(__class__=1), "field '__class__'.*Upgrade"),
        (lambda m: estimator_fields(m).pop("weights"), "no valid weights"),
        (lambda m: estimator_fields(m).update(n_words="many"), "no valid n_words"),
        (lambda m: estimator_fields(m)["params"]["items"].pop("tol"), "lacks its parameter tol"),
        (lambda m: estimator_fields(m).update(weights={"type": "array", "file": ARRAY}), "twice"),
        (lambda m: word_view(m)["vocabulary"].pop(), "vocabulary doesn't fit"),
        (lambda m: labels(m)["items"].append("more"), "labels don't fit"),
        (lambda m: labels(m).update(items=["same"] * 6), "distinct"),
        (lambda m: word_view(m).update(tokenizer=3), "damaged"),
    ],
)
def test_an_edited_manifest(path, edit, words):
    manifest, members = unpack(path)
    edit(manifest)
    refused(pack(path, manifest, members), words)


def test_the_estimator_checks_its_own_state(path):
    manifest, members = unpack(path)
    members[estimator_fields(manifest)["weights"]["file"]] = npy_bytes(np.ones((6, 2), "f4"))
    refused(pack(path, manifest, members), "coef_")


def test_a_pickled_array_is_never_unpickled(path):
    class Touch:
        def __reduce__(self):
            return path.with_name("ran").touch, ()

    manifest, members = unpack(path)
    members[ARRAY] = npy_bytes(np.array([Touch()]))
    refused(pack(path, manifest, members), "doesn't hold numbers")
    assert not path.with_name("ran").exists()


def test_an_array_that_claims_a_huge_shape(path):
    manifest, members = unpack(path)
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, claim)
    refused(pack(path, manifest, members | {ARRAY: header.getvalue()}), "claims the shape")


@pytest.mark.parametrize("find", [bytes.index, bytes.rindex], ids=["manifest", "array"])
def test_a_member_that_claims_a_huge_size(path, find):
    content = path.read_bytes()
    size_at = find(content, b"PK\x01\x02") + 24
    path.write_bytes(content[:size_at] + struct.pack("<I", 2**31) + content[size_at + 4 :])
    refused(path, "claims 2,147")


def test_a_zip_bomb(path):
    manifest, members = unpack(path)
    members[ARRAY] = npy_bytes(np.zeros(30_000_000, np.int8))
    refused(pack(path, manifest, members, zipfile.ZIP_DEFLATED), "claims 30,")


def test_a_file_that_was_zipped_again_still_opens(path):
    assert Tagger.load(pack(path, *unpack(path), zipfile.ZIP_DEFLATED)).name == "svm"


@pytest.mark.parametrize(
    ("part", "values"), [("indices", [0, 9]), ("indices", [0, -1]), ("indptr", [0, 9, 0])]
)
def test_a_sparse_matrix_cannot_point_outside_itself(part, values):
    encoder = ValueWriter()
    stored = encoder.encode(csr_matrix(np.eye(2)))
    encoder.arrays[stored[part]["file"]] = np.array(values, np.int32)
    with pytest.raises(ValueError, match="ind"):
        ValueReader(encoder.arrays.pop).decode(stored)


def test_a_random_state_cannot_point_outside_itself():
    encoder = ValueWriter()
    stored = encoder.encode(np.random.RandomState(0)) | {"pos": 10**6}
    with pytest.raises(ValueError, match="random state"):
        ValueReader(encoder.arrays.pop).decode(stored)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda e: e["params"].update(novel=1), "'novel'.*Upgrade"),
        (lambda e: e.update({"class": "os.system"}), "'os.system'.*doesn't know"),
        (lambda e: e["fitted"].update(__class__=1), "can't have the attribute"),
        (lambda e: e["fitted"].update(predict=1), "can't have the attribute"),
        (lambda e: e["fitted"].pop("coef_"), "coef_"),
    ],
)
def test_an_edited_file_of_the_first_format(path, edit, words):
    manifest, members = unpack(Path(__file__).parent / "version_1" / "svm.cflda")
    edit(manifest["estimator"])
    refused(pack(path, manifest, members), words)
