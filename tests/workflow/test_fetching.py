"""The workflow from its first rule on, against a server on loopback."""

import hashlib
import json

import numpy as np
from scipy.sparse import csr_matrix
from support.loopback import file_server
from support.workflow import launch, mulan_files, read_rows, write_yaml

from cflda.features.corpus import Corpus

TINY = {"documents": 30, "words": 20, "labels": 3, "cardinality": 1, "length": 5}


def bookmarks_shaped(documents=87_856, words=2_150, labels=208, length=6):
    """A generated corpus with the real one's shape, but shorter documents."""
    random = np.random.default_rng(0)
    tags = random.integers(labels, size=(documents, 2))
    tokens = (
        10 * np.tile(tags, length // 2) + random.integers(10, size=(documents, length))
    ) % words

    def indicator(columns, width):
        rows = np.repeat(np.arange(documents), columns.shape[1])
        return csr_matrix((np.ones(rows.size), (rows, columns.ravel())), (documents, width)).sign()

    names = [f"w{i}" for i in range(words)], [f"TAG_{i}" for i in range(labels)]
    return Corpus(indicator(tokens, words), indicator(tags, labels), *names)


def bookmarks_at(server, arff, xml):
    """Only the addresses and checksums differ from the real entry."""
    blob = hashlib.sha1(b"blob %d\0" % len(arff) + arff).hexdigest()
    return {
        "data": {"url": f"{server.url}/bookmarks.arff", "git_blob": blob},
        "xml": {"url": f"{server.url}/bookmarks.xml", "sha256": hashlib.sha256(xml).hexdigest()},
    }


def test_a_file_of_bookmarks_shape_goes_from_its_address_to_scores(tmp_path):
    arff, xml = mulan_files(bookmarks_shaped())
    with file_server() as server:
        server.files |= {"bookmarks.arff": arff, "bookmarks.xml": xml}
        server.faults["bookmarks.arff"] = ["cut"]
        config = {"only_datasets": "bookmarks", "only_methods": "l-lda", "splits": 1}
        config["datasets"] = {"bookmarks": bookmarks_at(server, arff, xml)}
        write_yaml(tmp_path / "mine.yaml", config)
        launch(tmp_path, "scores", "--configfile", "mine.yaml", server=server)
    report = tmp_path / "results/report"
    (described,) = read_rows(report / "datasets.csv")
    assert list(described.values())[:4] == ["bookmarks", "15000", "2150", "208"]
    # Each word belongs to one label, so words and labels were sampled together.
    assert all(float(row["micro_f1"]) > 0.8 for row in read_rows(report / "scores.csv"))
    stages = json.loads((report / "provenance.json").read_text())["stages"]
    assert stages["prepare"]["peak_mb"] < 1000  # the dense matrix alone would take 1,580 MB


def test_a_failed_download_stops_the_workflow_before_any_training(tmp_path):
    with file_server() as server:
        server.files |= {"bookmarks.arff": b"something else", "bookmarks.xml": b"<labels/>"}
        config = {"only_datasets": "tiny,bookmarks", "only_methods": "svm"}
        entry = bookmarks_at(server, b"expected", b"<labels/>")
        config["datasets"] = {"tiny": {"generate": TINY}, "bookmarks": entry}
        write_yaml(tmp_path / "mine.yaml", config)
        output = launch(tmp_path, "--configfile", "mine.yaml", server=server, succeeds=False)
    last_words = "\n".join(output.splitlines()[-12:])
    assert "Could not get bookmarks.arff: the download has the wrong checksum" in last_words
    assert "./run --config skip_datasets=bookmarks" in last_words
    assert "Traceback" not in output
    assert "Preparing" not in output
    assert "Training" not in output
    assert not (tmp_path / "results/downloads/bookmarks.arff").exists()
