"""Scoring labelled documents for a review. A model never judges those that it learned from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, vstack

from cflda.features.copies import document_keys
from cflda.features.corpus import Corpus, Origin
from cflda.features.counting import Counting
from cflda.features.matrices import LabelRows
from cflda.features.ngrams import NGRAMS
from cflda.features.tokenizer import Tokenizer
from cflda.features.view import WORDS
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.models.stacking.estimator import StackedClassifier
from cflda.models.stacking.pairs import as_sparse
from cflda.storage.model_file import TrainedModel
from cflda.tagging.batches import Batch, views_of
from cflda.tagging.decisions import Scored, decide_held_out, score_batch
from cflda.tagging.explanation import explain_batch
from cflda.tagging.held_out import cross_validate
from cflda.tagging.review import (
    Confusion,
    Disagreement,
    Finding,
    Review,
    as_chances,
    confusions,
    disagreements,
    surest,
)
from cflda.tagging.training import Recipe, train_model
from cflda.tagging.words import WordRanker

MOST_CONFUSIONS = 20


def review(
    model: TrainedModel,
    recipe: Recipe,
    ranker: Callable[[], WordRanker],
    batches: Iterable[Batch],
    *,
    most: int,
    training: bool | None,
) -> Review:
    """`training` says that all documents, or none, are the model's training documents."""
    documents: list[Document] = []
    counts: list[csr_matrix] = []
    scored: list[Finding] = []
    for batch in batches:
        documents += batch.documents
        counts.append(batch.views[WORDS])
        if not training:
            scored += _judged(model, batch)
    X = vstack(counts, format="csr") if counts else csr_matrix((0, model.words.n_columns))
    is_training = _is_training(model, X) if training is None else np.full(len(documents), training)
    rows = np.flatnonzero(is_training)
    seen = {id(documents[row]) for row in rows}
    mistakes = [finding for finding in scored if id(finding.document) not in seen]
    suspects = (
        list(_held_out(model, recipe, [documents[row] for row in rows], X[rows])) if seen else []
    )
    row_of = {id(document): row for row, document in enumerate(documents)}

    def explained(finding: Finding) -> Disagreement:
        document, found = finding
        views = {WORDS: X[row_of[id(document)]]}
        batch = Batch(
            [document], views if document.text is None else views_of(model, [document.text])
        )
        tags = {k: v for k, v in (found.lacking | found.doubted).items() if k in model.labels}
        return replace(found, explanation=next(explain_batch(model, ranker, batch, [tags], [{}])))

    pairs = confusions(mistakes + suspects, min(most, MOST_CONFUSIONS))
    return Review(
        list(map(explained, surest(mistakes, most))),
        list(map(explained, surest(suspects, most))),
        [
            Confusion(label, given, count, explained(example))
            for label, given, count, example in pairs
        ],
        len(documents) - len(rows),
        len(rows),
    )


def _is_training(model: TrainedModel, X: csr_matrix) -> np.ndarray:
    if model.training_keys is None:
        LOG.warning(
            "This model is too old to know its training documents. If these are they, give "
            "--training, or training=True."
        )
        return np.zeros(X.shape[0], bool)
    keys = document_keys(X)
    known = np.isin(keys, model.training_keys)
    # A few among many others are chance copies, and too few to learn from.
    is_a_part = 2 * known.sum() > len(known) or 2 * len(set(keys[known])) > len(model.training_keys)
    return known & is_a_part


def _judged(model: TrainedModel, batch: Batch) -> Iterator[Finding]:
    is_calibrated = isinstance(model.estimator, StackedClassifier)
    return _findings(batch.documents, model.labels, score_batch(model, batch), is_calibrated)


def _held_out(
    model: TrainedModel, recipe: Recipe, documents: list[Document], X: csr_matrix
) -> Iterator[Finding]:
    """Train again as the model was trained, in folds, on these documents' present labels."""
    labels = LabelRows()
    for document in documents:
        labels.add(document.labels)
    Y, names = labels.finish()
    tokenizer, texts = model.words.tokenizer, [document.text or "" for document in documents]
    origin = Origin(X, texts, Counting(tokenizer or Tokenizer(), min_documents=2))
    has_texts = model.stack is not None and documents[0].text is not None
    corpus = Corpus(X, Y, model.words.vocabulary, names, tokenizer, origin if has_texts else None)
    if isinstance(model.estimator, StackedClassifier):
        recipe = replace(recipe, ngrams=NGRAMS in model.views, precision=None)
        again, held = train_model(model.name, model.estimator, corpus, recipe, hold_out_all=True)
        if held is not None:
            own = [documents[row] for row in held.rows]
            yield from _findings(own, names, decide_held_out(again, held), is_calibrated=True)
    else:
        for rows, scores, given in cross_validate(model.estimator, corpus, len(documents)):
            own = [documents[row] for row in rows]
            yield from _findings(own, names, Scored(scores, scores, given), is_calibrated=False)


def _findings(
    documents: list[Document], names: list[str], scored: Scored, is_calibrated: bool
) -> Iterator[Finding]:
    chances = scored.scores if is_calibrated else as_chances(scored.scores)
    matrices = (
        as_sparse(m, scored.labels, len(names)) for m in (scored.scores, scored.given, chances)
    )
    return disagreements(documents, names, *matrices)
