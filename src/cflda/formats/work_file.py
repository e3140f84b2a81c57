"""The labelling page's file: an SQLite database of labels and answers. This module reads it.

Answers are only ever added, and name labels by number. So a label can be renamed or merged, and
anything can be taken back. docs/labelling.md has the tables.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, Self

from cflda.errors import DataError
from cflda.formats.documents import Document, Documents
from cflda.formats.options import AnyPath, Request
from cflda.formats.source import Source
from cflda.labels import label_key

MAGIC = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"cfld")
# Raise this when an older release would misread a new file, and go on reading every older one.
VERSION = 1
SCHEMA = """
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    first_name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    merged_into INTEGER REFERENCES labels,
    is_removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    text_id TEXT NOT NULL,
    text TEXT NOT NULL,
    labels TEXT,
    reason TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE trials (answers INTEGER PRIMARY KEY, tags TEXT NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
"""
# Why a text was asked about.
PICKED, RANDOM, SUSPECT, FOUND = "picked", "random", "suspect", "found"


def text_key(text: str) -> str:
    """The same for a text's copies, whatever their case and spacing."""
    line = " ".join(text.casefold().split())
    return blake2b(line.encode(errors="replace"), digest_size=12).hexdigest()


class Label(NamedTuple):
    name: str
    first_name: str  # as other files have it
    description: str
    merged_into: int | None
    is_removed: bool


class Answer(NamedTuple):
    id: int
    text_id: str
    text: str
    labels: list[int] | None  # None for a text that was skipped
    reason: str


@dataclass
class Work:
    """What a file holds, without the answers that were undone. Texts go by their keys."""

    labels: dict[int, Label]
    answers: list[Answer] = field(default_factory=list)
    labelled: dict[str, Answer] = field(default_factory=dict)  # the last one with labels
    reasons: dict[str, set[str]] = field(default_factory=dict)  # for each text that came up

    @classmethod
    def of(cls, database: sqlite3.Connection) -> Self:
        """Within `checked`."""
        rows = database.execute(f"SELECT id, {', '.join(Label._fields)} FROM labels ORDER BY id")
        work = cls({number: Label(*rest) for number, *rest in rows})
        for number, label in work.labels.items():
            work.label_now(number)
            if not all(isinstance(text, str) for text in label[:3]):
                raise ValueError(f"label {number} has no name")
        columns = ", ".join(Answer._fields)
        for row in database.execute(
            f"SELECT {columns} FROM answers WHERE NOT is_undone ORDER BY id"
        ):
            answer = Answer(*row)
            answer = answer._replace(labels=None if row[3] is None else json.loads(row[3]))
            if not work.labels.keys() >= set(answer.labels or ()):
                raise ValueError(f"answer {answer.id} has a label that the file lacks")
            work.add(answer)
        return work

    def add(self, answer: Answer) -> None:
        key = text_key(answer.text)
        self.answers.append(answer)
        self.reasons.setdefault(key, set()).add(answer.reason)
        if answer.labels is not None:
            self.labelled[key] = answer

    def label_now(self, number: int) -> int:
        """The label that this one has become part of, or itself."""
        for _ in self.labels:
            if (into := self.labels[number].merged_into) is None:
                return number
            number = into
        raise ValueError("its labels are merged in a circle")

    def names(self, numbers: Iterable[int]) -> list[str]:
        """Today's names for these labels, each once."""
        return list(dict.fromkeys(self.labels[self.label_now(number)].name for number in numbers))

    @property
    def in_use(self) -> dict[str, int]:
        """The labels that can be given, by name."""
        labels = self.labels.items()
        return {own.name: n for n, own in labels if own.merged_into is None and not own.is_removed}

    @property
    def descriptions(self) -> dict[str, str]:
        """Of the labels in use, each with those that were merged into it."""
        parts: dict[int, list[str]] = {number: [] for number in self.in_use.values()}
        for number, label in self.labels.items():
            parts.get(self.label_now(number), []).append(label.description)
        return {self.labels[n].name: ", ".join(filter(None, own)) for n, own in parts.items()}

    @property
    def by_first_name(self) -> dict[str, int]:
        """Labels as other files name them, exactly or by their keys. The oldest wins."""
        labels = [(label.first_name, number) for number, label in reversed(self.labels.items())]
        return {label_key(name): number for name, number in labels} | dict(labels)

    @property
    def confirmed(self) -> set[str]:
        """The texts whose labels were doubted, and then given again. A skip confirms nothing."""
        answers = (answer for answer in self.answers if answer.labels is not None)
        return {text_key(answer.text) for answer in answers if answer.reason == SUSPECT}

    def numbers_of(self, names: Iterable[str]) -> dict[str, int]:
        """For those of another file's labels that are known here."""
        known = self.by_first_name
        return {n: number for n in names if (number := known.get(n) or known.get(label_key(n)))}

    def new_names(self, numbers: Mapping[str, int]) -> dict[str, str]:
        """Today's names for another file's labels. Those that were merged away come last."""
        in_order = sorted(numbers, key=lambda n: self.labels[numbers[n]].merged_into is not None)
        return {name: self.names([numbers[name]])[0] for name in in_order}


@contextmanager
def checked(database: sqlite3.Connection, name: object) -> Iterator[None]:
    """Read a file of ours in one piece. Whatever is wrong with it becomes a `DataError`."""
    try:
        database.execute("BEGIN")
        [[program]], [[version]] = (
            database.execute(f"PRAGMA {key}") for key in ("application_id", "user_version")
        )
        has_code = "SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')"
        if program != APPLICATION_ID or database.execute(has_code).fetchone():
            raise DataError(name, "this database is not from cflda label; export its table as CSV")
        if version > VERSION:
            raise DataError(name, f"it has version {version}, which needs a later cflda")
        yield
    except DataError:
        raise
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError) as fault:
        raise DataError(name, f"the file is damaged or can't be read ({fault})") from None
    finally:
        database.rollback()


def is_work_file(path: AnyPath) -> bool:
    """Or another SQLite file, which reading then refuses."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 - Path can raise
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read_work(path: AnyPath) -> Work:
    """It is opened for writing if it can be, so that SQLite can tidy up after a kill."""
    address = f"{Path(path).resolve().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True)) as database, checked(database, path):
        return Work.of(database)


def read(source: Source, request: Request) -> Documents:
    """Each text that has an answer, with its last one."""
    if source.path is not None and is_work_file(source.path):
        work = read_work(source.path)
    else:  # a pipe, or a compressed file
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(source.whole())
            with checked(database, source.name):
                work = Work.of(database)
    if not work.labelled:
        raise source.error("no text is labelled yet")

    def rows() -> Iterator[Document]:
        confirmed = work.confirmed
        for key, answer in work.labelled.items():
            labels = None if request.labels == "ignored" else tuple(work.names(answer.labels or ()))
            yield Document(
                answer.text_id, answer.id, labels, answer.text, is_confirmed=key in confirmed
            )

    return Documents(source, "work", "text", True, rows(), has_ids=True, is_own=True)


def rename_labels(documents: Documents, work: Work) -> None:
    """Give another file's labels the names that they have in the page."""

    names = work.new_names(work.by_first_name)

    def today(label: str) -> str:
        return names.get(label) or names.get(label_key(label), label)

    def renamed(labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(today, labels)))

    documents.label_names = list(renamed(documents.label_names))
    documents.rows = (
        row._replace(labels=renamed(row.labels)) if row.labels else row for row in documents.rows
    )


def unanswered(documents: Iterable[Document], work: Work) -> Iterator[Document]:
    """Another file's documents, without those whose labels the page's answers replace."""
    for document in documents:
        if document.labels is None or text_key(document.text or "") not in work.labelled:
            yield document
