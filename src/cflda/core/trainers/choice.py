"""Which trainer makes a model, and why. Nothing else asks what kind a model is."""

import numpy as np

from cflda.checks import check_choice
from cflda.core.specification import Specification
from cflda.core.trainers.base import Trainer
from cflda.core.trainers.estimator import EstimatorTrainer
from cflda.core.trainers.few_examples import FewExamplesTrainer
from cflda.core.trainers.stack import StackTrainer
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.models.likeness.learners import label_texts

# Importing a trainer here also lets a model file name its predictor.
TRAINERS: list[type[Trainer]] = [EstimatorTrainer, StackTrainer, FewExamplesTrainer]

# On training parts, a full stack draws level with the model for few examples at so many documents
# a label, and later with an encoder. Its held-out scores can't tell: below that they are too high.
LEVEL_AT, LEVEL_WITH_ENCODER_AT = 8, 12
LEVEL_WITH_POOL_AT = 20  # A stack learns nothing from unlabelled texts.
FEWEST, FEWEST_WITH_ENCODER = 100, 300  # documents in all, for a full stack's decision stage


def choose_trainer(
    specification: Specification, training_set: TrainingSet | None, n_jobs: int | None = None
) -> tuple[Trainer, str]:
    """The trainer, and the reason for it. Raises `InputError` if it would ignore what was given.

    With no training set yet, it is the trainer that many documents would get.
    """
    from cflda.models.stacking.estimator import StackedClassifier  # as training will

    name, estimator = specification.name, specification.make_estimator()
    is_stack, few = isinstance(estimator, StackedClassifier), FewExamplesTrainer(specification)
    kind: type[Trainer] = StackTrainer
    if specification.trainer is not None:
        by_name = {trainer.name: trainer for trainer in TRAINERS}
        check_choice("trainer", specification.trainer, by_name)
        kind, reason = by_name[specification.trainer], "it was asked for"
    elif not is_stack:
        kind, reason = EstimatorTrainer, f"{name} is a single estimator"
    elif ignored := few.ignored():
        reason = (
            f"{name} is a stack" if "model" in ignored else f"only a stack heeds {_joined(ignored)}"
        )
    elif training_set is None or training_set.texts is None:
        reason = "the documents are word counts"
    else:
        is_few, reason = _has_few_examples(specification, training_set)
        kind = FewExamplesTrainer if is_few else StackTrainer

    trainer = kind(specification, n_jobs)
    if kind is StackTrainer and not is_stack:
        raise InputError(f"{name} is not a stack, so it can't use the trainer {kind.name}.")
    if ignored := trainer.ignored():
        hint = f"{name} is not a stack: try fused."
        if is_stack or specification.trainer:
            hint = "Leave that out."
        raise InputError(f"The trainer {kind.name} would ignore {_joined(ignored)}. {hint}")
    if training_set is not None and not len(training_set) and kind is not FewExamplesTrainer:
        raise InputError(
            "No training document has a label, and only the trainer few-examples needs none. "
            f"This model needs the trainer {kind.name}, as {reason}."
        )
    return trainer, reason


def _has_few_examples(specification: Specification, training_set: TrainingSet) -> tuple[bool, str]:
    """Whether the model for few examples will do better than a full stack, and the figures."""
    Y, n_documents = training_set.Y, len(training_set)
    if not n_documents:
        return True, "there are no labelled documents"
    a_label = Y.nnz / max(np.count_nonzero(Y.getnnz(axis=0)), 1)
    figures = f"there are {n_documents:,} documents, {a_label:,.1f} a label"
    if n_documents > FewExamplesTrainer.most_documents(training_set):
        return False, figures
    if specification.encoder:
        has_pool = len(training_set.unlabelled) > n_documents and training_set.has_one_label_each
        level = LEVEL_WITH_POOL_AT if has_pool else LEVEL_WITH_ENCODER_AT
        return a_label < level or n_documents < FEWEST_WITH_ENCODER, figures
    names = list(filter(None, label_texts(training_set.label_set)))
    if not (names or training_set.unlabelled):
        return False, "the labels' names are no words, and there are no unlabelled texts"
    # Where no text has a word of any name, a full stack's SVM is better at finding the signs.
    is_early = n_documents < FEWEST and training_set.words.transform(names).nnz > 0
    return a_label < LEVEL_AT or is_early, figures


def _joined(names: list[str]) -> str:
    return " and ".join(names)
