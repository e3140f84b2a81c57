"""Multi-label SVMlight: `label,label index:count index:count # comment`."""

import re
from collections.abc import Iterator

from cflda.formats import limits
from cflda.formats.documents import (
    Document,
    Documents,
    RowError,
    check_label_count,
    check_tokens,
    clean_label,
    read_count,
)
from cflda.formats.lines import Lines
from cflda.formats.notes import shown
from cflda.formats.options import Request

ROW = re.compile(
    r"(?:[^\s:,#]*+(?:, ?[^\s:,#]++)*+\s++)?"
    r"(?:qid:\S++\s++)?\d++:[-+.\deE]++(?:\s++\d++:|\s*+(?:#|$))"
)
# The Extreme Classification Repository's first line: documents, words, labels.
SIZES = re.compile(r"\s*(\d{1,12})\s+\d+\s+\d+\s*")
_LABELS = re.compile(r"\s*+([^\s:,]++(?:\s*+,\s*+[^\s:,]++(?!:))*+,?)(?:\s|$)")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:\.0*)?")
_SAMPLE_LINES = 1000


def read_svmlight(lines: Lines, request: Request) -> Documents:
    """A word's name is its index, so files that count from 0 and from 1 both read rightly."""
    sample = lines.peek(_SAMPLE_LINES)
    has_labels = request.labels != "ignored" and any(
        _LABELS.match(line.partition("#")[0]) and not SIZES.fullmatch(line) for line in sample
    )
    if request.labels == "required" and not has_labels:
        raise lines.source.error(f"none of the first {len(sample):,} lines has a label")
    vocabulary: list[str] = []
    rows = _rows(lines, vocabulary, request.labels == "ignored", () if has_labels else None)
    return Documents(lines.source, "svmlight", "counts", has_labels, rows, vocabulary)


def _rows(
    lines: Lines, vocabulary: list[str], ignore_labels: bool, unlabelled: tuple[()] | None
) -> Iterator[Document]:
    number, promised = 0, None
    for line in lines:
        row = line.partition("#")[0]
        # scikit-learn writes a lone space for a document with no labels and no words.
        if not row.strip() and line != " ":
            continue
        if number == 0 and promised is None and (sizes := SIZES.fullmatch(row)):
            promised = int(sizes[1])
            continue
        number += 1
        with lines.source.at(lines.number, is_row=True):
            start = _LABELS.match(row)
            labels = _labels(start[1]) if start and not ignore_labels else unlabelled
            counts = _counts(row[start.end() :] if start else row)
            vocabulary.extend(map(str, range(len(vocabulary), max(counts, default=-1) + 1)))
            nonzero = {index: count for index, count in counts.items() if count}
            yield Document(number, lines.number, labels, counts=nonzero)
    if promised not in (None, number):
        raise lines.error(
            f"the first line promises {promised:,} documents, but there are {number:,}"
        )


def _labels(field: str) -> tuple[str, ...]:
    check_label_count(field.count(",") + 1)
    names = filter(None, map(clean_label, field.split(",")))
    return tuple({n[1] if (n := _WHOLE_NUMBER.fullmatch(name)) else name: None for name in names})


def _counts(pairs: str) -> dict[int, float]:
    counts = {}
    for pair in pairs.split(None, limits.MAX_COLUMNS):
        digits, colon, value = pair.partition(":")
        if digits == "qid":
            continue
        if not (colon and digits.isascii() and digits.isdigit()):
            raise RowError(f"expected index:count, but found {shown(pair)}")
        if len(digits) > 18 or (index := int(digits)) > limits.MAX_COLUMNS:
            raise RowError(f"index {shown(digits)} is past the limit of {limits.MAX_COLUMNS:,}")
        if index in counts:
            raise RowError(f"index {index} is given twice")
        counts[index] = read_count(value)
    check_tokens(sum(counts.values()))
    return counts
