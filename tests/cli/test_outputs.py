"""An output replaces an earlier one of its kind that holds nobody's work, and nothing else."""

import csv
import io
import json
import os
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
from support.command import NEW_TICKETS, TICKETS, cflda, refusal, sample_tagger, write_jsonl

from cflda import Tagger

# Each command line, but for its output's name.
LINES = {
    "model.cflda": "train data.csv -m svm -o",
    "tags.csv": "predict m new.csv --top-k 2 -o",
    "tags.jsonl": "predict m new.csv --top-k 2 -o",
    "picks.csv": "pick m new.csv -o",
    "tasks.json": "pick m new.csv -o",
    "config.xml": "pick m new.csv --labelling-config",
    "review.csv": "review m wrong.jsonl --csv",
    "review.html": "review m wrong.jsonl --html",
    "why.html": "explain m new.csv --html",
    "changes.csv": "compare wrong.jsonl --models m,other --csv",
    "scores.svg": "compare data.csv --models svm --splits 1 --plot",
    "scores.png": "compare data.csv --models svm --splits 1 --plot",
    "scores.pdf": "compare data.csv --models svm --splits 1 --plot",
}
TABLES = [name for name in LINES if name.endswith(".csv")]


@pytest.fixture(autouse=True)
def _files(_empty_folder, model):
    shutil.copy(TICKETS, "data.csv")
    shutil.copy(NEW_TICKETS, "new.csv")
    shutil.copy(model, "m")
    sample_tagger("svm").save("other")
    texts = ['my "parcel"\nis late\r, café', "=refund my invoice"]
    rows = [{"text": texts[0], "labels": ["app"]}, {"text": texts[1], "labels": []}]
    write_jsonl(Path("wrong.jsonl"), rows)


def line(name, output=None):
    if "--plot" in LINES[name]:
        pytest.importorskip("matplotlib")
    return [*LINES[name].split(), output or name]


def save_anew(name, content):
    """As a copy does, or an editor that renames: no checksum is attached to the new file."""
    Path(name).unlink(missing_ok=True)
    Path(name).write_bytes(content)


def assert_kept(name, content, arguments=None):
    save_anew(name, content)
    assert "--force" in refusal(*(arguments or line(name)))
    assert Path(name).read_bytes() == content


def written(name):
    cflda(*line(name))
    return Path(name).read_bytes()


@pytest.mark.parametrize("name", LINES)
def test_another_file_needs_force_but_an_empty_or_untouched_one_does_not(name):
    assert_kept(name, TICKETS.read_bytes())
    cflda(*line(name), "--force")
    assert Path(name).read_bytes() != TICKETS.read_bytes()
    cflda(*line(name))
    Path(name).write_bytes(b"")
    assert written(name)


def test_no_output_replaces_one_of_another_kind():
    names = [name for name in LINES if not name.startswith("scores")]
    contents = {name: written(name) for name in names}
    alike = [{"tags.csv", "tags.jsonl"}, {"picks.csv", "tasks.json"}]
    for name in names:
        for other, content in contents.items():
            if other != name and {name, other} not in alike:
                assert_kept(name, content)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("picks.csv", '","","', '","app","'),
        ("picks.csv", '","","', '","[]","'),
        ("review.csv", '"app"', '"billing"'),
        ("review.csv", '"mistake"', '"ask Ann"'),
        ("tags.csv", '"N1","', '"N1","quality|'),
        ("tags.jsonl", '"labels": ["', '"labels": ["x'),
        ("tags.jsonl", "}}", '}, "checked": true}'),
        ("tasks.json", '"predictions"', '"annotations": [{"result": []}], "predictions"'),
        ("config.xml", "  </Choices>", '    <Choice value="urgent"/>\n  </Choices>'),
        ("why.html", "</html>", "</html><p>A note</p>"),
    ],
)
def test_an_edit_in_a_text_editor_is_kept(name, old, new):
    content = written(name)
    assert old.encode() in content
    assert_kept(name, content.replace(old.encode(), new.encode(), 1))


@pytest.mark.parametrize("name", ["tags.csv", "tags.jsonl", "picks.csv", "why.html"])
def test_one_tag_typed_over_another_is_kept(name):
    try:
        os.setxattr("m", "user.test", b"")
    except (OSError, AttributeError):
        pytest.skip("files have no extended attributes here")
    content = written(name)
    edited = re.sub(rb"\b(billing|delivery|app)\b", b"quality", content)
    assert edited != content
    Path(name).write_bytes(edited)
    assert "--force" in refusal(*line(name))
    assert Path(name).read_bytes() == edited


@pytest.mark.parametrize("name", TABLES)
def test_a_table_that_a_spreadsheet_saved_or_that_has_a_new_column_is_kept(name):
    content = written(name).decode()
    rows = list(csv.reader(io.StringIO(content, newline="")))
    for delimiter, encoding in [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")]:
        csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(rows)
        assert_kept(name, saved.getvalue().encode(encoding))
    writer = csv.writer(wider := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([*row, "note"] for row in rows)
    assert_kept(name, wider.getvalue().encode())


@pytest.mark.parametrize("name", ["tags.csv", "tags.jsonl", "picks.csv", "tasks.json"])
def test_a_run_with_other_options_replaces_an_untouched_file(name):
    cflda(*line(name), "--keep-column", "id", "--keep-column", "text")
    assert b"input_id" not in written(name)
    cflda(*("other" if word == "m" else word for word in line(name)))


def test_odd_labels_and_bad_rows_leave_tags_replaceable():
    Tagger("svm").fit(["aa", "bb"] * 2, [["a|b"], ["=c"]] * 2).save("odd")
    Path("in.jsonl").write_text('{"text": "aa", "n": true}\n{"text": "bb\\n", "n": -1e-9}\n')
    for name in ("t.csv", "t.jsonl") * 2:
        options = ["--keep-column", "n", "--top-k", 2, "--on-error", "report"]
        cflda("predict", "odd", "in.jsonl", *options, "-o", name)


def test_tables_and_configs_with_no_checksum():
    config = written("config.xml").decode().splitlines(keepends=True)
    save_anew("config.xml", "".join(row for row in config if "<!--" not in row).encode())
    cflda(*line("config.xml"))
    header = b'"id","text","labels","suggested","kind","surprise","words"\n'
    assert_kept("review.csv", header + b'1,"a","app","billing","mistake",0.5,""\n')
    Path("review.csv").write_bytes(header)
    cflda(*line("review.csv"))


@pytest.mark.parametrize(
    ("name", "step"),
    [("picks.csv", "cflda.cli.commands.pick.pick"), ("model.cflda", "cflda.Tagger.fit")],
)
def test_what_is_typed_while_the_job_runs_is_kept(name, step, monkeypatch):
    work = resolve_name(step)

    def typing(*arguments, **options):
        Path(name).write_text("an afternoon's work")
        return work(*arguments, **options)

    monkeypatch.setattr(step, typing)
    before = set(Path().iterdir())
    assert "--force" in refusal(*line(name))
    assert Path(name).read_text() == "an afternoon's work"
    assert set(Path().iterdir()) == {*before, Path(name)}


def test_force_writes_no_input_and_no_document_of_a_folder():
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("my parcel is late")
    Path("texts/scan.pdf").write_text("a scan")
    Path("link").symlink_to("texts")
    for output in ("texts/a.txt", "link/a.txt", "texts/scan.pdf", "texts/new/tags.txt"):
        assert "in the folder" in refusal("predict", "m", "texts", "-o", output, "--force")
    assert "also an input" in refusal("predict", "m", "texts", "-o", "m", "--force")
    assert Path("texts/a.txt").read_text() == "my parcel is late"
    for _ in range(2):  # No run reads this as a document.
        cflda("predict", "m", "texts", "-o", "texts/tags.jsonl", "--skip-unreadable")
    assert json.loads(Path("texts/tags.jsonl").read_text())["id"] == "a.txt"


@pytest.mark.parametrize(
    "option",
    [
        "--descriptions",
        "--unlabelled",
        "--encoder",
        "--stop-words",
        "--label-names",
        "--corrections",
        "--relabel",
        "--xml",
    ],
)
def test_force_writes_no_file_that_an_option_names(option):
    assert "also an input" in refusal("train", "data.csv", option, "m", "-o", "m", "--force")


def test_force_writes_no_compared_model():
    assert "also an input" in refusal(*line("changes.csv", "other"), "--force")


def test_two_outputs_share_no_path():
    assert "another place" in refusal(*line("picks.csv"), "--labelling-config", "./picks.csv")
    assert "another place" in refusal(*line("review.csv"), "--html", Path("review.csv").resolve())


def test_a_study_is_started_again_only_while_it_is_untouched():
    for _ in range(2):
        cflda("study", "init", "s")
    Path("s/study.yaml").unlink()
    assert_kept("s/mine.py", b"# mine", ["study", "init", "s"])
    assert not Path("s/study.yaml").exists()
    cflda("study", "init", "s", "--force")
    assert Path("s/mine.py").read_bytes() != b"# mine"
