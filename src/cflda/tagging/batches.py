"""Whatever a tagger is given, as batches of documents in the model's views."""

import sys
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.model import Model
from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus
from cflda.features.view import WORDS, Views
from cflda.features.words import WordMatcher, WordView
from cflda.formats.documents import Document, Documents
from cflda.formats.notes import LOG, Alert, counted, listed, note
from cflda.formats.source import Named
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.tags import name_tags

MAX_BATCH = 1000
MAX_SCORES = 2_000_000


class Batch(NamedTuple):
    """Some documents in their order. Those that came as counts have only the view of words."""

    documents: list[Document]
    views: Views

    @property
    def texts(self) -> list[str | None]:
        return [document.text for document in self.documents]


class Selection(NamedTuple):
    """Which documents to read: those with these ids, if any are given, and at most so many."""

    ids: Collection[str | int] = ()
    limit: int | None = None

    def batches(self, documents: Documents, size: int) -> Iterator[list[Document]]:
        """Yield the chosen documents, and read no further than the limit."""
        wanted, found, room = set(map(str, self.ids)), set(), self.limit or sys.maxsize
        for batch in documents.batches(min(room, size)):
            if wanted:
                batch = [document for document in batch if str(document.id) in wanted]
                found |= {str(document.id) for document in batch}
            if batch:
                yield batch[:room]
            if (room := room - len(batch)) <= 0:
                return
        if missing := sorted(wanted - found):
            raise DataError(documents.source, f"no document has the id {listed(missing)}")


EVERY_DOCUMENT = Selection()


def document_batches(model: Model, documents: Documents, selection: Selection) -> Iterator[Batch]:
    """Count a stream of texts, or match a stream of counts to the model's words."""
    matcher, wordless = WordMatcher(model.words, documents.vocabulary), 0
    if documents.format != "memory":
        _check_words_match(model.words, matcher, documents)
    read, trained = documents.text_columns, model.text_columns
    differ = [*map(str.casefold, read)] != [*map(str.casefold, trained)]
    if read and trained and differ and not documents.is_own:
        notice = f"The model was trained on the text in {listed(trained)}, not {listed(read)}."
        note(documents.source, Alert(notice))
    for batch in selection.batches(documents, batch_size(model)):
        if documents.kind == "text":
            views = _views_of_texts(model, batch, documents.source)
        else:
            views = {WORDS: matcher.transform(batch)}
        if documents.format != "memory":
            wordless += int((np.diff(views[WORDS].indptr) == 0).sum())
        yield Batch(batch, views)
    if wordless and model.predictor.needs_known_words:
        documents.file.tell(f"{counted(wordless, 'document')} had no word that the model knows.")


def corpus_batches(model: Model, corpus: Corpus, selection: Selection) -> Iterator[Batch]:
    """A corpus's documents are numbered from 1."""
    texts, Y = corpus.texts, csr_matrix(corpus.Y)
    reads_texts = texts is not None and model.words.tokenizer is not None
    X = corpus.X if reads_texts else _match_words(corpus, model.words)

    def rows() -> Iterator[Document]:
        for row in range(X.shape[0]):
            entries = slice(*Y.indptr[row : row + 2]) if row < Y.shape[0] else slice(0)
            labels = tuple(corpus.labels[c] for c in Y.indices[entries][Y.data[entries] != 0])
            text = texts[row] if texts else None
            is_blank = corpus.blank_rows is not None and bool(corpus.blank_rows[row])
            group = corpus.groups[row] if corpus.groups else None
            yield Document(row + 1, row + 1, labels, text, is_blank=is_blank, group=group)

    documents = Documents(Named("corpus"), "corpus", "counts", True, rows())
    for batch in selection.batches(documents, batch_size(model)):
        if reads_texts:
            yield Batch(batch, _views_of_texts(model, batch, documents.source))
        else:
            yield Batch(batch, {WORDS: X[[document.line - 1 for document in batch]]})


def tagged_batches(
    model: Model, batches: Iterable[Batch], cutoff: Cutoff
) -> Iterator[tuple[Batch, Scored, list[dict[str, float]]]]:
    """Each batch with its scores and its tags."""
    for number, batch in enumerate(batches):
        scored = model.decide(batch.views)
        if not number and (width := scored.scores.shape[1]) < min(
            cutoff.top_k or 0, len(model.labels)
        ):
            LOG.warning(f"This model scores {width:,} labels for a document, so it gives no more.")
        yield batch, scored, name_tags(model.labels, scored, cutoff)


def batch_size(model: Model) -> int:
    return max(min(MAX_BATCH, MAX_SCORES // model.predictor.width), 1)


def _views_of_texts(model: Model, batch: list[Document], source: str) -> Views:
    texts = [document.text or "" for document in batch]
    return model.read(texts, lambda cause, at: DataError(source, cause, batch[at].line))


def _check_words_match(words: WordView, matcher: WordMatcher, documents: Documents) -> None:
    """Refuse a file whose words can't be the model's, and mention a partial match."""
    from_counts = words.tokenizer is None
    numbered = from_counts and all(word.isdecimal() for word in words.vocabulary)
    # Numbered words would match by chance with the numbers in a text.
    if documents.format == "svmlight":
        if not numbered:
            raise DataError(documents.source, "its words are numbered, but the model's have names")
    elif documents.kind == "text":
        if numbered:
            raise DataError(documents.source, "this is text, but the model's words are numbered")
        if from_counts:
            notice = "The model was trained on counts, whose words may be spelled otherwise."
            documents.notices.append(notice)
    elif not (shared := matcher.n_shared()):
        raise DataError(documents.source, "it has none of the model's words")
    elif shared < (total := len(documents.vocabulary)):
        documents.notices.append(f"The model knows {shared:,} of the file's {total:,} words.")


def _match_words(corpus: Corpus, words: WordView) -> csr_matrix:
    """Move a corpus's counts to the model's columns, by the words' names."""
    if None not in (corpus.tokenizer, words.tokenizer) and corpus.tokenizer != words.tokenizer:
        raise InputError("The corpus and the model have different tokenizers. Give the texts.")
    columns = np.array([words.index.get(word, -1) for word in corpus.vocabulary], dtype=int)
    known = np.flatnonzero(columns >= 0)
    if not known.size:
        raise InputError("The corpus has none of the model's words.")
    moves = csr_matrix(
        (np.ones(known.size), (known, columns[known])), (len(columns), words.n_columns)
    )
    return csr_matrix(corpus.X @ moves).sorted_indices()
