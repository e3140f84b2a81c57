"""The view of sentence vectors."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cflda.checks import check_number
from cflda.encoders.source import ALIASES, Source, check_same, find
from cflda.features.counting import Counting
from cflda.features.excerpts import Stretch, evenly_spaced
from cflda.features.view import View
from cflda.state import check_array, stored

if TYPE_CHECKING:
    from cflda.encoders.encoder import Encoder

SENTENCES = "sentences"
# About 90 words of English. Other scripts take more bytes a character, and more tokens too.
PASSAGE_BYTES, MOST_PASSAGES = 600, 8
_OPTIONS: ContextVar[dict[str, Any]] = ContextVar("options")


@contextmanager
def encoding(**options: Any) -> Iterator[None]:
    """Within the block, encode with these of `Encoder.encode`'s options. None changes a vector."""
    token = _OPTIONS.set(_OPTIONS.get({}) | options)
    try:
        yield
    finally:
        _OPTIONS.reset(token)


def remembering(n_jobs: int | None) -> AbstractContextManager[None]:
    """Within the block, and within any such block around it, no text is encoded twice."""
    memory = _OPTIONS.get({}).get("memory")
    return encoding(cached=True, memory={} if memory is None else memory, n_jobs=n_jobs)


@stored("sentences")
@dataclass(frozen=True, eq=False)
class SentenceView(View):
    """An encoder's vectors less their `centre`, at unit length. A blank text is all 0.

    Some encoders put all texts close together. Centred, unrelated texts have a cosine near 0 with
    any encoder, so one set of constants serves them all.
    """

    source: Source
    centre: np.ndarray
    # A text's vector is the mean of so many passages' at most. With 0, it is that of its start.
    most_passages: int = 0

    @classmethod
    def of(cls, name: str) -> Self:
        """Open the encoder that a user names."""
        from cflda.encoders.background import BACKGROUND
        from cflda.encoders.encoder import Encoder

        encoder = Encoder.named(name)
        centre = encoder.encode(BACKGROUND, **_OPTIONS.get({})).mean(axis=0)
        return cls(encoder.source, centre, MOST_PASSAGES)._with(encoder)

    def centred_on(self, texts: Sequence[str]) -> tuple[Self, np.ndarray]:
        """With these texts' mean as its centre, so that what they all are about decides nothing.

        The second is about what that takes off each row.
        """
        centre = (vectors := self._vectors(texts)).mean(axis=0)
        spread = np.linalg.norm(vectors - centre, axis=1).mean().clip(0.01)
        return replace(self, centre=centre)._with(self.encoder), (centre - self.centre) / spread

    def moved(self, place: str | os.PathLike[str]) -> Self:
        """With the same files from another folder or name."""
        from cflda.encoders.encoder import Encoder

        found, folder = find(place)
        check_same(self.source, folder, place)
        source = replace(self.source, name=found.name, revision=found.revision)
        return self._with(Encoder(source, folder))

    def _with(self, encoder: "Encoder") -> Self:
        view = replace(self, source=encoder.source)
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
        vectors = self._vectors(texts)
        vectors -= self.centre
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-6)[:, None]
        vectors[[not text or text.isspace() for text in texts]] = 0
        return vectors

    def word_parts(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Words × their start and end, and words × columns: their parts of the text's row."""
        passages, places, parts = self._passages(text), [], []
        for start, end in passages:
            spans, own = self.encoder.word_parts(text[start:end])
            places.append(np.array(spans, int).reshape(-1, 2) + start)
            parts.append(own / len(passages))
        length = np.linalg.norm(self._vectors([text])[0] - self.centre).clip(1e-6)
        return np.vstack(places), np.vstack(parts) / length

    def check(self) -> None:
        self.source.check()
        check_array("centre", self.centre, (self.centre.size,), np.float32, (-1, 1))
        check_number("most_passages", self.most_passages, whole=True, least=0, most=1000)

    def _passages(self, text: str) -> list[Stretch]:
        n_bytes = len(text.encode(errors="replace"))
        if not self.most_passages or n_bytes <= PASSAGE_BYTES:
            return [(0, len(text))]
        return evenly_spaced(text, PASSAGE_BYTES * len(text) // n_bytes, self.most_passages)

    def _vectors(self, texts: Sequence[str]) -> np.ndarray:
        passages = [[text[slice(*at)] for at in self._passages(text)] for text in texts]
        every = [passage for own in passages for passage in own]
        vectors = self.encoder.encode(every, **_OPTIONS.get({}))
        if len(every) == len(texts):
            return vectors
        counts = np.array(list(map(len, passages)))
        sums = np.add.reduceat(vectors, counts.cumsum() - counts)
        return sums / counts[:, None].astype(np.float32)
