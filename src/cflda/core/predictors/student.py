"""A predictor that another one has taught: one regression on n-grams."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cflda.core.predictors.base import Predictor
from cflda.errors import InputError
from cflda.features.ngram_keys import ngram_row
from cflda.features.ngrams import NGRAMS, NgramView
from cflda.features.view import Views
from cflda.models.credit import Credit, WordCredit
from cflda.models.linear.soft_labels import SoftRegression, row_chances
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import DecisionRule, Scored, Tags, given_labels
from cflda.models.stacking.scorer import located
from cflda.native.jit import bound, kernel
from cflda.state import stored


@stored("student-predictor")
@dataclass(frozen=True, eq=False)
class StudentPredictor(Predictor):
    """Its only other view is that of the n-grams."""

    regression: SoftRegression
    rule: DecisionRule

    has_probabilities = True

    @property
    def width(self) -> int:
        return len(self.rule.thresholds)

    def decide(self, views: Views, n_jobs: int | None) -> Scored:
        if NGRAMS not in views:
            raise InputError("This model reads texts, and these documents are word counts.")
        return self.rule.decide(self.regression.chances(views[NGRAMS]), Candidates(self.width))

    def one_text(self) -> Callable[[str], Tags]:
        view: Any = self.views[NGRAMS]
        tables, codes_of = (view.tables, self.regression.tables, self.rule.tables), view.codes_of
        tags = bound(_tags, tables, (codes_of(""),))
        return lambda text: tags(codes_of(text))

    def credits(
        self, texts: Sequence[str], views: Views, labels: Sequence[np.ndarray]
    ) -> Iterator[list[Credit]]:
        for text, row, wanted in zip(texts, views[NGRAMS], labels, strict=True):
            weights = self.regression.matrix[row.indices][:, wanted]
            credit = WordCredit(row.indices, self.regression.scale * row.data[:, None] * weights)
            yield [located(credit, text, self.views[NGRAMS])] if len(wanted) else []

    @property
    def gives_one_label(self) -> bool:
        return self.rule.one_label_from is not None

    @property
    def needs_known_words(self) -> bool:
        return False

    def check(self, n_labels: int) -> None:
        if type(self.views.get(NGRAMS)) is not NgramView or self.rule.size_weights is not None:
            raise ValueError("its parts are not a student's")
        self.rule.check(n_labels)
        self.regression.check(self.views[NGRAMS].n_columns, n_labels)


@kernel()
def _tags(tables: Any, codes: np.ndarray) -> Tags:
    """What `read` and `decide` give for one text, by the same kernels."""
    of_ngrams, regression, rule = tables
    values, columns, ends = ngram_row(codes, of_ngrams)
    return given_labels(row_chances(ends, columns, values, regression)[0], True, rule)
