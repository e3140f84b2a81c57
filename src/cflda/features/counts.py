"""Whole corpora of word counts. The study reads its data here, without the text readers."""

from cflda.errors import DataError
from cflda.features.corpus import Corpus
from cflda.features.matrices import CountRows, LabelRows
from cflda.formats.counts import rda
from cflda.formats.counts.arff import read_arff
from cflda.formats.documents import Documents, RowError
from cflda.formats.lines import Lines
from cflda.formats.options import AnyPath, ReadOptions, Request
from cflda.formats.source import Source


def load_counts(path: AnyPath, options: ReadOptions | None = None) -> Corpus:
    """Read a labelled ARFF file or an mldr workspace."""
    request = Request(options or ReadOptions(), "required")
    with Source(path) as source:
        if rda.MAGIC.match(source.head):
            return collect_counts(rda.read_rda(source, request))
        documents = read_arff(Lines(source, request.options.encoding), request)
        if documents.kind != "counts":
            raise source.error("the file holds text, not word counts")
        return collect_counts(documents)


def collect_counts(documents: Documents) -> Corpus:
    """Gather a stream of counts, with all of its words in their own order."""
    counts, labels = CountRows(), LabelRows(documents.label_names)
    for document in documents:
        values = document.counts or {}
        try:
            counts.add(values, values.values())
            labels.add(document.labels)
        except RowError as fault:
            raise DataError(documents.source, str(fault), document.line) from None
    Y, names = labels.finish()
    if Y.shape[0] == 0:
        raise DataError(documents.source, "the file has no documents")
    return Corpus(counts.matrix(len(documents.vocabulary)), Y, documents.vocabulary, names)
