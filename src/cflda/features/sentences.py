"""The view of sentence vectors."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cflda.encoders.source import ALIASES, Source, check_same, find
from cflda.features.counting import Counting
from cflda.features.view import View
from cflda.state import check_array, stored

if TYPE_CHECKING:
    from cflda.encoders.encoder import Encoder

SENTENCES = "sentences"
_OPTIONS: ContextVar[dict[str, Any]] = ContextVar("options")


@contextmanager
def encoding(**options: Any) -> Iterator[None]:
    """Within the block, encode with these of `Encoder.encode`'s options. None changes a vector."""
    token = _OPTIONS.set(_OPTIONS.get({}) | options)
    try:
        yield
    finally:
        _OPTIONS.reset(token)


@stored("sentences")
@dataclass(frozen=True, eq=False)
class SentenceView(View):
    """An encoder's vectors less their `centre`, at unit length. A blank text is all 0.

    Some encoders put all texts close together. Centred, unrelated texts have a cosine near 0 with
    any encoder, so one set of constants serves them all.
    """

    source: Source
    centre: np.ndarray

    @classmethod
    def of(cls, name: str) -> Self:
        """Open the encoder that a user names."""
        from cflda.encoders.background import BACKGROUND
        from cflda.encoders.encoder import Encoder

        encoder = Encoder.named(name)
        return cls._opened(encoder, encoder.encode(BACKGROUND, **_OPTIONS.get({})).mean(axis=0))

    def moved(self, place: str | os.PathLike[str]) -> Self:
        """With the same files from another folder or name."""
        from cflda.encoders.encoder import Encoder

        found, folder = find(place)
        check_same(self.source, folder, place)
        source = replace(self.source, name=found.name, revision=found.revision)
        return self._opened(Encoder(source, folder), self.centre)

    @classmethod
    def _opened(cls, encoder: "Encoder", centre: np.ndarray) -> Self:
        view = cls(encoder.source, centre)
        vars(view)["encoder"] = encoder
        return view

    @property
    def name(self) -> str:
        """What gives this encoder again, from any folder and on any day."""
        return next((k for k, source in ALIASES.items() if source == self.source), str(self.source))

    @cached_property
    def encoder(self) -> "Encoder":
        from cflda.encoders.encoder import Encoder

        return Encoder.of(self.source)

    def learn(self, texts: Sequence[str], counting: Counting) -> tuple[Self, np.ndarray]:
        return self, self.transform(texts)

    @property
    def n_columns(self) -> int:
        return len(self.centre)

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        vectors = self.encoder.encode(texts, **_OPTIONS.get({}))
        vectors -= self.centre
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-6)[:, None]
        vectors[[not text or text.isspace() for text in texts]] = 0
        return vectors

    def word_parts(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Words × their start and end, and words × columns: their parts of the text's row."""
        spans, parts = self.encoder.word_parts(text)
        length = np.linalg.norm(self.encoder.encode([text])[0] - self.centre).clip(1e-6)
        return np.array(spans, int).reshape(-1, 2), parts / length

    def check(self) -> None:
        self.source.check()
        check_array("centre", self.centre, (self.centre.size,), np.float32, (-1, 1))
