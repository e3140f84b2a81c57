import threading

import numpy as np
import pytest

from cflda.errors import InputError
from cflda.native.threads import for_row_blocks, map_threads


def test_results_keep_their_order_whatever_the_costs():
    assert map_threads(str, range(5), 2, np.array([1, 9, 3, 9, 0])) == list("01234")


@pytest.mark.parametrize("work", [[0], [0, 0, 0], [5, 0, 900, 1, 0], [1] * 100])
def test_blocks_cover_each_row_once(work):
    rows = []
    for_row_blocks(lambda start, stop: rows.extend(range(start, stop)), np.cumsum([0, *work]), 3)
    assert sorted(rows) == list(range(len(work)))


@pytest.mark.parametrize("kind", [InputError, RuntimeError])
def test_threads_that_cannot_start_are_a_clear_error(kind):
    usual = threading.stack_size(2**60)
    try:
        with pytest.raises(kind, match=r"can't start 2 threads\. Give --jobs 1"):
            map_threads(str, range(5), 2)
    finally:
        threading.stack_size(usual)


def test_an_error_of_the_work_is_not_taken_for_one_of_the_threads():
    def fail(_):
        raise RuntimeError("its own")

    with pytest.raises(RuntimeError, match="its own"):
        map_threads(fail, range(5), 2)
