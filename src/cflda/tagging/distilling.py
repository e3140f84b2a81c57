"""Distilling: a tagger labels a pool of texts, and a quick one with no encoder learns from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from cflda.core.model import Model
from cflda.core.specification import Specification
from cflda.core.student import Lessons, teach
from cflda.errors import InputError
from cflda.features.copies import document_keys, text_keys
from cflda.features.matrices import LabelRows
from cflda.features.near_copies import compare_texts, resembles
from cflda.features.sentences import remembering
from cflda.features.view import WORDS
from cflda.formats.notes import LOG, counted, listed
from cflda.models.likeness.examples import sample
from cflda.models.registry import DEFAULT_MODEL
from cflda.progress import step
from cflda.tagging.batches import batch_size
from cflda.tagging.inputs import Texts, labelled_batches, plain_texts, text_batches

MOST_LABELS, MOST_TEXTS, MOST_PAIRS = 2000, 200_000, 50_000_000
FEWEST_TEXTS, ENOUGH_TEXTS, ENOUGH_A_LABEL = 40, 500, 20


def distill(teacher: Model, texts: Texts, labelled: Any, precision: float | None) -> Model:
    """The student has the teacher's labels and tree, and its way to prepare a text."""
    specification = _students(teacher, precision)
    if len(teacher.labels) > MOST_LABELS:
        raise InputError(
            f"A student takes at most {MOST_LABELS:,} labels. For more, tag the texts, and train a "
            "model with no encoder on those tags."
        )
    with remembering(teacher.n_jobs):
        true_texts, truth, is_fair, blanks = _true_labels(teacher, labelled)
        if (specification.precision or specification.label_precision) and not is_fair.any():
            raise InputError(
                "A target precision needs true labels to check it, on documents that the teacher "
                "wasn't trained on. Give such labelled documents, or a teacher with no target."
            )
        pool = _pool(teacher, plain_texts(texts, teacher.text_columns) + blanks, true_texts)
        chances, tags = _teachers_opinion(teacher, pool)
    own_parts = list(teacher.own_parts([*true_texts, *pool]))
    chances, tags = np.vstack([truth, chances], dtype=np.float32), np.vstack([truth, tags])
    lessons = Lessons(own_parts, chances, tags, len(true_texts), is_fair)
    one_label = teacher.predictor.gives_one_label
    if one_label:
        lessons.chances[:] /= chances.sum(axis=1, keepdims=True).clip(1)
    predictor, agreement, held_out = teach(lessons, specification, teacher.label_set, one_label)

    # What the teacher learned from is no fair test of the student either.
    keys = [teacher.text_keys, text_keys(true_texts)]
    sketches = [
        teacher.sketch,
        compare_texts(own_parts[: len(true_texts)])[2] if true_texts else None,
    ]
    return replace(
        teacher,
        specification=specification,
        predictor=predictor,
        trainer="student",
        trainer_reason=f"it was distilled from {counted(len(pool), 'text')}",
        documents=len(true_texts),
        held_out=held_out,
        agreement=agreement,
        word_keys=np.unique(document_keys(predictor.words.transform(true_texts))),
        text_keys=_united(keys),
        sketch=_united(sketches),
        cflda_version=Model.cflda_version,
    )


def _students(teacher: Model, precision: float | None) -> Specification:
    """Training it again gives the default model, with no encoder."""
    given = teacher.specification
    kept = {name: getattr(given, name) for name in ("descriptions", "parents", "one_label")}
    seed = given.estimator_params["random_state"]
    targets = {None: given.precision if precision is None else precision} | given.label_precision
    student = Specification.of(DEFAULT_MODEL).changed(**kept, random_state=seed, precision=targets)
    return replace(student, counting=given.counting)


def _true_labels(
    teacher: Model, labelled: Any
) -> tuple[list[str], np.ndarray, np.ndarray, list[str]]:
    """The texts, their labels, which of them are new to the teacher, and the texts left blank."""
    texts, blanks, rows, is_fair = list[str](), list[str](), LabelRows(teacher.labels), list[bool]()
    is_pair = isinstance(labelled, tuple | list) and len(labelled) == 2
    given = labelled if is_pair else (labelled, None)
    for batch in () if labelled is None else labelled_batches(teacher, given[0], given[1], None):
        if None in batch.texts:
            raise InputError("The labelled documents must be texts, not word counts.")
        own = [text or "" for text in batch.texts]
        is_seen = teacher.recognises(batch.views[WORDS], own)
        is_seen |= teacher.word_keys is None  # It is too old to know, so it may have seen any.
        if teacher.sketch is not None:
            is_seen |= resembles(teacher.sketch, teacher.own_parts(own))
        for document, text, seen in zip(batch.documents, own, is_seen.tolist(), strict=True):
            if document.is_blank and teacher.specification.blank_labels != "none":
                blanks.append(text)
            else:
                texts.append(text)
                is_fair.append(not seen)
                rows.add(document.labels)
    Y, names = rows.finish()
    if unknown := names[len(teacher.labels) :]:
        raise InputError(f"A student keeps its teacher's labels, which lack {listed(unknown)}.")
    Y = teacher.hierarchy.most_specific(Y) if teacher.predictor.gives_one_label else Y
    return texts, Y.toarray() > 0, np.array(is_fair, bool), blanks


def _pool(teacher: Model, texts: list[str], labelled: list[str]) -> list[str]:
    """The distinct texts that have no true labels."""
    keys, firsts = np.unique(text_keys(texts), return_index=True)
    rows = np.sort(firsts[(keys != 0) & ~np.isin(keys, text_keys(labelled))])
    enough = max(ENOUGH_TEXTS, ENOUGH_A_LABEL * len(teacher.labels))
    has = f"The pool has {counted(len(rows), 'distinct unlabelled text')}"
    if len(rows) < FEWEST_TEXTS:
        raise InputError(f"{has}, which is too small to distil from. Give {enough:,} or more.")
    if len(rows) < enough:
        LOG.warning(f"{has}, which is small: expect a weak student. Give {enough:,} or more.")
    most = min(MOST_TEXTS, MOST_PAIRS // len(teacher.labels))
    if len(rows) > most:
        LOG.info(f"{has}. The student learns from a random {most:,} of them.")
    return [texts[row] for row in rows[sample(len(rows), most, 0)]]


def _teachers_opinion(teacher: Model, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Its probabilities and its tags, before a tree changes them. Other scores teach nothing."""
    advance, chances, tags = step("Tagging the pool", -(-len(texts) // batch_size(teacher))), [], []
    for batch in text_batches(teacher, texts):
        scores, _, given, candidates = teacher.predictor.decide(batch.views, teacher.n_jobs)
        tags.append(candidates.dense(given))
        own = candidates.dense(scores) if teacher.predictor.has_probabilities else tags[-1]
        chances.append(own.astype(np.float32))
        advance()
    return np.vstack(chances), np.vstack(tags)


def _united(keys: list[np.ndarray | None]) -> np.ndarray:
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *(k for k in keys if k is not None)]))
