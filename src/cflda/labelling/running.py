"""Running the labelling page as a program."""

from collections.abc import Callable, Container
from contextlib import closing
from dataclasses import replace

import numpy as np

from cflda.core.trainers.choice import choose_trainer
from cflda.encoders.source import find
from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus
from cflda.formats.data_file import DataFile
from cflda.formats.documents import Document
from cflda.formats.work_file import text_key
from cflda.labelling.app import make_app
from cflda.labelling.background import Background
from cflda.labelling.desk import Desk
from cflda.labelling.learner import Learner
from cflda.labelling.pool import by_key
from cflda.labelling.store import Store
from cflda.tagging.inputs import text_documents
from cflda.tagging.tagger import Tagger
from cflda.web.listening import listening, resolved, run

LOOPBACK = "127.0.0.1"


def label_texts(
    pool: DataFile,
    work: str,
    tagger: Tagger,
    labelled: Corpus,
    unlabelled: list[str],
    *,
    port: int,
    allowed_hosts: list[str],
    model_path: str,
    check_model_path: Callable[[], object],
    say: Callable[[str], object],
) -> None:
    """Serve the page until SIGTERM or Ctrl-C. The file is made only once all else is in order."""
    specification = tagger._specification
    if labelled.texts is None:
        raise InputError("The labelled documents must be texts, not word counts.")
    with text_documents(pool, labelled.text_columns or None, "the pool") as documents:
        if not (texts := by_key(documents)):
            raise DataError(pool, "there is no text to label")
    if specification.blank_labels == "none":
        labelled = replace(labelled, blank_rows=None)
    else:
        labelled = _without_waiting(labelled, texts)
    if unlabelled and "unlabelled" not in choose_trainer(specification, None)[0].parameters():
        raise InputError(f"{tagger.name} learns nothing from --unlabelled texts. Leave them out.")
    if specification.encoder:
        find(specification.encoder)  # so that a download, or a mistake, shows here
    with listening(*resolved(LOOPBACK, port), port) as listener, closing(Store(work)) as store:
        if specification.one_label is not None:
            store.set("one_label", specification.one_label)
        seed = specification.estimator_params["random_state"] or 0
        desk = Desk(store, texts, _documents(labelled), specification.descriptions, seed)
        learner = Learner(specification, labelled, unlabelled, tagger._n_jobs)
        with closing(Background(learner)) as background:
            names = list(map(str, pool.paths))
            app = make_app(desk, background, names, model_path, check_model_path, allowed_hosts)
            run(app, listener, lambda url: say(f"Labelling at {url}. {work} keeps each answer."))


def _without_waiting(corpus: Corpus, pool: Container[str]) -> Corpus:
    """A blank row that is in the pool is not labelled yet, whatever its text is like."""
    waiting = [row.is_blank and text_key(row.text or "") in pool for row in _documents(corpus)]
    return corpus.take(np.flatnonzero(np.logical_not(waiting))) if any(waiting) else corpus


def _documents(corpus: Corpus) -> list[Document]:
    rows, blanks = corpus.Y.tolil().rows, corpus.blank_rows
    return [
        Document(
            row + 1,
            row + 1,
            tuple(corpus.labels[column] for column in rows[row]),
            text,
            is_blank=blanks is not None and bool(blanks[row]),
        )
        for row, text in enumerate(corpus.texts or ())
    ]
