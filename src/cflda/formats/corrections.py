"""A file or a frame whose labels replace those of the same documents in the data."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cflda.errors import DataError
from cflda.formats.documents import Document, Documents
from cflda.formats.notes import Alert, listed, shown
from cflda.formats.work_file import Work, rename_labels
from cflda.labels import label_key

NO_LABEL = "[]"
# These number the rows of a file with no ids, so their numbers may not be the data's.
_NUMBERING_FORMATS = ("cflda", "label-studio", "doccano")
# Beside ids and labels, such a column is guessed to be the text, but isn't the documents'.
_REMARKS = re.compile("(comment|note|remark|reason|why|reviewer|annotator|checked by)s?", re.I)
_SPREADSHEET_CELL = 30_000  # characters, soon after which a spreadsheet cuts a text


@dataclass
class Corrections:
    """The `rows` of a `file`. One whose labels are left blank changes nothing."""

    file: Documents
    rows: list[Document]
    work: Work | None = None  # if the file is the labelling page's

    def apply(self, documents: Documents) -> None:
        """Replace labels: by id where both have ids of their own, and else by text."""
        if self.work:
            rename_labels(documents, self.work)
        documents.rows = self._corrected(documents, documents.rows)

    def _corrected(self, documents: Documents, rows: Iterable[Document]) -> Iterator[Document]:
        columns = self.file.text_columns
        fixes = [fix for fix in self.rows if not fix.is_blank]
        fixes = [fix._replace(labels=()) if fix.labels == (NO_LABEL,) else fix for fix in fixes]
        if columns != documents.text_columns and columns and all(map(_REMARKS.fullmatch, columns)):
            fixes = [fix._replace(text=None) for fix in fixes] if self.file.has_ids else fixes
        # The labelling page's ids may be of several files, so it goes by the texts.
        by_id = documents.has_ids and self.file.has_ids and self.file.format != "work"
        is_numbered = all(_id(fix).isdecimal() for fix in fixes)
        if by_id and is_numbered and self.file.format in _NUMBERING_FORMATS:
            rows = list(rows)
            by_id = self._has_the_datas_ids(fixes, rows)
        matcher, changed = _Matcher(fixes, by_id), 0
        for row in rows:
            if fix := matcher.find(row):
                changed += _keys(fix) != _keys(row)
                row = row._replace(labels=fix.labels, is_blank=False, is_confirmed=fix.is_confirmed)
            yield row
        if disagreement := matcher.disagreement():
            fix, cause = disagreement
            advice = f"to match by text alone, take out the ids, or by id alone, {listed(columns)}"
            cause = f"{cause}; {advice if columns else 'to match by text, take out the ids'}"
            raise DataError(self.file.source, f"ids and texts disagree: {cause}", fix.line)
        lost = matcher.unmatched()
        how = f"Corrections from {self.file.source}, matched by {'id' if by_id else 'text'}"
        notice = f"{how}: {changed:,} changed, {len(lost):,} matched nothing"
        if lost:
            advice = "To add such documents, put them in a data file."
            documents.file.tell(Alert(f"{notice}, as on line {lost[0].line:,}. {advice}"))
        else:
            documents.file.tell(f"{notice}.")

    def _has_the_datas_ids(self, fixes: list[Document], rows: list[Document]) -> bool:
        """Whether the numbers are ids, and not those that a tool gave to rows."""
        numbered, texts = {_id(fix): fix for fix in fixes}, {_plain(row.text) for row in rows}
        pairs = [(numbered[_id(row)], row) for row in rows if _id(row) in numbered]
        differing = [fix for fix, row in pairs if not _agree(fix, row)]
        # Our own tables repeat ids, so one with a text that the data lacks can't be passed over.
        if self.file.format == "cflda" and any(_plain(fix.text) not in texts for fix in differing):
            return True
        return bool(pairs) and not differing


class _Matcher:
    """Finds each document's correction, and remembers the signs that ids are another file's."""

    def __init__(self, fixes: list[Document], by_id: bool) -> None:
        self._fixes, self._matched = fixes, set[int]()
        self._by_id, self._by_text = defaultdict(list), defaultdict(list)
        self._with_id_by_text: dict[str, Document] = {}
        # Among ids that are strings, a number stands in for a blank one.
        kind = str if any(isinstance(fix.id, str) for fix in fixes) else int
        for fix in fixes:
            if by_id and isinstance(fix.id, kind):
                self._by_id[_id(fix)].append(fix)
                self._with_id_by_text.setdefault(_plain(fix.text), fix)
            else:
                self._by_text[_plain(fix.text)].append(fix)
        self._other_text: dict[int, Document] = {}
        self._other_id: dict[int, Document] = {}

    def find(self, row: Document) -> Document | None:
        text, same_id = _plain(row.text), self._by_id.get(_id(row), [])
        self._other_text |= {id(fix): row for fix in same_id if not _agree(fix, row)}
        if text and text in self._with_id_by_text:
            self._other_id[id(self._with_id_by_text[text])] = row
        found = [fix for fix in same_id if _agree(fix, row)]
        if not found and text:
            found = self._by_text.get(text, [])
        self._matched.update(map(id, found))
        # Of several rows for one text, the document's own wins, and else the last.
        found = [fix for fix in found if _id(fix) == _id(row)] or found
        return found[-1] if found else None

    def unmatched(self) -> list[Document]:
        return [fix for fix in self._fixes if id(fix) not in self._matched]

    def disagreement(self) -> tuple[Document, str] | None:
        """Where other ids fit, a known text under an unknown id may be a copy in another file."""
        for fix in self.unmatched():
            if row := self._other_text.get(id(fix)):
                texts = f"{shown(fix.text)} here, but {shown(row.text)} in the data"
                return fix, f"the id {shown(fix.id)} has the text {texts}"
            if not self._matched and (row := self._other_id.get(id(fix))):
                ids = f"{shown(fix.id)} here, but {shown(row.id)} in the data"
                return fix, f"the text {shown(fix.text)} has the id {ids}"
        return None


def _id(document: Document) -> str:
    """pandas writes 7.0 for 7 in a column with a blank."""
    name = str(document.id)
    return name.removesuffix(".0") if name.removesuffix(".0").isdecimal() else name


def _keys(document: Document) -> set[str]:
    return set(map(label_key, document.labels or ()))


def _plain(text: str | None) -> str:
    """A text but for its spacing and its accents' form, which another program may change."""
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def _agree(fix: Document, row: Document) -> bool:
    """A correction may lack the text, or have only one of its columns."""
    given, text = _plain(fix.text), _plain(row.text)
    if not given or row.text is None or given == text:
        return True
    is_cut = len(given) > _SPREADSHEET_CELL and text.startswith(given)
    return is_cut or given in map(_plain, row.text.splitlines())
