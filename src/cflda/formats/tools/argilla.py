"""Argilla's records: nested, as `to_json` writes them, or flat, as in its data sets."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from cflda.formats.documents import Answer, Documents
from cflda.formats.notes import listed, one_of, shown
from cflda.formats.options import Request
from cflda.formats.tables.column_profile import Look
from cflda.formats.tables.names import group_and_date_keys, header_key
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_ABOUT_QUESTION = re.compile(r"(.+)\.(responses|suggestion)(\.\w+)?")
_BOOKKEEPING = re.compile("fields|responses|suggestions|vectors|status|_server_id|\\w+ed_at")
_NOT_SUBMITTED = ("draft", "discarded")


def recognises(table: Table, request: Request) -> bool:
    is_nested = table.has("fields", "responses", "suggestions")
    is_flat = any(name.endswith(".responses.users") for name in table.names)
    return (is_nested or is_flat) and table.format not in ("csv", "tsv", "xlsx")


def read(table: Table, request: Request) -> Documents:
    """Each person's response is an answer. A model's suggestions are never labels."""
    source, given = table.source, request.options.label_columns
    if request.labels == "ignored":
        tasks = (record._replace(values=_content(record.values)) for record in table.objects())
        return table_documents(KeyedTable(source, "argilla", tasks), _unprefixed(request))
    questions = [name.removeprefix("responses.").partition(".")[0] for name in given]
    wanted = [n for n in table.names if header_key(n) in group_and_date_keys(request.options)]

    def answers() -> Iterator[Record]:
        skipped, answered, others = 0, 0, dict[str, None]()
        for line, size, row, _ in table.objects():
            people = _responses(row)
            asked = dict.fromkeys(name for person in people for name in person)
            if not given:
                questions.extend(n for n in asked if n not in questions and _is_choice(n, people))
                if len(questions) > 1:
                    choices = one_of("--label-column", questions)
                    cause = f"the records have several questions; give {choices}, or several"
                    raise source.error(cause, line)
            people = [person for person in people if not person.keys().isdisjoint(questions)]
            skipped, answered, others = (
                skipped + (not people),
                answered + len(people),
                others | asked,
            )
            for person in people:
                labels = [label for name in questions for label in _as_list(person.get(name))]
                answer = Answer(str(row.get("id", line)))
                values = _content(row) | {name: row.get(name) for name in wanted}
                yield Record(line, size, values | {"responses": labels}, answer)
        if not answered:
            cause = f"nobody answered {shown(given[0])}" if given else "nobody has chosen a label"
            raise source.error(f"{cause}; there are responses to {listed(others) or 'nothing'}")
        source.tally("Skipped records that nobody answered", skipped)

    flat = KeyedTable(source, "argilla", answers())
    request = _unprefixed(request).with_options(label_columns="responses", long_form=False)
    return table_documents(flat, request)


def _unprefixed(request: Request) -> Request:
    """A field may be named by its path, as `fields.text`."""
    fields = [name.removeprefix("fields.") for name in request.options.text_columns]
    return request.with_options(text_columns=fields)


def _content(row: dict[str, Any]) -> dict[str, Any]:
    """A record's id, metadata and fields."""
    names = (n for n in row if not (_BOOKKEEPING.fullmatch(n) or _ABOUT_QUESTION.fullmatch(n)))
    fields = row.get("fields")
    return {name: row[name] for name in names} | (fields if isinstance(fields, dict) else {})


def _responses(row: dict[str, Any]) -> list[dict[str, Any]]:
    """What each person submitted, by question."""
    people: dict[str, dict[str, Any]] = {}
    for question, place, user, status, value in _each_response(row):
        if value is not None and status not in _NOT_SUBMITTED:
            people.setdefault(str(user or place), {})[question] = value
    return list(people.values())


def _each_response(row: dict[str, Any]) -> Iterator[tuple[str, int, Any, Any, Any]]:
    nested = row.get("responses")
    for question, responses in nested.items() if isinstance(nested, dict) else ():
        for place, one in enumerate(_as_list(responses)):
            if isinstance(one, dict):
                yield question, place, one.get("user_id"), one.get("status"), one.get("value")
    for name in row:
        if name.endswith(".responses"):
            lists = (_as_list(row.get(name + end)) for end in (".users", ".status", ""))
            for place, (user, status, value) in enumerate(zip_longest(*lists)):
                yield name.removesuffix(".responses"), place, user, status, value


def _is_choice(question: str, people: list[dict[str, Any]]) -> bool:
    """Spans and rankings are objects, and free text is longer than a label."""
    values = [value for person in people for value in _as_list(person.get(question))]
    return dict not in map(type, values) and Look(values).mean_words < 8


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
