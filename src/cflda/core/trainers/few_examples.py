"""Training from a few labelled documents, or from the labels' names alone."""

from dataclasses import replace

import numpy as np

from cflda.core.held_out import HeldOutTags
from cflda.core.predictors.stack import TextStackPredictor
from cflda.core.trainers.base import Trained
from cflda.core.trainers.calibrated import FLOOR, CalibratedTrainer
from cflda.core.training_set import TrainingSet
from cflda.errors import InputError
from cflda.features.counting import Counting
from cflda.features.ngram_cosines import LONG_TEXT_NAMES, CosineNgramView, LongTextNgramView
from cflda.features.ngrams import NGRAMS
from cflda.features.sentences import SENTENCES, SentenceView
from cflda.features.view import View
from cflda.features.words import WordView
from cflda.models.likeness.examples import Examples
from cflda.models.likeness.familiar import learn_filter
from cflda.models.likeness.few_examples import fit_few
from cflda.models.likeness.learners import label_rows, label_texts, set_apart
from cflda.models.splitter import Split
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Aim, DecisionRule, HeldOut, choose_rule
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.stack import Panel, Stack

MOST_DOCUMENTS, MOST_PAIRS = 2000, 2_000_000  # that the regression takes
FEWEST_TO_ESTIMATE = 30  # documents, of which this share must be fair trials
LEAST_FAIR_SHARE = 0.75
FEWEST_TO_CENTRE = 20  # unlabelled texts
N_FOLDS = 20  # where labels don't compete
GUESSED_THRESHOLD, GUESSED_SIZE_POWER = 0.15, 1.25  # where nothing can be estimated


class FewExamplesTrainer(CalibratedTrainer):
    """A linear regression on n-grams and sentence vectors, starting from the labels' names."""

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
        """Every document is held out in turn or, with dates, the latest are."""
        texts, Y, seed = training_set.texts, training_set.Y, self.sampling_seed
        if texts is None or len(texts) > self.most_documents(training_set):
            most = self.most_documents(training_set)
            raise InputError(f"The trainer {self.name} needs texts, and takes at most {most:,}.")
        unlabelled = self.unlabelled_sample(training_set)
        words = training_set.words if texts else self._words_of_labels(training_set)
        views, names = self._views_and_names(training_set, texts, unlabelled)
        first, subject = next(iter(views)), None
        familiar_names, sentences = names[first], views[first]
        if (
            isinstance(sentences, SentenceView)
            and not texts
            and len(unlabelled) >= FEWEST_TO_CENTRE
        ):
            # No example shows that a name is near to every text of the field, but their mean does.
            views[first], subject = sentences.centred_on(unlabelled)
            names[first] = set_apart(names[first])
        X = {name: view.transform(texts) for name, view in views.items()}
        others = {name: view.transform(unlabelled) for name, view in views.items()}
        one_label = self.labels_compete(training_set)
        fit = fit_few(X, Y, names, others, self._folds(training_set), one_label, seed)

        n_labels = Y.shape[1]
        held = HeldOut(Y[fit.rows], fit.held_out, Y[fit.rows].toarray() > 0, Candidates(n_labels))
        can_estimate = fit.n_fair >= max(FEWEST_TO_ESTIMATE, LEAST_FAIR_SHARE * len(fit.rows))
        aim = self.aim(training_set)
        rule = _chosen_rule(held, aim) if can_estimate else _guessed_rule(n_labels, aim)
        no_words = np.zeros(words.n_columns)
        panel = Panel(
            AllLabels(n_labels), fit.scorers, [*fit.views], np.ones(n_labels), no_words, "raw"
        )
        off_topic = learn_filter(first, [X[first], others[first]], familiar_names, seed, subject)
        predictor = TextStackPredictor(words, views, Stack(panel, fit.stage, rule, off_topic))
        tags = HeldOutTags(fit.rows, rule.decide(held.probabilities, held.candidates))
        return Trained(predictor, [tags] if can_estimate else [])

    def _folds(self, training_set: TrainingSet) -> list[Split]:
        splitter, seed = training_set.splitter, self.sampling_seed
        if splitter.n_groups < 2:
            return []
        if self.labels_compete(training_set):
            return splitter.balanced_folds(training_set.Y, seed)
        return splitter.folds(len(training_set), seed, N_FOLDS)

    def _views_and_names(
        self, training_set: TrainingSet, texts: list[str], unlabelled: list[str]
    ) -> tuple[dict[str, View], dict[str, Examples]]:
        """The views, and the labels' rows in each."""
        labels, counting = training_set.label_set, self.specification.counting
        views, public = self.encoder_views(), list(filter(None, label_texts(labels)))
        if self.specification.ngrams:
            view = CosineNgramView.of([*texts, *unlabelled, *public], counting)
            views[NGRAMS] = view.without_lone_pairs([*texts, *unlabelled], public=public)
        names = {name: label_rows(view, labels) for name, view in views.items()}
        if public and views.keys() >= {SENTENCES, NGRAMS} and self.labels_compete(training_set):
            of_names = CosineNgramView.of(public, Counting(counting.tokenizer))
            views[LONG_TEXT_NAMES] = LongTextNgramView.like(of_names)
            names[LONG_TEXT_NAMES] = label_rows(of_names, labels)
        return views, names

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
    if not aim.one_label:
        return DecisionRule(thresholds)
    sizes = aim.label_sizes.clip(1)
    weights = (sizes.max() / sizes) ** GUESSED_SIZE_POWER if aim.optimize == "macro" else None
    return DecisionRule(thresholds, FLOOR, size_weights=weights)
