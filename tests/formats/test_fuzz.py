"""Mutated files give documents or our own errors, and nothing else.

CFLDA_FUZZ_ROUNDS sets the number of mutants of each sample, for a longer run.
"""

import bz2
import gzip
import json
import lzma
import os
import random

import numpy as np
import pytest
from support.corpus_files import (
    CASES,
    as_parquet,
    as_workbook,
    label_studio_tasks,
    open_documents,
    write_mldr,
)

from cflda.errors import DataError
from cflda.features.collect import collect
from cflda.features.counting import Counting
from cflda.formats.options import ReadOptions

ROUNDS = int(os.environ.get("CFLDA_FUZZ_ROUNDS", "200"))
CSV = 'Title\n\nid,text,labels\n1,"café, ""au""\nlait",a|b\n2,北京,"[\'a\', \'\\x62\']"\n'
ARFF = (
    "% note\n@relation 'r: -C 2'\n@attribute a {0,1}\n@attribute 'b\\'' {no,yes}\n"
    "@attribute s string\n@attribute w numeric\n@data\n{0 1,2 'x y',3 2.5}\n0,yes,z,1 % note\n"
)
SAMPLES = {
    "a.csv": CSV.encode(),
    "marks.csv": b"sep=;\r\ntext;a;b\r\ncaf\xe9;1;0\r\ntea;;x\r\n",
    "a.tsv": 'text\ttags\n"a" b\tc d\né\te, f\n'.encode("utf-16-le"),
    "a.jsonl": b'{"id": 1, "text": "\\u00e9 a", "labels": ["a", 2]}\n{"Text": 1, "labels": "c"}\n',
    "a.json": b'[{"text": ["a"],\n "a": 1, "b": false},\n{"text": null, "a": 0}]\n',
    "a.arff": ARFF.encode(),
    "a.xml": b'<?xml version="1.0"?>\n<x><label name="a"><label name="b&apos;"/></label></x>',
    "a.svm": b"2 5 3\n0,2 qid:1 1:2 4:0.5 # note\n 3:1e1\n",
    "a.gz": gzip.compress(CSV.encode(), mtime=0),
    "a.bz2": bz2.compress(CSV.encode()),
    "a.xz": lzma.compress(ARFF.encode(), preset=0),
    "a.rda": b"",
    "a.xlsx": as_workbook([["Title"], ["text", "labels"], ["café", "a|b"], ["tea", 3]]),
    "a.parquet": as_parquet({"text": ["café", None], "labels": [["a", "b"], []]}),
    "a.txt": b"One line, of text\n\nand another\n",
    "weka.arff": ARFF.replace("'x y',", "'x\\u001E\\d'\t").replace("z,1", "z\t1,").encode(),
    "task.json": json.dumps(label_studio_tasks([("a b", ["x", "y"]), ("c", [])])).encode(),
    **{f"case-{path.name}": path.read_bytes() for path in sorted(CASES.glob("*.*[vltnsx]"))},
    "hf.parquet": (CASES / "exported" / "hf-many.parquet").read_bytes(),
    "a.nbib": b"PMID- 1\nTI  - a b\n      c\nMH  - *A/b\n\nPMID- 2\nAB  - d\nOT  - e\n",
    "reply.json": b'{"n": 1, "a": {"b": [{"f": {"body": "a b c", "tags": [{"name": "d"}]}}]}}',
    "own.csv": b"id,text,labels,suggested,surprise\n'-1,'=a,'@b|c,,1\n",
}
OPTIONS = [
    *({"label_columns": own} for own in ("2-", "2-3", "tags.name", "data.label")),
    {"label_threshold": 0.5},
    {"quote_char": "'"},
    {"records": "train"},
    {"encoding_errors": "replace"},
]
SAMPLES["nlu"] = SAMPLES.pop("case-rasa-nlu.yml")
PIECES = [
    *(bytes([sign]) for sign in b"\"',;|\t\n\r {}[]()\\%?:#@-.0\x00\xff\xc3"),
    *(b"1e999", b"nan", b"9" * 30, b"null", b"\\ud800", b"\\777", b"\xef\xbb\xbf", b"\xd9\xa3"),
    *(number.to_bytes(4) for number in (1, 2, 9, 13, 14, 16, 19, 238, 254, 511, 2**31 - 1)),
]


def mutate(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        start, other = (chance.randrange(len(data) + 1) for _ in range(2))
        piece = chance.choice([*PIECES, *[b"", chance.randbytes(1), data[other : other + 12]] * 9])
        length = chance.choice([0, 1, len(piece), len(piece), chance.randrange(30)])
        data[start : start + length] = piece
    return data[: chance.randrange(len(data) + 1)] if chance.random() < 0.05 else data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_only_our_own_errors(tmp_path, name):
    path = opened = tmp_path / name
    path.write_bytes(SAMPLES[name])
    if name == "a.rda":
        write_mldr(path, np.eye(2), np.eye(2), factors=True, compression=None)
    if name == "a.xml":
        (opened := tmp_path / "a.arff").write_text(ARFF)
    sample, chance, outcomes = path.read_bytes(), random.Random(name), set()
    for number in range(ROUNDS):
        path.write_bytes(mutate(sample, chance) if number else sample)
        use = chance.choice(["required", "optional", "ignored"])
        try:
            more = chance.choice(OPTIONS) if chance.random() < 0.3 else {}
            options = ReadOptions(header=chance.random() < 0.8, **more)
            with open_documents(opened, options, labels=use) as documents:
                corpus = collect(documents, Counting())
        except DataError as error:
            message = str(error)
            outcomes.add("refused")
        else:
            assert corpus.X.shape == (corpus.Y.shape[0], len(corpus.vocabulary))
            assert ((corpus.X.data > 0) & np.isfinite(corpus.X.data)).all()
            "".join(corpus.vocabulary + corpus.labels).encode()
            message = "".join(documents.notices)
            outcomes.add("read")
        assert message.isprintable(), message
    assert outcomes == {"read", "refused"}
