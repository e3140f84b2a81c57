"""`cflda info`."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

from cflda.cli.inputs import counting_of, documents_to_count, is_model
from cflda.cli.output.messages import listed
from cflda.cli.output.terminal import print_table
from cflda.cli.verbs import Info
from cflda.display.as_json import json_line
from cflda.escaping import terminal_text
from cflda.features.collect import collect
from cflda.formats.documents import Document, Documents
from cflda.formats.notes import counted

SHOWN_DOCUMENTS, SHOWN_WORDS, SHOWN_CHARACTERS = 3, 12, 70


def run(options: Info) -> None:
    """Print a file's sizes, its labels, its first documents, and whether it can be trained on."""
    data, as_json = options.data, options.json
    if len(data) == 1 and Path(data[0]).is_file() and is_model(Path(data[0])):
        return _show_card(data[0], as_json=as_json)
    words = counting_of(options.counting)
    with documents_to_count(data, options.reading, words, "optional") as documents:
        watch = _Watch(documents)
        corpus = collect(documents, words)
    sizes = {
        "documents": corpus.X.shape[0],
        "words": len(corpus.vocabulary),
        "labels": len(corpus.labels),
        "cardinality": corpus.cardinality,
        "empty_documents": int((corpus.X.getnnz(axis=1) == 0).sum()),
        "unlabelled_documents": int((corpus.Y.getnnz(axis=1) == 0).sum()),
    }
    counts = zip(corpus.labels, corpus.Y.getnnz(axis=0).tolist(), strict=True)
    label_counts = dict(sorted(counts, key=lambda pair: -pair[1]))
    refusal = watch.refusal or (None if corpus.Y.nnz else "no document has a label")
    refusal = refusal or (None if corpus.vocabulary else "no document has any words")
    if not refusal and sizes["documents"] > 1 and corpus.Y.nnz == prod(corpus.Y.shape):
        refusal = "every document has the same labels, so counter-examples are needed"
    if as_json:
        verdict = {"first_documents": watch.first, "trainable": not refusal, "refusal": refusal}
        print(json_line(sizes | {"label_counts": label_counts} | verdict))
        return
    shown = {name.replace("_", " ").capitalize(): f"{size:,}" for name, size in sizes.items()}
    print_table((shown | {"Cardinality": f"{corpus.cardinality:.2f}"}).items(), "<>")
    if label_counts:
        print()
        rows = [(label, f"{count:,}") for label, count in label_counts.items()]
        print_table([("Label", "Documents"), *rows], "<>")
    print()
    first = [(str(d["id"]), " | ".join(d["labels"]), _start(d["text"])) for d in watch.first]
    print_table([("Id", "Labels", "Text"), *first], "<<<")
    verdict_line = f"would refuse this: {refusal}" if refusal else "would take this"
    print(f"\ncflda train {terminal_text(verdict_line)}.")


def _show_card(path: str, *, as_json: bool) -> None:
    from cflda.tagging.tagger import Tagger

    card = Tagger.load(path).card
    if as_json:
        return print(json_line(card))
    settings, held_out, documents = card["specification"], card["held_out"], card["documents"]
    scores = held_out and (
        f"Micro-F1 {held_out['micro_f1']:.3f}, Macro-F1 {held_out['macro_f1']:.3f}, "
        f"on {counted(held_out['documents'], 'document')}"
    )
    facts = {
        "Model": settings.pop("model"),
        "Labels": f"{len(card['labels']):,}: {listed(card['labels'], 10)}",
        "Documents": documents and f"{documents:,}",
        "Text columns": ", ".join(card["text_columns"]),
        "Trainer": ", as ".join(filter(None, (card["trainer"], card["trainer_reason"]))),
        "Held out": scores,
        "Agreement": card["agreement"] and f"{card['agreement']['micro_f1']:.3f}, with its teacher",
        "Written by": f"cflda {card['cflda_version']}",
    }
    print_table([(name, fact) for name, fact in facts.items() if fact], "<<")
    print()
    rows = [(name, _start(json_line(value))) for name, value in settings.items()]
    print_table([("Setting", "Value"), *rows], "<<")


class _Watch:
    """Keeps the first documents as they pass, and why training would refuse them, if it would."""

    def __init__(self, documents: Documents) -> None:
        self.first: list[dict[str, Any]] = []
        self.refusal = None if documents.has_labels else documents.unlabelled
        documents.rows = self._watched(documents, documents.rows)

    def _watched(self, documents: Documents, rows: Iterator[Document]) -> Iterator[Document]:
        for document in rows:
            if document.labels is None and not self.refusal:
                self.refusal = f"the labels on line {document.line:,} are missing"
            if len(self.first) < SHOWN_DOCUMENTS:
                counts = list((document.counts or {}).items())[:SHOWN_WORDS]
                words = " ".join(f"{documents.vocabulary[word]}:{n:g}" for word, n in counts)
                text, labels = document.text or words, list(document.labels or ())
                self.first.append({"id": document.id, "labels": labels, "text": text})
            yield document


def _start(text: str) -> str:
    line = " ".join(text[: 10 * SHOWN_CHARACTERS].split())
    return line if len(line) <= SHOWN_CHARACTERS else line[:SHOWN_CHARACTERS] + "…"
