"""doccano's exports. Its CSV joins labels with #, and its JSON Lines are a plain table."""

from collections import Counter

from cflda.formats.documents import Documents
from cflda.formats.options import Request
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import Table


def recognises(table: Table, request: Request) -> bool:
    """Its columns, and a # between names that other cells have too, which the one in C# isn't."""
    label = table.find("label")
    if not (label and table.find("id") and (table.find("text") or table.find("data"))):
        return False
    cells = [cell.split("#", 100) for cell in set(label.strings)]
    joined = [parts for parts in cells if len(parts) > 1]
    if not joined or not all(map(all, joined)):
        return False
    uses = Counter(part for parts in cells for part in parts)
    return bool(table.find("comments")) or any(min(map(uses.__getitem__, p)) > 1 for p in joined)


def read(table: Table, request: Request) -> Documents:
    table.format = "doccano"
    text = "text" if table.find("text") else "data"
    request = request.with_defaults(text_columns=text, label_columns="label", label_separator="#")
    return table_documents(table, request)
