"""A sentence encoder: texts in, vectors out."""

import hashlib
import json
import logging
import os
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

import numpy as np

from cflda.encoders.cache import VectorCache
from cflda.encoders.runtimes import OnnxRuntime, Runtime, Span, StaticRuntime, TorchRuntime
from cflda.encoders.settings import Settings, read_settings
from cflda.encoders.source import EIGHT_BIT, WEIGHTS, Source, find, find_again, network_of
from cflda.errors import CfldaError, InputError
from cflda.progress import step

LOG = logging.getLogger("cflda")
BLOCK = 1024  # texts between two writes to the cache
MOST_REMEMBERED = 50_000  # texts of one call: a fit asks for a larger corpus only once
SECONDS_BETWEEN_REPORTS = 15
CHARACTERS_PER_TOKEN = 100  # at most, so the rest of a long text needn't be split

# Taggers with the same encoder share its weights.
_OPENED: WeakValueDictionary[bytes, Runtime] = WeakValueDictionary()


class Encoder:
    """An opened model, whose files had the checksums in `source`."""

    def __init__(self, source: Source, folder: Path) -> None:
        self.source = source
        identity = json.dumps([source.checksums, source.prefix, source.is_static], sort_keys=True)
        self._fingerprint = hashlib.sha256(identity.encode()).digest()
        try:
            self.settings = read_settings(folder)
            self._runtime = _OPENED.get(self._fingerprint) or _run(source, folder, self.settings)
        except CfldaError:
            raise
        except Exception as fault:  # the libraries have no common class for a bad file
            raise InputError(f"Can't open the encoder in {folder}: {fault}") from fault
        _OPENED[self._fingerprint] = self._runtime

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> Self:
        """From `minilm`, a folder, or a Hugging Face name."""
        return cls(*find(name))

    @classmethod
    def of(cls, source: Source) -> Self:
        """The very encoder that a model was trained with, or an error."""
        return cls(source, find_again(source))

    def encode(
        self,
        texts: Sequence[str],
        n_jobs: int | None = None,
        *,
        cached: bool = False,
        memory: dict[str, np.ndarray] | None = None,
    ) -> np.ndarray:
        """Texts × dimensions, at unit length. Copies of a text are encoded once.

        `cached` uses the cache on disk. Calls that share a `memory` reuse each other's vectors.
        """
        if not len(texts):
            return self.encode([""])[:0]
        texts = [self._start_of(text) for text in texts]
        distinct = list(dict.fromkeys(texts))
        cache = self._cache if cached else None
        known = memory if memory is not None and len(distinct) <= MOST_REMEMBERED else {}
        known |= cache.get([text for text in distinct if text not in known]) if cache else {}
        # Texts of about one length make full batches.
        missing = sorted((text for text in distinct if text not in known), key=len)
        reported = time.monotonic()
        advance = step("Encoding texts", -(-len(missing) // BLOCK) * (len(missing) > BLOCK))
        for start in range(0, len(missing), BLOCK):
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                LOG.info("Encoded %s of %s texts.", f"{start:,}", f"{len(missing):,}")
                reported = time.monotonic()
            block = missing[start : start + BLOCK]
            found = dict(zip(block, self._vectors(block, n_jobs), strict=True))
            known |= found
            if cache:
                cache.put(found)
            advance()
        return np.array([known[text] for text in texts])

    def word_parts(self, text: str) -> tuple[list[Span], np.ndarray]:
        """The places of the words that are read, and their parts of the text's vector."""
        return self._runtime.word_parts(self._start_of(text))

    def _vectors(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        try:
            vectors = self._runtime.vectors(texts, n_jobs)
        except (CfldaError, MemoryError):
            raise
        except Exception as fault:  # such as layers or a vocabulary that don't fit together
            raise InputError(f"Can't run the encoder {self.source}: {fault}") from fault
        if not np.isfinite(vectors).all():
            raise InputError(f"The encoder {self.source} gives vectors that are not finite.")
        return vectors

    @cached_property
    def _cache(self) -> VectorCache:
        """One for all calls, so that a fault is met and reported only once."""
        return VectorCache(self._fingerprint)

    def _start_of(self, text: str) -> str:
        start = text[: CHARACTERS_PER_TOKEN * self.settings.most_tokens]
        return start.encode(errors="replace").decode()  # a lone surrogate becomes "?"


def _run(source: Source, folder: Path, settings: Settings) -> Runtime:
    prefix = "" if settings.prompt else source.prefix
    settings = settings._replace(prompt=settings.prompt or prefix)
    if source.is_static:
        return StaticRuntime(folder, settings)
    if source.is_eight_bit:  # It scales by its whole batch, so a text must be alone in one.
        return OnnxRuntime(folder, folder / EIGHT_BIT, settings, tokens_per_batch=1)
    if network := network_of(folder):
        return OnnxRuntime(folder, network, settings)
    if not any(folder.glob(WEIGHTS[0])):
        raise InputError(
            f"{folder} holds no encoder: it has neither onnx/model.onnx nor model.safetensors."
        )
    return TorchRuntime(folder, prefix)
