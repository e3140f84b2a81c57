"""A target precision is kept, or else refused."""

import math
import warnings

import numpy as np

from cflda.core.held_out import HeldOutTags
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.formats.notes import counted, listed
from cflda.models.stacking.decision_rule import Aim, HeldOut, target_cuts
from cflda.models.stacking.targets import MARGIN_TO_PROMISE, NEVER, sure_precision


def check_targets(aim: Aim, training_set: TrainingSet, parts: list[HeldOutTags]) -> tuple[str, ...]:
    """Refuse targets that held-out documents don't bear out, and return the withheld labels."""
    if not aim.has_target:
        return ()
    too_few = "There are too few labelled documents to check a target precision"
    if not parts:
        raise InputError(f"{too_few}. Label more, or leave the target out.")
    [(rows, scored)] = parts
    Y = training_set.Y[rows]
    held = HeldOut(Y, scored.scores, scored.candidates.truth(Y), scored.candidates)
    is_withheld = np.zeros(Y.shape[1], bool)
    for labels, cut in target_cuts(held, aim):
        is_withheld[labels] = cut.threshold == NEVER
        if cut.threshold == NEVER and aim.precision and labels[0] not in aim.label_precision:
            n_true, best = Y[:, labels].nnz, math.floor(100 * cut.best_precision) / 100
            if sure_precision(n_true, n_true, MARGIN_TO_PROMISE) < aim.precision:
                cause = f"{too_few} of {aim.precision:g}"
            else:
                cause = f"A precision of {aim.precision:g} can't be reached on held-out documents"
            raise InputError(f"{cause}. The best that can be promised is {best:g}.")
    if is_withheld.all():
        raise InputError(
            "No label can be shown to keep its target precision. Label more documents, lower the "
            "targets, or give one target for all labels together."
        )
    withheld = [training_set.label_set.names[label] for label in np.flatnonzero(is_withheld)]
    if withheld:
        warnings.warn(
            f"{counted(len(withheld), 'label')} can't be shown to keep the target precision, and "
            f"will never be given: {listed(withheld, 20)}.",
            stacklevel=5,
        )
    return tuple(withheld)
