"""From a specification and a training set, through a trainer, to a model with its predictor."""
