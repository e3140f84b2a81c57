"""The topic models beside tomotopy, MALLET and scikit-learn, on one thread.

All get the paper's priors and the same split. Only fitting and inference are timed: peers aren't
charged for converting documents to their own form.
"""

import os
import subprocess
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import LatentDirichletAllocation

import cflda
from benchmarks import peers
from benchmarks.data import SPEED_SETS, Task, study_split
from benchmarks.harness import Contender, Row, alternate, proportional_f1, timed, timed_steadily
from cflda.kernels.gibbs_training import CHAINS
from cflda.models.labeled_lda import GIBBS_SWEEPS, VARIATIONAL_SWEEPS
from cflda.models.topic_training import GibbsSampler, TrainingSet

PEER_SWEEPS = 200
PEER_TEST_SWEEPS = 100  # the default of both tomotopy and MALLET
TIMED_SWEEPS = 100


def measure(rounds: int) -> Iterator[Row]:
    """Every contender on both sets."""
    for dataset in SPEED_SETS:
        ours = partial(run_ours, dataset)
        contenders: dict[str, Contender] = {"l-lda": partial(run_l_lda, dataset)}
        if peers.available("tomotopy"):
            contenders["tomotopy"] = partial(run_tomotopy, dataset)
        if peers.available("mallet"):
            contenders["MALLET"] = partial(run_mallet, dataset)
        contenders |= {
            "wl-lda-v, unweighted": partial(ours, "wl-lda-v", weighting=None),
            "scikit-learn LDA": partial(run_scikit_learn, dataset),
            "dep-lda": partial(ours, "dep-lda"),
            "dep-lda, expected": partial(ours, "dep-lda", inference="expected"),
        }
        yield from alternate(contenders, rounds, dataset=dataset)


def warm(name: str, task: Task, **params: Any) -> Any:
    """A model whose kernels are already loaded, with a fixed threshold if it takes one."""
    model = cflda.make_model(name, random_state=0, **params)
    if "threshold" in model.get_params():
        model.set_params(threshold=0.5)
    model.fit(task.X[:20], task.Y[:20]).transform(task.X_test[:2])
    return model


def run_ours(dataset: str, name: str, **params: Any) -> Row:
    """Fit and transform."""
    task = study_split(dataset)
    model = warm(name, task, **params)
    _, fitting = timed(model.fit, task.X, task.Y)
    return _row(task, fitting, *timed_steadily(model.transform, task.X_test))


def run_l_lda(dataset: str) -> Row:
    """Also the cost of one sweep of all eight chains, half of them averaging as in a fit."""
    task, row = study_split(dataset), run_ours(dataset, "l-lda")
    training = TrainingSet(task.X, task.Y, np.sign(task.X.getnnz(axis=0)))
    sampler = GibbsSampler(training, np.full(task.X.shape[0], 50 / task.Y.shape[1]), 0.01, key=0)
    _, seconds = timed(lambda: [sampler.sweep(CHAINS * (i % 2)) for i in range(TIMED_SWEEPS)])
    draws = GIBBS_SWEEPS.testing * cflda.make_model("l-lda").n_test_chains
    return row | _per_token(task, seconds / TIMED_SWEEPS, row["inference_s"] / draws, CHAINS)


def run_tomotopy(dataset: str) -> Row:
    """LLDAModel, trained for 200 sweeps, with its default inference."""
    peers.use_python_peers()
    import tomotopy

    task = study_split(dataset)
    n_labels = task.Y.shape[1]
    with warnings.catch_warnings(action="ignore"):
        model = tomotopy.LLDAModel(alpha=50 / n_labels, eta=0.01, seed=0)
    for words, labels in zip(_tokens(task.X), _tokens(task.Y), strict=True):
        if words:
            model.add_doc(words, labels)
    _, fitting = timed(model.train, PEER_SWEEPS, workers=1)
    tests = _known_tests(task)
    filled = [d for d, words in enumerate(tests) if words]
    documents = [model.make_doc(tests[d]) for d in filled]
    (inferred, _), inference = timed(model.infer, documents, workers=1)
    theta, columns = np.zeros(task.Y_test.shape), [int(name) for name in model.topic_label_dict]
    theta[np.ix_(filled, columns)] = np.array(inferred)[:, : len(columns)]
    per_token = _per_token(task, fitting / PEER_SWEEPS, inference / PEER_TEST_SWEEPS)
    return _row(task, fitting, theta, inference) | per_token | {"version": _version(tomotopy)}


def run_mallet(dataset: str) -> Row:
    """LabeledLDA and its inferencer, through a driver that keeps Java's start-up off the clock."""
    task = study_split(dataset)
    jars = os.pathsep.join(str(jar) for jar in (peers.MALLET / "dist").glob("mallet*.jar"))
    java = [peers.MALLET / "bin" / "java", "-XX:+UseSerialGC", "-cp", jars]
    sizes = (task.X.shape[1], task.Y.shape[1], PEER_SWEEPS, PEER_TEST_SWEEPS)
    with TemporaryDirectory() as folder:
        train, test = Path(folder, "train"), Path(folder, "test")
        pairs = zip(_tokens(task.Y), _tokens(task.X), strict=True)
        train.write_text("".join(f"{' '.join(y)}\t{' '.join(x)}\n" for y, x in pairs))
        test.write_text("".join(f"\t{' '.join(x)}\n" for x in _known_tests(task)))
        driver = Path(__file__).with_name("MalletLabeled.java")
        command = [*java, driver, train, test, *map(str, sizes)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"MALLET failed:\n{done.stderr[-2000:]}")
    first, *thetas = done.stdout.splitlines()
    fitting, inference, peak_kb = map(float, first.split())
    per_token = _per_token(task, fitting / PEER_SWEEPS, inference / PEER_TEST_SWEEPS)
    row = _row(task, fitting, np.loadtxt(thetas), inference)
    return row | per_token | {"peak_mb": peak_kb // 1024, "version": "2.0.8"}


def run_scikit_learn(dataset: str) -> Row:
    """`transform` with our φ and as many iterations, so that both compute Eq. (10)."""
    task = study_split(dataset)
    ours = cflda.make_model("wl-lda-v", weighting=None, threshold=0.5).fit(task.X, task.Y)
    known, n_labels = ours.word_weights_ > 0, task.Y.shape[1]
    model = LatentDirichletAllocation(
        n_labels, doc_topic_prior=None, max_iter=0, mean_change_tol=0, n_jobs=1
    )
    with np.errstate(over="ignore"):  # in the perplexity of a fit that only sets the model up
        model.set_params(max_doc_update_iter=VARIATIONAL_SWEEPS.testing).fit(task.X[:2, known])
    model.exp_dirichlet_component_ = np.ascontiguousarray(ours.components_[:, known])
    model.doc_topic_prior_ = 50 / n_labels  # the constructor takes only values up to 1
    return _row(task, np.nan, *timed_steadily(model.transform, task.X_test[:, known]))


def _row(task: Task, fitting: float, theta: np.ndarray, inference: float) -> Row:
    return {
        "fit_s": fitting,
        "inference_s": inference,
        "total_s": fitting + inference,
        "micro_f1": proportional_f1(task, theta),
    }


def _per_token(task: Task, sweep: float, test_sweep: float, n_chains: int = 1) -> Row:
    n_test_tokens = task.X_test[:, task.X.getnnz(axis=0) > 0].sum()
    sweep_ns, draw_ns = 1e9 * sweep / task.X.sum(), 1e9 * test_sweep / n_test_tokens
    return {"sweep_ns": sweep_ns, "chain_sweep_ns": sweep_ns / n_chains, "draw_ns": draw_ns}


def _known_tests(task: Task) -> list[list[str]]:
    return _tokens(csr_matrix(task.X_test.multiply(task.X.getnnz(axis=0) > 0)))


def _tokens(counts: csr_matrix) -> list[list[str]]:
    return [list(map(str, np.repeat(row.indices, row.data.astype(int)))) for row in counts]


def _version(tomotopy: Any) -> str:
    return f"{tomotopy.__version__} ({tomotopy.isa})"
