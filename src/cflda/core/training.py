"""From a specification and a corpus to a model. All that trains a tagger comes here."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cflda.core.held_out import HeldOutTags, estimate
from cflda.core.model import Model
from cflda.core.specification import Specification
from cflda.core.trainers.choice import choose_trainer
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.collect import recounted
from cflda.features.copies import document_keys, text_keys
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.sentences import SENTENCES, encoding
from cflda.features.tokenizer import Tokenizer
from cflda.formats.notes import LOG
from cflda.models.stacking.decision_rule import sure_precision


def train(
    specification: Specification,
    corpus: Corpus,
    unlabelled: Sequence[str] = (),
    n_jobs: int | None = None,
    enough: int = 0,
) -> Model:
    """Train the model that the specification describes, and estimate its accuracy.

    A trainer that holds out no documents by itself is only asked to if `enough` says how many.
    """
    specification, training_set = _prepared(specification, corpus, unlabelled)
    trainer, reason = choose_trainer(specification, training_set, n_jobs)
    if unlabelled and "unlabelled" not in trainer.parameters():
        cause = f"The trainer {trainer.name} learns nothing from unlabelled texts"
        raise InputError(f"{cause}. Leave them out, or train the default model.")
    with encoding(cached=True, memory={}, n_jobs=n_jobs):
        predictor, held_out = trainer.fit(training_set)
        if held_out is None and enough:
            held_out = trainer.hold_out(training_set, enough)
        elif held_out is not None:
            _tell_of_limits(specification, training_set, held_out)
    if sentences := predictor.views.get(SENTENCES):
        specification = replace(specification, encoder=sentences.name)  # type: ignore[attr-defined]
    texts = training_set.texts
    return Model(
        specification,
        training_set.label_set,
        predictor,
        trainer.name,
        reason,
        documents=len(training_set),
        held_out=estimate(training_set, held_out),
        text_columns=corpus.text_columns,
        word_keys=np.unique(document_keys(training_set.X)),
        text_keys=None if texts is None else np.unique(text_keys(texts)),
        n_jobs=n_jobs,
    )


def hold_out(
    specification: Specification, corpus: Corpus, enough: int, n_jobs: int | None
) -> tuple[TrainingSet, list[HeldOutTags]]:
    """The training set, and tags for `enough` of its documents by models that never saw them."""
    specification, training_set = _prepared(specification, corpus, ())
    trainer, _ = choose_trainer(specification, training_set, n_jobs)
    with encoding(cached=True, memory={}, n_jobs=n_jobs):
        return training_set, trainer.hold_out(training_set, enough)


def _prepared(
    specification: Specification, corpus: Corpus, unlabelled: Sequence[str]
) -> tuple[Specification, TrainingSet]:
    """The specification as it applies to this corpus, and the training set."""
    specification.check_complete()
    counting = corpus.counting or Counting(corpus.tokenizer or Tokenizer())
    if counting == Counting() != specification.counting:
        counting, corpus = specification.counting, recounted(corpus, specification.counting)
    elif specification.counting not in (counting, Counting()):
        LOG.warning("The options with which the corpus was counted replace the tagger's.")
    training_set = TrainingSet.of(corpus, specification, unlabelled)
    descriptions = dict(training_set.label_set.descriptions)
    return replace(specification, counting=counting, descriptions=descriptions), training_set


def _tell_of_limits(
    specification: Specification, training_set: TrainingSet, parts: list[HeldOutTags]
) -> None:
    if not parts:
        LOG.warning(
            "There are too few labelled documents to estimate the accuracy or to calibrate. "
            "The scores rank the labels, but are rough as probabilities."
        )
    Y, precision = training_set.Y, specification.precision
    right = sum((tags.given & tags.candidates.truth(Y[rows])).sum() for rows, tags in parts)
    n_given = sum(tags.given.sum() for _, tags in parts)
    if precision and (not parts or sure_precision(right, n_given) < precision):
        warnings.warn(
            f"A precision of {precision:g} can't be reached on held-out documents. "
            "The thresholds are the most precise that were found.",
            stacklevel=4,
        )
