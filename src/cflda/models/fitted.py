"""A fitted estimator as plain data. Importing scikit-learn takes longer than loading a model."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Self

from cflda.errors import ModelFileError
from cflda.models.registry import estimator_class, kind_of
from cflda.state import Uncached, UnknownNameError, checked_fields, stored


@stored("fitted-estimator")
@dataclass(frozen=True, eq=False)
class FittedEstimator(Uncached):
    """The name of an estimator's class, and the fields of its `State`."""

    kind: str
    fields: dict[str, Any]
    subclassed: Any = None  # the estimator itself if its class is a user's, which no file can hold

    @classmethod
    def of(cls, estimator: Any) -> Self:
        subclassed = None if kind_of(type(estimator)) else estimator
        return cls(type(estimator).__name__, vars(estimator.state()), subclassed)

    @cached_property
    def state(self) -> Any:
        """The fields as attributes."""
        return SimpleNamespace(**self.fields)

    @cached_property
    def estimator(self) -> Any:
        """The estimator again, built on first use."""
        try:
            return self.build()
        except ValueError as error:
            raise ModelFileError(f"The model's {self.kind} is damaged: {error}") from error

    def build(self) -> Any:
        """Make the estimator. Raises `ValueError` unless the fields are sound."""
        from cflda.models.base import MultiLabelClassifier

        if isinstance(self.subclassed, MultiLabelClassifier):
            return self.subclassed
        if (kind := estimator_class(self.kind)) is None:
            raise UnknownNameError(f"the estimator {self.kind!r:.60}")
        estimator = kind.from_state(kind.State(**checked_fields(kind.State, self.fields)))
        estimator.check_sizes(self.state.n_words, len(self.state.classes))
        return estimator

    def check(self, n_words: int, n_labels: int, kind: str | None = None) -> None:
        """Raise `ValueError` unless it has these sizes, and is of any given kind."""
        if kind not in (None, self.kind):
            raise ValueError(f"its {kind} is missing")
        if self.state.n_words != n_words:
            raise ValueError("its vocabulary doesn't fit its model")
        if len(self.state.classes) != n_labels:
            raise ValueError("its labels don't fit its model")
