"""The workflow from its first rule on, against a server on loopback."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support.loopback import file_server
from support.workflow import launch, mulan_files, read_rows, scheduled, write_yaml

from cflda.features.corpus import Corpus
from cflda.study.jobs.supervisor import skipping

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


def test_the_study_goes_on_without_the_sets_that_it_cannot_get_or_read(tmp_path):
    arff, xml = mulan_files(bookmarks_shaped(documents=60, words=20, labels=2))
    (tmp_path / "broken.arff").write_text("@relation broken\n@attribute")
    command = ["paper", "--configfile", "mine.yaml", "--config", "splits=2"]
    with file_server() as server:
        server.files |= {"bookmarks.arff": b"something else", "bookmarks.xml": xml}
        config = {"only_datasets": "tiny,bookmarks,broken", "only_methods": "svm"}
        config["datasets"] = {
            "tiny": {"generate": TINY},
            "bookmarks": bookmarks_at(server, arff, xml) | {"sample": 50},
            "broken": {"data": str(tmp_path / "broken.arff"), "n_labels": 1},
        }
        write_yaml(tmp_path / "mine.yaml", config)
        output = launch(tmp_path, *command, server=server, succeeds=False)
        assert output.index("Going on without bookmarks.") < output.index("(Rule: compile)")
        assert "Traceback" not in output
        assert not (tmp_path / "results/downloads/bookmarks.arff").exists()
        assert {r["dataset"] for r in read_rows(tmp_path / "results/report/scores.csv")} == {"tiny"}
        report = (tmp_path / "results/report/README.md").read_text()
        assert "could not be downloaded or read: bookmarks and broken" in report

        last_words = output[output.index("Not run, for want of the data: bookmarks, broken.") :]
        assert "the download has the wrong checksum" in last_words
        assert "broken.arff" in last_words
        assert f"left:  ./run {' '.join(command)}\n" in last_words
        assert "mine.yaml --config skip_datasets=bookmarks,broken splits=2\n" in last_words

        # Both pieces of advice work, and need no mirror for the other files.
        (own := Path(re.search("save it as (.*)", last_words)[1])).parent.mkdir(parents=True)
        own.write_bytes(arff)
        output = launch(tmp_path, *command, "skip_datasets=broken", server=server)
    assert scheduled(output)[1] == {("svm", "bookmarks")}
    assert "could not be" not in (tmp_path / "results/report/README.md").read_text()


@pytest.mark.parametrize(
    ("typed", "advised"),
    [
        ("./run paper -n", "./run paper -n --config skip_datasets=a,b"),
        ("./run -C splits=2 skip_datasets=a -k", "./run -C skip_datasets=a,b splits=2 -k"),
    ],
)
def test_the_advice_is_the_users_command_with_one_config_option(typed, advised):
    assert skipping(typed.split(), ["a", "b"]) == advised.split()
