"""What a method's `search` asks for."""

from itertools import product
from typing import Any, NamedTuple


class Search(NamedTuple):
    """The values to try of some parameters, and the measure and cutoff that judge them."""

    values: dict[str, list[Any]]
    measure: str
    reference: str | None  # the measure's `module:name`, if it is the researcher's
    cutoff: str

    @property
    def candidates(self) -> list[dict[str, Any]]:
        combinations = product(*self.values.values())
        return [dict(zip(self.values, each, strict=True)) for each in combinations]
