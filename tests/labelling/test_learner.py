"""What `cflda label` learns from, with no server and no second process."""

from pathlib import Path

import pytest
from support.command import TICKETS, cflda, read_sample, write_jsonl

from cflda.labelling import running
from cflda.labelling.store import Store

TEXTS, LABELS = read_sample()


@pytest.fixture
def start(monkeypatch):
    """Runs the command up to where it would serve, and returns its desk and its learner."""
    parts = []
    monkeypatch.setattr(running, "make_app", lambda *given: parts.extend(given))
    monkeypatch.setattr(running, "run", lambda *_: None)
    monkeypatch.setattr(Store, "close", lambda _: None)

    def start(pool, *options):
        cflda("label", pool, "--work", "a.db", "--port", 0, *options)
        return parts[0], parts[1]._learner

    return start


def test_names_go_on_suggesting_while_no_answer_has_a_label(start):
    Path("c.txt").write_text("delivery: a parcel or a courier\nbilling: an invoice or a charge\n")
    desk, learner = start(TICKETS, "--descriptions", "c.txt")
    for _ in range(4):
        desk.answer(desk.shown()["text"]["key"], [], None)
    advice = learner.advise(desk.lesson(10), {"key": "a late parcel"}, 2, False)
    assert advice.suggestions["key"].tags == ["delivery"]


@pytest.mark.parametrize(("options", "n_labelled"), [((), 20), (("--blank-labels", "none"), 40)])
def test_blank_rows_that_wait_in_the_pool_teach_nothing(start, options, n_labelled):
    rows = [{"text": text, "labels": own} for text, own in zip(TEXTS[:20], LABELS, strict=False)]
    rows += [{"text": f"lorem ipsum {a} {b}", "labels": None} for a in "abcd" for b in "vwxyz"]
    data = write_jsonl(Path("d.jsonl"), rows)
    desk, learner = start(data, "--labelled", data, *options)
    assert desk.counts()["left"] == 40 - n_labelled
    assert learner.save(desk.lesson(100, is_final=True), "m")["documents"] == n_labelled


@pytest.mark.filterwarnings("ignore:.*will never be given")
def test_saving_tells_of_a_label_that_its_target_withholds(start):
    Path("c.csv").write_text("label,precision\napp,0.999\n")
    desk, learner = start(TICKETS, "--labelled", TICKETS, "--descriptions", "c.csv")
    assert learner.save(desk.lesson(0, is_final=True), "m")["withheld_labels"] == ["app"]
