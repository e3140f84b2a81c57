"""Writing the labelling page's file. Each change is on disk when its method returns."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cflda.errors import DataError, InputError
from cflda.formats import work_file
from cflda.formats.documents import RowError, clean_label
from cflda.formats.work_file import Answer, Work, checked
from cflda.labels import LabelSet, label_key, shared_keys

Trial = dict[str, list[int]]  # a model's tags for the random texts, by their keys
TRIAL_SPACING = 1.1  # between the numbers of answers at which trials are kept


class Store:
    """An open file, which is made if there is none. `work` is what it holds."""

    def __init__(self, path: str) -> None:
        self._path, file = path, Path(path)
        if file.exists() and not (work_file.is_work_file(file) or not file.stat().st_size):
            raise DataError(path, "this is not a file from cflda label. Give --work a new name")
        file.parent.mkdir(parents=True, exist_ok=True)
        # A rollback journal, unlike a write-ahead log, leaves everything in the one file.
        with self._faults():
            self._database = sqlite3.connect(
                file.resolve(), isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA synchronous = EXTRA")
            if not self._database.execute("PRAGMA page_count").fetchone()[0]:
                self._database.executescript(
                    f"BEGIN; {work_file.SCHEMA} PRAGMA application_id = {work_file.APPLICATION_ID};"
                    f"PRAGMA user_version = {work_file.VERSION}; COMMIT;"
                )
        # A page that stays open over a restart must not take its labels for today's.
        self.changes, self.label_changes = 0, secrets.randbits(40)
        self.trials: dict[int, Trial] = {}
        self._read()

    def refresh(self) -> None:
        """Take up what another program has written."""
        if self._version() != self._seen:
            self._read()

    def close(self) -> None:
        self._database.close()

    def answer(self, text_id: str, text: str, labels: list[int] | None, reason: str) -> None:
        cell = None if labels is None else json.dumps(labels)
        statement = "INSERT INTO answers (text_id, text, labels, reason) VALUES (?, ?, ?, ?)"
        number = self._write(statement, text_id, text, cell, reason)
        self.work.add(Answer(number, text_id, text, labels, reason))
        self.changes += 1

    def undo(self, answer: int) -> None:
        self._write("UPDATE answers SET is_undone = 1 WHERE id = ?", answer)
        self._read()

    def change_reason(self, answer: int, reason: str) -> None:
        self._write("UPDATE answers SET reason = ? WHERE id = ?", reason, answer)
        self._read()

    def set(self, name: str, value: int) -> None:
        self._write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
        self._read()

    def adopt(self, descriptions: Mapping[str, str]) -> dict[str, int]:
        """The numbers of other files' labels. Any new ones are added, and descriptions renewed."""
        known, apart, numbers = self.work.by_first_name, shared_keys(descriptions), {}
        in_use, described = self.work.in_use, self.work.descriptions
        today = LabelSet.of(in_use)
        with self._faults(), self._database:
            self._database.execute("BEGIN")
            for name, description in descriptions.items():
                number = known.get(name) or in_use.get(name)
                if label_key(name) not in apart:
                    number = number or known.get(label_key(name)) or in_use.get(today.name(name))
                elif number and name not in self.work.labels[number][:2]:  # its name, or its first
                    number = None
                numbers[name] = number = number or self._add(name)
                if description and description != described.get(name):
                    self._change_label(number, description=description)
        self._read()
        return numbers

    def add_label(self, name: str) -> None:
        self._add(self._free(name))
        self._read()

    def change_label(self, number: int, **values: Any) -> None:
        """By the table's columns. A label that is in use afterwards needs a name of its own."""
        label = self.work.labels[number]._replace(**values)
        if label.merged_into is None and not label.is_removed:
            values["name"] = self._free(label.name, but=number)
        self._change_label(number, **values)
        self._read()

    def add_trial(self, n_answers: int, tags: Trial) -> None:
        """It replaces the last one, if that adds little to the curve."""
        earlier = [n for n in self.trials if n < n_answers]
        is_crowded = len(earlier) > 1 and earlier[-1] < TRIAL_SPACING * earlier[-2] + 5
        start = earlier[-1] if is_crowded else n_answers
        with self._faults(), self._database:
            self._database.execute("BEGIN")
            self._write("DELETE FROM trials WHERE answers >= ?", start)
            self._write("INSERT INTO trials VALUES (?, ?)", n_answers, json.dumps(tags))
        self.trials = {n: own for n, own in self.trials.items() if n < start} | {n_answers: tags}

    def _read(self) -> None:
        with checked(self._database, self._path):
            before, self.work = getattr(self, "work", None), Work.of(self._database)
            self.settings = dict(self._database.execute("SELECT name, value FROM settings"))
            rows = self._database.execute("SELECT answers, tags FROM trials ORDER BY answers")
            self.trials = {n: json.loads(tags) for n, tags in rows}
            self._seen = self._version()
        self.changes += 1
        self.label_changes += before is None or before.labels != self.work.labels

    def _version(self) -> int:
        with self._faults():
            return self._database.execute("PRAGMA data_version").fetchone()[0]

    def _free(self, name: str, but: int | None = None) -> str:
        """The name as every reader will spell it, if no other label has it."""
        try:
            name = clean_label(name)
        except RowError as fault:
            raise InputError(f"{str(fault).capitalize()}.") from None
        if not name:
            raise InputError("A label needs a name.")
        for other, number in self.work.in_use.items():
            if number != but and label_key(other) == label_key(name):
                raise InputError(f"There is a label “{other}” already. To join two, merge them.")
        return name

    def _add(self, name: str) -> int:
        return self._write("INSERT INTO labels (name, first_name) VALUES (?, ?)", name, name)

    def _change_label(self, number: int, **values: Any) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self._write(f"UPDATE labels SET {columns} WHERE id = ?", *values.values(), number)

    def _write(self, statement: str, *values: Any) -> int:
        """The new row's number, if it adds one."""
        with self._faults():
            return self._database.execute(statement, values).lastrowid or 0

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as fault:
            raise InputError(f"{self._path} can't be used: {fault}.") from None
