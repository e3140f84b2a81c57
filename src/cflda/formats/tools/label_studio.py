"""Label Studio's exports of choices and taxonomies: JSON, JSON-MIN, CSV and TSV."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from cflda.formats.documents import Documents, RowError
from cflda.formats.notes import Alert, shown, typed
from cflda.formats.options import Request
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_BOOKKEEPING = {"agreement", "annotation_id", "annotator", "created_at", "lead_time", "updated_at"}
_CONTROL = re.compile(r"""\[?\s*\{\s*["'](choices|taxonomy)["']""")


def recognises(table: Table, request: Request) -> bool:
    is_flat = table.find("annotation_id") and table.find("annotator")
    return bool(is_flat or _is_nested(table) or _controls(table))


def read(table: Table, request: Request) -> Documents:
    """A task's labels are those that at least half of its annotations chose."""
    source, controls = table.source, _controls(table)
    rows = table.objects()
    if _is_nested(table):
        results = (result for task in table.sample for result in _sampled_results(table, task))
        controls = list(dict.fromkeys(name for name, _ in results))
        rows = (row for task in rows for row in _annotations(task))
    texts = {"text", "id", *request.options.text_columns}
    rest = [name for name in table.names if name not in _BOOKKEEPING | texts]
    chosen = list(request.options.label_columns) or controls or (rest if len(rest) == 1 else [])
    if len(chosen) > 1 and not request.options.label_columns and request.labels != "ignored":
        choices = ", or ".join(
            typed("--label-column", name) for name in chosen[:8] if name.isprintable()
        )
        raise source.error(f"the tasks have several sets of choices; give {choices}, or several")
    if not chosen and request.labels != "ignored":
        return table_documents(table, request)

    def tasks() -> Iterator[Record]:
        skipped = disputed = 0
        for _, group in groupby(rows, lambda row: row.values.get("id", row.line)):
            own = list(group)
            done = [
                row.values for row in own if row.values.get("annotation_id", 1) not in (None, "")
            ]
            if not done and request.labels != "ignored":
                skipped += 1
                continue
            values = {k: v for k, v in own[0].values.items() if k not in _BOOKKEEPING}
            for name in chosen:
                if any(name in row for row in done) or name in (*controls, *table.names):
                    try:
                        votes = Counter(c for row in done for c in _choices(row.get(name)))
                    except RowError as fault:
                        raise source.error(str(fault), own[0].line) from None
                    disputed += any(count < len(done) for count in votes.values())
                    values[name] = [label for label, n in votes.items() if 2 * n >= len(done)]
            yield own[0]._replace(values=values)
        if skipped:
            source.tell(f"Skipped tasks that nobody annotated: {skipped:,}.")
        if disputed and request.labels != "ignored":
            rule = "keep the labels that at least half chose"
            source.tell(Alert(f"Tasks whose annotations differ {rule}: {disputed:,}."))

    flat = KeyedTable(source, "label-studio", tasks())
    return table_documents(flat, request.with_defaults(label_columns=chosen, long_form=False))


def _is_nested(table: Table) -> bool:
    data = table.find("data") if isinstance(table, KeyedTable) else None
    has_tasks = bool(data and data.filled and isinstance(data.filled[0], dict))
    return has_tasks and "annotations" in table.names


def _controls(table: Table) -> list[str]:
    return [
        name
        for column, name in enumerate(table.names)
        if any(_CONTROL.match(str(value)[:30]) for value in table.look(column).filled)
    ]


def _sampled_results(table: Table, task: Record) -> Iterator[tuple[str, Any]]:
    for annotation in _objects(task.values[table.names.index("annotations")]):
        yield from _results(annotation)


def _annotations(task: Record) -> Iterator[Record]:
    """A nested task as the flat exports have it: a row for each annotation."""
    data, annotations = task.values.get("data"), _objects(task.values.get("annotations"))
    values = (data if isinstance(data, dict) else {}) | {"id": task.values.get("id", task.line)}
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    for annotation in done:
        yield task._replace(values=values | dict(_results(annotation)))
    if not done:
        yield task._replace(values=values | {"annotation_id": None})


def _results(annotation: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for result in _objects(annotation.get("result")):
        if result.get("type") in ("choices", "taxonomy"):
            yield str(result.get("from_name")), result.get("value")


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _choices(value: Any) -> list[str]:
    """A lone choice is written as it is. A taxonomy's path becomes "parent > child"."""
    if isinstance(value, str) and _CONTROL.match(value):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise RowError(f"{shown(value)} starts as a list of choices, but isn't one") from None
    found = []
    for item in value if isinstance(value, list) else [value]:
        inner = item.get("choices", item.get("taxonomy")) if isinstance(item, dict) else item
        for choice in inner if isinstance(inner, list) else [inner] * (inner not in (None, "")):
            found.append(" > ".join(map(str, choice)) if isinstance(choice, list) else str(choice))
    return list(dict.fromkeys(found))
