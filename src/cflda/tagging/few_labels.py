"""What training takes from the labels' names, a sentence encoder and unlabelled texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.ngram_cosines import CosineNgramView
from cflda.features.ngrams import NGRAMS
from cflda.features.sentences import SENTENCES
from cflda.features.view import View
from cflda.models.likeness.examples import sample
from cflda.models.likeness.familiar import FamiliarTexts
from cflda.models.likeness.few_examples import (
    MOST_UNLABELLED,
    fit_few,
    name_stage,
    tells_of_new_texts,
)
from cflda.models.likeness.learners import (
    CentroidLearner,
    KernelLearner,
    KnownNgramsNameLearner,
    NameLearner,
    label_rows,
    label_texts,
)
from cflda.models.likeness.stages import StageWithNewLabels
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Aim, DecisionRule, HeldOut, choose_rule
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.stack import Panel, Stack
from cflda.models.stacking.training import StackTraining
from cflda.models.thresholds import best_cut
from cflda.tagging.held_out import HeldOutTags
from cflda.tagging.model import TextModel
from cflda.tagging.specification import Specification

NAMES = "names"  # the view of the n-grams in the labels' names and descriptions
# On training parts, a full stack draws level with kernel ridge regression at so many documents a
# label, and later with an encoder. Its held-out scores can't tell: below that they are too high.
LEVEL_AT, LEVEL_WITH_ENCODER_AT = 8, 12
FEWEST, FEWEST_WITH_ENCODER = 100, 300  # documents in all, for a full stack's decision stage
MOST_DOCUMENTS, MOST_PAIRS = 2000, 2_000_000  # that the regression takes
FEWEST_TO_ESTIMATE = 30  # documents, of which this share must be fair trials
LEAST_FAIR_SHARE = 0.75
GUESSED_THRESHOLD = 0.15  # where nothing can be estimated
FLOOR = 0.2  # of a one-label text's total probability, where likeness does the withholding
MOST_FOR_NAME_STAGE = 2000  # documents


class Material(NamedTuple):
    """What there is to learn from, besides the labelled texts."""

    label_texts: list[str]  # all names and descriptions that have words
    unlabelled: list[str]  # a sample of distinct texts
    sentences: View | None
    seed: int

    @classmethod
    def of(cls, model: TextModel, unlabelled: Sequence[str], texts: Sequence[str]) -> "Material":
        known, state = set(texts), model.estimator.random_state
        seed = state if isinstance(state, int) and state > 0 else 0
        others = [text for text in dict.fromkeys(unlabelled) if text.strip() and text not in known]
        return cls(
            list(filter(None, label_texts(model.labels, model.specification.descriptions))),
            [others[row] for row in sample(len(others), MOST_UNLABELLED, seed)],
            model.views.get(SENTENCES),
            seed,
        )


def can_be_few(specification: Specification) -> bool:
    """Whether the model is `fused`, with no parts asked for that only a full stack has."""
    shortlist = getattr(specification.estimator, "shortlist", 0)
    return not specification.scorers and shortlist in ("auto", None)


def is_few(model: TextModel, Y: csr_matrix, material: Material) -> bool:
    """Whether kernel ridge regression will do better than a full stack."""
    (n_documents, n_labels), specification = Y.shape, model.specification
    if not can_be_few(specification) or n_documents > min(MOST_DOCUMENTS, MOST_PAIRS // n_labels):
        return False
    a_label = Y.nnz / max(np.count_nonzero(Y.getnnz(axis=0)), 1)
    if material.sentences is not None:
        return a_label < LEVEL_WITH_ENCODER_AT or n_documents < FEWEST_WITH_ENCODER
    has_more = bool(material.label_texts or material.unlabelled) and specification.ngrams
    # Where no text has a word of any name, a full stack's SVM is better at finding the signs.
    is_early = n_documents < FEWEST and model.words.transform(material.label_texts).nnz > 0
    return not n_documents or (has_more and (a_label < LEVEL_AT or is_early))


def train_few(
    model: TextModel, texts: list[str], Y: csr_matrix, material: Material, aim: Aim
) -> tuple[TextModel, list[HeldOutTags]]:
    """The model with a stack for few examples, and its tags for each document left out in turn."""
    specification, n_labels = model.specification, len(model.labels)
    # The copies of a text are one example, with all their labels.
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    distinct, place_of = list(places), np.array([places[text] for text in texts], int)
    copies = np.arange(len(distinct))[:, None] == place_of
    views = {SENTENCES: material.sentences} if material.sentences else {}
    if specification.ngrams or not views:
        everything = [*distinct, *material.unlabelled, *material.label_texts]
        views[NGRAMS] = CosineNgramView.learn(everything, specification.counting)[0]
    X = {name: view.transform(distinct) for name, view in views.items()}
    others = {name: view.transform(material.unlabelled) for name, view in views.items()}
    names = {n: label_rows(v, model.labels, specification.descriptions) for n, v in views.items()}
    is_single = _has_one_label(specification.one_label, Y)
    fit = fit_few(X, csr_matrix(copies) @ Y, names, others, is_single, material.seed)

    truth, rows = Y.toarray() > 0, np.arange(len(texts))
    held = HeldOut(Y, fit.left_out[place_of], truth, Candidates(n_labels))
    is_fair = tells_of_new_texts(copies @ truth)
    can_estimate = is_fair.sum() >= max(FEWEST_TO_ESTIMATE, LEAST_FAIR_SHARE * len(distinct))
    if can_estimate:
        rule = choose_rule(held, aim)
        rule = replace(rule, one_label_from=FLOOR) if aim.one_label else rule
    else:
        thresholds = np.full(n_labels, aim.precision or GUESSED_THRESHOLD, float)
        floor = FLOOR if aim.one_label else None
        rule = DecisionRule(thresholds, floor, aim.one_label and aim.precision is not None)
    nothing = np.zeros(model.words.n_columns)
    panel = Panel(AllLabels(n_labels), fit.scorers, [*fit.views], np.ones(n_labels), nothing, "raw")
    first = next(iter(views))
    topic = FamiliarTexts.learn(first, [X[first], others[first]], names[first], material.seed)
    model = replace(model, views=views, stack=Stack(panel, fit.stage, rule, topic))
    tags = HeldOutTags(rows, rule.decide(held.probabilities, held.candidates))
    return model, [tags] if can_estimate else []


def further_parts(
    model: TextModel, material: Material, has_shortlist: bool
) -> tuple[list[Learner], dict[str, View]]:
    """The learners that come last in a full stack, with the names' at the end, and their views."""
    specification, learners, views = model.specification, list[Learner](), dict[str, View]()
    if material.sentences is not None:
        views[SENTENCES] = material.sentences
        learners += [CentroidLearner(SENTENCES) if has_shortlist else KernelLearner()]
        learners += [NameLearner(SENTENCES)] * bool(material.label_texts)
    # A shortlist reads the names' words by itself.
    has_ngrams = specification.ngrams and model.estimator.takes_ngrams and not has_shortlist
    if material.label_texts and specification.descriptions:  # whose words no document may have
        counting = replace(specification.counting, min_count=1, min_documents=1, max_words=None)
        views[NAMES] = CosineNgramView.learn(material.label_texts, counting)[0]
        learners.append(NameLearner(NAMES))
    elif material.label_texts and has_ngrams:
        learners.append(KnownNgramsNameLearner())
    return learners, views


def completed(
    stack: Stack,
    training: StackTraining,
    X: Any,
    Y: csr_matrix,
    material: Material,
    model: TextModel,
) -> Stack:
    """A full stack that also gives labels with no document, and knows its topic."""
    is_new = (Y.getnnz(axis=0) == 0) & training.plan.is_described
    if is_new.any() and NAMES in stack.panel.views:
        stack = _with_new_labels(stack, training, is_new, model.specification)
    if material.sentences is not None:
        rows = [X[SENTENCES], material.sentences.transform(material.unlabelled)]
        names = label_rows(material.sentences, model.labels, model.specification.descriptions)
        stack = replace(stack, topic=FamiliarTexts.learn(SENTENCES, rows, names, material.seed))
    if stack.rule.one_label_from and (stack.topic or is_new.any()):
        floor = min(stack.rule.one_label_from, FLOOR)
        stack = replace(stack, rule=replace(stack.rule, one_label_from=floor))
    return stack


def _with_new_labels(
    stack: Stack, training: StackTraining, is_new: np.ndarray, specification: Specification
) -> Stack:
    """The other labels' documents show what a likeness to a name is worth."""
    views = [SENTENCES, NGRAMS] if SENTENCES in stack.panel.views else [NGRAMS]
    rows = sample(training.Y.shape[0], MOST_FOR_NAME_STAGE, training.plan.seed)
    scores = training.evidence.scores[-len(views) :, rows]
    truth = training.evidence.candidates.truth(training.Y)[rows]
    is_single = _has_one_label(specification.one_label, training.Y)
    by_name = name_stage(views, is_single).fitted(scores, truth)
    rule = stack.rule
    if training.plan.aim.precision is None and truth.any():
        cut = best_cut(by_name.chances(scores), truth)
        rule = replace(rule, thresholds=np.where(is_new, cut, rule.thresholds))
    stage = StageWithNewLabels(stack.stage, by_name, is_new, bool(specification.scorers))
    return replace(stack, stage=stage, rule=rule)


def _has_one_label(said: bool | None, Y: csr_matrix) -> bool:
    return Y.shape[1] > 1 and (bool((Y.getnnz(axis=1) == 1).all()) if said is None else said)
