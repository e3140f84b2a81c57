"""The stream of tagged documents behind predict, evaluate and explain."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from scipy.sparse import csr_matrix

from cflda.cli.inputs import open_data
from cflda.cli.messages import counted, say
from cflda.cli.options import Reading, Rule
from cflda.cli.terminal import progress_bar
from cflda.corpus.documents import Document, Documents
from cflda.corpus.options import LabelUse
from cflda.corpus.vectorizer import Vectorizer
from cflda.errors import DataError
from cflda.storage.model_file import TrainedModel
from cflda.tagging.decisions import batch_size, check_rule, tag_rows


class Batch(NamedTuple):
    """Some documents in the file's order, with their counts and their tags."""

    documents: list[Document]
    X: csr_matrix
    tags: list[dict[str, float]]


@contextmanager
def tagged_batches(
    model: TrainedModel,
    data: str,
    reading: Reading,
    rule: Rule,
    *,
    labels: LabelUse = "ignored",
    show_progress: bool = True,
    choose: Callable[[Documents, int], Iterator[list[Document]]] = Documents.batches,
) -> Iterator[Iterator[Batch]]:
    """Open a file and yield an iterator that holds one batch at a time."""
    check_rule(rule.top_k, rule.threshold)
    wordless = 0

    def batches() -> Iterator[Batch]:
        nonlocal wordless
        done = 0
        for batch in choose(documents, batch_size(model)):
            X = model.vectorizer.transform_documents(batch, documents)
            wordless += int((X.getnnz(axis=1) == 0).sum())
            yield Batch(batch, X, tag_rows(model, X, rule.top_k, rule.threshold))
            done += len(batch)
            update(completed=documents.position(), description=f"Tagged {done:,}")

    with (
        open_data(data, reading, labels=labels, known_labels=model.labels) as documents,
        progress_bar("Tagging", documents.size, wanted=show_progress) as update,
    ):
        _check_words_match(model.vectorizer, documents)
        yield batches()
    if wordless:
        say(f"Note: {counted(wordless, 'document')} had no word that the model knows.")


def _check_words_match(vectorizer: Vectorizer, documents: Documents) -> None:
    """Refuse a file whose words can't be the model's, and mention a partial match."""
    from_counts = vectorizer.tokenizer is None
    numbered = from_counts and all(word.isdecimal() for word in vectorizer.vocabulary)
    # Numbered words would match by chance with the numbers in a text.
    if documents.format == "svmlight":
        if not numbered:
            raise DataError(documents.source, "its words are numbered, but the model's have names")
    elif documents.kind == "text":
        if numbered:
            raise DataError(documents.source, "this is text, but the model's words are numbered")
        if from_counts:
            say("Note: the model was trained on counts, whose words may be spelled otherwise.")
    elif not (shared := vectorizer.shared_words(documents)):
        raise DataError(documents.source, "it has none of the model's words")
    elif shared < (total := len(documents.vocabulary)):
        say(f"Note: the model knows {shared:,} of the file's {counted(total, 'word')}.")
