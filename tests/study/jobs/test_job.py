"""How a job's flags become a step's arguments."""

from pathlib import Path

from cflda.study.jobs.job import run_job
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.prepare_texts import Files
from cflda.study.steps.store import Data, write_corpus


def test_a_named_tuple_is_made_from_the_flags_of_its_fields():
    calls = []

    def step(files: Files, output: Path) -> None:
        calls.append((files, output))

    flags = ["--options", '{"sample": 5}', "--seed", "3", "--data", "a", "b", "--test", "--xml"]
    run_job("prepare", step, [*flags, "--output", "c"])
    assert calls == [(Files({"sample": 5}, 3, [Path("a"), Path("b")], [], None), Path("c"))]


def test_one_that_can_read_is_read_from_the_files_that_the_flags_name(tmp_path):
    corpus = generate_corpus(documents=9, words=8, labels=2, cardinality=1, length=5, seed=0)
    write_corpus(tmp_path / "mine.npz", corpus)
    calls = []

    def step(data: Data, output: Path) -> None:
        calls.append((data.name, data.corpus.X.shape, data.splits, data.values, data.seed))

    run_job("train", step, ["--corpus", str(tmp_path / "mine.npz"), "--seed", "4", "--output", "c"])
    assert calls == [("mine", (9, 8), (), "counts", 4)]
