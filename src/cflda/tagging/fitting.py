"""From a specification and a corpus to a model. All that trains a tagger comes here."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, identity
from sklearn.base import clone

from cflda.errors import DataWarning, InputError
from cflda.features.copies import copy_groups, document_keys, text_keys
from cflda.features.corpus import Corpus, Origin
from cflda.features.counting import Counting
from cflda.features.sentences import SENTENCES, SentenceView, encoding
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import LENGTHS, WORDS, View
from cflda.features.words import WordView
from cflda.formats.notes import LOG
from cflda.labels import LabelSet
from cflda.models.likeness.learners import label_texts
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Aim, Scored, sure_precision
from cflda.models.stacking.scorer import Task
from cflda.models.stacking.training import Plan, StackTraining
from cflda.models.thresholds import Fold, hold_out
from cflda.progress import step, watched
from cflda.state import awake
from cflda.tagging.batches import views_of
from cflda.tagging.estimator_judge import EstimatorJudge
from cflda.tagging.few_labels import (
    Material,
    can_be_few,
    completed,
    further_parts,
    is_few,
    train_few,
)
from cflda.tagging.held_out import HeldOutTags, estimate
from cflda.tagging.inputs import check_counter_examples
from cflda.tagging.model import TextModel
from cflda.tagging.specification import Specification
from cflda.tagging.synthetic_negatives import synthetic_negatives

MOST_BLANK_SHARE = 0.25
Trained = tuple[TextModel, list[HeldOutTags]]


def train(
    specification: Specification, corpus: Corpus, unlabelled: Sequence[str] = ()
) -> TextModel:
    """A stack also says how well it did out of fold."""
    _, corpus, blanks = _without_blanks(specification, corpus)
    model, corpus = _begin(specification, corpus)
    if specification.is_stack:
        model, held = _train_best(model, corpus, [*blanks, *unlabelled])
        model = replace(model, held_out=estimate(corpus, held))
    else:
        if unlabelled:
            LOG.warning(f"{specification.name} learns nothing from unlabelled texts. Try fused.")
        advance = step("Training", 1)
        with watched(False):
            model.estimator.fit(corpus.X, csr_matrix(corpus.Y))
        advance()
    # A generator of random numbers has moved on, and would give the next fit another model.
    model.estimator.random_state = clone(awake(specification.estimator)).random_state
    return model


def held_out_tags(
    specification: Specification, corpus: Corpus, enough: int
) -> tuple[Corpus, list[HeldOutTags]]:
    """Tags for `enough` documents by models that never saw them, and the corpus as it was used."""
    rows, labelled, blanks = _without_blanks(specification, corpus)
    model, labelled = _begin(specification, labelled)
    if specification.is_stack:
        parts = _train_best(model, labelled, blanks, enough)[1]
    else:
        parts = _held_out_by_copies(model, labelled, enough)
    corpus = replace(corpus, Y=_widened(corpus.Y, len(model.labels)), labels=model.labels)
    return corpus, [part._replace(rows=rows[part.rows]) for part in parts]


def warn_of_blanks(specification: Specification, corpus: Corpus) -> None:
    """Rows that nobody has labelled yet would teach that no label applies."""
    n_blank, n_documents = len(_blank_rows(corpus)), corpus.Y.shape[0]
    if (
        specification.blank_labels is None
        and n_documents > n_blank > MOST_BLANK_SHARE * n_documents
    ):
        warnings.warn(
            f"{n_blank:,} of the {n_documents:,} documents have no label, and teach that none "
            "applies. If they aren't labelled yet, give --blank-labels unknown, or in Python "
            'blank_labels="unknown". If none applies, "none" ends this warning.',
            DataWarning,
            stacklevel=3,
        )


def _blank_rows(corpus: Corpus) -> np.ndarray:
    return np.flatnonzero(csr_matrix(corpus.Y).getnnz(axis=1) == 0)


def _without_blanks(
    specification: Specification, corpus: Corpus
) -> tuple[np.ndarray, Corpus, list[str]]:
    """The rows whose labels are known, those as a corpus, and the others' texts."""
    rows, blanks, texts = np.arange(corpus.Y.shape[0]), _blank_rows(corpus), corpus.texts
    if specification.blank_labels != "unknown" or not len(blanks):
        return rows, corpus, []
    rows = np.delete(rows, blanks)
    X = csr_matrix(corpus.X)[rows]
    used = np.unique(X.indices)
    X, words = X[:, used], [corpus.vocabulary[column] for column in used]
    origin = None if texts is None else Origin(X, [texts[row] for row in rows])
    labelled = replace(corpus, X=X, Y=csr_matrix(corpus.Y)[rows], vocabulary=words, origin=origin)
    return rows, labelled, [texts[row] for row in blanks] if texts else []


def _held_out_by_copies(model: TextModel, corpus: Corpus, enough: int) -> list[HeldOutTags]:
    X, Y = csr_matrix(corpus.X), csr_matrix(corpus.Y)

    def tag(fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        estimator = clone(model.estimator).fit(X[fold.kept], Y[fold.kept])
        scores, _, given, _ = EstimatorJudge(estimator).decide({WORDS: X[fold.held]})
        return scores, given

    groups = copy_groups(X)
    rows, folds, _ = hold_out(tag, Y, enough, 0, groups) if groups.any() else ([], [], None)
    if not folds:
        return []
    # As one, since a review ranks each score among all, and a fold of a small set has too few.
    scores, given = map(np.vstack, zip(*folds, strict=True))
    scored = Scored(scores, None, given, Candidates(Y.shape[1]))
    return [HeldOutTags(np.concatenate(rows), scored)]


def _begin(specification: Specification, corpus: Corpus) -> tuple[TextModel, Corpus]:
    """All of the model that takes no training, and the corpus with every label."""
    specification.check_whole()
    _check_corpus(corpus)
    if corpus.texts == [] and not (specification.descriptions and can_be_few(specification)):
        raise InputError(
            "No training document has a label. Without any, a tagger needs descriptions, and the "
            "model fused with no scorers or shortlist of your own."
        )
    counting = corpus.counting or Counting(corpus.tokenizer or Tokenizer())
    if specification.counting not in (counting, Counting()):
        LOG.warning(
            "The corpus was counted in another way than this tagger's, and is used as it is."
        )
    label_set = LabelSet.of(corpus.labels).described(specification.descriptions)
    specification = replace(specification, descriptions=dict(label_set.descriptions))
    labels = list(label_set.names)
    corpus = replace(corpus, Y=_widened(corpus.Y, len(labels)), labels=labels)
    check_counter_examples(corpus)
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


def _train_best(
    model: TextModel, corpus: Corpus, unlabelled: Sequence[str], enough: int = 0
) -> Trained:
    """A full stack, or one for few examples."""
    specification, texts, Y = model.specification, corpus.texts, csr_matrix(corpus.Y)
    if texts is None and specification.scorers:
        raise InputError("Further scorers need a text for each document, not only its counts.")
    if texts is None and (specification.encoder or unlabelled):
        wanted = "An encoder needs" if specification.encoder else "Unlabelled texts need"
        raise InputError(f"{wanted} a text for each training document, not only its counts.")
    with encoding(cached=True, memory={}, n_jobs=model.n_jobs):
        if specification.encoder:
            view = SentenceView.of(specification.encoder)
            specification = replace(specification, encoder=view.name)
            model = replace(model, specification=specification, views={SENTENCES: view})
        material = Material.of(model, unlabelled, texts or [])
        if texts is None or not is_few(model, Y, material):
            if unlabelled:
                use = "only show what is on the topic" if material.sentences else "are not used"
                LOG.info(f"This model learns from labelled documents. The unlabelled ones {use}.")
            best = _train_stack(model, corpus, material, enough)
        else:
            counts = replace(corpus, origin=None) if texts else _labels_as_corpus(model)
            model = replace(model, words=WordView(counts.vocabulary, counts.tokenizer))
            model, _ = _train_stack(model, counts, material, enough)  # for its `estimator`
            best = train_few(model, texts, Y, material, _aim(model, Y))
    _tell_of_limits(corpus, best)
    return best


def _tell_of_limits(corpus: Corpus, trained: Trained) -> None:
    precision, (_, parts) = trained[0].specification.precision, trained
    if not parts:
        LOG.warning(
            "There are too few labelled documents to estimate the accuracy or to calibrate. "
            "The scores rank the labels, but are rough as probabilities."
        )
    Y = csr_matrix(corpus.Y)
    right = sum((tags.given & tags.candidates.truth(Y[rows])).sum() for rows, tags in parts)
    n_given = sum(tags.given.sum() for _, tags in parts)
    if precision and (not parts or sure_precision(right, n_given) < precision):
        warnings.warn(
            f"A precision of {precision:g} can't be reached on held-out documents. "
            "The thresholds are the most precise that were found.",
            stacklevel=5,
        )


def _labels_as_corpus(model: TextModel) -> Corpus:
    """Each label's name and description as its one document, in word counts."""
    texts, n = label_texts(model.labels, model.specification.descriptions), len(model.labels)
    tokenizer = model.specification.counting.tokenizer
    words, X = WordView.learn(
        map("\n".join, zip(texts, texts[n:], strict=False)), Counting(tokenizer)
    )
    if not words.vocabulary:
        raise InputError("With no documents, the labels need names or descriptions that are words.")
    return Corpus(X, identity(n, np.int8, "csr"), words.vocabulary, model.labels, tokenizer)


def _train_stack(model: TextModel, corpus: Corpus, material: Material, enough: int) -> Trained:
    specification, estimator, texts = model.specification, model.estimator, corpus.texts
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
        last, ready = further_parts(model, material, not own.proposer.allows_ngrams)
        model, views = _learn_views(model, untrained, ready, texts, X)
        n_held_out = min(len(texts), own.proposer.most_held_out)
        negatives = views_of(model, synthetic_negatives(texts, model.words, X, Y, n_held_out))
        learners += added + last
    task = Task(
        model.labels, specification.descriptions, {WORDS: model.words, **model.views}, views
    )
    plan = _plan(own._replace(learners=learners, aim=_aim(model, Y)), task)
    training = StackTraining(
        plan, views, Y, groups=copy_groups(X), negatives=negatives, enough=enough
    )
    stack = training.stack()
    estimator.stack_ = stack if texts is None else training.restricted(len(own.learners))
    scored = training.held_out(stack)
    if texts is not None:
        model = replace(model, stack=completed(stack, training, views, Y, material, model))
    return model, [HeldOutTags(training.rows, scored)] if training.is_out_of_fold else []


def _learn_views(
    model: TextModel,
    untrained: dict[str, Any],
    ready: dict[str, View],
    texts: list[str],
    X: csr_matrix,
) -> tuple[TextModel, dict[str, Any]]:
    counting, trained = model.specification.counting, {}
    lengths = X @ np.ones(X.shape[1]) if counting.keeps_all else model.words.count(texts)[1]
    matrices = {WORDS: X, LENGTHS: lengths}
    for name, view in untrained.items():
        trained[name], matrices[name] = view.learn(texts, counting)
    matrices |= {name: view.transform(texts) for name, view in ready.items()}
    return replace(model, views=trained | ready), matrices


def _aim(model: TextModel, Y: csr_matrix) -> Aim:
    precision, one_label = model.specification.precision, model.specification.one_label
    if one_label is None:
        one_label = precision is None and bool((Y.getnnz(axis=1) == 1).all())
    return Aim(model.estimator.optimize, precision, one_label)


def _plan(plan: Plan, task: Task) -> Plan:
    return plan._replace(
        proposer=plan.proposer.told(task),
        learners=[learner.told(task) for learner in plan.learners],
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
