import numpy as np
import pytest
from scipy.sparse import coo_array, csr_matrix
from sklearn.metrics import f1_score

from cflda.errors import InputError
from cflda.metrics.f1 import label_f1, macro_f1, micro_f1


@pytest.mark.parametrize("form", [np.asarray, csr_matrix, coo_array, np.ndarray.tolist])
@pytest.mark.parametrize("empty", [0.0, 1.0])
def test_f1_matches_scikit_learn(form, empty):
    # More than 127 hits a label, in a type that can't count that far.
    true, predicted = (np.random.default_rng(0).random((2, 900, 6)) < 0.5).astype(np.int8)
    true[:, :2] = predicted[:, 1:3] = 0
    ours = form(true), form(predicted)
    assert micro_f1(*ours) == pytest.approx(f1_score(true, predicted, average="micro"))
    expected = f1_score(true, predicted, average=None, zero_division=empty)
    assert label_f1(*ours, empty=empty) == pytest.approx(expected)
    assert macro_f1(*ours, empty=empty) == pytest.approx(expected.mean())


def test_stored_zeros_are_no_labels_and_stay_in_the_input():
    true = csr_matrix(([1.0, 0.0], [0, 1], [0, 2]))
    assert micro_f1(true, [[True, False]]) == 1
    assert true.nnz == 2


@pytest.mark.parametrize("shape", [(3, 2), (0, 2), (3, 0)])
def test_nothing_true_and_nothing_predicted_scores_zero(shape):
    assert micro_f1(np.zeros(shape), np.zeros(shape)) == 0
    assert macro_f1(np.zeros(shape), np.zeros(shape)) == 0


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([[1, 0, 0]], "has the shape"),
        ([1, 0], "documents × labels"),
        ([[0.3, 1]], "holds 0.3"),
        ([[np.nan, 1]], "holds nan"),
        ([["a", "b"]], "must hold numbers"),
    ],
)
def test_bad_input_is_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        micro_f1([[1, 0]], predicted)
