"""A list of labels, with or without a text that says what each one means."""

from collections.abc import Iterator

from cflda.errors import DataError
from cflda.formats.data_file import DataFile
from cflda.formats.documents import RowError, clean_label
from cflda.formats.lines import Lines
from cflda.formats.notes import shown
from cflda.formats.options import AnyPath
from cflda.formats.source import Source

_HEADINGS = ("label", "labels", "category", "categories")


def read_descriptions(path: AnyPath) -> dict[str, str]:
    """From a table with the columns `label` and `description`, or from one label a line."""
    descriptions: dict[str, str] = {}
    for line, label, description in _listed(path) or _rows(path):
        if descriptions.setdefault(label, description) != description:
            raise DataError(path, f"{shown(label)} has another description above", line)
    if not descriptions:
        raise DataError(path, "it names no label")
    return descriptions


def _listed(path: AnyPath) -> list[tuple[int, str, str]]:
    """The labels of a plain list, and none for a table."""
    with Source(path) as source:
        is_text = source.suffix in ("", ".txt", ".text")
        if not is_text and source.suffix not in (".csv", ".tsv"):
            return []
        lines = [(n, line) for n, line in enumerate(Lines(source), 1) if line.strip()]
        # In a text file, only a tab or a heading makes a table: a name may have a comma.
        signs = "\t" if is_text else '\t,;"'
        if not lines or "description" in lines[0][1].lower().replace(";", ",").split(",")[1:]:
            return []
        if any(sign in line.strip() for _, line in lines for sign in signs):
            return []
        labels = []
        for number, line in lines[lines[0][1].strip().lower() in _HEADINGS :]:
            try:
                labels.append((number, clean_label(line), ""))
            except RowError as fault:
                raise source.error(str(fault), number) from None
        return labels


def _rows(path: AnyPath) -> Iterator[tuple[int, str, str]]:
    columns = {"text_columns": ["description"], "label_columns": ["label"]}
    table = DataFile(path, label_separator="", long_form=False, **columns)  # type: ignore[arg-type]
    try:
        with table.open("required") as documents:
            for row in documents:
                if (description := (row.text or "").strip()) and not row.labels:
                    raise DataError(path, "this description has no label", row.line)
                yield from ((row.line, label, description) for label in row.labels or ())
    except DataError as fault:
        hint = "descriptions are a table headed label and description, or a text file of labels"
        raise DataError(fault.source, f"{fault.cause} ({hint})", fault.line) from None
