"""The raw-text corpora. docs/accuracy.md says where each is from.

CFLDA_REUTERS_DATA names a folder with train.jsonl.gz and test.jsonl.gz. CFLDA_TEXT_DATA names one
with a folder for each of the others.
"""

import os
import sys
from pathlib import Path

import cflda

FILES = {
    "goemotions": (["train.tsv"], ["test.tsv"]),
    "nlupp-banking": ([f"fold{n}.json" for n in range(2, 20)], ["fold0.json", "fold1.json"]),
    "archaeology": (["train.tsv"], ["test.tsv"]),
    "banking77": (["train.csv"], ["test.csv"]),
    "proposals": (["train.csv.gz"], ["test.csv.gz"]),
    "reuters": (["train.jsonl.gz"], ["test.jsonl.gz"]),
    "yso-titles": (["train.jsonl.gz"], ["test.jsonl.gz"]),
}


def folder(name: str) -> Path | None:
    """Where a corpus is, or None and a word on why not."""
    variable = "CFLDA_REUTERS_DATA" if name == "reuters" else "CFLDA_TEXT_DATA"
    if variable not in os.environ:
        print(f"Going on without {name}: {variable} is not set.", file=sys.stderr)
        return None
    return Path(os.environ[variable], "" if name == "reuters" else name)


def read(name: str, *files: str) -> cflda.Corpus:
    """Some of a corpus's files."""
    options = {"header": False} if name == "goemotions" else {}
    return cflda.load_corpus([folder(name) / file for file in files], **options)


def parts(name: str) -> tuple[cflda.Corpus, cflda.Corpus]:
    """The training part and the test part."""
    return read(name, *FILES[name][0]), read(name, *FILES[name][1])


def label_sets(corpus: cflda.Corpus) -> list[list[str]]:
    """Each document's labels, by name."""
    return [[corpus.labels[column] for column in row] for row in corpus.Y.tolil().rows]
