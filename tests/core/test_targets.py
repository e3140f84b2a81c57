"""A target precision is kept or refused, and thresholds heed what they are told."""

import re

import numpy as np
import pytest
from support.command import TICKETS, cflda, read_sample, refusal, sample_tagger

from cflda import InputError, Tagger
from cflda.models.stacking.targets import NEVER, precision_cut

TEXTS, TRUE = read_sample()


def generated(sizes, noise, seed):
    """One label each. A label's `noise` is the share of its texts that have any label's words."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    texts = []
    for label in labels:
        signs = np.where(random.random(3) < noise, random.integers(len(sizes), size=3), label)
        words = [f"sign{sign}{random.choice(list('abcde'))}" for sign in signs]
        texts.append(" ".join([*words, *(f"filler{n}" for n in random.integers(300, size=4))]))
    return texts, [[f"l{label}"] for label in labels]


def test_the_cut_for_a_precision():
    """Each score has 100 pairs: 100, 100, 0, 100 and 0 of them are true."""
    scores, truth = np.repeat([[0.9, 0.8, 0.7, 0.6, 0.5], [1, 1, 0, 1, 0]], 100, axis=1)
    assert precision_cut(scores, truth, 0.68).threshold == 0.55
    assert precision_cut(scores, truth, 0.74).threshold == 0.75  # 300 of 400 may be luck
    assert precision_cut(scores, truth, 0.999) == (NEVER, pytest.approx(0.99, abs=0.001))


def test_a_target_out_of_reach_is_refused_with_the_best_that_is_not():
    data = generated([300] * 4, 0.85, 0)
    with pytest.raises(InputError, match=r"0.99 can't be reached") as refused:
        Tagger(precision=0.99, random_state=0).fit(*data)
    best = float(re.search(r"promised is (0\.\d+)", str(refused.value))[1])
    assert Tagger(precision=best, random_state=0).fit(*data).held_out.precision >= best
    with pytest.raises(InputError, match="can't be reached"):
        Tagger(precision=best + 0.01, random_state=0).fit(*data)


def test_a_target_on_too_few_documents_is_refused(tmp_path):
    assert "too few" in refusal("train", TICKETS, "-o", tmp_path / "m", "--precision", 0.999)
    assert not (tmp_path / "m").exists()
    for data in ((TEXTS[:12], TRUE[:12]), ([], [])):
        with pytest.raises(InputError, match="too few labelled documents"):
            Tagger(precision=0.6, descriptions={"app": "phone", "post": "mail"}).fit(*data)


def test_each_label_keeps_its_own_target_or_is_withheld(tmp_path):
    sizes, targets = [900, 500, 500, 500, 6], {"l0": 0.95, "L1": 0.7, "l2": 0.9, "l4": 0.9}
    with pytest.warns(UserWarning, match="never be given: 'l4'"):
        tagger = Tagger(precision=targets, random_state=0).fit(*generated(sizes, 0.5, 0))
    tagger.save(tmp_path / "m")
    tagger = Tagger.load(tmp_path / "m")
    assert (tagger.held_out.withheld_labels, tagger.get_params()["precision"]) == (["l4"], targets)
    scores = tagger.evaluate(*generated(np.multiply(sizes, 2), 0.5, 1)).labels
    assert scores["l0"].precision >= 0.93
    assert scores["l2"].precision >= 0.87
    assert scores["l1"].recall > scores["l2"].recall < scores["l3"].recall
    assert scores["l4"].predicted == 0


def test_the_other_labels_share_the_overall_target():
    tagger = Tagger(precision={None: 0.93, "l0": 0.6}, random_state=0)
    scores = (
        tagger.fit(*generated([600] * 4, 0.5, 0)).evaluate(*generated([900] * 4, 0.5, 1)).labels
    )
    assert np.mean([scores[f"l{n}"].precision for n in (1, 2, 3)]) == pytest.approx(0.93, abs=0.03)
    assert scores["l0"].precision == pytest.approx(0.6, abs=0.06)


def test_a_target_for_no_label_is_refused():
    with pytest.raises(InputError, match="Did you mean 'billing'"):
        Tagger(precision={"biling": 0.9}).fit(TEXTS, TRUE)


def test_max_tags_keeps_the_thresholds(tmp_path):
    tagger, texts = sample_tagger("fused"), [*TEXTS, ""]
    whole = tagger.tag(texts)
    assert {0, 1, 2} <= set(map(len, whole))
    wanted = [dict(list(tags.items())[:1]) for tags in whole]
    assert tagger.tag(texts, max_tags=1) == wanted
    assert [why.tags for why in tagger.explain(texts, max_tags=1)] == wanted
    tagger.save(tmp_path / "m")
    records = cflda("predict", tmp_path / "m", TICKETS, "--max-tags", 1).records
    assert [record["labels"] for record in records] == list(map(list, wanted[:-1]))


@pytest.mark.parametrize("trainer", ["stack", "few-examples"])
def test_macro_corrects_for_the_labels_sizes(trainer):
    data, even = generated([400, *[25] * 5], 0.5, 0), generated([100] * 6, 0.5, 1)
    micro, macro = (
        Tagger(optimize=aim, trainer=trainer, random_state=0).fit(*data).evaluate(*even)
        for aim in ("micro", "macro")
    )
    assert macro.macro_f1 > micro.macro_f1 + 0.02
    assert macro.labels["l0"].predicted < 0.7 * micro.labels["l0"].predicted
