import numpy as np
import pytest

from cflda.native.threads import for_row_blocks, map_threads


def test_results_keep_their_order_whatever_the_costs():
    assert map_threads(str, range(5), 2, np.array([1, 9, 3, 9, 0])) == list("01234")


@pytest.mark.parametrize("work", [[0], [0, 0, 0], [5, 0, 900, 1, 0], [1] * 100])
def test_blocks_cover_each_row_once(work):
    rows = []
    for_row_blocks(lambda start, stop: rows.extend(range(start, stop)), np.cumsum([0, *work]), 3)
    assert sorted(rows) == list(range(len(work)))
