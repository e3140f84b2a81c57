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
    """Distinct labels in their order, with the descriptions and URIs of those that have one.

    >>> labels = LabelSet(("billing", "1", "US", "us"))
    >>> [labels.find(spelling) for spelling in ("Billing", "1.0", "US", "Us", "other")]
    ['billing', '1', 'US', None, None]
    """

    names: tuple[str, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    uris: Mapping[str, str] = field(default_factory=dict)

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
