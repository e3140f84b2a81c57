"""Training a stack: the preset's scorers of words, and those that need the texts."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.held_out import HeldOutTags
from cflda.core.predictors.base import read_texts
from cflda.core.predictors.stack import StackPredictor
from cflda.core.trainers.base import Trained
from cflda.core.trainers.calibrated import FLOOR, CalibratedTrainer
from cflda.core.trainers.synthetic_negatives import synthetic_negatives
from cflda.core.training_set import TrainingSet, widened
from cflda.errors import InputError
from cflda.features.ngram_cosines import CosineNgramView
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.sentences import SENTENCES
from cflda.features.view import LENGTHS, WORDS, View, Views
from cflda.features.words import WordView
from cflda.formats.notes import LOG
from cflda.metrics.cutoffs import best_cut
from cflda.models.fitted import FittedEstimator
from cflda.models.likeness.examples import sample
from cflda.models.likeness.familiar import learn_filter
from cflda.models.likeness.few_examples import name_stage
from cflda.models.likeness.learners import (
    CentroidLearner,
    KernelLearner,
    KnownNgramsNameLearner,
    NameLearner,
    label_rows,
    label_texts,
)
from cflda.models.likeness.stages import StageWithNewLabels
from cflda.models.stacking.decision_rule import DecisionRule
from cflda.models.stacking.ngram_scorer import NgramLearner
from cflda.models.stacking.proposers import ProposerLearner
from cflda.models.stacking.scorer import Learner, Task
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.targets import NEVER
from cflda.models.stacking.training import StackTraining

NAMES = "names"  # the view of the n-grams in the labels' names and descriptions
MOST_FOR_NAME_STAGE = 2000  # documents


class StackTrainer(CalibratedTrainer):
    """Trains scorers on folds, and a decision stage on what they say of the held-out documents."""

    name, predictor = "stack", StackPredictor

    def parameters(self) -> set[str]:
        of_model = {"model", *self.specification.estimator_params}
        return {*super().parameters(), "scorers", "views", *of_model}

    def fit_holding_out(self, training_set: TrainingSet, enough: int) -> Trained:
        self._check_texts(training_set)
        estimator, texts = self.specification.make_estimator(self.n_jobs), training_set.texts
        words = _with_wanted_words(training_set, estimator.proposer(training_set.Y.shape[1]))
        X, Y, plan = estimator.start(widened(training_set.X, words.n_columns), training_set.Y)
        n_word_learners, negatives = len(plan.learners), None
        views: dict[str, View] = {}
        matrices: Views = {WORDS: X}
        if texts is not None:
            learners = self._text_learners(training_set, estimator, plan.proposer)
            views, matrices = self._learn_views(training_set, learners, words, X)
            plan = plan._replace(learners=[*plan.learners, *learners])
            n_held_out = min(len(texts), plan.proposer.most_held_out)
            made_up = synthetic_negatives(texts, words, X, Y, n_held_out)
            negatives = read_texts(made_up, words, views, self.n_jobs)

        label_set, every_view = training_set.label_set, {WORDS: words, **views}
        names, unlabelled = list(label_set.names), training_set.unlabelled
        task = Task(names, label_set.descriptions, every_view, matrices, unlabelled)
        plan = plan.told(task)._replace(aim=self.aim(training_set))
        splitter = training_set.splitter
        training = StackTraining(plan, matrices, Y, splitter, negatives=negatives, enough=enough)
        stack = training.stack()
        held_out = [HeldOutTags(training.rows, training.held_out(stack))]
        estimator.stack_ = stack if texts is None else training.restricted(n_word_learners)
        stack = self._with_new_labels(stack, training, training_set)
        stack = self._with_off_topic_filter(stack, training_set, views, matrices)
        predictor = StackPredictor(words, views, stack, FittedEstimator.of(estimator))
        return Trained(predictor, held_out if training.is_out_of_fold else [])

    def _check_texts(self, training_set: TrainingSet) -> None:
        specification = self.specification
        if training_set.texts is None:
            for asked, needs in [
                (specification.scorers, "Further scorers need"),
                (specification.encoder, "An encoder needs"),
                (training_set.unlabelled, "Unlabelled texts need"),
            ]:
                if asked:
                    raise InputError(f"{needs} a text for each document, not only its counts.")
        elif training_set.unlabelled and not specification.scorers:
            use = "only show what is on the topic" if specification.encoder else "are not used"
            LOG.info(f"This model learns from labelled documents. The unlabelled ones {use}.")

    def _text_learners(
        self, training_set: TrainingSet, estimator: Any, proposer: ProposerLearner
    ) -> list[Learner]:
        """Those that join the preset's. The learners of the labels' names come last."""
        specification, has_shortlist = self.specification, not proposer.allows_ngrams
        if specification.ngrams and has_shortlist:
            LOG.info("With a shortlist of labels, the model reads words and no n-grams.")
        has_ngrams = specification.ngrams and estimator.takes_ngrams and not has_shortlist
        has_names = any(label_texts(training_set.label_set))
        learners: list[Learner] = [NgramLearner()] if has_ngrams else []
        learners += specification.scorers
        if specification.encoder:
            learners.append(CentroidLearner(SENTENCES) if has_shortlist else KernelLearner())
            if has_names:
                learners.append(NameLearner(SENTENCES))
        if has_names and specification.descriptions:  # whose words no document may have
            learners.append(NameLearner(NAMES))
        elif has_names and has_ngrams:  # A shortlist reads the names' words by itself.
            learners.append(KnownNgramsNameLearner())
        return learners

    def _learn_views(
        self, training_set: TrainingSet, learners: list[Learner], words: WordView, X: csr_matrix
    ) -> tuple[dict[str, View], Views]:
        """The views that the learners read, and the training texts in all views."""
        texts, counting = training_set.texts or [], self.specification.counting
        lengths = X @ np.ones(X.shape[1]) if counting.keeps_all else words.count(texts)[1]
        views, matrices = dict[str, View](), {WORDS: X, LENGTHS: lengths}
        read = {name for learner in learners for name in np.atleast_1d(learner.view).tolist()}
        untrained = {NGRAMS: NgramView, **self.specification.views, **self.encoder_views()}
        for name, view in untrained.items():
            if name in read and name != WORDS:
                views[name], matrices[name] = view.learn(texts, counting)
        if NAMES in read - views.keys():
            every_ngram = replace(counting, min_count=1, min_documents=1, max_words=None)
            names = list(filter(None, label_texts(training_set.label_set)))
            views[NAMES] = CosineNgramView.of(names, every_ngram)
            matrices[NAMES] = views[NAMES].transform(texts)
        return views, matrices

    def _with_new_labels(
        self, stack: Stack, training: StackTraining, training_set: TrainingSet
    ) -> Stack:
        """Judge labels with no document by their names. The others show what a name is worth."""
        is_new = (training_set.Y.getnnz(axis=0) == 0) & training.plan.is_described
        if not is_new.any() or NAMES not in stack.panel.views:
            return stack
        views = [SENTENCES, NGRAMS] if SENTENCES in stack.panel.views else [NGRAMS]
        rows = sample(len(training.rows), MOST_FOR_NAME_STAGE, training.plan.seed)
        scores, truth = training.evidence.scores[-len(views) :, rows], training.truth[rows]
        by_name = name_stage(views, self.labels_compete(training_set)).fitted(scores, truth)
        rule = _with_low_floor(stack.rule)
        if self.specification.precision is None and truth.any():
            cut = np.full(len(is_new), best_cut(by_name.chances(scores), truth))
            cut[list(training.plan.aim.label_precision)] = NEVER  # No document can bear it out.
            rule = replace(rule, thresholds=np.where(is_new, cut, rule.thresholds))
        stage = StageWithNewLabels(stack.stage, by_name, is_new, bool(self.specification.scorers))
        return replace(stack, stage=stage, rule=rule)

    def _with_off_topic_filter(
        self, stack: Stack, training_set: TrainingSet, views: dict[str, View], matrices: Views
    ) -> Stack:
        if (sentences := views.get(SENTENCES)) is None:
            return stack
        texts = [matrices[SENTENCES], sentences.transform(self.unlabelled_sample(training_set))]
        names = label_rows(sentences, training_set.label_set)
        off_topic = learn_filter(SENTENCES, texts, names, self.sampling_seed)
        return replace(stack, off_topic=off_topic, rule=_with_low_floor(stack.rule))


def _with_wanted_words(training_set: TrainingSet, proposer: ProposerLearner) -> WordView:
    """The vocabulary, with the words of labels' names if the proposer reads those."""
    words = training_set.words
    if words.tokenizer is None:
        return words
    wanted = proposer.wanted_words(list(training_set.label_set.names), words.tokenizer)
    added = sorted(wanted - set(words.vocabulary))
    return WordView([*words.vocabulary, *added], words.tokenizer)


def _with_low_floor(rule: DecisionRule) -> DecisionRule:
    """Where likeness withholds tags, the total probability need not."""
    if not rule.one_label_from:
        return rule
    return replace(rule, one_label_from=min(rule.one_label_from, FLOOR))
