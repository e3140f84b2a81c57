"""Folders of texts."""

from pathlib import Path

import pytest
from sklearn.datasets import load_files
from support.command import cflda, refusal

from cflda import DataFile
from cflda.formats import limits

CLASSES = {"soil/b.txt": "clay", "soil/10": "sand\nand silt", "pests/a.txt": "café slugs"}


def folder(files):
    for name, text in files.items():
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        Path("data", name).write_bytes(text.encode() if isinstance(text, str) else text)


def documents(use="required", **options):
    with DataFile("data", **options).open(use) as opened:
        return [(document.id, document.labels, document.text) for document in opened]


def test_a_folder_for_each_class_reads_as_scikit_learn_reads_it():
    folder(CLASSES)
    theirs = load_files("data", shuffle=False, encoding="utf-8")
    assert documents() == [
        (Path(name).relative_to("data").as_posix(), (theirs.target_names[number],), text)
        for name, number, text in zip(theirs.filenames, theirs.target, theirs.data, strict=True)
    ]


def test_what_is_no_text_of_the_folder_is_left_out():
    folder(CLASSES)
    clean = documents()
    junk = ["soil/.DS_Store", ".git/x", "soil/Thumbs.db", "soil/~$b.docx", "soil/b.txt~"]
    folder(dict.fromkeys([*junk, "README.md", "index.csv"], "x"))
    assert documents() == clean
    assert "Not among the documents: 'README.md', 'index.csv'." in cflda("info", "data").err


def test_no_other_file_is_left_out_unless_the_user_says_so():
    folder(CLASSES)
    clean = documents()
    folder(dict.fromkeys(["soil/a.PNG", "soil/more.csv", "stray.txt"], "x"))
    Path("outside").mkdir()
    Path("outside/o.txt").write_text("not in the folder")
    for link, target in {"soil/o.txt": "outside/o.txt", "out": "outside", "loop": "data"}.items():
        Path("data", link).symlink_to(Path(target).resolve())
    assert documents(skip_unreadable=True) == clean
    for message in (refusal("info", "data"), cflda("info", "data", "--skip-unreadable").err):
        for fault in (
            *(
                "a.PNG: this is a picture",
                "more.csv: this is a table",
                "stray.txt: it has no label",
            ),
            *("o.txt: links", "out: links", "loop: links"),
        ):
            assert fault in message


def test_texts_as_windows_saves_them_and_copies_under_two_classes():
    folder({"a/1": "é\r\nb\r\n".encode("utf-16"), "b/1": "é\r\nb".encode("cp1252"), "b/2": ""})
    assert [text for _, _, text in documents()] == ["é\nb", "é\nb", ""]
    assert documents(long_form=True) == [("a/1", ("a", "b"), "é\nb"), ("b/2", ("b",), "")]


def test_annifs_subjects():
    folder({"1.txt": "u", "1.tsv": "<http://e/a>\tA\n\n", "2.txt": "v", "2.key": "B b\nC\n"})
    assert documents() == [("1.txt", ("http://e/a",), "u"), ("2.txt", ("B b", "C"), "v")]


def test_annifs_subjects_beside_other_formats():
    folder({"1.txt": "u", "1.pdf": "its original", "1.key": "A", "2.html": "<p>v", "2.key": "B"})
    assert documents() == [("1.txt", ("A",), "u"), ("2.html", ("B",), "v")]
    folder({"3.txt": "w"})
    assert "3.txt: it has no labels" in refusal("info", "data")


def test_a_folder_to_tag(model):
    folder({"b.txt": "late parcel", "a.txt": "charged twice"})
    assert [row["id"] for row in cflda("predict", model, "data").records] == ["a.txt", "b.txt"]
    assert "no folder for each class" in refusal("train", "data", "-o", "m")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"train/a/1": "u", "test/a/1": "v"}, "give one of these folders"),
        ({"train.csv": "text\nu"}, "as in folder/*.csv"),
        ({"a/" * 22 + "1": "u"}, "20 folders deep"),
        ({f"a/{n}": "u" for n in range(40)}, "limit of 30 files"),
        ({"a/1": "word\n" * 100}, "longer than the limit"),
    ],
    ids=range(5),
)
def test_refusals(files, words, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 30)
    monkeypatch.setattr(limits, "MAX_LINE", 200)
    folder(files)
    assert words in refusal("info", "data")
