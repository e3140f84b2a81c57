"""Making a review: a model's mistakes on new documents, and doubts about its training labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, vstack

from cflda.core.model import Model
from cflda.features.corpus import Corpus
from cflda.features.matrices import LabelRows
from cflda.features.sentences import remembering
from cflda.features.view import WORDS
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.batches import EVERY_DOCUMENT, Batch, corpus_batches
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
from cflda.tagging.suspects import HeldOutReview, model_without, review_held_out

MOST_MISTAKES, MOST_CONFUSIONS = 100, 20
# Copies that learn from less of the training set than this doubt labels for what they lack.
LEAST_SHARE = 0.8


def review(
    model: Model, batches: Iterable[Batch], *, most: int | None, training: bool | None
) -> Review:
    """`training` says that all documents, or none, are the model's training documents."""
    documents: list[Document] = []
    counts: list[csr_matrix] = []
    scored: list[Finding] = []
    for batch in batches:
        documents += batch.documents
        counts.append(batch.views[WORDS])
        if not training:
            scored += _findings(model, batch.documents, model.decide(batch.views))
    X = vstack(counts, format="csr") if counts else csr_matrix((0, model.words.n_columns))
    rows, is_whole = _training_rows(model, X, [document.text for document in documents], training)
    seen = {id(documents[row]) for row in rows}
    mistakes = [finding for finding in scored if id(finding.document) not in seen]
    row_of = {id(document): row for row, document in enumerate(documents)}

    def corpus_of(some: list[Document]) -> Corpus:
        return _corpus(model, some, X[[row_of[id(document)] for document in some]])

    def judged_by(judge: Model, findings: list[Finding]) -> dict[int, Disagreement]:
        some = list({id(each.document): each.document for each in findings}.values())
        return dict(_explained(judge, some, corpus_of(some))) if some else {}

    held, trained_on = HeldOutReview([], [], []), [documents[row] for row in rows]
    with remembering(model.n_jobs):
        if is_whole:
            _check_groups(model, trained_on)
            held = review_held_out(model, corpus := corpus_of(trained_on), trained_on)
        mistakes_shown = surest(mistakes, most or MOST_MISTAKES)
        pairs = confusions(mistakes + held.findings, min(most or MOST_CONFUSIONS, MOST_CONFUSIONS))
        examples = [example for *_, example in pairs]
        new = [each for each in mistakes_shown + examples if id(each.document) not in seen]
        explained = judged_by(model, new)
        # The folds' models are gone. One more, which learns from none of the documents in
        # question, gives a second opinion on them, and its reasons.
        if old := [each for each in held.suspects + examples if id(each.document) in seen]:
            places = rows.searchsorted([row_of[id(each.document)] for each in old]).tolist()
            judge = model_without(model, corpus, places)
            explained |= judged_by(judge, old) if judge else {}

    def upheld(findings: list[Finding]) -> list[Disagreement]:
        return [
            replace(second, surprise=first.surprise)
            for document, first in findings
            if (second := explained.get(id(document)))
            and (first.doubted.keys() & second.doubted or first.lacking.keys() & second.lacking)
        ]

    return Review(
        upheld(mistakes_shown),
        upheld(surest(held.suspects, len(held.suspects)))[:most],
        [Confusion(*pair[:3], case) for pair in pairs for case in upheld([pair[3]])],
        len(documents) - len(rows),
        len(rows),
        held.unjudged_labels,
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


def _corpus(model: Model, documents: list[Document], X: csr_matrix) -> Corpus:
    labels = LabelRows()
    for document in documents:
        labels.add(document.labels)
    Y, names = labels.finish()
    words, texts = model.words, [document.text or "" for document in documents]
    has_texts = words.tokenizer is not None and documents[0].text is not None
    blanks, groups = [own.is_blank for own in documents], [own.group for own in documents]
    return Corpus(
        X,
        Y,
        words.vocabulary,
        names,
        words.tokenizer,
        texts if has_texts else None,
        model.specification.counting,
        blank_rows=np.array(blanks) if any(blanks) else None,
        groups=groups if any(group is not None for group in groups) else None,
    )


def _check_groups(model: Model, documents: list[Document]) -> None:
    has_groups = any(document.group is not None for document in documents)
    if not has_groups and model.held_out and model.held_out.held_out_by == "groups":
        LOG.warning(
            "Training held out whole groups, but these documents have none, so fewer labels may be "
            "doubted. Name their column with --group-column, or group_column."
        )


def _explained(
    model: Model, documents: list[Document], corpus: Corpus
) -> Iterator[tuple[int, Disagreement]]:
    """By the identity of each document that the model disagrees with. The corpus has the same."""
    for batch in corpus_batches(model, corpus, EVERY_DOCUMENT):
        own = [documents[document.line - 1] for document in batch.documents]
        found = {id(d): each for d, each in _findings(model, own, model.decide(batch.views))}
        questioned = [e.lacking | e.doubted if (e := found.get(id(d))) else {} for d in own]
        tags = [{k: v for k, v in each.items() if k in model.labels} for each in questioned]
        whys = explain_batch(model, batch._replace(documents=own), tags, [{}] * len(own))
        for document, why in zip(own, whys, strict=True):
            if id(document) in found:
                yield id(document), replace(found[id(document)], explanation=why)


def _findings(model: Model, documents: list[Document], scored: Scored) -> Iterator[Finding]:
    chances = scored.scores if model.predictor.has_probabilities else as_chances(scored.scores)
    matrices = map(scored.candidates.sparse, (scored.scores, scored.given, chances))
    return disagreements(documents, model.labels, *matrices)
