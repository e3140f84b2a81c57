"""Training on the answers so far: for suggestions and picks, or to save the model."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cflda.core.model import Model
from cflda.core.specification import Specification
from cflda.core.trainers.choice import choose_trainer
from cflda.core.training import train
from cflda.features.corpus import Corpus
from cflda.formats.work_file import text_key
from cflda.label_tree import joined
from cflda.labels import LabelSet
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.batches import EVERY_DOCUMENT, Batch, corpus_batches
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.descriptions import renamed_targets, renamed_tree
from cflda.tagging.inputs import empty_corpus, text_batches, training_corpus
from cflda.tagging.persistence import save_model
from cflda.tagging.picking import doubts, pick_among
from cflda.tagging.reviewer import review
from cflda.tagging.tags import name_tags

LIKELIEST = 5


class Lesson(NamedTuple):
    """What the page knows. Texts go by their keys."""

    answers: dict[str, tuple[str, list[str]]]  # each text, with its labels
    descriptions: dict[str, str]  # for every label
    renamed: dict[str, str]  # today's names for the labels of the user's files
    one_label: bool
    unlabelled: dict[str, str]


class Suggestion(NamedTuple):
    tags: list[str]
    likeliest: dict[str, float]


class Advice(NamedTuple):
    """What a model says. Texts go by their keys."""

    picks: list[str]  # all of the unlabelled texts, in the order in which to ask
    suggestions: dict[str, Suggestion]
    suspects: dict[str, Suggestion]


@dataclass(frozen=True)
class Learner:
    """What stays the same while people label."""

    specification: Specification
    labelled: Corpus  # from the user's files
    unlabelled: list[str]
    n_jobs: int | None

    def advise(self, lesson: Lesson, trial: dict[str, str], n_picks: int, doubt: bool) -> Advice:
        """The texts of the `trial` are only tagged. With `doubt`, it reviews the labels too."""
        specification = self._specification(lesson).without_targets()
        corpus = self._corpus(lesson, without={*lesson.answers, *trial})
        if not corpus.Y.nnz:  # Until some text has a label, the labels' names go on suggesting.
            corpus = empty_corpus(corpus.counting or specification.counting)
        # Learning from the unlabelled texts would make a round several times as long.
        model = train(specification, corpus, n_jobs=self.n_jobs)
        keys, suggestions = [*lesson.unlabelled, *trial], list[Suggestion]()
        of_pool, of_trial = _scored(model, lesson.unlabelled), _scored(model, trial)
        for _, scored in of_pool + of_trial:
            given, best = (name_tags(model.labels, scored, Cutoff(k)) for k in (None, LIKELIEST))
            suggestions += map(partial(_suggestion, model), given, best)
        order = [each.position for each in pick_among(model, of_pool, n_picks)]
        if of_pool:
            order += np.argsort(-np.concatenate([doubts(own) for _, own in of_pool])).tolist()
        picks = [keys[position] for position in dict.fromkeys(order)]
        suspects = _suspects(model, corpus) if doubt and corpus.texts else {}
        return Advice(picks, dict(zip(keys, suggestions, strict=True)), suspects)

    def save(self, lesson: Lesson, path: str) -> dict[str, Any]:
        """Train on all that there is. Says on how many documents, and what it will never give."""
        specification, corpus = self._specification(lesson), self._corpus(lesson, {*lesson.answers})
        unlabelled = [*lesson.unlabelled.values(), *self.unlabelled]
        unlabelled = unlabelled if "unlabelled" in self._heeded else []
        model = train(specification, corpus, unlabelled, self.n_jobs)
        # Picked texts are the hard ones, so holding those out estimates nothing that users meet.
        save_model(replace(model, held_out=None) if lesson.answers else model, path)
        withheld = model.held_out.withheld_labels if model.held_out else []
        return {"documents": model.documents, "withheld_labels": withheld}

    @property
    def _heeded(self) -> set[str]:
        return choose_trainer(self.specification, None)[0].parameters()

    def _specification(self, lesson: Lesson) -> Specification:
        given, renamed = self.specification, lesson.renamed
        tree = renamed_tree(joined(self.labelled.label_parents or {}, given.parents), renamed)
        told: dict[str, Any] = {"descriptions": lesson.descriptions, "one_label": lesson.one_label}
        return replace(
            given,
            parents=dict(LabelSet.of(lesson.descriptions).under(tree).parents),
            label_precision=renamed_targets(given.label_precision, renamed, lesson.descriptions),
            counting=self.labelled.counting or given.counting,
            **{name: value for name, value in told.items() if name in self._heeded},
        )

    def _corpus(self, lesson: Lesson, without: set[str]) -> Corpus:
        """The user's documents, but for those that are answered anew, and then the answers."""
        texts = self.labelled.texts or []
        rows = [row for row, text in enumerate(texts) if text_key(text) not in without]
        given, n_answers = self.labelled.take(np.array(rows, int)), len(lesson.answers)
        names = [lesson.renamed.get(label, label) for label in given.labels]
        labels: list[Any] = [[names[column] for column in row] for row in given.Y.tolil().rows]
        for row in np.flatnonzero(() if given.blank_rows is None else given.blank_rows):
            labels[row] = None
        texts = [*(given.texts or ()), *(text for text, _ in lesson.answers.values())]
        labels += [own for _, own in lesson.answers.values()]
        counting = given.counting or self.specification.counting
        corpus, _ = training_corpus(texts, labels, "", counting, {}, lesson.descriptions)
        uris = {
            lesson.renamed.get(name, name): uri for name, uri in (given.label_uris or {}).items()
        }
        return replace(
            corpus,
            text_columns=given.text_columns,
            label_uris=uris,
            groups=given.groups and [*given.groups, *[None] * n_answers],
            dates=None if given.dates is None else np.r_[given.dates, np.full(n_answers, np.nan)],
            group_column=given.group_column,
        )


def _scored(model: Model, texts: dict[str, str]) -> list[tuple[Batch, Scored]]:
    batches = text_batches(model, list(texts.values())) if texts else ()
    return [(batch, model.decide(batch.views)) for batch in batches]


def _suggestion(model: Model, tags: Collection[str], scores: dict[str, float]) -> Suggestion:
    bounded = {name: round(model.predictor.bounded(score), 3) for name, score in scores.items()}
    return Suggestion(list(model.label_set.tree.most_specific(tags)), bounded)


def _suspects(model: Model, corpus: Corpus) -> dict[str, Suggestion]:
    batches = corpus_batches(model, corpus, EVERY_DOCUMENT)
    return {
        text_key(each.explanation.text or ""): _suggestion(
            model, each.suggested, each.lacking | each.doubted
        )
        for each in review(model, batches, most=None, training=True).suspects
        if each.explanation
    }
