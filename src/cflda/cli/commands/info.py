"""`cflda info`."""

from cflda.cli.inputs import counting_of, read_corpus
from cflda.cli.options import Counting, Reading
from cflda.cli.output.messages import json_line
from cflda.cli.output.terminal import print_table


def show_info(data: str, reading: Reading, counting: Counting, *, as_json: bool) -> None:
    """Print a file's sizes, and how many documents each label has."""
    corpus = read_corpus(data, reading, counting_of(counting), labels="optional")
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
    if as_json:
        print(json_line(sizes | {"label_counts": label_counts}))
        return
    shown = {name.replace("_", " ").capitalize(): f"{size:,}" for name, size in sizes.items()}
    print_table((shown | {"Cardinality": f"{corpus.cardinality:.2f}"}).items(), "<>")
    if label_counts:
        print()
        rows = [(label, f"{count:,}") for label, count in label_counts.items()]
        print_table([("Label", "Documents"), *rows], "<>")
