"""Tables that give a document one row for each of its labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from cflda.formats import limits
from cflda.formats.documents import Document
from cflda.formats.notes import shown
from cflda.formats.source import Named

# With no ids, so many of the texts must recur under other labels before the file is in doubt.
_DOUBTFUL_SHARE = 0.2


def as_documents(
    rows: Iterator[Document],
    n_sampled: int,
    source: Named,
    long_form: bool | None,
    *,
    has_ids: bool,
) -> Iterator[Document]:
    """Merge the rows if asked to, or if the same id and text stand under different labels."""
    if long_form is None:
        first = list(islice(rows, n_sampled))
        rows, long_form = chain(first, rows), _is_long_form(first, source, has_ids)
    yield from merged(rows, source, by_id=has_ids) if long_form else rows


def merged(rows: Iterable[Document], source: Named, *, by_id: bool) -> Iterator[Document]:
    """One document for each id or text, with all of its labels. This holds the file in memory."""
    documents: dict[object, Document] = {}
    n_rows = 0
    for row in rows:
        n_rows += 1
        key = row.id if by_id else row.text
        first = documents.setdefault(key, row if by_id else row._replace(id=len(documents) + 1))
        if row.text and first.text and row.text != first.text:
            cause = f"the id {shown(row.id)} has another text on line {first.line}"
            raise source.error(f"{cause}; if each row is a document, give --no-long-form", row.line)
        labels = tuple(dict.fromkeys((*(first.labels or ()), *(row.labels or ()))))
        documents[key] = first._replace(labels=labels, text=first.text or row.text)
        if len(documents) > limits.MAX_DOCUMENTS:
            cause = f"there are more than the limit of {limits.MAX_DOCUMENTS:,} documents"
            raise source.error(cause, row.line)
    if n_rows > len(documents):
        shared = "id" if by_id else "text"
        source.tell(
            f"Rows with the same {shared} are one document: {n_rows:,} are {len(documents):,}."
        )
    yield from documents.values()


def _is_long_form(rows: list[Document], source: Named, has_ids: bool) -> bool:
    if any(len(row.labels or ()) > 1 for row in rows):
        return False
    by_text, by_both = defaultdict(set), defaultdict(set)
    for row in rows:
        if row.text and row.labels:
            by_text[row.text].add(row.labels)
            by_both[row.id, row.text].add(row.labels)
    if has_ids and any(len(labels) > 1 for labels in by_both.values()):
        return True
    repeated = [text for text, labels in by_text.items() if len(labels) > 1]
    if not has_ids and len(repeated) >= max(_DOUBTFUL_SHARE * len(by_text), 2):
        raise source.error(
            f"texts such as {shown(repeated[0])} recur under other labels; give --long-form if "
            "each is one document, or --no-long-form if each row is",
            next(row.line for row in rows if row.text == repeated[0]),
        )
    return False
