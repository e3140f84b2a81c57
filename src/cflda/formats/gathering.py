"""What is one document or one corpus: rows for each label, people's answers, and several files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from cflda.formats import limits
from cflda.formats.documents import Document, Documents
from cflda.formats.notes import Alert, shown
from cflda.formats.options import AnyPath, Request
from cflda.formats.source import Named


def joined(
    paths: Sequence[AnyPath],
    open_one: Callable[[AnyPath, Request], Documents],
    request: Request,
) -> Documents:
    """Open each file in its turn, given the labels so far, so that all split their cells alike.

    Counts are matched by their words' names, and numbers that stand for ids go on counting.
    """
    seen, long_form = set(request.known_labels), request.options.long_form
    first = open_one(paths[0], request)
    whole = replace(first, vocabulary=[], label_names=list(first.label_names))
    index: dict[str, int] = {}

    def add_words(part: Documents, columns: list[int]) -> None:
        for word in part.vocabulary[len(columns) :]:
            if word not in index:
                index[word] = len(whole.vocabulary)
                whole.vocabulary.append(word)
            columns.append(index[word])

    def rows() -> Iterator[Document]:
        before, earlier = 0, dict[int, tuple[int, int]]()
        for place, path in enumerate(paths):
            informed = request._replace(known_labels=frozenset(seen))
            with open_one(path, informed) if place else first as part:
                _go_on_with(part, whole, first)
                columns: list[int] = []
                number = 0
                for number, document in enumerate(part, 1):
                    seen.update(document.labels or ())
                    if document.counts is not None:
                        add_words(part, columns)
                        counts = {columns[word]: n for word, n in document.counts.items()}
                        document = document._replace(counts=counts)
                    number = number if part.has_ids else int(document.id)
                    document = document if part.has_ids else document._replace(id=before + number)
                    if long_form is None and _is_labelled_text(document):
                        # Any file may count from 1, so an id is the same only with its text.
                        key, labels = (str(document.id), document.text), document.labels or ()
                        now = place, labels_hash(labels)
                        where, other = earlier.setdefault(hash(key), now)
                        if where != place and other != now[1]:
                            raise part.file.error(_recurs(paths[where]), document.line)
                    yield document
                before += number

    add_words(first, [])
    whole.rows = _united(whole, rows()) if long_form else rows()
    return whole


def _go_on_with(part: Documents, whole: Documents, first: Documents) -> None:
    """Make this the file that is being read, unless it doesn't go with the first."""
    if part.kind != whole.kind:
        raise part.file.error(f"it holds {part.kind}, but the files before it don't")
    if part.has_labels != whole.has_labels:
        lacking = first if part.has_labels else part
        raise lacking.file.error(f"{lacking.unlabelled}, but another file has labels")
    whole.notices.extend([notice for notice in part.notices if notice not in whole.notices])
    part.file.notices, whole.file = whole.notices, part.file
    whole.has_ids |= part.has_ids
    whole.group_column = whole.group_column or part.group_column
    whole.date_column = whole.date_column or part.date_column
    whole.date_format, whole.hints = (
        whole.date_format or part.date_format,
        whole.hints or part.hints,
    )
    whole.listed_apart |= part.apart_keys()
    if whole.is_own and not part.is_own:  # the text columns are the user's own
        whole.is_own, whole.text_columns = False, part.text_columns


def _is_labelled_text(document: Document) -> bool:
    return document.labels is not None and bool(document.text) and not document.answer


def _recurs(earlier: AnyPath) -> str:
    return (
        f"{shown(earlier, 200)} has this id and text under other labels; give this file as "
        "--corrections to replace them, or --long-form to add to them, or --no-long-form if each "
        "row is a document"
    )


def _united(documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
    """Join the documents of several files that have the same text, and id if there are ids."""
    groups: dict[object, list[Document]] = {}
    for place, row in enumerate(rows):
        key = documents.has_ids and str(row.id), row.text
        _hold(groups, key if _is_labelled_text(row) else place, row, documents.file)
    for group in groups.values():
        yield _with_all_labels(group[0], group) if group[1:] else group[0]


def _with_all_labels(document: Document, rows: list[Document]) -> Document:
    labels = tuple(dict.fromkeys(label for row in rows for label in row.labels or ()))
    return document._replace(
        labels=labels,
        is_blank=all(row.is_blank for row in rows),
        group=next((row.group for row in rows if row.group), None),
        date=next((row.date for row in rows if row.date), None),
    )


def gathered(documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
    """A task has the labels that at least half of those who were asked gave it.

    From the first answer on, rows are held in memory, unless their labels are ignored.
    """
    tasks: dict[object, list[Document]] = {}
    seen, number, disputed = set[int](), 0, 0
    for place, row in enumerate(rows):
        task = (row.answer.task, row.text) if row.answer else place
        if tasks or (row.answer and row.labels is not None):
            _hold(tasks, task, row, documents.file)
        elif not row.answer:
            number += 1
            yield row
        elif hash(task) not in seen:
            seen.add(hash(task))
            number += 1
            yield row if documents.has_ids else row._replace(id=number)
    for place, own in enumerate(tasks.values(), number + 1):
        votes = Counter(label for row in own for label in row.labels or ())
        asked = [row.answer and row.answer.asked for row in own]
        voters, of_all = Counter(chain(*filter(None, asked))), asked.count(None)
        disputed += any(votes[label] < voters[label] + of_all for label in votes)
        labels = tuple(label for label in votes if 2 * votes[label] >= voters[label] + of_all)
        document = _with_all_labels(own[0], own)
        yield document._replace(id=document.id if documents.has_ids else place, labels=labels)
    _tell(tasks, "task", documents.file)
    rule = "Tasks whose answers differ keep the labels that at least half chose"
    documents.file.tally(rule, disputed, Alert)


def merged(documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
    """Join the rows that have the same id, or else the same text."""
    source = documents.file
    groups: dict[object, list[Document]] = {}
    by_id = documents.has_ids and documents.format != "folder"
    for row in rows:
        _hold(groups, row.id if by_id else row.text, row, source)
    _tell(groups, "id" if by_id else "text", source)
    for number, own in enumerate(groups.values(), 1):
        top, *others = [row for row in own if row.text] or own
        if other := next((row for row in others if row.text != top.text), None):
            cause = f"the id {shown(top.id)} has another text on line {top.line}; if each row"
            raise source.error(f"{cause} is a document, give --no-long-form", other.line)
        yield _with_all_labels(top if documents.has_ids else top._replace(id=number), own)


def _hold(groups: dict[object, list[Document]], key: object, row: Document, source: Named) -> None:
    groups.setdefault(key, []).append(row)
    if len(groups) > (most := limits.MAX_DOCUMENTS):
        raise source.error(f"there are more than the limit of {most:,} documents", row.line)


def _tell(groups: dict[object, list[Document]], key: str, source: Named) -> None:
    if (n_rows := sum(map(len, groups.values()))) > len(groups):
        source.tell(f"Rows with the same {key} are one document: {n_rows:,} are {len(groups):,}.")


@lru_cache(4096)
def labels_hash(labels: tuple[str, ...]) -> int:
    """The same for the same labels, in any order and letter case."""
    return hash(frozenset(map(str.casefold, labels)))
