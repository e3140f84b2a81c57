"""A folder of texts: with a folder for each class, Annif's subjects beside each, or no labels."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cflda.formats import limits
from cflda.formats.documents import Document, Documents, distinct, whole_text
from cflda.formats.gathering import merged
from cflda.formats.lines import Lines
from cflda.formats.notes import Alert, listed
from cflda.formats.options import AnyPath, Request
from cflda.formats.source import Named, Source

_HIDDEN = re.compile(r"\.|__MACOSX$|Thumbs\.db$|desktop\.ini$|.*~$")
_NO_TEXT = re.compile(r"\.(arrow|csv|docx?|gif|jpe?g|jsonl?|key|parquet|pdf|png|tsv|xlsx?|zip)$")
_PARTS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


def read_folder(path: AnyPath, request: Request) -> Documents:
    """A text's id is its path within the folder. Only the paths are held in memory."""
    folder, options = Named(os.fspath(path)), request.options
    files = set(_files(Path(path).resolve(), folder))
    if not (texts := sorted(file for file in files if not _NO_TEXT.search(file.lower()))):
        raise folder.error("the folder has no texts; name any tables in it, as in folder/*.csv")
    beside = ((own, own.removesuffix(".txt") + end) for end in (".key", ".tsv") for own in texts)
    subjects = {text: file for text, file in beside if file in files}
    if others := sorted(files - {*texts, *subjects.values()}):
        folder.tell(Alert(f"Skipped files that are not texts: {listed(others, 3)}."))
    labelled = sorted(subjects) or [text for text in texts if "/" in text]
    if has_labels := bool(labelled) and request.labels != "ignored":
        if (tops := {text.partition("/")[0].lower() for text in labelled}) <= _PARTS:
            raise folder.error(f"{listed(sorted(tops))} are no labels; give one of these folders")
        folder.tally("Skipped texts with no class or subjects", len(texts) - len(labelled), Alert)

    def lines(file: str) -> Iterator[str]:
        with Source(Path(path, file)) as source:
            size = 0
            for line in Lines(source, options.encoding, options.encoding_errors):
                size = source.check_size(size + max(len(line), 16), 1, "text")
                yield line
        if source.notices:
            folder.tell(Alert("Some files are not UTF-8. If they look wrong, give --encoding."))

    def rows() -> Iterator[Document]:
        for number, text in enumerate(labelled if has_labels else texts, 1):
            names = [text.partition("/")[0]]
            if has_labels and subjects:  # a line is a URI, a tab and a name, or a name alone
                names = [line.partition("\t")[0].strip(" <>") for line in lines(subjects[text])]
            with Named(str(Path(path, subjects.get(text, text)))).at(None):
                labels = distinct(names) if has_labels else None
            yield Document(whole_text(text), number, labels, "\n".join(lines(text)))

    documents = Documents(folder, "folder", "text", has_labels, rows(), has_ids=True)
    if has_labels and options.long_form:
        documents.rows = merged(documents, documents.rows)
    documents.unlabelled = "it has no folder for each class, and no .tsv or .key for each text"
    return documents


def _files(root: Path, folder: Named) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise folder.error(f"{error.filename!r} can't be opened ({error.strerror})")

    count = 0
    for place, inner, names in os.walk(root, onerror=refuse):
        count += len(inner) + len(names)
        if count > limits.MAX_FILES or len(Path(place).parts) > len(root.parts) + limits.MAX_DEPTH:
            most = f"{limits.MAX_FILES:,} files, or {limits.MAX_DEPTH} folders deep"
            raise folder.error(f"the folder is past the limit of {most}")
        inner[:] = [name for name in inner if not _HIDDEN.match(name)]
        for file in (Path(place, name) for name in names + inner if not _HIDDEN.match(name)):
            if file.is_file() and (not file.is_symlink() or file.resolve().is_relative_to(root)):
                yield file.relative_to(root).as_posix()
            elif file.is_symlink():
                folder.tell(Alert("Links to folders, or out of the folder, are not followed."))


def is_read(within: Path) -> bool:
    """Whether a folder's file would be read, as a document or as a document's subjects."""
    if any(map(_HIDDEN.match, within.parts)):
        return False
    return within.suffix in (".key", ".tsv") or not _NO_TEXT.search(within.name.lower())
