"""The verbs with --group-column, --date-column and single labels' targets."""

from pathlib import Path

import pytest
from support.command import cflda, refusal

from cflda import InputError, Tagger

BOTH = ("--group-column", "thread", "--date-column", "day")
TRAIN = ("train", "data.csv", "-o", "m.cflda")


@pytest.fixture(autouse=True)
def _files(_empty_folder):
    kinds = ["parcel {},delivery", "invoice {},billing"]
    rows = [f"{kinds[n % 2].format(f'w{n}')},t{n // 4},{2000 + n}\n" for n in range(24)]
    Path("data.csv").write_text("text,label,thread,day\n" + "".join(rows) + rows[0])
    Path("new.csv").write_text("text,label,day\nmy parcel,delivery,soon\n")
    Path("new.txt").write_text("my parcel\n")


def test_one_set_of_options_serves_all_verbs():
    [trained] = cflda(*TRAIN, "--model", "l-lda", "--json", *BOTH).records
    assert trained["held_out"]["held_out_by"] == "dates"
    for verb, *rest in [("predict", "new.txt"), ("evaluate", "new.csv"), ("explain", "new.csv")]:
        plain, given = (cflda(verb, "m.cflda", *rest, *own) for own in ((), BOTH))
        assert given.out == plain.out != ""
        assert "-column" not in given.err
    assert "my parcel" in cflda("pick", "m.cflda", "new.txt", "-n", "1", *BOTH).out
    assert "no column 'thread'" in refusal("train", "new.csv", "-o", "n.cflda", *BOTH)


@pytest.mark.parametrize(
    ("options", "how", "splits"),
    [((), "documents", 2), (BOTH[:2], "groups", 2), (BOTH, "dates", 1)],
)
def test_compare_says_how_it_held_out(options, how, splits):
    command = ("compare", "data.csv", "--models", "l-lda", "--splits", "2", *options)
    [found] = cflda(*command, "--json").records
    assert (found["held_out_by"], found["near_copies"], found["splits"]) == (how, 1, splits)
    assert len(found["models"]["l-lda"]["runs"]) == splits
    said = cflda(*command).out
    assert f"{splits} split" in said
    assert f"{how.replace('documents', 'random')}. Near-copies" in said


def test_compare_counts_near_copies_for_saved_models():
    text = "the parcel that you sent me last week never came to my house at all"
    with Path("data.csv").open("a") as file:
        file.write(f"{text},delivery,,\n")
    Path("new.csv").write_text(f"text,label\n{text} thanks,delivery\nparcel w2,delivery\n")
    cflda(*TRAIN, "--model", "l-lda")
    header, first, *_ = cflda("compare", "new.csv", "-m", "m.cflda,m.cflda").out.splitlines()
    assert header.split()[-3:] == ["Trained", "on", "Near-copies"]
    assert first.split()[-2:] == ["1", "1"]


@pytest.mark.parametrize("others", [None, 0.7])
def test_train_passes_on_single_labels_targets(monkeypatch, others):
    def stop(tagger, *_, **__):
        raise InputError(f"Got {tagger.get_params()['precision']}.")

    monkeypatch.setattr(Tagger, "fit", stop)
    Path("labels.csv").write_text("label,precision\nbilling,90%\ndelivery,\n")
    expected = ({None: others} if others else {}) | {"billing": 0.9}
    options = ("--precision", str(others)) if others else ()
    assert str(expected) in refusal(*TRAIN, "--descriptions", "labels.csv", *options)
