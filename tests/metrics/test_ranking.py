import itertools

import numpy as np
import pytest
from sklearn import metrics

from cflda import InputError
from cflda.metrics import cutoffs, ranking
from cflda.metrics.ranking import Ranking


def case(seed, shape):
    """Scores that know something of the labels, and with an odd seed tie often."""
    random = np.random.default_rng(seed)
    true = random.random(shape) < random.uniform(0.1, 0.9)
    scores = true * 0.3 + random.random(shape)
    return true, scores.round(1) if seed % 2 else scores


@pytest.mark.parametrize("seed", range(20))
def test_the_measures_agree_with_scikit_learn(seed, monkeypatch):
    monkeypatch.setattr(ranking, "PAIRS_PER_BLOCK", 50)
    true, scores = case(seed, (30, 5))
    true[0], true[1:, 0] = True, seed % 4 == 0
    true[1] = seed % 3 == 0
    ours, varies = Ranking(true, scores), true.any(axis=0) & ~true.all(axis=0)
    precision = metrics.label_ranking_average_precision_score(true, scores)
    assert ours.average_precisions().mean() == pytest.approx(precision)
    assert ours.ranking_losses().mean() == pytest.approx(metrics.label_ranking_loss(true, scores))
    areas = [metrics.roc_auc_score(true[:, c], scores[:, c]) for c in np.flatnonzero(varies)]
    assert ours.macro_auc() == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("seed", range(40))
def test_the_ceiling_is_the_best_of_all_thresholds(seed):
    true, scores = case(seed, (7, 3))
    every_cut = itertools.product(*([*column, np.inf] for column in scores.T))
    sets = [scores >= np.array(cuts) for cuts in every_cut]
    best = max(2 * (given & true).sum() / max(given.sum() + true.sum(), 1) for given in sets)
    assert Ranking(true, scores).ceiling() == pytest.approx(best)


def test_no_true_label_has_no_area_and_no_ceiling():
    nothing = Ranking(np.zeros((2, 2)), np.eye(2))
    assert np.isnan(nothing.macro_auc())
    assert nothing.ceiling() == 0


def test_shapes_must_agree():
    with pytest.raises(InputError, match=r"\(2, 2\), but scores has \(2, 3\)"):
        Ranking(np.eye(2), np.zeros((2, 3)))


@pytest.mark.parametrize("seed", range(6))
def test_the_global_cut_takes_the_best_pairs_and_the_earliest_of_equals(seed):
    train, scores = case(seed, (9, 4))[0], case(seed, (13, 4))[1]
    n = int(13 * train.sum() / 9 + 0.5)
    best = np.argsort(-scores, axis=None, kind="stable")[:n]
    assert set(np.flatnonzero(cutoffs.global_cut(scores, train))) == set(best)
