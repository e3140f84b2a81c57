"""Label Studio's exports of choices and taxonomies: JSON, JSON-MIN, CSV and TSV."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from cflda.formats.documents import Answer, Documents, RowError
from cflda.formats.notes import one_of, shown
from cflda.formats.options import Request
from cflda.formats.tables.column_profile import is_blank
from cflda.formats.tables.names import TEXT_NAMES, group_and_date_keys, header_key
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_BOOKKEEPING = re.compile("agreement|annotat(ion_id|or)|(cre|upd)ated_at|history|lead_time")
_CONTROL = re.compile(r"""\[?\s*\{\s*["'](choices|taxonomy)["']""")


def recognises(table: Table, request: Request) -> bool:
    is_flat = table.has("annotation_id", "annotator")
    return is_flat or _is_nested(table) or (table.format != "parquet" and bool(_controls(table)))


def read(table: Table, request: Request) -> Documents:
    """Each annotation is an answer. The task's own data and predictions are never its labels."""
    source, rows, chosen = table.source, table.objects(), list(request.options.label_columns)
    wanted = group_and_date_keys(request.options)
    if is_nested := _is_nested(table):
        annotations = chain(*map(_objects, table.find("annotations").values))
        controls = list(dict.fromkeys(chain(*map(_results, annotations))))
        tasks = enumerate(rows, 1)
        rows = (row for n, task in tasks for row in _annotations(task, n, controls, wanted))
    if not chosen and request.labels != "ignored":
        chosen = controls if is_nested else _controls(table) or _single_choices(table, request)
    is_marks = len(chosen) > 1 and all(table.find(name).is_marks for name in chosen)
    if len(chosen) > 1 and not (is_marks or request.options.label_columns):
        raise source.error(_several_sets(chosen))
    request = request if chosen else request._replace(labels="ignored")

    def answers() -> Iterator[Record]:
        skipped, key = 0, cache(header_key)
        for line, size, row, _ in rows:
            keyed = {key(name): own for name, own in row.items()}
            if request.labels != "ignored" and is_blank(keyed.get("annotation_id", 1)):
                skipped += 1
                continue
            late = [name for name in row if name not in chosen and _is_control(row[name])]
            if late and chosen and not request.options.label_columns:
                raise source.error(_several_sets([*chosen, *late]), line)
            values = {k: own for k, own in row.items() if not _BOOKKEEPING.fullmatch(key(k))}
            values |= {k: own for k, own in row.items() if key(k) in wanted}
            present = [] if is_marks else [own for own in chosen if own in (*row, *table.names)]
            with source.at(line):
                values |= {name: _choices(row.get(name)) for name in present}
            answer = None if is_blank(keyed.get("id")) else Answer(str(keyed["id"]).strip())
            yield Record(line, size, values, answer)
        source.tally("Skipped tasks that nobody annotated", skipped)

    flat = KeyedTable(source, "label-studio", answers())
    documents = table_documents(flat, request.with_defaults(label_columns=chosen, long_form=False))
    documents.unlabelled = "no annotation in this export of Label Studio has a choice"
    return documents


def _is_nested(table: Table) -> bool:
    is_tasks = isinstance(table, KeyedTable) and any(map(table.has, ("annotations", "predictions")))
    return is_tasks and bool(_objects(table.find("data").filled[:1]))


def _controls(table: Table) -> list[str]:
    looks = {name: table.look(column).filled for column, name in enumerate(table.names)}
    return [name for name in looks if any(map(_is_control, looks[name]))]


def _is_control(value: Any) -> bool:
    return bool(_CONTROL.match(str(value)[:30]))


def _several_sets(names: list[str]) -> str:
    choices = one_of("--label-column", names)
    return f"several columns could hold the choices; give {choices}, or several"


def _single_choices(table: Table, request: Request) -> list[str]:
    """A lone choice is written as the task's data is, but is blank until someone answers."""
    unused = {*TEXT_NAMES, "id", *map(header_key, request.options.text_columns)}
    unused |= group_and_date_keys(request.options)
    keys = {name: header_key(name) for name in table.names}
    rest = [n for n, key in keys.items() if key not in unused and not _BOOKKEEPING.fullmatch(key)]
    looks = {name: look for name in rest if (look := table.find(name)).filled and name[:1] != "_"}
    known = [name for name in looks if {*map(str, looks[name].filled)} <= request.known_labels]
    n_done = len(table.find("annotation_id").filled)
    rest = known or [name for name in looks if len(looks[name].filled) <= n_done] or list(looks)
    rest = [name for name in rest if looks[name].repeats_names or not looks[name].is_prose] or rest
    marks = [name for name in rest if looks[name].is_marks]
    varied = [name for name in rest if len({*map(str, looks[name].filled)}) > 1]
    return marks if marks[1:] else varied or rest


def _annotations(
    task: Record, number: int, controls: list[str], wanted: set[str]
) -> Iterator[Record]:
    """A nested task as the flat exports have it: a row for each annotation."""
    data, annotations = task.values.get("data"), _objects(task.values.get("annotations"))
    values = {name: own for name, own in task.values.items() if header_key(name) in wanted}
    values |= (data if isinstance(data, dict) else {}) | dict.fromkeys(controls)
    done = [_results(own) for own in annotations if not own.get("was_cancelled")]
    for results in done or [{"annotation_id": None}]:
        yield task._replace(values=values | {"id": task.values.get("id", number)} | results)


def _results(annotation: dict[str, Any]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for result in _objects(annotation.get("result")):
        if result.get("type") in ("choices", "taxonomy"):
            results.setdefault(str(result.get("from_name")), []).append(result.get("value"))
    return results


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _choices(value: Any) -> list[str]:
    """A lone choice is written as it is. A taxonomy's path becomes "parent > child"."""
    if isinstance(value, str) and (_CONTROL.match(value) or value.startswith('["')):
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
