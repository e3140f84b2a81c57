"""How texts are split into terms, and which terms are kept."""

from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_keywords
from cflda.errors import InputError, input_error
from cflda.features.tokenizer import Tokenizer
from cflda.features.word_limits import WordLimits
from cflda.state import stored


@stored("counting")
@dataclass(frozen=True)
class Counting(WordLimits):
    """The options of `load_corpus` that every view heeds."""

    tokenizer: Tokenizer = field(default_factory=Tokenizer)

    def __post_init__(self) -> None:
        if not hasattr(self.tokenizer, "tokens"):
            message = f"tokenizer must be a cflda.Tokenizer, not {self.tokenizer!r:.60}."
            raise input_error(AttributeError, message)
        for name in ("min_count", "min_documents", "max_words"):
            value = getattr(self, name)
            is_whole = isinstance(value, Integral) and int(value) >= 1
            if not is_whole and (name, value) != ("max_words", None):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")

    @classmethod
    def of(cls, owner: str, options: dict[str, Any]) -> Self:
        """From the keywords of the function `owner`."""
        check_keywords(owner, "option", options, COUNT_OPTIONS)
        options["tokenizer"] = options.get("tokenizer") or Tokenizer()
        return cls(**options)

    @property
    def keeps_all(self) -> bool:
        return (self.min_count, self.min_documents, self.max_words) == (1, 1, None)

    def kept_columns(self, X: csr_matrix) -> np.ndarray:
        """In order, the columns that reach both minimums and are among the commonest."""
        totals = np.bincount(X.indices, X.data, X.shape[1])
        holders = np.bincount(X.indices[X.data > 0], minlength=X.shape[1])
        # A minimum of 1 asks only that the word occurs, though its counts may be fractions.
        often = (totals >= self.min_count) | (self.min_count == 1)
        kept = np.flatnonzero(often & (holders >= self.min_documents))
        return np.sort(kept[np.argsort(-totals[kept], kind="stable")[: self.max_words]])


COUNT_OPTIONS = tuple(option.name for option in fields(Counting))
