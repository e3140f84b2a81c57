"""Which columns hold the text, the labels and the id. Only what has one reading is guessed."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.documents import clean_label
from cflda.formats.notes import Doubt, listed, shown, typed
from cflda.formats.options import Request
from cflda.formats.tables import names
from cflda.formats.tables.column_profile import (
    PROSE_WORDS,
    count_words,
    is_blank,
    possible_names,
    read_mark,
    read_share,
)
from cflda.formats.tables.nested import paths
from cflda.formats.tables.table import Table

_ROW_NUMBERS = re.compile(r"(unnamed:_\d+)?")  # as pandas and R write them
_NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_MOST_PATHS = 1000  # within one column
_MOST_CANDIDATES = 6


class Columns(NamedTuple):
    """Positions in a row. Labels are in columns of `names`, or in `marks` of 0 and 1."""

    texts: list[int]
    id: int | None
    names: list[int]
    marks: dict[int, str]
    unlabelled: str  # why there are no labels, and what to do, if there are none
    kept: dict[str, int]
    blank: list[int]  # unused and empty in the sample, so they may yet turn out to hold labels
    group: int | None
    date: int | None


class ColumnChooser:
    """Follows the options, and guesses the rest from the names and a sample of each column."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request, self.look = table, request, table.look
        self.has_header = request.options.header
        self.keys = [names.header_key(name) for name in table.names]
        self._named: set[int] = set()
        self._known_by_key = {names.header_key(name): name for name in sorted(request.known_labels)}
        self.free = dict.fromkeys(c for c in range(len(self.keys)) if not self._numbers_rows(c))

    def choose(self) -> Columns:
        options, use = self.request.options, self.request.labels
        self._check_header()
        kept = {name: self._find(name, False)[0] for name in self.request.keep_columns}
        texts = self._given(options.text_columns)
        ids = self._given([options.id_column] if options.id_column else [])
        labels = self._given(options.label_columns, may_lack=use == "ignored")
        ids = ids or self._guess_id()
        if len(ids) > 1:
            raise self._ask(f"{self._list(ids)} could each be the id", "--id-column", ids)
        group, date = self._beside(options.group_column), self._beside(options.date_column)
        if labels and not (labels := [c for c in labels if c not in (group, date)]):
            raise self._error("the column of labels can't also be that of groups or dates")
        trained_on = self.request.trained_on or ()
        texts = texts or self._given(trained_on * ({*trained_on} <= {*self.table.names}))
        texts = texts or self._guess_text()
        is_guess = not labels and use != "ignored"
        labels = [] if use == "ignored" else labels or self._with_ranked(self._guess_labels())
        unlabelled = ""
        if not labels and use != "ignored":
            found = f"found no labels among the columns {self._list(range(len(self.keys)))}"
            shares = ["--label-threshold 0.5"] * any(self.look(c).is_shares for c in self.free)
            unlabelled = self._ask(found, "--label-column", self._candidates(), *shares).cause
            if use == "required":
                raise self._error(unlabelled)
        named, marks = self._label_form(labels) if labels else ([], {})
        rivals = self._rivals(named) if is_guess else []
        blank = [column for column in rivals if not self.look(column).filled]
        id_column = ids[0] if ids else None
        group, date = None if use == "ignored" else group, date if self.request.holds_out else None
        columns = Columns(texts, id_column, named, marks, unlabelled, kept, blank, group, date)
        self._check_texts(texts)
        self._tell(columns)
        return columns

    def _numbers_rows(self, column: int) -> bool:
        if self.keys[column] != "index":
            return bool(_ROW_NUMBERS.fullmatch(self.keys[column]))
        values = [str(value) for value in self.look(column).values]
        return not self.look(column).is_marks or values == ["0", "1"][: len(values)]

    def _check_header(self) -> None:
        """A first row that reads like the others is a document, whatever familiar word it has."""
        options = self.request.options
        if self.table.line is None or options.text_columns or options.label_columns:
            return
        wordy = [c for c in self.free if count_words(self.table.names[c]) >= PROSE_WORDS]
        sentences = [column for column in wordy if self.look(column).is_prose]
        recurs = any(self.table.names[c] in self.look(c).strings for c in self.free)
        has_text = any(self.look(c).is_prose for c in self._keyed(names.TEXT_NAMES))
        if sentences and (recurs or (self._keyed(names.TEXT_NAMES) and not has_text)):
            raise self._no_header(sentences[0])

    def _no_header(self, text: int) -> DataError:
        advice = typed("--text-column", text + 1)
        likely = [c for c in self._candidates() if c != text and self.look(c).repeats_names]
        if likely and self.request.labels != "ignored" and not self.look(likely[0]).is_marks:
            advice += f" {typed('--label-column', likely[0] + 1)}"
        return self._error(
            f"this row, {self._list(range(len(self.keys)))}, may be a document and not a header; "
            f"if it is, give --no-header, and if it isn't, {advice}"
        )

    def _given(self, wanted: Sequence[str], may_lack: bool = False) -> list[int]:
        several = wanted is self.request.options.label_columns
        chosen = [c for name in wanted for c in self._take(self._find(name, several, may_lack))]
        self._named.update(chosen)
        return list(dict.fromkeys(chosen))

    def _beside(self, name: str | None) -> int | None:
        """The column of groups or of dates, which no guess may then take."""
        found = self._given([name], may_lack=not self.request.holds_out) if name else []
        return found[0] if found else None

    def _find(self, name: str, several: bool, may_lack: bool = False) -> list[int]:
        if "." in name and name not in self.table.names:
            self._open()
        name += str(len(self.keys)) * (name.endswith("-") and name[:-1].isdecimal())
        key = names.header_key(name)
        found = [c for c, own in enumerate(self.table.names) if own == name]
        found = found or [c for c, own in enumerate(self.keys) if own == key]
        if len(found) > 1 and not several:
            cause = f"{len(found)} columns are called {shown(name)}"
            raise self._error(f"{cause}; give the number of one: {[c + 1 for c in found]}")
        found = found or [c for c in self.free if fnmatchcase(self.keys[c], key)]
        if found := found or self._numbered(name):
            return found
        if not may_lack and not (found := self.table.expect(name)):
            columns = self._list(range(len(self.keys)))
            raise self._error(f"there is no column {shown(name)} among {columns}")
        self.keys += map(names.header_key, self.table.names[len(self.keys) :])
        return found

    def _numbered(self, name: str) -> list[int]:
        numbers = _NUMBERS.fullmatch(name)
        first, last = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
        return list(range(first - 1, last)) if 1 <= first <= last <= len(self.keys) else []

    def _open(self) -> list[int]:
        """Make a column of each key within other columns' objects."""
        table = self.table
        for outer in range(0 if table.paths else len(self.keys)):
            found = {path: None for value in self.look(outer).filled for path, _ in paths(value)}
            for path in list(found)[:_MOST_PATHS]:
                table.paths[len(self.keys)] = outer, path
                table.names.append(f"{table.names[outer]}.{path}")
                self.keys.append(names.header_key(path))
        return [column for column in table.paths if column not in self._named]

    def _guess_id(self) -> list[int]:
        for key in names.ID_NAMES:
            found = self._take(self._keyed({key}))
            if ids := [column for column in found if not self.look(column).is_keywords]:
                return ids
            if found:
                self.table.source.tell(f"{self._list(found)} doesn't hold ids, and is not used.")
        return []

    def _guess_text(self) -> list[int]:
        if len(named := self._keyed({"text"})) == 1:
            return self._take(named)
        if not self._keyed(names.TEXT_NAMES) and not any(self.look(c).is_prose for c in self.free):
            inner = self._open()
            if any(self.look(c).is_prose or self.keys[c] in names.TEXT_NAMES for c in inner):
                self.free |= dict.fromkeys(inner)
        is_text = [c for c in self.free if not self.look(c).is_marks]
        named = named or [c for c in is_text if self.keys[c] in names.TEXT_NAMES]
        further = [c for c in is_text if c not in named and names.is_further_text(self.keys[c])]
        if further and named and self.request.trained_on is not None:
            self.table.source.tell(f"Not used, as the model never saw it: {self._list(further)}.")
        elif len(named + further) > 1 and self.request.trained_on is None:
            named = sorted(named + further)
        if len({self.keys[column] for column in named}) < len(named):
            raise self._ask("two columns have the same name", "--text-column", named)
        others = [c for c in is_text if c not in named and not names.suggests_labels(self.keys[c])]
        if named:
            size = sum(self.look(column).size for column in named)
            wordy = [column for column in others if self.look(column).mean_words >= 5]
            longer = [column for column in wordy if self.look(column).size > size]
            if longer and self.keys[named[0]] != "text":
                cause = f"{self._list(longer)} holds more text than {self._list(named)}"
                together = typed("--text-column", *map(self._handle, sorted(named + longer)))
                raise self._ask(cause, "--text-column", named + longer, f"{together} for all")
            return self._take(named)
        others.sort(key=lambda column: -self.look(column).size)
        sizes = [self.look(column).size for column in others]
        prose = [column for column in others if self.look(column).is_prose]
        if others and not self._is_header():
            raise self._no_header(others[0])
        if others and (sizes[0] >= 0.75 * sum(sizes) or prose == others[:1]):
            return self._take(others[:1])
        raise self._ask("can't tell which column is the text", "--text-column", others or self.free)

    def _is_header(self) -> bool:
        """With no familiar name, the first row might be a document, which must not be lost."""
        own = self.table.names
        if self.table.line is None or names.header_evidence(own, self.request.options)[0]:
            return True
        return any(self.look(c).is_marks and read_mark(own[c]) is None for c in self.free)

    def _guess_labels(self) -> list[int]:
        named = self._keyed({"labels"}) or self._keyed(names.LABEL_NAMES)
        if any(not self.look(c).is_marks for c in self._keyed(names.PLAIN_LABEL_NAMES)):
            return self._take(self._with_repeats(named))
        marks = {column for column in self.free if self.look(column).is_marks}
        if self.request.options.label_threshold is not None:
            marks |= {column for column in self.free if self.look(column).is_shares}
        if named and not (len(marks) > 1 and marks.issuperset(named)):
            return self._take(self._beside_marks(self._with_repeats(named), marks - set(named)))
        # Where blank stands for 0, a rare label's column can be blank throughout the sample.
        if any(map(is_blank, (value for column in marks for value in self.look(column).values))):
            marks |= {column for column in self.free if not self.look(column).filled}
        known = [c for c in self.free if self.keys[c] in self._known_by_key and self.has_header]
        if not self.has_header:
            likely = [c for c in self.free if c not in marks and self.look(c).repeats_names]
            likely = likely or ([] if marks or len(self.free) > 1 else list(self.free))
            if likely and len(likely) + len(marks) > 1:
                cause = "can't tell which column holds the labels"
                together = [self._for_all(likely)] if likely[1:] else []
                raise self._ask(cause, "--label-column", likely, *together, *self._block(marks))
        else:
            likely = [c for c in self.free if names.stem(self.keys[c]) in names.WEAK_LABEL_NAMES]
            if len({names.stem(self.keys[column]) for column in likely}) > 1:
                likely = []
            if len(marks) == 1 and likely and not known:
                cause = f"{self._list([*likely, *marks])} could each hold the labels"
                raise self._ask(cause, "--label-column", [*likely, *marks])
        classes = [column for column in self.free if self.table.names[column] in self.table.classes]
        return self._take(sorted({*marks, *known}) or likely or classes * (len(classes) == 1))

    def _with_repeats(self, named: list[int]) -> list[int]:
        """Jira, for one, repeats a column for each further label."""
        if len({self.keys[column] for column in named}) > 1:
            cause = f"{self._list(named)} could each hold the labels"
            raise self._ask(cause, "--label-column", named, self._for_all(named))
        again = re.compile(rf"{self.keys[named[0]]}([._]?\d+)?")
        same = [c for c in self.free if again.fullmatch(self.keys[c])]
        return [column for column in same if column in named or not self.look(column).is_marks]

    def _with_ranked(self, chosen: list[int]) -> list[int]:
        """`second_label` goes with `label`, and `primary_topic` with `secondary_topic`."""
        ranked = [c for c in self.free if names.is_ranked(self.keys[c])]
        ranked = [c for c in ranked if not self.look(c).is_marks]
        kinds = {names.label_kind(self.keys[column]) for column in chosen or ranked}
        if len(kinds) > 1:
            return chosen
        further = [column for column in ranked if names.label_kind(self.keys[column]) in kinds]
        return sorted(chosen + self._take(further))

    def _rivals(self, named: list[int]) -> list[int]:
        """The unused columns that could hold further labels. One that surely does is refused."""
        if not named or self.table.format == "cflda":
            return []
        labels = {name for column in named for name in self.look(column).names}
        rivals = [c for c in self.free if not names.is_not_given(self.keys[c])]
        if self.table.format == "parquet":  # where a column costs nothing until it is looked at
            rivals = [column for column in rivals if names.suggests_labels(self.keys[column])]
        alike = [column for column in rivals if self._adds_labels(column, named, labels)]
        if alike:
            cause = f"{self._list(alike)} has labels that {self._list(named)} has too"
            alone = f"{typed('--label-column', *map(self._handle, named))} to leave it out"
            raise self._error(f"{cause}; give {self._for_all(sorted(named + alike))}, or {alone}")
        return rivals

    def _adds_labels(self, column: int, named: list[int], labels: set[str]) -> bool:
        """Whether most of its names are labels, and it doesn't only repeat those of its row."""
        look = self.look(column)
        if 2 * len(look.names & labels) <= len(look.names):
            return False
        rows = zip(look.values, *(self.look(other).values for other in named), strict=False)
        return any(
            possible_names(cell).difference(*map(possible_names, row)) for cell, *row in rows
        )

    def _for_all(self, columns: list[int]) -> str:
        return f"{typed('--label-column', *map(self._handle, columns))} for all"

    def _check_texts(self, texts: list[int]) -> None:
        if self.request.labels == "ignored" or self._named.issuperset(texts):
            return
        is_short = sum(self.look(column).mean_words for column in texts) <= 2
        if is_short and (long := [c for c in self.free if self.look(c).mean_words >= 8]):
            cause = f"{self._list(texts)} has a word or two, while {self._list(long)} is long"
            raise self._ask(cause, "--text-column", long + texts)

    def _beside_marks(self, named: list[int], marks: set[int]) -> list[int]:
        cells = " ".join(str(value) for value in self.look(named[0]).filled).casefold()
        rivals = [column for column in marks if self.table.names[column].casefold() not in cells]
        if len(rivals) > 1 and self.keys[named[0]] not in names.PLAIN_LABEL_NAMES:
            cause = f"the labels could be in {self._list(named)}, or in the columns of 0 and 1"
            raise self._ask(cause, "--label-column", named[:1], *self._block(marks))
        return named

    def _block(self, marks: Iterable[int]) -> list[str]:
        """The option that chooses these columns of 0 and 1, if there are any."""
        if not (block := sorted(marks)):
            return []
        handles = [self._handle(column) for column in block]
        if len(block) > 3 and block[-1] - block[0] == len(block) - 1:
            handles = [f"{block[0] + 1}-{block[-1] + 1}"]
        return [f"{typed('--label-column', *handles)} (0 and 1 under {self._list(block, 3)})"]

    def _candidates(self) -> list[int]:
        def merit(column: int) -> tuple[bool, bool]:
            look = self.look(column)
            is_likely = look.repeats_names and len(set(map(str, look.filled))) > 1
            return not names.suggests_labels(self.keys[column]), not is_likely

        plain = [c for c in {*self.free, *self._open()} if not any(paths(self.look(c).filled))]
        return sorted(sorted(column for column in plain if self.look(column).filled), key=merit)

    def _label_form(self, labels: list[int]) -> tuple[list[int], dict[int, str]]:
        looks, name = [self.look(column) for column in labels], self.table.names[labels[0]]
        known = self.request.known_labels
        is_marks = [own.is_marks or (own.is_shares and not known & {*own.strings}) for own in looks]
        if self.request.options.label_threshold is not None and all(own.shares for own in looks):
            is_names = False
        elif len(labels) == 1:
            # -1, or names for its numbers, make a column of 0 and 1 one of classes.
            classes = [*self.table.classes.get(name, ()), *looks[0].shares & {-1}]
            is_names = None in map(read_mark, classes) and name not in known
            is_names |= self.keys[labels[0]] in names.WEAK_LABEL_NAMES
            is_names |= not (self.has_header and is_marks[0])
        else:
            keys = {self.keys[column] for column in labels}
            is_names = 2 * sum(is_marks) < len(labels) or len(set(map(names.stem, keys))) == 1
            is_names &= sum(bool(look.filled) for look in looks) > sum(is_marks)
            is_names |= self._are_ratings(labels)
            is_names &= not self.has_header or keys.isdisjoint(self._known_by_key)
        if is_names:
            return labels, {}
        marks = {column: self._label_name(column, place) for place, column in enumerate(labels)}
        if len(set(marks.values()) - {""}) < len(marks):
            raise self._error("two label columns have the same name, or one has none")
        if len(marks) > limits.MAX_LABELS:
            raise self._error(f"there are more than the limit of {limits.MAX_LABELS:,} labels")
        return [], marks

    def _are_ratings(self, labels: list[int]) -> bool:
        """Where -1 or -2 is a usual value beside 0 and 1. A few are more likely "unsure"."""
        looks, known = [self.look(column) for column in labels], self.request.known_labels
        if any(f"{self.table.names[c]}={value}" in known for c in labels for value in (0, 1, -1)):
            return True
        columns = [look.values for look in looks]
        rows = [[*map(read_share, row)] for row in zip(*columns, strict=False)]
        n_negative = sum(row.count(-1) + row.count(-2) for row in rows if len(set(row)) > 1)
        is_usual = n_negative > max(2, len(rows) * len(labels) / 4)
        is_usual |= any(-2 in look.shares for look in looks)
        is_asked = bool(self.request.options.label_separator) and n_negative > 0
        return (is_usual or is_asked) and any(0 in look.shares for look in looks)

    def _label_name(self, column: int, place: int) -> str:
        """A header in another letter case is still the model's label."""
        if not self.has_header:
            return str(place)
        with self.table.source.at(self.table.line):
            name = clean_label(self.table.names[column])
        is_known = name in self.request.known_labels
        return name if is_known else self._known_by_key.get(self.keys[column], name)

    def _tell(self, columns: Columns) -> None:
        """Say nothing where each column was named by an option, or is plainly what it is."""
        used = {*columns.texts, columns.id, *columns.names, *columns.marks} - self._named
        unused = [] if self.request.labels == "ignored" else list(self.free)
        if unused or not all(c is None or self.keys[c] in ("text", "labels", "id") for c in used):
            ids = [] if columns.id is None else [columns.id]
            roles = {"Text": columns.texts, "Labels": columns.names}
            roles |= {"Labels, as 0 or 1": list(columns.marks), "Ids": ids, "Not used": unused}
            parts = [f"{role}: {self._list(own)}." for role, own in roles.items() if own]
            self.table.source.tell(" ".join(parts))
        for last in [] if self.has_header else columns.names[-1:]:
            if last + 1 in unused and {*self.look(last).strings} & {*self.look(last + 1).strings}:
                advice = f"To read them all, give --label-column {columns.names[0] + 1}-."
                self.table.source.tell(Doubt(f"Column {last + 2} has labels too. {advice}"))

    def _keyed(self, keys: Iterable[str]) -> list[int]:
        return [column for column in self.free if self.keys[column] in keys]

    def _take(self, columns: list[int]) -> list[int]:
        for column in columns:
            self.free.pop(column, None)
        return columns

    def _list(self, columns: Iterable[int], most: int = 8) -> str:
        return listed((self.table.names[column] for column in columns), most)

    def _handle(self, column: int) -> str:
        """What to type for a column: its name where that is plain, and else its number."""
        name = self.table.names[column]
        is_plain = re.fullmatch(r"\w[\w .-]{0,39}", name) and self.table.names.count(name) == 1
        return name if is_plain or column in self.table.paths else str(column + 1)

    def _ask(self, cause: str, option: str, columns: Iterable[int], *more: str) -> DataError:
        """A refusal with the options to type, each with a sample of its column."""
        first = list(columns)[:_MOST_CANDIDATES]
        choices = [f"{typed(option, self._handle(c))} ({self.look(c).example()})" for c in first]
        choices += more
        return self._error(f"{cause}; give {', or '.join(choices)}" if choices else cause)

    def _error(self, cause: str) -> DataError:
        first = self.table.sample[0].line if self.table.sample else None
        return self.table.source.error(cause, self.table.line or first)
