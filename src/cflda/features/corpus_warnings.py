"""Signs that a corpus was misread, to be told before any training."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from cflda.features.corpus import Corpus
from cflda.formats.documents import Documents
from cflda.formats.notes import Doubt, listed, typed
from cflda.formats.tables.names import header_key

# Fewer documents than this say little about their labels.
FEWEST_DOCUMENTS = 20
_JOINERS = (" & ", " and ", *"#|;,/+&:> ")


def corpus_warnings(corpus: Corpus, documents: Documents) -> Iterator[str]:
    """Notices on the labels. Those that a program gave were split by other rules."""
    labels, sizes = corpus.labels, corpus.Y.getnnz(axis=0)
    keys = {name: header_key(name).strip(".,;") for name in labels}
    spellings = Counter(keys.values())
    if similar := [name for name in labels if spellings[keys[name]] > 1]:
        names = listed(sorted(similar, key=keys.__getitem__))
        yield f"These labels are spelled almost alike, and are kept apart: {names}."
    n_documents = corpus.Y.shape[0]
    if min(n_documents, len(labels)) >= FEWEST_DOCUMENTS and np.mean(sizes == 1) >= 0.9:
        yield Doubt(
            f"Nearly every label occurs once, such as {listed(labels, 3)}. "
            "Are these ids or texts, and the labels in another column?"
        )
    if corpus.Y.getnnz(axis=1).max(initial=0) > 1 or documents.format in ("memory", "frame"):
        return
    yield from _joined_labels(labels)
    if corpus.texts and n_documents >= FEWEST_DOCUMENTS:
        rows = zip(corpus.texts, np.split(corpus.Y.indices, corpus.Y.indptr[1:-1]), strict=True)
        texts = Counter(text for text, _ in {(text, own.tobytes()) for text, own in rows if text})
        if sum(count > 1 for count in texts.values()) >= 0.1 * max(len(texts), FEWEST_DOCUMENTS):
            advice = "give --long-form"
            if documents.has_ids and documents.format != "folder":
                advice = f"take out the ids, which differ, and {advice}"
            yield Doubt(
                "Many texts recur under other labels. If the file has a row for each label of a "
                f"document, {advice}."
            )


def _joined_labels(labels: list[str]) -> Iterator[Doubt]:
    """No document has two labels, while many labels are made of the same few parts."""
    for sign in _JOINERS:
        parts = {name: set(filter(None, map(str.strip, name.split(sign)))) for name in labels}
        joined = [name for name in labels if len(parts[name]) > 1]
        uses = Counter(part for own in parts.values() for part in own)
        made = [name for name in joined if all(uses[part] > 1 for part in parts[name])]
        if len(made) >= max(2, len(labels) / 4) and len(uses) < len(labels):
            option = typed("--label-separator", re.sub(r"^ (.) $", r"\1", sign))
            yield Doubt(
                f"Labels such as {listed(made, 3)} look joined. To split them, give {option}."
            )
            return
