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


def run(package, before="", named="cache"):
    """The kernel's result, and whether it came from the cache."""
    folders = {"NUMBA_CACHE_DIR": named, "XDG_CACHE_HOME": "home", "HOME": "home"}
    environment = os.environ | {k: v and str(package.parent / v) for k, v in folders.items()}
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


def read_only(*folders):
    """Code that refuses new files in these folders. Permissions wouldn't stop the superuser."""
    return f"""if True:
        import errno, os, sys
        def refuse(event, args):
            writes = event == "os.mkdir" or event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
            if writes and str(args[0]).startswith({tuple(map(str, folders))}):
                raise OSError(errno.EROFS, "Read-only file system")
        sys.addaudithook(refuse)\n"""


@pytest.mark.parametrize("named", ["cache", ""])
def test_a_warmed_cache_is_read_where_nothing_can_be_written(package, named, capfd):
    nothing_writable = read_only(package.parent)
    assert run(package, nothing_writable, named) == (111, 0)
    assert capfd.readouterr().err.count("every run compiles it again") == 1
    run(package, named=named)
    assert run(package, nothing_writable, named) == (111, 1)
    assert not capfd.readouterr().err


def test_what_a_read_only_cache_lacks_is_kept_in_the_next_folder(package):
    run(package)
    named_is_read_only = read_only(package.parent / "cache")
    assert run(package, named_is_read_only) == (111, 1)
    (package / "constants.py").write_text("TENS = 20")
    assert run(package, named_is_read_only) == (121, 0)
    assert run(package, named_is_read_only) == (121, 1)
