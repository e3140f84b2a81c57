"""`predict -` as a program that another one keeps open."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE
from unittest import mock

import pytest
from support.command import PROGRAM, read_sample, sample_tagger

import cflda

TEXTS = ["The courier lost my parcel.", "My invoice is wrong, twice.", "The app crashes"]
AS_LINE = {
    "text": "{}\n".format,
    "jsonl": lambda text: json.dumps({"text": text}) + "\r\n\n",
}


@pytest.mark.parametrize("kind", AS_LINE)
def test_each_line_is_answered_before_the_next_is_sent(kind):
    (tagger := sample_tagger("fused")).save("model.cflda")
    command = [*PROGRAM, "predict", "model.cflda", "-"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            for text, tags in zip(TEXTS, tagger.tag(TEXTS), strict=True):
                process.stdin.write(AS_LINE[kind](text))
                process.stdin.flush()
                assert json.loads(process.stdout.readline())["labels"] == list(tags)
        finally:
            watchdog.cancel()
    assert process.returncode == 0


@pytest.mark.parametrize("kind", AS_LINE)
def test_what_is_waiting_goes_in_one_batch(kind):
    reader, writer = os.pipe()
    with (
        os.fdopen(reader) as source,
        os.fdopen(writer, "w") as sink,
        mock.patch("sys.stdin", source),
    ):
        print(*map(AS_LINE[kind], TEXTS * 20), sep="", end="", file=sink, flush=True)
        with cflda.DataFile("-").open("ignored") as documents:
            batches = documents.batches()
            assert [document.text for document in next(batches)] == TEXTS * 20
            print(*map(AS_LINE[kind], TEXTS), sep="", end="", file=sink, flush=True)
            assert [document.text for document in next(batches)] == TEXTS


def test_a_table_that_comes_slowly_is_still_a_table():
    reader, writer = os.pipe()

    def finish():
        os.write(writer, b'A,"late\nparcel"\n')
        os.close(writer)

    os.write(writer, b"id,text\n")
    threading.Timer(0.3, finish).start()
    with (
        os.fdopen(reader) as source,
        mock.patch("sys.stdin", source),
        cflda.DataFile("-").open("ignored") as documents,
    ):
        assert [(d.id, d.text) for d in documents] == [("A", "late\nparcel")]


@pytest.mark.parametrize("name", ["fused", "dep-lda"])
def test_one_tagger_serves_many_threads(name):
    sample_tagger(name).save("model.cflda")
    tagger, texts = cflda.Tagger.load("model.cflda"), read_sample()[0]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda text: tagger.tag([text])[0], texts))
    assert found == [pytest.approx(tags) for tags in sample_tagger(name).tag(texts)]


def test_prediction_imports_nothing_of_the_study_or_the_pages():
    sample_tagger("fused").save("model.cflda")
    command = [sys.executable, "-X", "importtime", "-m", "cflda", "predict", "model.cflda", "-"]
    done = subprocess.run(command, input=TEXTS[0], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    unneeded = {"jinja2", "matplotlib", "openpyxl", "cflda.study", "cflda.tagging.reviewer"}
    assert not imported & {*unneeded, "sklearn"}
