"""Scoring labelled documents for a review. A model never judges those that it learned from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, vstack

from cflda.core.model import Model
from cflda.core.training import hold_out
from cflda.features.corpus import Corpus
from cflda.features.matrices import LabelRows
from cflda.features.view import WORDS
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.batches import Batch
from cflda.tagging.explanation import explain_batch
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

MOST_CONFUSIONS = 20
# Copies that learn from less of the training set than this doubt labels for what they lack.
LEAST_SHARE = 0.8


def review(model: Model, batches: Iterable[Batch], *, most: int, training: bool | None) -> Review:
    """`training` says that all documents, or none, are the model's training documents."""
    documents: list[Document] = []
    counts: list[csr_matrix] = []
    scored: list[Finding] = []
    for batch in batches:
        documents += batch.documents
        counts.append(batch.views[WORDS])
        if not training:
            scored += _findings(model, batch.documents, model.labels, model.decide(batch.views))
    X = vstack(counts, format="csr") if counts else csr_matrix((0, model.words.n_columns))
    rows, is_whole = _training_rows(model, X, [document.text for document in documents], training)
    seen = {id(documents[row]) for row in rows}
    mistakes = [finding for finding in scored if id(finding.document) not in seen]
    suspects = list(_held_out(model, [documents[row] for row in rows], X[rows])) if is_whole else []
    row_of = {id(document): row for row, document in enumerate(documents)}

    def explained(finding: Finding) -> Disagreement:
        document, found = finding
        views = {WORDS: X[row_of[id(document)]]}
        batch = Batch([document], views if document.text is None else model.read([document.text]))
        tags = {k: v for k, v in (found.lacking | found.doubted).items() if k in model.labels}
        return replace(found, explanation=next(explain_batch(model, batch, [tags], [{}])))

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


def _training_rows(
    model: Model, X: csr_matrix, texts: list[str | None], training: bool | None
) -> tuple[np.ndarray, bool]:
    """The rows that are training documents, and whether they are enough to train again."""
    rows, (keys, trained) = np.arange(len(texts) if training else 0), model.keys(X, texts)
    if trained is None and training is None:
        LOG.warning(
            "This model is too old to know its training documents. If these are they, give "
            "--training, or training=True."
        )
    if trained is None or training is False:
        return rows, len(rows) > 0
    known = np.isin(keys, trained)
    n_distinct = len(set(keys[known].tolist()))
    # A few among many others are chance copies.
    if 2 * known.sum() <= len(known) and 2 * n_distinct <= len(trained):
        return rows, len(rows) > 0
    if not (is_whole := n_distinct >= LEAST_SHARE * len(trained)):
        LOG.warning(
            f"Only {n_distinct:,} of the model's {len(trained):,} training texts are here, so no "
            "label of theirs is doubted. That needs the whole training set."
        )
    return rows if training else np.flatnonzero(known), is_whole


def _held_out(model: Model, documents: list[Document], X: csr_matrix) -> Iterator[Finding]:
    """Train again as the model was trained, in folds, on these documents' present labels."""
    labels, specification = LabelRows(), model.specification
    for document in documents:
        labels.add(document.labels)
    Y, names = labels.finish()
    words, texts = model.words, [document.text or "" for document in documents]
    has_texts = words.tokenizer is not None and documents[0].text is not None
    blanks, groups = [own.is_blank for own in documents], [own.group for own in documents]
    has_groups = any(group is not None for group in groups)
    if not has_groups and model.held_out and model.held_out.held_out_by == "groups":
        LOG.warning(
            "Training held out whole groups, but these documents have none, so fewer labels may be "
            "doubted. Name their column with --group-column, or group_column."
        )
    corpus = Corpus(
        X,
        Y,
        words.vocabulary,
        names,
        words.tokenizer,
        texts if has_texts else None,
        specification.counting,
        blank_rows=np.array(blanks) if any(blanks) else None,
        groups=groups if has_groups else None,
    )
    prepared, parts = hold_out(specification, corpus, len(documents), model.n_jobs)
    names = list(prepared.training_set.label_set.names)
    for held, scored in parts:
        # A copy that training left out is judged by the scores of the text that stands for it.
        place_of = np.full(len(prepared.training_set) + 1, -1)
        place_of[held] = np.arange(len(held))
        places = place_of[prepared.places]
        judged = [documents[row] for row in np.flatnonzero(places >= 0)]
        yield from _findings(model, judged, names, scored, places[places >= 0])


def _findings(
    model: Model,
    documents: list[Document],
    names: list[str],
    scored: Scored,
    rows: Any = slice(None),
) -> Iterator[Finding]:
    chances = scored.scores if model.predictor.has_probabilities else as_chances(scored.scores)
    matrices = (
        scored.candidates.sparse(each)[rows] for each in (scored.scores, scored.given, chances)
    )
    return disagreements(documents, names, *matrices)
