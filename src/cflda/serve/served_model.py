"""The tagger that answers, and replacing it when its file changes."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from cflda.errors import CfldaError, InputError
from cflda.serve.metrics import Metrics
from cflda.tagging.tagger import Tagger

SECONDS_BETWEEN_LOOKS = 0.5
log = logging.getLogger("cflda")


class Loaded(NamedTuple):
    tagger: Tagger
    card: dict[str, Any]


class ServedModel:
    """`current` is always whole and warm. A request takes it once, and keeps it to the end."""

    def __init__(
        self,
        source: Tagger | str | os.PathLike[str],
        n_jobs: int | None,
        encoder: str | os.PathLike[str] | None,
        metrics: Metrics,
    ) -> None:
        if isinstance(source, Tagger) and encoder is not None:
            raise InputError("encoder is for a model file. For a Tagger, give it to Tagger.load.")
        self._load, self._metrics = partial(Tagger.load, n_jobs=n_jobs, encoder=encoder), metrics
        self._path = None if isinstance(source, Tagger) else Path(source)
        # Taken before the file is read, so that a change during the reading is seen later.
        self._seen = self._version()
        self._use(source if isinstance(source, Tagger) else self._load(source))

    def watch(self, stop: Event) -> None:
        """Load each new version of the file, until told to stop."""
        while self._path and not stop.wait(SECONDS_BETWEEN_LOOKS):
            if (version := self._version()) != self._seen:
                self._seen = version
                self._reload(self._path)

    def _reload(self, path: Path) -> None:
        try:
            self._use(self._load(path))
        except Exception as error:  # whatever is wrong with the new model, the old one works
            cause = str(error) if isinstance(error, CfldaError) else f"{path}: {error!r}."
            log.warning("The old model goes on, since the new one is refused. %s", cause)
            self._metrics.model_refused()
        else:
            log.info("Now serving the new %s.", path)

    def _use(self, tagger: Tagger) -> None:
        """Compile the kernels and set up the tables first, so that no request waits for them."""
        texts = [" ".join(tagger.vocabulary[:50]), "Un café, 東京!", ""]
        tagger.tag(texts)
        tagger.tag(texts[:1])
        tagger.explain(texts, top_k=1)
        self.current = Loaded(tagger, tagger.card)
        self._metrics.model_loaded()

    def _version(self) -> tuple[int, ...] | None:
        """Follows links. The change time also tells of a file that has become readable."""
        with suppress(OSError):
            if self._path:
                status = self._path.stat()
                return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None
