"""The default stack on a single text, in two compiled calls.

They run the kernels that a batch does, so the scores are the same to the last bit. What they save
is the Python between those, which for one text takes most of the time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cflda.features.ngram_keys import count_words, ngram_row
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.tfidf import COUNTINGS, damped
from cflda.features.view import WORDS, View
from cflda.features.words import WordView
from cflda.models.linear.margins import dense_margins, sparse_margins
from cflda.models.stacking.decision_rule import Tags, given_labels
from cflda.models.stacking.linear_scorer import LinearScorer
from cflda.models.stacking.logits import (
    bounded_chances,
    document_facts,
    pair_features,
    regression_logits,
)
from cflda.models.stacking.ngram_scorer import SparseLinearScorer
from cflda.models.stacking.proposers import AllLabels
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.stage import DecisionStage
from cflda.models.stacking.topic_scorer import TopicScorer
from cflda.models.topics.tables import expected_theta
from cflda.native.jit import bound, kernel

# The last one scores the labels' names, if they are words.
_DEFAULT = [(TopicScorer, WORDS), (LinearScorer, WORDS), *[(SparseLinearScorer, NGRAMS)] * 2]
_DAMPED, _PRESENCE = COUNTINGS.index("damped"), COUNTINGS.index("presence")


def one_text(stack: Stack, words: WordView, views: dict[str, View]) -> Callable[[str], Tags] | None:
    """The function from a text to its tags, or None for a stack of other parts."""
    panel, stage, ngrams = stack.panel, stack.stage, views.get(NGRAMS)
    layout = list(zip(map(type, panel.scorers), panel.views, strict=True))
    if not (
        layout in (_DEFAULT, _DEFAULT[:-1])
        and type(panel.proposer) is AllLabels
        and type(stage) is DecisionStage
        and type(ngrams) is NgramView
        and panel.rarity is not None
        and stack.off_topic is stack.rule.size_weights is None
    ):
        return None
    scorers: Any = panel.scorers
    topics, linear, *sparse = scorers
    counting = COUNTINGS.index
    tables = (
        (words.tables, ngrams.tables, len(scorers)),
        (counting(topics.counting), topics.expectation_tables),
        (counting(linear.counting), linear.column_weights, *linear.tables),
        (sparse[0].tables, sparse[-1].tables),
        (counting(panel.counting), panel.known_words, panel.rarity, float(panel.rarity.max())),
    )
    of_labels = stage.label_changes, panel.label_share[None], float(stage.least_probability)

    def word_codes(text: str) -> np.ndarray:
        return np.frombuffer(words.line_of(text), np.uint8)

    score = bound(_scores, tables, example := (word_codes(""), ngrams.codes_of("")))
    decide = bound(_tags, (stage.regression, of_labels, stack.rule.tables), score(*example))

    def tags(text: str) -> Tags:
        scores, facts, has_words = score(word_codes(text), ngrams.codes_of(text))
        np.log(theta := scores[0], theta)  # NumPy's logarithm may differ from numba's.
        return decide(scores, facts, has_words)

    return tags


@kernel()
def _scores(
    tables: Any, word_codes: np.ndarray, ngram_codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """`Panel.evidence`'s scores and facts, with θ in place of its logarithm."""
    (of_words, of_ngrams, n_scorers), topics, linear, sparse, panel = tables
    n_texts = int(np.int64(1))  # For a literal, numba would compile the kernel again.
    counts, words, ends, lengths = count_words(of_words[0], of_words[1], word_codes, n_texts)
    theta, _ = expected_theta(ends, words, _recounted(counts, topics[0]), topics[1])
    scores = np.empty((n_scorers, 1, theta.shape[1]))
    _put(scores, 0, theta)
    _put(scores, 1, dense_margins(ends, words, _recounted(counts, linear[0]), *linear[1:]))
    values, columns, row_ends = ngram_row(ngram_codes, of_ngrams)
    for place in range(2, n_scorers):
        _put(scores, place, sparse_margins(row_ends, columns, values, *sparse[place - 2]))
    counting, known_words, rarity, rarest = panel
    counted = _recounted(counts, counting)
    facts = document_facts(ends, words, counts, counted, known_words, rarity, lengths, rarest)
    return scores, facts, len(words) > 0


@kernel()
def _tags(tables: Any, scores: np.ndarray, facts: np.ndarray, has_words: bool) -> Tags:
    """`DecisionStage.probabilities`, and then the rule."""
    regression, (changes, shares, least), rule = tables
    features = pair_features(scores, shares, facts, least)
    logits = regression_logits(features.reshape(len(features), len(changes)), *regression)
    for label, logit in enumerate(logits):
        logits[label] = logit + changes[label, 0] + changes[label, 1] * logit
    return given_labels(bounded_chances(logits.reshape(1, -1), shares, least)[0], has_words, rule)


@kernel()
def _recounted(counts: np.ndarray, counting: int) -> np.ndarray:
    if counting == _PRESENCE:
        return np.ones(len(counts))
    return damped(counts) if counting == _DAMPED else counts


@kernel()
def _put(scores: np.ndarray, place: int, row: np.ndarray) -> None:
    """Assigning a slice would take seconds to compile."""
    for label in range(row.shape[1]):
        scores[place, 0, label] = row[0, label]
