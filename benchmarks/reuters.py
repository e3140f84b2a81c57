"""The command on Reuters-21578 (ModApte, 90 labels), and how well fused is calibrated there."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cflda
from benchmarks import corpora
from benchmarks.harness import Row, timed

OPTIONS = (
    "",
    "--optimize macro",
    "--set topics=false",
    "--model tuned-lda",
    "--model chi-lda",
    "--model dep-lda",
    "--model wd-lda",
    "--model svm",
)
BIN_EDGES = (0, 0.01, 0.05, *np.linspace(0.1, 0.9, 9), 0.97, 1)


def measure(_: int) -> Iterator[Row]:
    """`cflda train` and `cflda evaluate` as a user runs them. The first starts with no cache."""
    if (folder := corpora.folder("reuters")) is None:
        return
    with TemporaryDirectory() as work:
        environment = os.environ | {"NUMBA_CACHE_DIR": work}
        for options, compiled in [("", False), *((options, True) for options in OPTIONS)]:
            model = Path(work, "reuters.cflda")
            verbs = (
                ["train", folder / "train.jsonl.gz", "-o", model, *options.split()],
                ["evaluate", model, folder / "test.jsonl.gz", "--json"],
            )
            runs = [
                timed(
                    subprocess.check_output,
                    [sys.executable, "-m", "cflda", *verb],
                    env=os.environ if compiled else environment,
                )
                for verb in verbs
            ]
            scores = json.loads(runs[1][0])
            yield {
                "options": options or "none",
                "compiled": compiled,
                "seconds": runs[0][1] + runs[1][1],
                "micro_f1": scores["micro_f1"],
                "macro_f1": scores["macro_f1"],
            }


def measure_calibration(_: int) -> Iterator[Row]:
    """For bins of predicted probability, the share of test pairs that are true."""
    if (folder := corpora.folder("reuters")) is None:
        return
    train = cflda.load_corpus(folder / "train.jsonl.gz")
    test = cflda.load_corpus(folder / "test.jsonl.gz")
    texts, labels = test.texts, [{test.labels[c] for c in row} for row in test.Y.tolil().rows]
    truth = np.array([[label in own for label in train.labels] for own in labels]).ravel()
    for name in ("fused", "tuned-lda"):
        tagger = cflda.Tagger(name, random_state=0, n_jobs=-1).fit(train)
        tags = tagger.tag(texts, top_k=len(train.labels))
        chances = np.array([[scores[label] for label in train.labels] for scores in tags]).ravel()
        bins = np.digitize(chances, BIN_EDGES)
        for number in np.unique(bins):
            inside = bins == number
            yield {
                "model": name,
                "pairs": inside.sum(),
                "predicted": chances[inside].mean(),
                "observed": truth[inside].mean(),
            }
