"""What a sweep and a draw cost beside tomotopy and MALLET, and deterministic inference."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

import cflda
from benchmarks.data import SPEED_SETS, Task, study_split
from benchmarks.harness import Contender, Row, alternate, proportional_f1, timed, timed_steadily
from benchmarks.labeled import Runner, programs
from cflda.models.topics.labeled_lda import VARIATIONAL_SWEEPS

# A step's cost is the slope between these numbers of sweeps, which leaves out the setting up.
SWEEPS, TEST_SWEEPS = (1, 64), (1, 16)


def measure(rounds: int) -> Iterator[Row]:
    """Every contender on both sets."""
    for dataset in SPEED_SETS:
        ours = partial(run_ours, dataset)
        contenders: dict[str, Contender] = {
            program: partial(run_steps, next(iter(variants.values())), dataset)
            for program, variants in programs().items()
        }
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


def run_steps(runner: Runner, dataset: str) -> Row:
    """A whole training sweep, of however many chains, and one chain's draw of a test token."""
    task = study_split(dataset)
    least, *_, most = runner(task, SWEEPS, TEST_SWEEPS)
    sweep = (most["fit_s"] - least["fit_s"]) / np.ptp(SWEEPS) / task.X.sum()
    n_draws = np.ptp(TEST_SWEEPS) * task.X_test[:, task.X.getnnz(axis=0) > 0].sum()
    draw = (most["inference_s"] - least["inference_s"]) / n_draws / most.get("test_chains", 1)
    return most | {"sweep_ns": 1e9 * sweep, "draw_ns": 1e9 * draw}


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
        "micro_f1": proportional_f1(task, theta),
    }
