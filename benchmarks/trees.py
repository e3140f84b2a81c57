"""A fitted RAkEL's ensemble, fitted again with other people's trees.

Each function takes the model, the counts and labels that it was fitted on, and test counts. It
uses the model's label sets (or the first `n_label_sets`) and its TF-IDF. Only fitting the trees is
timed, so the peers aren't charged for TF-IDF, files or starting Java.
"""

import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import arff
import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, hstack
from sklearn.tree import DecisionTreeClassifier

from cflda.models.trees.rakel import RAkEL, label_powerset

# J48 is faster on dense rows, so it gets those unless they would hold more values than this.
MOST_DENSE_VALUES = 2 * 10**7


class Ensemble(NamedTuple):
    """What a set of trees cost, and what they said of the test documents."""

    seconds: float
    predictions: np.ndarray  # documents × labels, by RAkEL's vote among these trees
    votes: np.ndarray  # documents × trees × labels in a set
    n_nodes: np.ndarray  # by tree


def fit_sklearn_trees(
    model: RAkEL, X: csr_matrix, Y: csr_matrix, X_test: csr_matrix, n_label_sets: int | None = None
) -> Ensemble:
    """With scikit-learn's entropy trees and two documents a leaf. They aren't pruned."""
    train, test, targets = _problem(model, X, Y, X_test, n_label_sets)
    train = train.astype(np.float32).tocsc()
    seconds, votes, n_nodes = 0.0, [], []
    for subsets, classes in targets:
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        start = time.perf_counter()
        tree.fit(train, classes)
        seconds += time.perf_counter() - start
        votes.append(subsets[tree.predict(test)])
        n_nodes.append(tree.tree_.node_count)
    return _ensemble(model, seconds, votes, n_nodes)


def fit_j48(
    model: RAkEL, X: csr_matrix, Y: csr_matrix, X_test: csr_matrix, n_label_sets: int | None = None
) -> Ensemble:
    """With Weka's J48 at its defaults. Ask `j48_missing` first."""
    train, test, targets = _problem(model, X, Y, X_test, n_label_sets)
    attributes: list[tuple[str, object]] = [(f"word{j}", "NUMERIC") for j in range(train.shape[1])]
    for number, (subsets, _) in enumerate(targets):
        attributes.append((f"set{number}", [str(c) for c in range(len(subsets))]))
    known = np.column_stack([classes for _, classes in targets])
    with TemporaryDirectory() as folder:
        paths = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write_arff(paths[0], attributes, train, known)
        _write_arff(paths[1], attributes, test, np.zeros((test.shape[0], len(targets)), int))
        driver = Path(__file__).with_name("J48Ensemble.java")
        # Trees on text are deep, and J48 recurses.
        command: list[str | Path]
        command = ["java", "-Xss64m", "-XX:+UseSerialGC", "-cp", weka_jar(), driver, *paths]
        done = subprocess.run([*command, str(train.shape[1])], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"J48 failed:\n{done.stderr}")
    rows = np.array([line.split() for line in done.stdout.splitlines()], float)
    said = rows[:, 2:].astype(int)
    votes = [subsets[classes] for (subsets, _), classes in zip(targets, said, strict=True)]
    return _ensemble(model, rows[:, 0].sum(), votes, rows[:, 1].astype(int).tolist())


def own_trees(model: RAkEL, X_test: csr_matrix, n_label_sets: int | None = None) -> Ensemble:
    """The model's own trees in the same form. Nothing is fitted, so `seconds` is NaN."""
    leaves = model._leaves(model._features(model._checked(X_test)))[:, :n_label_sets]
    n_nodes = np.diff(model.roots_, append=len(model.node_word_))[:n_label_sets]
    return _ensemble(model, np.nan, list(model.node_vote_[leaves.T]), n_nodes.tolist())


def weka_jar() -> Path:
    """CFLDA_WEKA_JAR, or where Debian's weka package puts it."""
    return Path(os.environ.get("CFLDA_WEKA_JAR", "/usr/share/java/weka.jar"))


def j48_missing() -> str | None:
    """Why J48 can't run here, or None if it can."""
    if not weka_jar().is_file():
        return f"{weka_jar()} is missing: install Debian's weka, or set CFLDA_WEKA_JAR"
    if not (shutil.which("java") and shutil.which("javac")):
        return "there is no JDK: install Debian's default-jdk-headless"
    return None


def _problem(
    model: RAkEL, X: csr_matrix, Y: csr_matrix, X_test: csr_matrix, n_label_sets: int | None
) -> tuple[csr_matrix, csr_matrix, list[tuple[np.ndarray, np.ndarray]]]:
    words = np.flatnonzero(model.word_weight_)
    train, test = (model._features(model._checked(counts))[:, words] for counts in (X, X_test))
    labels = csc_matrix(Y != 0)
    sets = model.label_sets_[:n_label_sets]
    return train, test, [label_powerset(labels, label_set) for label_set in sets]


def _write_arff(
    path: Path, attributes: list[tuple[str, object]], features: csr_matrix, classes: np.ndarray
) -> None:
    n_words = features.shape[1]
    rows = (
        {int(j): v if j < n_words else int(v) for j, v in zip(r.indices, r.data, strict=True)}
        for r in hstack([features, csr_matrix(classes)], format="csr").sorted_indices()
    )
    data: list[Any] = list(rows)
    if features.shape[0] * n_words <= MOST_DENSE_VALUES:
        data = [[row.get(j, 0) for j in range(len(attributes))] for row in data]
    with path.open("w") as file:
        arff.dump({"relation": "sets", "attributes": attributes, "data": data}, file)


def _ensemble(
    model: RAkEL, seconds: float, votes: list[np.ndarray], n_nodes: list[int]
) -> Ensemble:
    ayes = np.zeros((len(votes[0]), len(model.classes_)), int)
    voters = np.zeros(len(model.classes_), int)
    for labels, vote in zip(model.label_sets_, votes, strict=False):
        ayes[:, labels] += vote
        voters[labels] += 1
    predictions = (2 * ayes >= voters) & (voters > 0)
    return Ensemble(float(seconds), predictions, np.stack(votes, axis=1), np.array(n_nodes))
