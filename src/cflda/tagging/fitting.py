"""From a specification and a corpus to a model. All that trains a tagger comes here."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.errors import InputError
from cflda.features.copies import copy_groups, document_keys, text_keys
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import LENGTHS, WORDS
from cflda.features.words import WordView
from cflda.formats.notes import LOG
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Scored, sure_precision
from cflda.models.stacking.scorer import Task
from cflda.models.stacking.training import Plan, StackTraining
from cflda.models.thresholds import Fold, hold_out
from cflda.state import awake
from cflda.tagging.batches import views_of
from cflda.tagging.estimator_judge import EstimatorJudge
from cflda.tagging.held_out import HeldOutTags, estimate
from cflda.tagging.model import TextModel
from cflda.tagging.specification import Specification
from cflda.tagging.synthetic_negatives import synthetic_negatives


def train(specification: Specification, corpus: Corpus) -> TextModel:
    """A stack also says how well it did out of fold."""
    model, corpus = _begin(specification, corpus)
    if specification.is_stack:
        model, held = _train_stack(model, corpus)
        model = replace(model, held_out=estimate(corpus, held))
    else:
        model.estimator.fit(corpus.X, csr_matrix(corpus.Y))
    # A generator of random numbers has moved on, and would give the next fit another model.
    model.estimator.random_state = clone(awake(specification.estimator)).random_state
    return model


def held_out_tags(
    specification: Specification, corpus: Corpus, enough: int
) -> tuple[Corpus, list[HeldOutTags]]:
    """Tags for `enough` documents by models that never saw them, and the corpus as it was used."""
    model, corpus = _begin(specification, corpus)
    if specification.is_stack:
        return corpus, _train_stack(model, corpus, enough)[1]
    X, Y = csr_matrix(corpus.X), csr_matrix(corpus.Y)

    def tag(fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        estimator = clone(model.estimator).fit(X[fold.kept], Y[fold.kept])
        scores, _, given, _ = EstimatorJudge(estimator).decide({WORDS: X[fold.held]})
        return scores, given

    groups = copy_groups(X)
    rows, folds, _ = hold_out(tag, Y, enough, 0, groups) if groups.any() else ([], [], None)
    if not folds:
        return corpus, []
    # As one, since a review ranks each score among all, and a fold of a small set has too few.
    scores, given = map(np.vstack, zip(*folds, strict=True))
    scored = Scored(scores, None, given, Candidates(Y.shape[1]))
    return corpus, [HeldOutTags(np.concatenate(rows), scored)]


def _begin(specification: Specification, corpus: Corpus) -> tuple[TextModel, Corpus]:
    """All of the model that takes no training, and the corpus with every label."""
    specification.check_whole()
    _check_corpus(corpus)
    counting = corpus.counting or Counting(corpus.tokenizer or Tokenizer())
    if specification.counting not in (counting, Counting()):
        LOG.warning(
            "The corpus was counted in another way than this tagger's, and is used as it is."
        )
    labels = list(dict.fromkeys([*corpus.labels, *specification.descriptions]))
    corpus = replace(corpus, Y=_widened(corpus.Y, len(labels)), labels=labels)
    model = TextModel(
        replace(specification, estimator=clone(awake(specification.estimator)), counting=counting),
        WordView(corpus.vocabulary, corpus.tokenizer),
        labels,
        documents=corpus.X.shape[0],
        text_columns=corpus.text_columns,
        label_uris=dict(corpus.label_uris or {}),
        word_keys=np.unique(document_keys(csr_matrix(corpus.X))),
        text_keys=None if corpus.texts is None else np.unique(text_keys(corpus.texts)),
    )
    return model, corpus


def _train_stack(
    model: TextModel, corpus: Corpus, enough: int = 0
) -> tuple[TextModel, list[HeldOutTags]]:
    specification, estimator, texts = model.specification, model.estimator, corpus.texts
    if texts is None and specification.scorers:
        raise InputError("Further scorers need a text for each document, not only its counts.")
    if corpus.tokenizer is not None:
        wanted = estimator.proposer(len(model.labels)).wanted_words(model.labels, corpus.tokenizer)
        vocabulary = [*corpus.vocabulary, *sorted(wanted - set(corpus.vocabulary))]
        model = replace(model, words=WordView(vocabulary, corpus.tokenizer))
    X, Y, own = estimator.start(_widened(corpus.X, model.words.n_columns), corpus.Y)
    views, learners, negatives = {WORDS: X}, list(own.learners), None
    if texts is not None:
        added, untrained = specification.text_parts(own.proposer.allows_ngrams)
        if specification.ngrams and not own.proposer.allows_ngrams:
            LOG.info("With a shortlist of labels, the model reads words and no n-grams.")
        model, views = _learn_views(model, untrained, texts, X)
        n_held_out = min(len(texts), own.proposer.most_held_out)
        negatives = views_of(model, synthetic_negatives(texts, model.words, X, Y, n_held_out))
        learners += added
    task = Task(
        model.labels, specification.descriptions, {WORDS: model.words, **model.views}, views
    )
    plan = _plan(own._replace(learners=learners), specification, task, Y)
    training = StackTraining(
        plan, views, Y, groups=copy_groups(X), negatives=negatives, enough=enough
    )
    stack = training.stack()
    estimator.stack_ = stack if texts is None else training.restricted(len(own.learners))
    scored = training.held_out(stack)
    if precision := specification.precision:
        reached = sure_precision((scored.given & training.truth).sum(), scored.given.sum())
        if reached < precision or not training.is_out_of_fold:
            warnings.warn(
                f"A precision of {precision:g} can't be reached on held-out documents. "
                "The thresholds are the most precise that were found.",
                stacklevel=4,
            )
    model = replace(model, stack=None if texts is None else stack)
    return model, [HeldOutTags(training.rows, scored)] if training.is_out_of_fold else []


def _learn_views(
    model: TextModel, untrained: dict[str, Any], texts: list[str], X: csr_matrix
) -> tuple[TextModel, dict[str, Any]]:
    counting, trained = model.specification.counting, {}
    lengths = X @ np.ones(X.shape[1]) if counting.keeps_all else model.words.count(texts)[1]
    matrices = {WORDS: X, LENGTHS: lengths}
    for name, view in untrained.items():
        trained[name], matrices[name] = view.learn(texts, counting)
    return replace(model, views=trained), matrices


def _plan(plan: Plan, specification: Specification, task: Task, Y: csr_matrix) -> Plan:
    one_label = specification.one_label
    if one_label is None:
        one_label = specification.precision is None and bool((Y.getnnz(axis=1) == 1).all())
    return plan._replace(
        proposer=plan.proposer.told(task),
        learners=[learner.told(task) for learner in plan.learners],
        aim=plan.aim._replace(precision=specification.precision, one_label=one_label),
        is_described=np.array([label in task.descriptions for label in task.labels]),
    )


def _widened(matrix: Any, width: int) -> csr_matrix:
    matrix = csr_matrix(matrix)
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))


def _check_corpus(corpus: Corpus) -> None:
    for kind, names, matrix in [
        ("words", corpus.vocabulary, corpus.X),
        ("labels", corpus.labels, corpus.Y),
    ]:
        distinct = {name for name in names if isinstance(name, str)}
        if not len(names) == len(distinct) == matrix.shape[1]:
            raise InputError(f"The corpus needs one distinct name for each of its {kind}.")
    if corpus.X.shape[0] and not corpus.labels:
        raise InputError("No training document has a label.")
    if corpus.X.shape[0] and not corpus.vocabulary:
        raise InputError("No training document has any words.")
