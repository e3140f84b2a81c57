"""The options that say which labels are given, for the library, the command and the service."""

from dataclasses import dataclass

from cflda.checks import check_number
from cflda.option import option


@dataclass(frozen=True)
class Cutoff:
    """What a caller puts in place of the model's decision rule, if anything."""

    top_k: int | None = option("Give each document this many best labels.", "K", min=1)
    threshold: float | None = option("Give only the labels that score above this.", "X")
    max_tags: int | None = option("Keep the thresholds, and at most so many tags.", "N", min=1)

    def __post_init__(self) -> None:
        for name in ("top_k", "max_tags"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), whole=True, least=1)
        if self.threshold is not None:
            check_number("threshold", self.threshold)

    @property
    def keeps_thresholds(self) -> bool:
        return self.top_k is None and self.threshold is None
