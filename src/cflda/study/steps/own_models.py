"""A researcher's classifier or weight, in the form that the study's steps take."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.errors import InputError
from cflda.features.weights import word_weights
from cflda.study.plan.own_code import blamed_on, load

Documents: TypeAlias = csr_matrix | list[str]  # word counts, or raw texts
Result = tuple[np.ndarray, np.ndarray]  # scores and decisions, as documents × labels


def own_weight(reference: str) -> Callable[[csr_matrix, csr_matrix], np.ndarray]:
    """Their function, with its name on any mistake."""
    function = load(reference)

    def weight(X: csr_matrix, Y: csr_matrix) -> np.ndarray:
        with blamed_on(reference):
            if not callable(function):
                raise InputError("a weight must be a function of X and Y.")
            return word_weights(function, X, Y, 0, 0)

    return weight


def score_own(
    reference: str,
    params: dict[str, Any],
    seed: int,
    X: Documents,
    Y: csr_matrix,
    X_test: Documents,
) -> Result:
    """Train their classifier on the words and labels that vary, and score the test documents."""
    if not (isinstance(X, list) or isinstance(X_test, list)):
        words = np.flatnonzero(X.getnnz(axis=0))
        X, X_test = X[:, words], X_test[:, words]
    truth = Y.toarray().astype(int)
    varies = truth.min(axis=0) < truth.max(axis=0)
    make = partial(_instance, load(reference), params, seed)
    decisions = np.tile(truth[0] > 0, (_count(X_test), 1))
    scores = np.where(decisions, 1e30, -1e30)
    if varies.any():
        with blamed_on(reference):
            found = _whole_or_each(make, X, truth[:, varies], X_test)
        scores[:, varies], decisions[:, varies] = found
    return scores.clip(-1e30, 1e30).astype(np.float32), decisions


def _count(documents: Documents) -> int:
    return len(documents) if isinstance(documents, list) else documents.shape[0]


def _instance(thing: Any, params: dict[str, Any], seed: int) -> Any:
    """From a function, a class or an instance. Each `random_state` that is None gets the seed."""
    if callable(thing):
        model = thing(**params)
    else:
        model = deepcopy(thing).set_params(**params) if params else deepcopy(thing)
    can_score = hasattr(model, "decision_function") or hasattr(model, "predict_proba")
    if not (hasattr(model, "fit") and can_score):
        raise InputError(
            f"it gives {model!r:.60}, but a classifier needs fit, and decision_function or "
            "predict_proba."
        )
    if hasattr(model, "get_params"):
        unset = [name for name, value in model.get_params().items() if value is None]
        model.set_params(**{name: seed for name in unset if name.endswith("random_state")})
    return model


def _whole_or_each(
    make: Callable[[], Any], X: Documents, Y: np.ndarray, X_test: Documents
) -> Result:
    """With all labels at once or, if the classifier can't take them, one against the rest."""
    model, refusal = make(), None
    try:
        if Y.shape[1] > 1:
            return _result(model, X, Y, X_test)
    except (InputError, ValueError, TypeError, IndexError) as error:
        refusal = error
    try:
        each = [_result(make(), X, y, X_test) for y in Y.T]
    except Exception:
        # One that trained on all labels is meant for them, and that first fault is its own.
        if isinstance(refusal, InputError):
            raise refusal from None
        raise
    scores, decisions = zip(*each, strict=True)
    return np.column_stack(scores), np.column_stack(decisions)


def _result(model: Any, X: Documents, y: np.ndarray, X_test: Documents) -> Result:
    model.fit(X.copy(), y.copy())
    shape = (_count(X_test), *y.shape[1:])
    has_margins = hasattr(model, "decision_function")
    method = "decision_function" if has_margins else "predict_proba"
    scores = _checked(method, getattr(model, method)(X_test.copy()), shape)
    if hasattr(model, "predict"):
        return scores, _checked("predict", model.predict(X_test.copy()), shape) > 0
    return scores, scores > (0 if has_margins else 0.5)


def _checked(method: str, values: Any, shape: tuple[int, ...]) -> np.ndarray:
    if isinstance(values, list) and np.shape(values) == (*shape[:0:-1], shape[0], 2):
        values = np.array(values)[..., 1].T  # one matrix a label, as forests give
    values = np.asarray(values.toarray() if issparse(values) else values, np.float64)
    if len(shape) == 1 and values.shape == (*shape, 2):
        values = values[:, 1] - values[:, 0] * (method == "decision_function")
    if values.shape != shape:
        raise InputError(f"{method} gave the shape {values.shape}, and not {shape}.")
    if np.isnan(values).any():
        raise InputError(f"{method} gave NaN.")
    return values
