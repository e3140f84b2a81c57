"""Training one estimator on word counts."""

from cflda.core.predictors.estimator import EstimatorPredictor
from cflda.core.trainers.base import Trained, Trainer
from cflda.core.training_set import TrainingSet
from cflda.models.fitted import FittedEstimator
from cflda.progress import step, watched


class EstimatorTrainer(Trainer):
    """Fits the specification's estimator as it is."""

    name, predictor = "estimator", EstimatorPredictor

    def parameters(self) -> set[str]:
        heeded = {"model", "ngrams", *self.specification.estimator_params}  # It reads no n-grams.
        return heeded if self.specification.one_label else heeded | {"one_label"}

    def fit(self, training_set: TrainingSet) -> Trained:
        estimator = self.specification.make_estimator(self.n_jobs)
        advance = step("Training", 1)
        with watched(False):
            estimator.fit(training_set.X, training_set.Y)
        advance()
        return Trained(EstimatorPredictor(training_set.words, {}, FittedEstimator.of(estimator)))
