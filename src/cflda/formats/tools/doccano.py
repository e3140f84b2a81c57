"""doccano's exports. Its CSV joins labels with #, and it writes a file for each annotator."""

from collections import Counter

from cflda.formats.documents import Answer, Documents
from cflda.formats.options import Request
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import Table


def recognises(table: Table, request: Request) -> bool:
    has_columns = table.has("id", "label", "text") or table.has("id", "label", "data")
    return has_columns and ("Comments" in table.names or _is_joined(table))


def read(table: Table, request: Request) -> Documents:
    if request.options.format == "doccano" or _is_joined(table):
        request = request.with_defaults(label_separator="#")
    table.format, text = "doccano", "text" if table.has("text") else "data"
    defaults = {"text_columns": text, "label_columns": "label", "long_form": False}
    whole = table_documents(table, request.with_defaults(**defaults))
    if whole.has_labels and request.options.long_form is not False:
        # Each annotator's file has every example, also those that they never came to.
        answers = ((row, Answer(str(row.id), None if row.labels else ())) for row in whole.rows)
        whole.rows = (
            row._replace(answer=answer, is_blank=not row.labels) for row, answer in answers
        )
    return whole


def _is_joined(table: Table) -> bool:
    """A # between names that other cells have too, which the one in C# isn't."""
    cells = [cell.split("#", 100) for cell in set(table.find("label").strings)]
    joined, uses = [own for own in cells if own[1:]], Counter(p for own in cells for p in own)
    recurs = table.has("comments") or any(all(uses[part] > 1 for part in own) for own in joined)
    return bool(joined) and all(map(all, joined)) and recurs
