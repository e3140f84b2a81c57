"""From a specification and a corpus to a model. All that trains a tagger comes here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cflda.core.held_out import HeldOutTags, estimate
from cflda.core.hierarchy import Hierarchy
from cflda.core.model import Model
from cflda.core.preparation import Prepared, prepare
from cflda.core.specification import Specification
from cflda.core.trainers.base import Trainer
from cflda.core.trainers.choice import choose_trainer
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.collect import recounted
from cflda.features.copies import document_keys, text_keys
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.idle_words import IdleWords
from cflda.features.sentences import SENTENCES, remembering
from cflda.features.tokenizer import Tokenizer
from cflda.formats.notes import LOG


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
    specification, prepared = _prepared(specification, corpus, unlabelled)
    training_set, labelled = prepared.training_set, prepared.labelled
    trainer, reason = choose_trainer(specification, training_set, n_jobs)
    if unlabelled and "unlabelled" not in trainer.parameters():
        cause = f"The trainer {trainer.name} learns nothing from unlabelled texts"
        raise InputError(f"{cause}. Leave them out, or train the default model.")
    with remembering(n_jobs):
        predictor, held_out, withheld = trainer.fit(training_set)
        if held_out is None and enough:
            held_out = trainer.hold_out(training_set, enough)
    estimated = estimate(prepared, held_out and _in_tree(trainer, training_set, held_out))
    if sentences := predictor.views.get(SENTENCES):
        specification = replace(specification, encoder=sentences.name)  # type: ignore[attr-defined]
    texts = labelled.texts
    return Model(
        specification,
        training_set.label_set,
        predictor,
        trainer.name,
        reason,
        documents=labelled.X.shape[0],
        held_out=estimated and replace(estimated, withheld_labels=list(withheld)),
        text_columns=corpus.text_columns,
        group_column=corpus.group_column,
        word_keys=np.unique(document_keys(labelled.X)),
        text_keys=None if texts is None else np.unique(text_keys(texts)),
        sketch=prepared.sketch,
        boilerplate=prepared.boilerplate,
        idle_words=_idle_words(specification, training_set),
        n_jobs=n_jobs,
    )


def hold_out(
    specification: Specification, corpus: Corpus, enough: int, n_jobs: int | None
) -> tuple[Prepared, list[HeldOutTags]]:
    """The training set, and tags for `enough` of its documents by models that never saw them."""
    specification, prepared = _prepared(specification, corpus, ())
    training_set = prepared.training_set
    trainer, _ = choose_trainer(specification, training_set, n_jobs)
    with remembering(n_jobs):
        return prepared, _in_tree(trainer, training_set, trainer.hold_out(training_set, enough))


def _idle_words(specification: Specification, training_set: TrainingSet) -> IdleWords | None:
    """A user's own parts may find evidence where the words have none."""
    is_plain = Tokenizer.is_plain(specification.counting.tokenizer) and not specification.scorers
    if training_set.texts is None or not is_plain:
        return None
    counts = training_set.words, training_set.X, training_set.Y
    return IdleWords.learn(*counts, training_set.texts, training_set.label_set.names)


def _in_tree(
    trainer: Trainer, training_set: TrainingSet, parts: list[HeldOutTags]
) -> list[HeldOutTags]:
    """Held-out tags as the model would give them."""
    hierarchy, one_label = Hierarchy(training_set.label_set), trainer.gives_one_label(training_set)
    return [HeldOutTags(rows, hierarchy.applied(scored, one_label)) for rows, scored in parts]


def _prepared(
    specification: Specification, corpus: Corpus, unlabelled: Sequence[str]
) -> tuple[Specification, Prepared]:
    """The specification as it applies to this corpus, and the training set."""
    specification.check_complete()
    counting = corpus.counting or Counting(corpus.tokenizer or Tokenizer())
    if counting == Counting() != specification.counting:
        counting, corpus = specification.counting, recounted(corpus, specification.counting)
    elif specification.counting not in (counting, Counting()):
        LOG.warning("The options with which the corpus was counted replace the tagger's.")
    prepared = prepare(corpus, specification, unlabelled)
    labels = prepared.training_set.label_set
    of_labels: Any = {"descriptions": dict(labels.descriptions), "parents": dict(labels.parents)}
    specification = replace(specification, counting=counting, **of_labels)
    if labels.parents:
        prepared = prepared._replace(training_set=_for_tree(specification, prepared.training_set))
    return specification, prepared


def _for_tree(specification: Specification, training_set: TrainingSet) -> TrainingSet:
    """A child's documents are its parents' too.

    Where a text has one label, the labels compete. A parent then has its children's probabilities
    added to its own, and their documents mustn't count a second time.
    """
    hierarchy, (trainer, _) = Hierarchy(training_set.label_set), choose_trainer(specification, None)
    specific = replace(training_set, Y=hierarchy.most_specific(training_set.Y))
    if trainer.gives_one_label(specific):
        return specific
    return replace(training_set, Y=hierarchy.closed(training_set.Y))
