"""Training from a few labelled documents, or from the labels' names alone."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.held_out import HeldOutTags
from cflda.core.predictors.stack import TextStackPredictor
from cflda.core.trainers.base import Trained
from cflda.core.trainers.calibrated import FLOOR, CalibratedTrainer
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.counting import Counting
from cflda.features.ngram_cosines import CosineNgramView
from cflda.features.ngrams import NGRAMS
from cflda.features.view import View
from cflda.features.words import WordView
from cflda.models.likeness.familiar import FamiliarTexts
from cflda.models.likeness.few_examples import fit_few, tells_of_new_texts
from cflda.models.likeness.learners import label_rows, label_texts
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Aim, DecisionRule, HeldOut, choose_rule
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.stack import Panel, Stack

MOST_DOCUMENTS, MOST_PAIRS = 2000, 2_000_000  # that the regression takes
FEWEST_TO_ESTIMATE = 30  # documents, of which this share must be fair trials
LEAST_FAIR_SHARE = 0.75
GUESSED_THRESHOLD = 0.15  # where nothing can be estimated


class FewExamplesTrainer(CalibratedTrainer):
    """Kernel ridge regression on n-grams and sentence vectors, starting from the labels' names."""

    name, predictor = "few-examples", TextStackPredictor

    def parameters(self) -> set[str]:
        heeded = super().parameters()
        if not self.specification.encoder:  # It has only the n-grams to read.
            heeded.remove("ngrams")
        if self.specification.estimator_params.get("shortlist") is None:  # It scores every label.
            heeded.add("shortlist")
        return heeded

    @staticmethod
    def most_documents(training_set: TrainingSet) -> int:
        return min(MOST_DOCUMENTS, MOST_PAIRS // training_set.Y.shape[1])

    def fit_holding_out(self, training_set: TrainingSet, enough: int) -> Trained:
        """Every document is left out in turn."""
        texts, Y, seed = training_set.texts, training_set.Y, self.sampling_seed
        if texts is None or len(texts) > self.most_documents(training_set):
            most = self.most_documents(training_set)
            raise InputError(f"The trainer {self.name} needs texts, and takes at most {most:,}.")
        # The copies of a text are one example, with all their labels.
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        examples, example_of = list(places), np.array([places[text] for text in texts], int)
        copies = np.arange(len(examples))[:, None] == example_of
        unlabelled = self.unlabelled_sample(training_set)
        words = training_set.words if texts else self._words_of_labels(training_set)
        views = self._views(training_set, [*examples, *unlabelled])
        X = {name: view.transform(examples) for name, view in views.items()}
        others = {name: view.transform(unlabelled) for name, view in views.items()}
        names = {name: label_rows(view, training_set.label_set) for name, view in views.items()}
        one_label = self.labels_compete(training_set)
        fit = fit_few(X, csr_matrix(copies) @ Y, names, others, one_label, seed)

        n_labels, truth = Y.shape[1], Y.toarray() > 0
        held = HeldOut(Y, fit.left_out[example_of], truth, Candidates(n_labels))
        n_fair = tells_of_new_texts(copies @ truth).sum()
        can_estimate = n_fair >= max(FEWEST_TO_ESTIMATE, LEAST_FAIR_SHARE * len(examples))
        aim = self.aim(training_set)
        rule = _chosen_rule(held, aim) if can_estimate else _guessed_rule(n_labels, aim)
        no_words = np.zeros(words.n_columns)
        panel = Panel(
            AllLabels(n_labels), fit.scorers, [*fit.views], np.ones(n_labels), no_words, "raw"
        )
        first = next(iter(views))
        off_topic = FamiliarTexts.learn(first, [X[first], others[first]], names[first], seed)
        predictor = TextStackPredictor(words, views, Stack(panel, fit.stage, rule, off_topic))
        tags = HeldOutTags(np.arange(len(texts)), rule.decide(held.probabilities, held.candidates))
        return Trained(predictor, [tags] if can_estimate else [])

    def _views(self, training_set: TrainingSet, texts: list[str]) -> dict[str, View]:
        views = self.encoder_views()
        if self.specification.ngrams:
            everything = [*texts, *filter(None, label_texts(training_set.label_set))]
            views[NGRAMS] = CosineNgramView.learn(everything, self.specification.counting)[0]
        return views

    def _words_of_labels(self, training_set: TrainingSet) -> WordView:
        counting = Counting(self.specification.counting.tokenizer)
        words, _ = WordView.learn(label_texts(training_set.label_set), counting)
        if not words.vocabulary:
            raise InputError(
                "With no documents, the labels need names or descriptions that are words."
            )
        return words


def _chosen_rule(held: HeldOut, aim: Aim) -> DecisionRule:
    rule = choose_rule(held, aim)
    return replace(rule, one_label_from=FLOOR) if aim.one_label else rule


def _guessed_rule(n_labels: int, aim: Aim) -> DecisionRule:
    thresholds = np.full(n_labels, GUESSED_THRESHOLD)
    return DecisionRule(thresholds, FLOOR if aim.one_label else None)
