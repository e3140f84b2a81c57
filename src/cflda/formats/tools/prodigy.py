"""Prodigy: each row is an answer, to one label or to a choice among several."""

from collections.abc import Iterator

from cflda.formats.documents import Answer, Documents, distinct
from cflda.formats.notes import shown
from cflda.formats.options import Request
from cflda.formats.tables.names import group_and_date_keys, header_key
from cflda.formats.tables.nested import dig
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_ANSWERS = ("accept", "reject", "ignore")


def recognises(table: Table, request: Request) -> bool:
    answers, about = table.find("answer").filled, {"label", "accept"}
    is_answers = bool(answers) and all(value in _ANSWERS for value in answers)
    return is_answers and any(map(table.has, about)) and {*request.options.label_columns} <= about


def read(table: Table, request: Request) -> Documents:
    """The answers about one text are one task. Each judges its own label, or its options."""
    if request.labels == "ignored":
        return table_documents(table, request)
    source, is_gathered = table.source, request.options.long_form is not False
    wanted = [n for n in table.names if header_key(n) in group_and_date_keys(request.options)]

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
            kept |= {name: record.values.get(name) for name in wanted}
            options = dig(row, "options.id") if is_choice else [row.get("label")]
            asked = [str(name) for name in options] if isinstance(options, list) else []
            with source.at(record.line):
                own = Answer("", distinct(asked) or None) if is_gathered else None
            yield record._replace(values=kept | {"label": labels}, answer=own)
        source.tally("Skipped tasks that were ignored, or rejected whole", skipped)

    flat = KeyedTable(source, "prodigy", answers())
    return table_documents(flat, request.with_options(label_columns="label", long_form=False))


def _is_content(key: str) -> bool:
    return not key.startswith("_") and key.lower() not in ("answer", "accept", "label", "options")
