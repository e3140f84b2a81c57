"""Training a stack. Its stage learns from scores of documents that the scorers never saw."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.copies import copy_groups
from cflda.features.tfidf import inverse_document_frequency
from cflda.features.view import LENGTHS, WORDS, Views, named, rows_of
from cflda.models.splitter import Fold, Splitter, run_folds
from cflda.models.stacking.decision_rule import Aim, HeldOut, Scored, choose_rule
from cflda.models.stacking.proposers import ProposerLearner, most_held_out
from cflda.models.stacking.scorer import Learner, Task
from cflda.models.stacking.stack import Panel, Stack
from cflda.models.stacking.stage import MOST_PAIRS, Evidence, fit_stage

# With fewer true pairs out of fold, as when every label occurs once, there is nothing to learn.
FEWEST_TRUE_PAIRS = 5
# A high precision rests on the few surest pairs, so the stage then needs more to learn from.
PAIRS_FOR_A_PRECISION = 200_000


class Plan(NamedTuple):
    """The parts of a stack, before training."""

    proposer: ProposerLearner
    learners: Sequence[Learner]
    counting: str  # how a document's length is counted
    aim: Aim
    seed: int
    n_jobs: int | None
    is_described: np.ndarray | bool = False  # by label: it can be given, even with no document

    @property
    def most_held_out(self) -> int:
        own = self.proposer.most_held_out
        return max(own, most_held_out(self.proposer.width)) if self.aim.has_target else own

    def told(self, task: Task) -> "Plan":
        """With what its parts take from the labels' names and descriptions."""
        return self._replace(
            proposer=self.proposer.told(task),
            learners=[learner.told(task) for learner in self.learners],
            is_described=np.array([label in task.descriptions for label in task.labels]),
        )


def _tuned_learners(plan: Plan, views: Views, Y: csr_matrix, splitter: Splitter) -> list[Learner]:
    """Of a group's documents with the same word counts, tuning sees one."""
    pairs = np.column_stack([splitter.groups, copy_groups(views[WORDS])])
    rows = np.sort(np.unique(pairs, return_index=True, axis=0)[1])
    views, data = rows_of(views, rows), (Y[rows], splitter.take(rows), plan.seed, plan.n_jobs)
    return [each._tuned_on_folds(named(views, each.view), *data) for each in plan.learners]


class StackTraining:
    """Scorers trained on all documents, with their evidence and the truth out of fold.

    The `negatives` are made-up texts that belong to no label. At least `enough` documents are held
    out, if there are so many.
    """

    def __init__(
        self,
        plan: Plan,
        views: Views,
        Y: csr_matrix,
        splitter: Splitter,
        *,
        negatives: Views | None = None,
        enough: int = 0,
    ) -> None:
        enough = max(enough, plan.most_held_out)
        tuned = _tuned_learners(plan, views, Y, splitter)
        self.plan = plan._replace(learners=tuned)

        def score(fold: Fold) -> list[Evidence]:
            panel = self._panel(rows_of(views, fold.kept), Y[fold.kept], fold.n_jobs)
            parts = [rows_of(views, fold.held)]
            parts += [rows_of(negatives, fold.turn)] if negatives else []
            return [panel.evidence(part) for part in parts if part[WORDS].shape[0]]

        splits = splitter.trainable_folds(Y, enough, plan.seed)
        results, self.panel = run_folds(splits, score, partial(self._panel, views, Y), plan.n_jobs)
        held = [split.held for split in splits]
        self.negatives = [part for parts in results for part in parts[1:]]
        self.rows, self.is_out_of_fold = np.concatenate([np.zeros(0, int), *held]), bool(results)
        if results:
            self.evidence = Evidence.join([parts[0] for parts in results])
            truth = self.evidence.candidates.truth(Y[self.rows])
            is_learnable = truth & (self.evidence.label_share > 0)
            self.is_out_of_fold = is_learnable.sum() >= FEWEST_TRUE_PAIRS
        if not self.is_out_of_fold:
            self.rows = np.argsort(np.diff(Y.indptr) == 0, kind="stable")[:enough]
            self.evidence, self.negatives = self.panel.evidence(rows_of(views, self.rows)), []
        self.Y = Y[self.rows]
        self.truth = self.evidence.candidates.truth(self.Y)

    def stack(self) -> Stack:
        """All scorers under one stage."""
        return self._stack(self.panel, self.evidence, self.negatives)

    def restricted(self, n_scorers: int) -> Stack:
        """The first scorers, which read word counts, under a stage of their own."""
        panel, (scores, share, facts, candidates) = self.panel.restricted(n_scorers), self.evidence
        return self._stack(panel, Evidence(scores[: panel.n_scores], share, facts[:1], candidates))

    def held_out(self, stack: Stack) -> Scored:
        """How the whole stack decides on the `rows`, as it would on new documents."""
        evidence = self.evidence
        chances = stack.stage.left_out(evidence, self.truth)
        return stack.rule.decide(chances, evidence.candidates, has_words=evidence.facts[0] > 0)

    def _stack(self, panel: Panel, evidence: Evidence, negatives: Sequence[Evidence] = ()) -> Stack:
        truth, aim = self.truth, self.plan.aim
        whole = Evidence.join([evidence, *negatives]) if negatives else evidence
        nothing = np.zeros((len(whole.label_share) - len(truth), truth.shape[1]), bool)
        most_pairs = PAIRS_FOR_A_PRECISION if aim.has_target else MOST_PAIRS
        stage = fit_stage(whole, np.vstack([truth, nothing]), self.plan.seed, most_pairs)
        # F1 is flat around its best cut, but a precision is a promise.
        chances = (
            stage.left_out(evidence, truth) if aim.has_target else stage.probabilities(evidence)
        )
        held = HeldOut(self.Y, chances, truth, evidence.candidates)
        return Stack(panel, stage, choose_rule(held, aim))

    def _panel(self, views: Views, Y: csr_matrix, n_jobs: int | None) -> Panel:
        plan, rarity = self.plan, inverse_document_frequency(views[WORDS])
        return Panel(
            plan.proposer.fit(views[WORDS], Y, plan.seed, n_jobs),
            [each.fit(named(views, each.view), Y, plan.seed, n_jobs) for each in plan.learners],
            [each.view for each in plan.learners],
            np.maximum(Y.getnnz(axis=0), plan.is_described) / Y.shape[0],
            np.sign(rarity),
            plan.counting,
            rarity if LENGTHS in views else None,
        )
