"""A user's mistake gets a line or two, and costs neither data nor waiting."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.command import NEW_TICKETS, TICKETS, attempt, cflda, refusal

from cflda import Tagger


@pytest.fixture(autouse=True)
def _files(_empty_folder, model):
    shutil.copy(TICKETS, "data.csv")
    shutil.copy(NEW_TICKETS, "new.csv")
    shutil.copy(model, "model")
    Path("link.csv").symlink_to("data.csv")
    Path("empty.csv").touch()
    Path("folder").mkdir()


@pytest.fixture
def _no_training(monkeypatch):
    monkeypatch.setattr(Tagger, "fit", lambda *_: pytest.fail("It trained first."))
    monkeypatch.setattr(
        "cflda.cli.commands.compare.run_model", lambda *_, **__: pytest.fail("It ran.")
    )


@pytest.mark.usefixtures("_no_training")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("trian", "trian"),
        ("train data.csv", "--output"),
        ("info data.csv --bogus", "--bogus"),
        ("info missing.csv", "missing.csv"),
        ("info folder", "folder"),
        ("info empty.csv", "empty.csv"),
        ("info data.csv --text-column body", "body"),
        ("info data.csv --format docx", "docx"),
        ("info data.csv --stop-words missing.txt", "missing.txt"),
        ("train new.csv -o out", "label"),
        ("train data.csv -o out --model best", "Choose from l-lda"),
        ("train data.csv -o out --set sweeps=1", "no parameter 'sweeps'"),
        ("train data.csv -o out --set n_sweeps", "NAME=VALUE"),
        ("train data.csv -o out --set n_jobs=2", "--jobs"),
        ("train data.csv -o out --optimize both", "micro or macro"),
        ("train data.csv -o out -m svm --optimize macro", "no parameter 'optimize'"),
        ("train data.csv -o out --seed -1", "--seed"),
        ("train data.csv -o data.csv", "also an input"),
        ("train data.csv -o link.csv", "also an input"),
        ("train data.csv -o new.csv --stop-words new.csv", "also an input"),
        ("train data.csv -o folder", "folder"),
        ("train data.csv -o later/", "folder"),
        ("train data.csv -o -", "ordinary file"),
        ("train data.csv -o new.csv/out", "can't write"),
        ("predict missing new.csv", "missing"),
        ("predict new.csv model", "not a cflda model"),
        ("predict model model", "model"),
        ("predict model new.csv -o model", "also an input"),
        ("predict model new.csv -o new.csv", "also an input"),
        ("predict model new.csv -o tags.xlsx", ".csv or .jsonl"),
        ("predict model new.csv --csv --json", "not both"),
        ("predict model new.csv --top-k 0", "--top-k"),
        ("predict model new.csv --threshold nan", "threshold"),
        ("evaluate model new.csv", "label"),
        ("explain model new.csv --html new.csv", "also an input"),
        ("topics folder", "folder"),
        ("compare data.csv --models svm,best", "'best'"),
        ("compare data.csv --train-share 1", "empty"),
        ("compare data.csv --train-share nan", "share"),
        ("compare data.csv --plot scores.bmp", ".png"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(line, words):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    assert words in refusal(*shlex.split(line))
    assert files() == before


@pytest.mark.parametrize("setting", ["n_sweeps=many", "weighting=[1, 2]", "weighting={}"])
def test_a_wrong_value_is_named(setting):
    message = refusal("train", "data.csv", "-o", "out", "-m", "l-lda", "--set", setting)
    assert setting.partition("=")[0] in message


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="root ignores modes")
@pytest.mark.usefixtures("_no_training")
def test_read_only_outputs_are_refused_before_training():
    Path("folder").chmod(0o555)
    Path("model").chmod(0o444)
    assert "can't write" in refusal("train", "data.csv", "-o", "folder/out")
    assert "read-only" in refusal("train", "data.csv", "-o", "model")


@pytest.mark.usefixtures("_no_training")
def test_a_missing_matplotlib_is_reported_before_training(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "pip install matplotlib" in refusal("compare", "data.csv", "--plot", "scores.png")


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted."),
        (MemoryError(), 1, "Error: Out of memory"),
        (
            OSError(28, "No space left on device"),
            1,
            "Error: model: the model can't be saved there: No space",
        ),
    ],
)
def test_a_stop_while_saving_is_short_and_keeps_the_old_model(monkeypatch, fault, status, message):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("numpy.lib.format.write_array", fail)
    before = Path("model").read_bytes(), set(Path().iterdir())
    outcome = attempt("train", "data.csv", "-o", "model", "-m", "l-lda")
    assert outcome.status == status
    assert outcome.err.splitlines()[-1].startswith(message)
    assert (Path("model").read_bytes(), set(Path().iterdir())) == before


def test_info_foresees_that_training_needs_counter_examples():
    Path("same.csv").write_text("text,labels\nmy parcel is late,a\nwhere is my parcel,a\n")
    assert "counter-examples" in refusal("train", "same.csv", "-o", "out", "-m", "l-lda")
    assert "counter-examples" in cflda("info", "same.csv", "--json").records[0]["refusal"]
