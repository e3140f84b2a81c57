"""A set of labels, and the one rule for when two spellings are the same label.

Spellings with the same `label_key` are one label, unless a document or a list of labels has both.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from cflda.label_tree import LabelTree, Parents, joined
from cflda.state import stored

# Only what a program prints for a whole float. 1.10, 250.00 and 007 may be codes.
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0")


def label_key(spelling: str) -> str:
    """What the spellings of one label have in common.

    >>> [label_key(name) for name in ("Billing", "TRUE", "1.0", "1.10", "007", "http://a.org/Ab")]
    ['billing', 'true', '1', '1.10', '007', 'http://a.org/Ab']
    """
    name = " ".join(unicodedata.normalize("NFC", spelling).split())
    if _WHOLE_FLOAT.fullmatch(name):
        return name.removesuffix(".0")
    return name if "://" in name else name.casefold()


def shared_keys(labels: Collection[str]) -> set[str]:
    """The keys of the spellings that one document or list keeps apart, by having several."""
    if len(labels) < 2:
        return set()
    return {key for key, count in Counter(map(label_key, set(labels))).items() if count > 1}


def commonest(counts: Mapping[str, int]) -> str:
    """The spelling that names a label. In a tie it is the shortest, and then that in lower case."""
    return min(counts, key=lambda name: (-counts[name], len(name), name.swapcase()))


@stored("label-set")
@dataclass(frozen=True)
class LabelSet:
    """Distinct labels in their order, with the descriptions, URIs and parents of those with any.

    >>> labels = LabelSet(("billing", "1", "US", "us"))
    >>> [labels.find(spelling) for spelling in ("Billing", "1.0", "US", "Us", "other")]
    ['billing', '1', 'US', None, None]
    """

    names: tuple[str, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    uris: Mapping[str, str] = field(default_factory=dict)
    parents: Mapping[str, list[str]] = field(default_factory=dict)  # by child

    @cached_property
    def tree(self) -> LabelTree:
        return LabelTree(self.parents)

    def find(self, spelling: str) -> str | None:
        """The label that is meant, or None if there is none or it could be one of several."""
        if spelling in self._exact:
            return spelling
        return self._by_key.get(label_key(spelling))

    def name(self, spelling: str) -> str:
        """The label that is meant, and else the spelling as it is."""
        return self.find(spelling) or spelling

    def match(self, labels: Collection[str]) -> dict[str, str]:
        """The name here for each label of another list. Those that it keeps apart stay apart."""
        apart = shared_keys(labels)
        return {label: label if label_key(label) in apart else self.name(label) for label in labels}

    def extended(self, labels: Collection[str]) -> Self:
        """With the labels of another list that this one lacks, at its end."""
        names = dict.fromkeys([*self.names, *self.match(labels).values()])
        return replace(self, names=tuple(names))

    def described(self, descriptions: Mapping[str, str]) -> Self:
        """With these descriptions, and with any labels that only they name."""
        names = self.match(descriptions)
        added = {names[label]: text for label, text in descriptions.items()}
        return replace(self.extended(descriptions), descriptions={**self.descriptions, **added})

    def under(self, parents: Parents) -> Self:
        """With its labels' ancestors, and their part of this tree."""
        if not parents:
            return self
        spellings = dict.fromkeys([*parents, *(up for own in parents.values() for up in own)])
        name = self.match(spellings)
        each = ({name[child]: [name[up] for up in own]} for child, own in parents.items())
        tree = LabelTree(joined(self.parents, *each))
        names = tuple(tree.closed(self.names))
        kept = {label: list(tree.parents[label]) for label in names if label in tree.parents}
        return replace(self, names=names, parents=kept)

    def check(self) -> None:
        """Raise `ValueError` unless a tree from a file is of these labels, and has no cycle."""
        if not self._exact.issuperset(self.tree.closed(self.parents)):
            raise ValueError("its tree has a label that it lacks")

    @classmethod
    def of(cls, names: Iterable[str], uris: Mapping[str, str] | None = None) -> Self:
        """From any list of names."""
        return cls(tuple(dict.fromkeys(names)), uris=dict(uris or {}))

    @cached_property
    def _exact(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _by_key(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self.names:
            key = label_key(name)
            found[key] = None if key in found else name
        return found
