"""Prodigy: each row is an answer, to one label or to a choice among several."""

from collections.abc import Iterator
from dataclasses import replace

from cflda.formats.documents import Documents
from cflda.formats.notes import shown
from cflda.formats.options import Request
from cflda.formats.tables.long_form import merged
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_ANSWERS = ("accept", "reject", "ignore")


def recognises(table: Table, request: Request) -> bool:
    answers = table.find("answer")
    return (
        bool(answers and answers.filled and all(value in _ANSWERS for value in answers.filled))
        and bool(table.find("label") or table.find("accept"))
        and set(request.options.label_columns) <= {"label", "accept"}
    )


def read(table: Table, request: Request) -> Documents:
    """The answers about one text make one document. A rejected label is one that it lacks."""
    if request.labels == "ignored":
        return table_documents(table, request)
    source = table.source

    def answers() -> Iterator[Record]:
        skipped = 0
        for record in table.objects():
            row = {name.lower(): value for name, value in record.values.items()}
            answer, is_choice = row.get("answer"), row.get("accept") not in (None, "")
            if answer not in (*_ANSWERS, None, ""):
                cause = f"the answer is {shown(answer)}, not accept, reject or ignore"
                raise source.error(cause, record.line)
            if answer != "accept" and (is_choice or answer != "reject"):
                skipped += 1
                continue
            labels = row["accept"] if is_choice else [row.get("label")] * (answer == "accept")
            kept = {name: value for name, value in record.values.items() if _is_content(name)}
            yield record._replace(values=kept | {"label": labels})
        if skipped:
            source.tell(f"Skipped tasks that were ignored, or rejected whole: {skipped:,}.")

    options = request._replace(
        options=replace(request.options, label_columns=("label",), long_form=False)
    )
    documents = table_documents(KeyedTable(source, "prodigy", answers()), options)
    if request.options.long_form is not False:
        documents.rows = merged(documents.rows, source, by_id=False)
    return documents


def _is_content(key: str) -> bool:
    return not key.startswith("_") and key.lower() not in ("answer", "accept", "label", "options")
