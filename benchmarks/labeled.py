"""L-LDA in cflda, tomotopy and MALLET, on one thread, at any numbers of sweeps.

All get the paper's priors. The clock runs for starting the chains, sweeping and inferring: peers
aren't charged for converting documents to their own form, or for starting Java.
"""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_matrix

import cflda
from benchmarks import peers
from benchmarks.data import Task
from benchmarks.harness import Row, proportional_f1, timed

# Gives a row for each pair of training and test sweeps. Both are in rising order.
Runner = Callable[[Task, Sequence[int], Sequence[int]], Iterator[Row]]

OURS = "cflda"


def programs() -> dict[str, dict[str, Runner]]:
    """The programs that can be had, each with its variants."""
    found: dict[str, dict[str, Runner]] = {
        OURS: {how: partial(run_ours, inference=how) for how in ("gibbs", "expected")}
    }
    if peers.available("tomotopy"):
        found["tomotopy"] = {
            "α fixed": partial(run_tomotopy, optimize_every=0),
            "α learned": partial(run_tomotopy, optimize_every=10),
        }
    if peers.available("mallet"):
        found["MALLET"] = {"averaged": run_mallet}
    return found


def run_ours(
    task: Task, training: Sequence[int], testing: Sequence[int], *, inference: str
) -> Iterator[Row]:
    """`l-lda` with its default chains, once its kernels are loaded."""
    model = cflda.make_model("l-lda", inference=inference, threshold=0.5, random_state=0)
    model.fit(task.X[:20], task.Y[:20]).transform(task.X_test[:2])
    for n_sweeps in training:
        _, fitting = timed(model.set_params(n_sweeps=n_sweeps).fit, task.X, task.Y)
        for n_test in testing:
            theta, seconds = timed(model.set_params(n_test_sweeps=n_test).transform, task.X_test)
            row = _row(task, n_sweeps, n_test, fitting, seconds, theta)
            yield row | {"test_chains": model.n_test_chains if inference == "gibbs" else 1}


def run_tomotopy(
    task: Task, training: Sequence[int], testing: Sequence[int], *, optimize_every: int
) -> Iterator[Row]:
    """PLDAModel with no latent topics, which its docs recommend over LLDAModel.

    Inferring documents `together` spares it a large fixed cost for each of them.
    """
    peers.use_python_peers()
    import tomotopy

    rehearsal = tomotopy.PLDAModel()  # takes whatever a first call costs off the clock
    rehearsal.add_doc(["word"], ["label"])
    rehearsal.train(1, workers=1)
    model = tomotopy.PLDAModel(alpha=50 / task.Y.shape[1], eta=0.01, seed=0)
    model.optim_interval = optimize_every
    for words, labels in zip(_tokens(task.X), _tokens(task.Y), strict=True):
        if words:
            model.add_doc(words, labels)
    tests, fitting = _known_tests(task), 0.0
    filled = [d for d, words in enumerate(tests) if words]
    for n_sweeps in training:
        fitting += timed(model.train, n_sweeps - model.global_step, workers=1)[1]
        columns = [int(name) for name in model.topic_label_dict]
        for n_test in testing:
            documents = [model.make_doc(tests[d]) for d in filled]
            (inferred, _), seconds = timed(model.infer, documents, n_test, workers=1, together=True)
            theta = np.zeros(task.Y_test.shape)
            theta[np.ix_(filled, columns)] = np.array(inferred)[:, : len(columns)]
            yield _row(task, n_sweeps, n_test, fitting, seconds, theta)


def run_mallet(task: Task, training: Sequence[int], testing: Sequence[int]) -> Iterator[Row]:
    """LabeledLDA and its inferencer, which averages every sweep of the later half, as ours does."""
    jars = os.pathsep.join(str(jar) for jar in (peers.MALLET / "dist").glob("mallet*.jar"))
    java = [peers.MALLET / "bin" / "java", "-XX:+UseSerialGC", "-cp", jars]
    sizes = [str(task.X.shape[1]), str(task.Y.shape[1])]
    sizes += [" ".join(map(str, sweeps)) for sweeps in (training, testing)]
    with TemporaryDirectory() as folder:
        train, test, out = (Path(folder, name) for name in ("train", "test", "thetas"))
        pairs = zip(_tokens(task.Y), _tokens(task.X), strict=True)
        train.write_text("".join(f"{' '.join(y)}\t{' '.join(x)}\n" for y, x in pairs))
        test.write_text("".join(f"\t{' '.join(x)}\n" for x in _known_tests(task)))
        command = [*java, Path(__file__).with_name("MalletLabeled.java"), train, test, out, *sizes]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"MALLET failed:\n{done.stderr[-2000:]}")
        thetas = np.fromfile(out, ">f4").reshape(-1, *task.Y_test.shape)
    lines = done.stdout.splitlines()
    for sweeps, line, theta in zip(product(training, testing), lines, thetas, strict=True):
        fitting, seconds, peak_kb = map(float, line.split())
        yield _row(task, *sweeps, fitting, seconds, theta) | {"peak_mb": peak_kb // 1024}


def _row(
    task: Task, n_sweeps: int, n_test: int, fitting: float, inference: float, theta: np.ndarray
) -> Row:
    times = {"fit_s": fitting, "inference_s": inference, "seconds": fitting + inference}
    f1 = proportional_f1(task, theta)
    return {"sweeps": n_sweeps, "test_sweeps": n_test, **times, "micro_f1": f1}


def _known_tests(task: Task) -> list[list[str]]:
    return _tokens(csr_matrix(task.X_test.multiply(task.X.getnnz(axis=0) > 0)))


def _tokens(counts: csr_matrix) -> list[list[str]]:
    return [list(map(str, np.repeat(row.indices, row.data.astype(int)))) for row in counts]
