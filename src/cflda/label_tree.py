"""Labels that have parents. With several parents a label is in several branches."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from cflda.errors import InputError

Parents = Mapping[str, Sequence[str]]  # by child


class LabelTree:
    """Each label's ancestors and level. A label that it doesn't know is a root.

    >>> tree = LabelTree({"tea": ["drink", "plant"], "green tea": ["tea"]})
    >>> tree.closed(["green tea"]), tree.most_specific(["tea", "drink"]), tree.level("green tea")
    (['green tea', 'tea', 'drink', 'plant'], ['tea'], 3)
    """

    def __init__(self, parents: Parents) -> None:
        self.parents = parents
        try:
            self._order = list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            circle = " is under ".join(map(repr, reversed(error.args[1])))
            raise InputError(f"The labels' parents form a cycle: {circle}.") from None

    def ancestors(self, label: str) -> Sequence[str]:
        """Its parents come first."""
        return self._ancestors.get(label, ())

    def level(self, label: str) -> int:
        """1 for a root, and else one more than that of its lowest parent."""
        return self._levels.get(label, 1)

    def closed(self, labels: Iterable[str]) -> list[str]:
        """The labels, and then their ancestors."""
        own = list(labels)
        return list(dict.fromkeys([*own, *(up for label in own for up in self.ancestors(label))]))

    def most_specific(self, labels: Collection[str]) -> list[str]:
        """Those that are no other's ancestor."""
        above = {up for label in labels for up in self.ancestors(label)}
        return [label for label in labels if label not in above]

    @cached_property
    def _ancestors(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for label in self._order:
            parents = self.parents.get(label, ())
            found[label] = list(dict.fromkeys([*parents, *(a for p in parents for a in found[p])]))
        return found

    @cached_property
    def _levels(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for label in self._order:
            found[label] = 1 + max(map(found.__getitem__, self.parents.get(label, ())), default=0)
        return found


def joined(*trees: Parents) -> dict[str, list[str]]:
    """Each child with its parents from all of them."""
    found: dict[str, dict[str, None]] = {}
    for tree in trees:
        for child, parents in tree.items():
            found.setdefault(child, {}).update(dict.fromkeys(parents))
    return {child: list(parents) for child, parents in found.items() if parents}
