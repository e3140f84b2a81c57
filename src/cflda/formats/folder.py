"""A folder of documents: with a folder or mailbox for each class, Annif's subjects, or neither."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.documents import Document, Documents, distinct
from cflda.formats.gathering import merged
from cflda.formats.notes import Alert, listed
from cflda.formats.options import WHOLE, AnyPath, Request
from cflda.formats.source import Named, Source
from cflda.formats.whole.files import file_documents, plain_text, whole_format
from cflda.formats.whole.unreadable import readable

# With Word's lock files, and the indexes that Thunderbird and Apple Mail keep beside an mbox.
_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|.*~|.*\.msf|table_of_contents)$")
_TABLES = (".arrow", ".csv", ".json", ".jsonl", ".key", ".parquet", ".tsv", ".xls", ".xlsx")
_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
_MBOX = re.compile(r"\.(mbox|mbx)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_PARTS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


def read_folder(path: AnyPath, request: Request) -> Documents:
    """A document's id is its path within the folder. Only the paths are held in memory."""
    folder = _Folder(path, request)
    rows = readable(folder.documents(), folder, request)
    documents = Documents(folder, "folder", "text", folder.has_labels, rows, has_ids=True)
    if folder.has_labels and request.options.long_form:
        documents.rows = merged(documents, documents.rows)
    documents.unlabelled = "it has no folder for each class, and no .tsv or .key for each text"
    return documents


def is_read(within: Path) -> bool:
    """Whether a folder's file would be read, as a document or as a document's subjects."""
    if any(map(_HIDDEN.match, within.parts)):
        return False
    return within.suffix in (".key", ".tsv") or not _is_table_at_top(within.as_posix())


class _Folder(Named):
    """Sorts a folder's files into documents and their subjects, and reads them one by one."""

    def __init__(self, path: AnyPath, request: Request) -> None:
        super().__init__(os.fspath(path))
        self._options, self._root = request.options, Path(path).resolve()
        self._maildirs: set[str] = set()
        files = set(self._files())
        texts = [file for file in files if not file.lower().endswith(_TABLES)]
        if not texts:
            raise self.error("the folder has no texts; name any tables in it, as in folder/*.csv")
        self._subjects = {
            text: file for text in texts for file in _files_of_subjects(text) if file in files
        }
        labelled = list(self._subjects) or list(filter(self._class_of, texts))
        self.has_labels = bool(labelled) and request.labels != "ignored"
        tops = {text.partition("/")[0].lower() for text in labelled}
        if self.has_labels and tops <= _PARTS:
            raise self.error(f"{listed(sorted(tops))} are no labels; give one of these folders")
        files -= set(self._subjects.values())
        # Annif's users keep a PDF beside the .txt that they made of it.
        originals = {text for text in self._subjects if not text.endswith(".txt")}
        originals = {text for text in originals if f"{_stem(text)}.txt" in files}
        about = originals | set(filter(_is_table_at_top, files))
        if self.has_labels:
            about |= set(filter(_ABOUT_THE_DATA.fullmatch, files)) - set(labelled)
        if about:
            self.tell(Alert(f"Not among the documents: {listed(sorted(about), 3)}."))
        self._to_read = sorted(files - about)

    def documents(self) -> Iterator[Document | DataError]:
        """In the order of their paths. A file that can't be read gives its fault."""
        for number, file in enumerate(self._to_read, 1):
            try:
                with self._open(file) as source:
                    labels = self._labels(file, source) if self.has_labels else None
                    format = self._format(file, source)
                    for found in file_documents(source, format, file, self._options):
                        if isinstance(found, Document):
                            found = found._replace(line=number, labels=labels)
                        yield found
                self._pass_on_notices(file, source, format)
            except DataError as fault:
                yield fault

    def _open(self, file: str) -> Source:
        path = Path(self.name, file)
        if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(self._root)):
            raise DataError(path, "links to folders, or out of the folder, are not followed")
        if not path.is_file():
            raise DataError(path, "this is no ordinary file")
        return Source(path)

    def _format(self, file: str, source: Source) -> str:
        if file.lower().endswith(_TABLES):
            raise source.error("this is a table, not a document; give it by its own name")
        given = self._options.format if self._options.format in WHOLE else None
        if not given and self._maildir_of(file) is not None:
            return "mail"
        return whole_format(source, given) or "document"

    def _labels(self, file: str, source: Source) -> tuple[str, ...]:
        if file in self._subjects:  # a line is a URI, a tab and a name, or a name alone
            with self._open(self._subjects[file]) as subjects, subjects.at(None):
                lines = plain_text(subjects, self._options).split("\n")
                self._pass_on_notices(file, subjects, "document")
                return distinct([line.partition("\t")[0].strip(" <>") for line in lines])
        if self._subjects:
            raise source.error("it has no labels, as no .tsv or .key is beside it")
        if not (name := self._class_of(file)):
            raise source.error("it has no label, as it is in no folder for a class")
        with source.at(None):
            return distinct([name])

    def _class_of(self, file: str) -> str:
        """The name of the outermost folder or mailbox, or "" if the file is in none."""
        top, is_within, _ = file.partition("/")
        if self._maildir_of(file) == "." or not (is_within or _MBOX.search(top)):
            return ""
        return _MBOX.sub("", top).removeprefix(".")

    def _maildir_of(self, file: str) -> str | None:
        if not self._maildirs or (place := PurePosixPath(file).parent).name not in ("cur", "new"):
            return None
        return str(place.parent) if str(place.parent) in self._maildirs else None

    def _pass_on_notices(self, file: str, source: Source, format: str) -> None:
        if format == "pdf":
            self.notices.extend(Alert(f"{file}: {notice}") for notice in source.notices)
        elif source.notices:
            self.tell(Alert("Some files are not UTF-8. If they look wrong, give --encoding."))

    def _files(self) -> Iterator[str]:
        """The paths of all that isn't hidden, and isn't a folder to go into."""

        def refuse(error: OSError) -> None:
            raise self.error(f"{error.filename!r} can't be opened ({error.strerror})")

        count = 0
        for place, inner, names in os.walk(self._root, onerror=refuse):
            count, within = count + len(inner) + len(names), Path(place).relative_to(self._root)
            if count > limits.MAX_FILES or len(within.parts) > limits.MAX_DEPTH:
                most = f"{limits.MAX_FILES:,} files, or {limits.MAX_DEPTH} folders deep"
                raise self.error(f"the folder is past the limit of {most}")
            hidden = [name for name in inner if _HIDDEN.match(name)]
            inner[:] = [name for name in inner if not _HIDDEN.match(name)]
            if "cur" in inner and ("new" in inner or {*inner} <= {"cur", "tmp"}):
                # Loose files are the server's, tmp is for mail on its way, and .A is a mailbox.
                self._maildirs.add(within.as_posix())
                mailboxes = [name for name in hidden if Path(place, name, "cur").is_dir()]
                inner[:], names = [name for name in inner if name != "tmp"] + mailboxes, []
            links = [name for name in inner if Path(place, name).is_symlink()]
            shown = [name for name in names if not _HIDDEN.match(name)]
            yield from ((within / name).as_posix() for name in shown + links)


def _files_of_subjects(text: str) -> list[str]:
    """The names that Annif would give them. The later wins."""
    return [start + end for start in (_stem(text), text) for end in (".key", ".tsv")]


def _stem(file: str) -> str:
    return file.removesuffix(PurePosixPath(file).suffix)


def _is_table_at_top(file: str) -> bool:
    """Such a table is about the documents, as are an index and the tags that `predict` wrote."""
    return "/" not in file and file.lower().endswith(_TABLES)
