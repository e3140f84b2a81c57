"""Several files as one stream of documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cflda.formats.documents import Document, Documents
from cflda.formats.options import AnyPath


def joined(
    paths: Sequence[AnyPath], open_one: Callable[[AnyPath, set[str]], Documents]
) -> Documents:
    """Open each file in its turn, given the labels so far, so that all split their cells alike.

    Counts are matched by their words' names, and numbers that stand for ids go on counting.
    """
    seen: set[str] = set()
    first = open_one(paths[0], seen)
    whole = replace(first, vocabulary=[], label_names=list(first.label_names))
    index: dict[str, int] = {}

    def add_words(part: Documents, columns: list[int]) -> None:
        for word in part.vocabulary[len(columns) :]:
            if word not in index:
                index[word] = len(whole.vocabulary)
                whole.vocabulary.append(word)
            columns.append(index[word])

    def rows() -> Iterator[Document]:
        before = 0
        for place, path in enumerate(paths):
            with open_one(path, seen) if place else first as part:
                if part.kind != whole.kind:
                    raise part.file.error(f"it holds {part.kind}, but the files before it don't")
                if part.has_labels != whole.has_labels:
                    lacking = first if part.has_labels else part
                    raise lacking.file.error(f"{lacking.unlabelled}, but another file has labels")
                told = [notice for notice in part.notices if notice not in whole.notices]
                whole.notices.extend(told)
                part.file.notices, whole.file = whole.notices, part.file
                columns: list[int] = []
                number = 0
                for number, document in enumerate(part, 1):
                    seen.update(document.labels or ())
                    if document.counts is not None:
                        add_words(part, columns)
                        counts = {columns[word]: n for word, n in document.counts.items()}
                        document = document._replace(counts=counts)
                    yield document if part.has_ids else document._replace(id=before + number)
                before += number

    add_words(first, [])
    whole.rows = rows()
    return whole
