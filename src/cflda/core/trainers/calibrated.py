"""What the trainers of probabilities share."""

from abc import abstractmethod

from cflda.checks import check_choice, suggestion
from cflda.core.held_out import HeldOutTags
from cflda.core.trainers.base import Trained, Trainer
from cflda.core.trainers.promises import check_targets
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.sentences import SENTENCES, SentenceView
from cflda.features.view import View
from cflda.formats.notes import LOG
from cflda.models.likeness.examples import sample
from cflda.models.likeness.few_examples import MOST_UNLABELLED
from cflda.models.stacking.decision_rule import THRESHOLDS, Aim

FLOOR = 0.2  # of a one-label text's total probability, where likeness does the withholding


class CalibratedTrainer(Trainer):
    """Learns its probabilities from held-out documents, and so has their scores for free."""

    def parameters(self) -> set[str]:
        rule = {"precision", "one_label", "optimize"}
        return {"ngrams", "descriptions", "encoder", "unlabelled", *rule}

    def fit(self, training_set: TrainingSet) -> Trained:
        trained = self.fit_holding_out(training_set, enough=0)
        withheld = check_targets(self.aim(training_set), training_set, trained.held_out or [])
        if not trained.held_out:
            LOG.warning(
                "There are too few labelled documents to estimate the accuracy or to calibrate. "
                "The scores rank the labels, but are rough as probabilities."
            )
        return trained._replace(withheld=withheld)

    def hold_out(self, training_set: TrainingSet, enough: int) -> list[HeldOutTags]:
        return self.fit_holding_out(training_set, enough).held_out or []

    @abstractmethod
    def fit_holding_out(self, training_set: TrainingSet, enough: int) -> Trained:
        """`fit`, with held-out scores for at least `enough` documents if there are so many."""

    def aim(self, training_set: TrainingSet) -> Aim:
        """What the decision rule is chosen for."""
        optimize = self.specification.estimator_params.get("optimize", "micro")
        check_choice("optimize", optimize, THRESHOLDS)
        precision, one_label = self.specification.precision, self.gives_one_label(training_set)
        labels, targets = training_set.label_set, {}
        for spelling, target in self.specification.label_precision.items():
            if (label := labels.find(spelling)) is None:
                hint = suggestion(spelling, labels.names[:100])
                raise InputError(
                    f"There is a target precision for {spelling!r}, which is no label. {hint}"
                )
            targets[labels.names.index(label)] = target
        return Aim(optimize, precision, one_label, targets, training_set.Y.getnnz(axis=0))

    def gives_one_label(self, training_set: TrainingSet) -> bool:
        if self.specification.one_label is not None:
            return self.specification.one_label
        return self.specification.precision is None and training_set.has_one_label_each

    def labels_compete(self, training_set: TrainingSet) -> bool:
        """Whether a text's probabilities should add up to 1."""
        said = self.specification.one_label
        has_one_label = training_set.has_one_label_each if said is None else said
        return has_one_label and len(training_set.label_set.names) > 1

    def encoder_views(self) -> dict[str, View]:
        """The view of sentence vectors, if there is an encoder."""
        encoder = self.specification.encoder
        return {SENTENCES: SentenceView.of(encoder)} if encoder else {}

    @property
    def sampling_seed(self) -> int:
        seed = self.specification.estimator_params["random_state"]
        return seed if isinstance(seed, int) and seed > 0 else 0

    def unlabelled_sample(self, training_set: TrainingSet) -> list[str]:
        texts = training_set.unlabelled
        return [texts[row] for row in sample(len(texts), MOST_UNLABELLED, self.sampling_seed)]
