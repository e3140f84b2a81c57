"""What becomes of a file or a mail that can't be read. None is left out unless the user says so."""

from collections.abc import Iterable, Iterator

from cflda.errors import DataError
from cflda.formats.documents import Document
from cflda.formats.notes import Alert
from cflda.formats.options import Request
from cflda.formats.source import Named

_MOST_NAMED = 10  # in one refusal


def readable(
    found: Iterable[Document | DataError], owner: Named, request: Request
) -> Iterator[Document]:
    """Yield the documents. Report each fault, or leave its file out, or else refuse.

    Texts to tag are refused at the first fault. Other data is read to its end first, so that one
    refusal names all that need mending.
    """
    faults = []
    for one in found:
        if isinstance(one, Document):
            yield one
        elif request.on_bad_row:
            request.on_bad_row(one)
        elif request.options.skip_unreadable:
            owner.notices.append(Alert(f"Left out {one}."))
        else:
            faults.append(one)
            if request.labels == "ignored":
                break
    if faults:
        raise _refusal(faults)


def _refusal(faults: list[DataError]) -> DataError:
    first = faults[0]
    which = f"all {len(faults):,}" if len(faults) > 1 else "it"
    advice = f"To leave {which} out, give --skip-unreadable"
    sentences = [first.cause, *map(str, faults[1:_MOST_NAMED]), advice]
    return DataError(first.source, ". ".join(sentences), first.line)
