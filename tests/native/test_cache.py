import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cflda.native.jit

CALLEE = "from demo.jit import inlined\n@inlined()\ndef value():\n    return {}\n"
CALLER = """
from demo import by_module
from demo.callee import value
from demo.jit import kernel
from .passed_on import (
    TENS,
)
@kernel()
def call():
    return value() + TENS + by_module.HUNDREDS
"""
PROGRAM = "from demo.caller import call; print(call(), len(call.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "demo").mkdir()
    shutil.copy(Path(cflda.native.jit.__file__), folder)
    for name, text in {
        "__init__": "",
        "caller": CALLER,
        "callee": CALLEE.format(1),
        "passed_on": "from demo.constants import TENS",
        "constants": "TENS = 10",
        "by_module": "HUNDREDS = 100",
    }.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(package, before=""):
    """The kernel's result, and whether it came from the cache."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", before + PROGRAM]
    printed = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
    return tuple(map(int, printed.split()))


def test_the_cache_is_used_and_notices_an_edit_to_anything_imported(package):
    assert run(package) == (111, 0)
    assert run(package) == (111, 1)
    for name, text, result in [
        ("callee", CALLEE.format(2), 112),
        ("constants", "TENS = 20", 122),
        ("by_module", "HUNDREDS = 200", 222),
    ]:
        (package / f"{name}.py").write_text(text)
        assert run(package) == (result, 0)


def test_a_damaged_cache_is_compiled_again_and_mended(package):
    run(package)
    for suffix in ("nbi", "nbc"):
        [path] = package.parent.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:40])
        assert run(package) == (111, 0)
        assert run(package) == (111, 1)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_cache_that_cannot_be_written_is_no_error(package):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)); "
    assert run(package, full_disk) == (111, 0)
    assert run(package) == (111, 0)
