"""Which edits change a rule's hash."""

import subprocess
import sys

import pytest

from cflda.study.plan import fingerprint

BASE = '"""Doc."""\nfrom cflda.b import g\n\ndef f(x):\n    """Doc."""\n    return g(x) + 1\n'


@pytest.fixture
def hashed(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "SOURCE", tmp_path)
    (tmp_path / "cflda").mkdir()

    def hash_of_a(**sources):
        for name, text in ({"a": BASE, "b": "g = abs", "c": "z = 0"} | sources).items():
            (tmp_path / "cflda" / f"{name}.py").write_text(text)
        fingerprint._read.cache_clear()
        return fingerprint.code_hash("cflda.a")

    yield hash_of_a
    fingerprint._read.cache_clear()


def test_only_code_that_runs_counts(hashed):
    reworded = "from cflda.b import (g,)\n# Why.\ndef f(x):\n\n  return (g(x)\n    + 1)  # One.\n"
    for_types = BASE + "if TYPE_CHECKING:\n    import cflda.c\n"
    assert hashed() == hashed(a=reworded) == hashed(a=for_types) == hashed(c="z = 1")
    assert len({hashed(), hashed(a=BASE.replace("+ 1", "+ 2")), hashed(b="g = int")}) == 3


@pytest.mark.parametrize(
    "line",
    [
        "import cflda.c",
        "from cflda import c",
        "from cflda.c import z",
        "from . import c",
        "from .c import z",
        "def late():\n    import cflda.c, cflda.a",
    ],
)
def test_every_form_of_import_is_followed(hashed, line):
    assert hashed(b=line) != hashed(b=line, c="z = 1")


def test_the_hashed_modules_are_those_that_python_loads():
    modules = [
        "cflda.models.topics.dependency_lda",
        "cflda.models.trees.rakel",
        "cflda.study.steps.prepare",
    ]
    code = f"import sys, {', '.join(modules)}\n"
    code += "print(*(n for n, m in sys.modules.items() if not hasattr(m, '__path__')))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name for name in loaded if name.startswith("cflda.")} - fingerprint.NEUTRAL
    assert "cflda.models.topics.kernels.gibbs_training" in ours
    assert ours <= fingerprint.imported_modules(*modules)


@pytest.mark.parametrize("edited", ["lib/helper.py", "lib/deep/__init__.py", "lib/deep/part.py"])
def test_their_code_is_followed_through_every_code_folder(tmp_path, monkeypatch, edited):
    files = {"mine.py": "import helper", "lib/helper.py": "from deep.part import x"}
    files |= {"lib/deep/__init__.py": "", "lib/deep/part.py": "x = 1", "lib/unused.py": ""}
    (tmp_path / "lib/deep").mkdir(parents=True)
    monkeypatch.setenv("CFLDA_CODE_FOLDERS", f"{tmp_path / 'lib'}:{tmp_path}")

    def hashed(name):
        for path, text in files.items():
            (tmp_path / path).write_text(text + "\nADDED = 1" * (path == name))
        fingerprint._read.cache_clear()
        return fingerprint.own_code_hash("mine:f")

    assert hashed("") == hashed("lib/unused.py") != hashed(edited)
