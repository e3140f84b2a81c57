"""spaCy's training examples as JSON: `cats` gives each label 0 or 1."""

from cflda.formats.documents import Documents
from cflda.formats.options import Request
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import Table


def recognises(table: Table, request: Request) -> bool:
    return {*map(type, table.find("cats").filled)} == {dict} and not table.has("labels")


def read(table: Table, request: Request) -> Documents:
    table.format = "spacy"
    return table_documents(table, request.with_defaults(label_columns="cats"))
