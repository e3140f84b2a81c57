import os
import shutil
import subprocess
import sys
from pathlib import Path

import cflda.kernels.jit

CALLEE = "from cflda.kernels.jit import inlined\n@inlined()\ndef value():\n    return {}\n"
CALLER = """
from cflda.kernels.callee import value
from cflda.kernels.jit import kernel
@kernel()
def call():
    return value()
"""
PROGRAM = "from cflda.kernels.caller import call; print(call(), len(call.stats.cache_hits))"


def test_the_cache_is_used_and_notices_an_edit_to_a_callee_in_another_file(tmp_path):
    kernels = tmp_path / "cflda" / "kernels"
    kernels.mkdir(parents=True)
    (kernels.parent / "__init__.py").touch()
    shutil.copy(Path(cflda.kernels.jit.__file__), kernels)
    (kernels / "caller.py").write_text(CALLER)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    (kernels / "callee.py").write_text(CALLEE.format(1))
    assert run() == ["1", "0"]
    assert run() == ["1", "1"]
    (kernels / "callee.py").write_text(CALLEE.format(2))
    assert run() == ["2", "0"]
