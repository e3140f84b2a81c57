"""The vector operations and the random numbers, here and on a CPU with only the baseline set."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import stats
from support.corpora import small_corpus

import cflda
from cflda.native import bits, lanes, tiles
from cflda.native.random import derive_key, uniform


@numba.njit
def operate(a, b, out):
    x, y = lanes.load(a, 1, 8), lanes.load(b, 0, 8)
    lanes.store(out, 0, lanes.multiply_add(x, y, 2.0) / (1.0 + y) - x)
    lanes.store(out, 8, lanes.where(x < y, lanes.maximum(x, 0.5), 7.0))
    lanes.store(out, 16, lanes.running_total(x))
    lanes.store(out, 24, lanes.four_totals(x, y, x * y, x - y))
    lanes.store(out, 28, lanes.fold(x))
    lanes.store(out, 32, lanes.join(lanes.load(b, 4, 4), lanes.load(a, 0, 4)))
    return lanes.total(x), lanes.last(x), bits.count_ones(lanes.as_bits(x < y))


@numba.njit
def uniforms(key, out):
    for at in range(0, len(out), 16):
        lanes.store(out, at, uniform(key, at, lanes.spread(0, 16)))


def test_operations_match_numpy():
    random = np.random.default_rng(0)
    a, y, out = random.random(9, np.float32), random.random(8, np.float32), np.zeros((5, 8), "f4")
    x, scalars = a[1:], operate(a, y, out)
    expected = [(x * y + 2) / (1 + y) - x, np.where(x < y, np.maximum(x, 0.5), 7), x.cumsum()]
    expected.append([*np.sum([x, y, x * y, x - y], axis=1), *(x[:4] + x[4:])])
    expected.append([*y[4:], *a[:4]])
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    assert scalars == pytest.approx((x.sum(), x[-1], (x < y).sum()))


def test_random_numbers_are_uniform_and_unrelated_across_lanes_tokens_and_keys():
    draws = np.empty((2, 2**18), np.float32)
    for key, row in enumerate(draws):
        uniforms(derive_key(0, key), row)
    assert 0 < draws.min() < draws.max() < 1
    assert stats.kstest(draws[0], "uniform").pvalue > 0.001
    neighbours = [(draws[0, :-lag], draws[0, lag:]) for lag in (1, 8, 16)]
    for pair in [*neighbours, draws]:
        assert stats.chisquare(np.histogram2d(*pair, bins=32)[0].ravel()).pvalue > 0.001


def test_tiles_fetch_transpose_and_add_as_numpy_does():
    @numba.njit
    def move(array, places, copy, out):
        vectors = tiles.columns(tiles.fetch(array, places, 3))
        for i in range(8):
            lanes.store(out, 16 * i, vectors[i])
        tiles.add_twice(array, places, 0, -0.5, 0.1, copy, places[16:], 2.0)
        tiles.add_at(array, places, 1, -3.0, None)

    random = np.random.default_rng(0)
    array, copy, out = random.random(100, np.float32), np.zeros(100, "f4"), np.zeros((8, 16), "f4")
    places, before = random.permutation(80)[:32].astype(np.uint32), array.copy()
    move(array, places, copy, out)
    np.testing.assert_array_equal(out, before[3 + places[:16] + np.arange(8)[:, None]])
    before[places[:16]] = np.maximum(before[places[:16]] - 0.5, 0.1)
    before[places[16:]] -= 3
    np.testing.assert_array_equal(array, before)
    np.testing.assert_array_equal(copy[places[16:]], before[places[:16]] + 2)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_the_draw_is_compiled_to_vector_instructions():
    @numba.njit
    def draw(rows, masses, starts, targets):
        odds = tiles.columns(tiles.fetch(rows, starts, 0) * tiles.fetch(masses, starts, 0))
        running = 0.0 - lanes.load(targets, 0, 16)
        return lanes.total(tiles.pass_over(odds, running, lanes.spread(0, 16))[1])

    ones = np.ones(8, "f4")
    assert draw(ones, ones, np.zeros(16, np.uint32), np.full(16, 2.4, "f4")) == 2 * 16
    assembly = draw.inspect_asm(draw.signatures[0])
    assert re.search(r"(fmadd\d+|mul)ps", assembly)
    assert not re.search(r"(fmadd\d+|mul)ss", assembly)


def thetas():
    X, Y = small_corpus()
    models = [("wl-lda-v", "auto"), ("wd-lda", "auto"), ("wd-lda", "expected")]
    settings = {"threshold": 0.5, "random_state": 0, "n_topic_chains": 16}
    return np.array(
        [
            model.set_params(**{k: v for k, v in settings.items() if k in model.get_params()})
            .fit(X, Y)
            .transform(X)
            for model in (cflda.make_model(name, inference=how) for name, how in models)
        ]
    )


def test_a_cpu_without_wide_vectors_gives_the_same_answers(tmp_path):
    """A generic x86-64 has SSE2 and no fused multiply-add, so its draws differ by rounding."""
    program = "import sys, numpy, test_lanes; numpy.save(sys.argv[1], test_lanes.thetas())"
    here = Path(__file__).parent
    environment = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "PYTHONPATH": os.pathsep.join([str(here), str(here.parent)]),
    }
    subprocess.run([sys.executable, "-c", program, tmp_path / "theta"], env=environment, check=True)
    generic, native = np.load(tmp_path / "theta.npy"), thetas()
    np.testing.assert_allclose(generic[0], native[0], atol=1e-4)
    assert np.abs(generic - native).mean(axis=(1, 2)).max() < 0.02
