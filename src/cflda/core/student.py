"""Teaching a student: from texts with a teacher's probabilities or true labels, to a predictor."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.sparse import csr_matrix, vstack
from scipy.special import xlogy

from cflda.core.grouping import group_documents
from cflda.core.held_out import Agreement, Estimate, HeldOutTags, estimate_from
from cflda.core.hierarchy import Hierarchy
from cflda.core.predictors.student import StudentPredictor
from cflda.core.specification import Specification
from cflda.core.trainers.promises import check_targets
from cflda.core.trainers.stack import StackTrainer
from cflda.core.trainers.synthetic_negatives import synthetic_negatives
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.private import without_private
from cflda.features.words import WordView
from cflda.formats.notes import counted
from cflda.labels import LabelSet
from cflda.metrics.f1 import micro_f1
from cflda.models.linear.soft_labels import SoftRegression
from cflda.models.splitter import Splitter
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Aim, DecisionRule, HeldOut, choose_rule

MOST_WEIGHTS, ALL_CHARACTERS = 40_000_000, 20_000_000
# Chosen once, for all corpora, on training parts.
TAGS_SHARE = 0.5  # of a target; the rest is the teacher's probabilities
MORE_NEGATIVES, EMPTY_TEXTS = 4, 20  # the first is times as many as a stack makes up
MOST_HELD_OUT, FEWEST_TO_ESTIMATE = 2000, 30
FEWEST_GROUPS = 20  # of near-copies, of which a fifth are held out
MARGIN = 3.0  # standard errors by which the student stays less sure than its teacher


class Lessons(NamedTuple):
    """Texts with what is known of their labels. Those with true labels come first."""

    texts: list[str]
    chances: np.ndarray  # texts × labels: the teacher's, or else 0 and 1
    tags: np.ndarray
    n_true: int
    is_fair: np.ndarray  # by text with true labels: the teacher never saw it


class Taught(NamedTuple):
    predictor: StudentPredictor
    agreement: Agreement
    held_out: Estimate | None


def teach(
    lessons: Lessons, specification: Specification, labels: LabelSet, one_label: bool
) -> Taught:
    """A first student, without some of the texts, shows how to calibrate and cut the last one."""
    texts, seed = without_private(lessons.texts), StackTrainer(specification).sampling_seed
    tags, counting = csr_matrix(lessons.tags, dtype=np.int32), specification.counting
    most_words = min(counting.max_words or MOST_WEIGHTS, MOST_WEIGHTS // (10 * tags.shape[1]))
    counting = replace(counting, min_documents=max(counting.min_documents, 2), max_words=most_words)
    (words, counts), (ngrams, X) = (
        WordView.learn(texts, counting),
        NgramView.learn_within(ALL_CHARACTERS, texts, counting),
    )
    if not words.vocabulary:
        raise InputError("These texts share no words, so a student can learn nothing from them.")
    if not tags.nnz:
        raise InputError("The teacher gives none of these texts a label. Are they on its topic?")
    # Made-up texts of no label show the student when to hold back, as the teacher does.
    negatives = synthetic_negatives(texts, words, counts, tags, MORE_NEGATIVES * len(texts))
    negatives += [""] * EMPTY_TEXTS
    X = vstack([X, ngrams.transform(negatives)], "csr")
    targets = np.zeros((X.shape[0], tags.shape[1]), np.float32)
    targets[: len(texts)] = TAGS_SHARE * lessons.tags + (1 - TAGS_SHARE) * lessons.chances

    groups = group_documents(texts, tags, None).groups
    if (n_groups := len(np.unique(groups[lessons.n_true :]))) < FEWEST_GROUPS:
        raise InputError(
            f"Without its near-copies the pool has {counted(n_groups, 'text')}, which is too small "
            "to distil from. Give more varied texts."
        )
    of_pool, of_truth = _held_out(lessons, groups, seed)
    kept = np.flatnonzero(~np.isin(groups, groups[np.r_[of_pool, of_truth]]))
    kept = np.r_[kept, np.arange(len(texts), len(targets))]
    first = SoftRegression.fit(X[kept], targets[kept], ngrams.rarity, one_label, seed)
    first = _calibrated(first, X[of_pool], lessons.chances[of_pool])

    def held(rows: np.ndarray) -> HeldOut:
        return HeldOut(tags[rows], first.chances(X[rows]), lessons.tags[rows], candidates)

    def decided(rows: np.ndarray) -> HeldOutTags:
        return HeldOutTags(rows, rule.decide(first.chances(X[rows]), candidates))

    candidates = Candidates(tags.shape[1])
    training_set = TrainingSet(counts, tags, words, labels, texts, Splitter(groups))
    aim = (
        StackTrainer(specification)
        .aim(training_set)
        ._replace(optimize="micro", one_label=one_label)
    )
    is_checked = aim.has_target and len(of_truth) > 0
    rule = choose_rule(held(of_truth), aim) if is_checked else _like_teachers(held(of_pool), aim)
    withheld = check_targets(aim, training_set, [decided(of_truth)] if is_checked else [])

    estimated = None
    if len(of_truth):
        scored = Hierarchy(labels).applied(decided(of_truth).scored, one_label)
        estimated = estimate_from(training_set, [HeldOutTags(of_truth, scored)])
        estimated = replace(estimated, rare_labels={}, withheld_labels=list(withheld))
    own = decided(of_pool).scored
    sureness = (float(each.max(axis=1).mean()) for each in (own.scores, lessons.chances[of_pool]))
    agreement = Agreement(len(of_pool), micro_f1(lessons.tags[of_pool], own.given), *sureness)
    last = SoftRegression.fit(X, targets, ngrams.rarity, one_label, seed)
    predictor = StudentPredictor(
        words, {NGRAMS: ngrams}, last.calibrated(first.scale, first.shift), rule
    )
    return Taught(predictor, agreement, estimated)


def _held_out(lessons: Lessons, groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of the pool, and those with true labels that are enough for a fair trial."""
    n_true, fair = lessons.n_true, np.flatnonzero(lessons.is_fair)
    n_held = min((len(groups) - n_true) // 5, MOST_HELD_OUT)
    of_pool = n_true + Splitter(groups[n_true:]).folds(n_held, seed)[0].held
    if len(fair) < FEWEST_TO_ESTIMATE:
        return of_pool, fair[:0]
    return of_pool, np.sort(np.random.default_rng(seed).permutation(fair)[:MOST_HELD_OUT])


def _calibrated(student: SoftRegression, X: csr_matrix, teachers: np.ndarray) -> SoftRegression:
    """As near to the teacher's probabilities as it can be, and on the mean less sure."""

    def loss(values: np.ndarray) -> float:
        own = student.calibrated(values[0], 0 if student.compete else values[1]).chances(X)
        rest = 0 if student.compete else xlogy(1 - teachers, 1 - own).sum()
        own = own / own.sum(axis=1, keepdims=True) if student.compete else own
        return -float(xlogy(teachers, own).sum() + rest) / len(own)

    rough = {"xatol": 0.01, "fatol": 1e-4, "initial_simplex": [(1, 0), (0.7, 0), (1, -0.5)]}
    bounds = [(0.05, 10), (-10, 10)]
    scale, shift = minimize(loss, (1, 0), method="Nelder-Mead", bounds=bounds, options=rough).x

    def cooled(amount: float) -> SoftRegression:
        if student.compete:
            return student.calibrated(scale * np.exp(-amount), 0)
        return student.calibrated(scale, shift - amount)

    def excess(amount: float) -> float:
        leads = cooled(amount).chances(X).max(axis=1) - teachers.max(axis=1)
        return leads.mean() + MARGIN * leads.std() / np.sqrt(len(leads))

    return cooled(brentq(excess, 0, 10, xtol=1e-3) if excess(0) > 0 > excess(10) else 0)


def _like_teachers(held: HeldOut, aim: Aim) -> DecisionRule:
    """The rule whose tags agree best with the teacher's."""
    return choose_rule(held, Aim(aim.optimize, one_label=aim.one_label))
